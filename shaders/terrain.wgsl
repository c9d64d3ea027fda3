// Draws patches with whichever `material`, `prepare`, `light` and `written` come before this file.

@vertex
fn vertex(corner: PatchVertex) -> Placed {
    let relative = position_of(corner);
    return prepare(relative, site_coordinates(relative, corner));
}

fn shade(placed: Placed) -> Written {
    let site = locate(placed.relative, placed.maps);
    return written(light(placed, site, material(site, constants_in(placed))), vec4f(placed.relative, 1.0));
}

@fragment
fn solid(placed: Placed) -> Written {
    return shade(placed);
}

// Apart from `solid` because a shader that may discard loses the early depth test.
@fragment
fn cut(placed: Placed) -> Written {
    let shaded = shade(placed);
    if !is_ground(placed.relative, placed.maps) {
        discard;
    }
    return shaded;
}

// What `cut` comes to on a terrain that has no holes.
@fragment
fn trimmed(placed: Placed) -> Written {
    let shaded = shade(placed);
    if !is_on_map(placed.relative) {
        discard;
    }
    return shaded;
}
