// Draws boxes as 12 lines each.

import package::view::frame;

@vertex
fn vertex(
    @builtin(vertex_index) index: u32,
    @location(0) low: vec3f,
    @location(1) high: vec3f,
) -> @builtin(position) vec4f {
    // Four lines along each axis in turn: the low bit runs along the line, and the next two pick the line.
    let axis = index / 8u;
    let bits = ((index & 7u) * 9u) >> (3u - axis);
    let corner = select(low, high, (vec3u(bits) & vec3u(1u, 2u, 4u)) != vec3u(0u));
    return frame.clip_from_relative * vec4f(corner, 1.0);
}

@fragment
fn fragment() -> @location(0) vec4f {
    return vec4f(1.0, 0.55, 0.05, 1.0);
}
