// Writes distance along the view axis to a colour target, since OpenGL cannot read a depth buffer back.

@vertex
fn vertex(vertex: PatchVertex) -> Placed {
    return project(place(vertex));
}

@fragment
fn solid(@location(0) relative: vec3f) -> @location(0) u32 {
    return bitcast<u32>(dot(relative, frame.forward));
}

@fragment
fn cut(@location(0) relative: vec3f) -> @location(0) u32 {
    let site = locate(relative);
    if !is_ground(site, shape_at(site)) {
        discard;
    }
    return bitcast<u32>(dot(relative, frame.forward));
}
