// The sun and a flat ambient term, for a target that is shown as it is.

fn light(site: Site, surface: Surface) -> vec3f {
    return surface.albedo * (0.22 + 1.25 * max(dot(surface.normal, frame.to_sun), 0.0));
}

