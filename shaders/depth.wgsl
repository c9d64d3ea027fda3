// Draws depth alone. It can also write distance along the view axis to a colour target, since OpenGL cannot read a
// depth buffer back.

struct Placed {
    @builtin(position) @invariant clip: vec4f,
    @location(0) relative: vec3f,
    @location(1) maps: vec4f,
}

@vertex
fn vertex(corner: PatchVertex) -> Placed {
    let relative = position_of(corner);
    return Placed(project(relative), relative, map_coordinates(relative, corner));
}

@fragment
fn cut(placed: Placed) {
    if !is_ground(placed.relative, placed.maps) {
        discard;
    }
}

fn distance_bits(relative: vec3f) -> u32 {
    return bitcast<u32>(dot(vec4f(relative, 1.0), frame.forward));
}

@fragment
fn solid_distance(placed: Placed) -> @location(0) u32 {
    return distance_bits(placed.relative);
}

@fragment
fn cut_distance(placed: Placed) -> @location(0) u32 {
    if !is_ground(placed.relative, placed.maps) {
        discard;
    }
    return distance_bits(placed.relative);
}
