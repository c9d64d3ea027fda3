// Draws patches with whichever `material` and `light` come before this file.

@vertex
fn vertex(vertex: PatchVertex) -> Placed {
    return project(place(vertex));
}

@fragment
fn solid(@location(0) relative: vec3f) -> @location(0) vec4f {
    let site = locate(relative);
    return vec4f(light(site, material(site, shape_at(site))), 1.0);
}

// Apart from `solid` because a shader that may discard loses the early depth test.
@fragment
fn cut(@location(0) relative: vec3f) -> @location(0) vec4f {
    let site = locate(relative);
    let shape = shape_at(site);
    let colour = light(site, material(site, shape));
    if !is_ground(site, shape) {
        discard;
    }
    return vec4f(colour, 1.0);
}
