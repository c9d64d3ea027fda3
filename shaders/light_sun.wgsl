// The sun and a flat ambient term, for a target that is shown as it is.

struct Placed {
    @builtin(position) @invariant clip: vec4f,
    @location(0) relative: vec3f,
    @location(1) maps: vec4f,
    @location(2) @interpolate(flat) period_and_range: vec4f,
    @location(3) @interpolate(flat) to_sun: vec3f,
}

fn prepare(relative: vec3f) -> Placed {
    let period_and_range = vec4f(frame.eye_in_period, 1.0 / frame.splat_range);
    return Placed(project(relative), relative, map_coordinates(relative), period_and_range, frame.to_sun);
}

fn light(placed: Placed, site: Site, surface: Surface) -> vec3f {
    return surface.albedo * (0.22 + 1.25 * max(dot(surface.normal, placed.to_sun), 0.0));
}

