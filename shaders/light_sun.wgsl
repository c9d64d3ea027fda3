// The sun and a flat ambient term.

struct Placed {
    @builtin(position) @invariant clip: vec4f,
    @location(0) relative: vec3f,
    @location(1) maps: vec4f,
    @location(2) @interpolate(flat) to_sun: vec3f,
    @location(3) @interpolate(flat) constants: vec4f,
}

fn prepare(relative: vec3f, maps: vec4f) -> Placed {
    return Placed(project(relative), relative, maps, frame.to_sun, material_constants());
}

fn constants_in(placed: Placed) -> vec4f {
    return placed.constants;
}

fn in_sun(albedo: vec3f, facing: f32) -> vec4f {
    return vec4f(from_root(albedo).rgb * sunlit(max(facing, 0.0)), 1.0);
}

fn light(placed: Placed, site: Site, surface: Surface) -> vec4f {
    return in_sun(surface.albedo, dot(surface.normal, placed.to_sun));
}

