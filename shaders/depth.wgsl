// Writes distance along the view axis to a colour target, since OpenGL cannot read a depth buffer back.

struct Placed {
    @builtin(position) @invariant clip: vec4f,
    @location(0) relative: vec3f,
}

@vertex
fn vertex(vertex: PatchVertex) -> Placed {
    let relative = place(vertex);
    return Placed(project(relative), relative);
}

@fragment
fn solid(@location(0) relative: vec3f) -> @location(0) u32 {
    return bitcast<u32>(dot(relative, frame.forward));
}

@fragment
fn cut(@location(0) relative: vec3f) -> @location(0) u32 {
    let site = locate(relative, map_coordinates(relative));
    if !is_ground(site, shape_at(site)) {
        discard;
    }
    return bitcast<u32>(dot(relative, frame.forward));
}
