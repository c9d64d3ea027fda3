// The sun and a flat ambient term.

struct Placed {
    @builtin(position) @invariant clip: vec4f,
    @location(0) relative: vec3f,
    @location(1) maps: vec4f,
    @location(2) @interpolate(flat) to_sun: vec3f,
}

fn prepare(relative: vec3f, maps: vec4f) -> Placed {
    return Placed(project(relative), relative, maps, frame.to_sun);
}

fn light(placed: Placed, site: Site, surface: Surface) -> vec4f {
    let facing = max(dot(surface.normal, placed.to_sun), 0.0);
    // Close to the square root of `0.22 + 1.25 * facing`.
    return from_root(surface.albedo * (0.47 + facing * (1.04 - 0.3 * facing)));
}

