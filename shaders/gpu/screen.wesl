// One triangle that covers the screen, at the far plane.

struct Screen {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
}

fn screen_corner(index: u32) -> Screen {
    let uv = vec2f(f32(index & 2u), f32((index & 1u) * 2u));
    return Screen(vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0), uv);
}
