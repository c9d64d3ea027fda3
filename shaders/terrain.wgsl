// Draws patches with whichever `material`, `prepare` and `light` come before this file.

@vertex
fn vertex(vertex: PatchVertex) -> Placed {
    return prepare(place(vertex));
}

@fragment
fn solid(placed: Placed) -> @location(0) vec4f {
    let site = locate(placed.relative, placed.maps);
    return light(placed, site, material(site, shape_at(site)));
}

// Apart from `solid` because a shader that may discard loses the early depth test.
@fragment
fn cut(placed: Placed) -> @location(0) vec4f {
    let site = locate(placed.relative, placed.maps);
    let shape = shape_at(site);
    let colour = light(placed, site, material(site, shape));
    if !is_ground(site, shape) {
        discard;
    }
    return colour;
}
