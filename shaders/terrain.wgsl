// Draws patches with whichever `material` and `light` come before this file.

@vertex
fn vertex(vertex: PatchVertex) -> Placed {
    return prepare(place(vertex));
}

@fragment
fn solid(placed: Placed) -> @location(0) vec4f {
    let site = locate(placed.relative, placed.maps);
    return vec4f(light(placed, site, material(site, shape_at(site), placed.period_and_range)), 1.0);
}

// Apart from `solid` because a shader that may discard loses the early depth test.
@fragment
fn cut(placed: Placed) -> @location(0) vec4f {
    let site = locate(placed.relative, placed.maps);
    let shape = shape_at(site);
    let colour = light(placed, site, material(site, shape, placed.period_and_range));
    if !is_ground(site, shape) {
        discard;
    }
    return vec4f(colour, 1.0);
}
