// Hands the surface to the game's own `terrain_lighting`.

// What the game's lighting receives.
struct TerrainSurface {
    // In the game's space.
    position: vec3f,
    // From the eye, which keeps its precision anywhere in the world.
    relative: vec3f,
    // The pixel's coordinates and depth, as `@builtin(position)` gives them.
    pixel: vec4f,
    normal: vec3f,
    // In linear light.
    albedo: vec3f,
    roughness: f32,
    // 1 in the open, and less in crevices and valleys.
    occlusion: f32,
    // 1 in the sun, and 0 in the terrain's shadow.
    sun: f32,
    // Since the view's last frame, in texture coordinates.
    motion: vec2f,
}

struct Placed {
    @builtin(position) @invariant clip: vec4f,
    @location(0) relative: vec3f,
    @location(1) maps: vec4f,
}

alias Written = TerrainOutput;

fn prepare(relative: vec3f, maps: vec4f) -> Placed {
    return Placed(project(relative), relative, maps);
}

fn constants_in(placed: Placed) -> vec4f {
    return material_constants();
}

fn light(placed: Placed, site: Site, surface: Surface) -> Written {
    let cascades = frame.cascades;
    let exposed = exposure_at(cascade_offset(cascades, site.relative.xz), cascades.centre, cascades.limits);
    return terrain_lighting(TerrainSurface(
        site.relative + frame.origin,
        site.relative + frame.to_origin,
        placed.clip,
        normalize(surface.normal),
        surface.albedo * surface.albedo,
        surface.roughness,
        surface.occlusion * exposed.sky,
        exposed.sun,
        motion_of(vec4f(site.relative, 1.0)),
    ));
}

fn written(lit: Written, point: vec4f) -> Written {
    return lit;
}

