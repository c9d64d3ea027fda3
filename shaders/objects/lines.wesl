// Draws coloured lines. Those whose alpha is 0 show through everything.

import package::output::from_root;
import package::view::frame;

struct Line {
    @builtin(position) clip: vec4f,
    @location(0) colour: vec3f,
}

@vertex
fn vertex(@location(0) relative: vec3f, @location(1) colour: vec4f) -> Line {
    let clip = frame.clip_from_relative * vec4f(relative, 1.0);
    let nearest = clip.w * select(1e-6, 1.0 - 1e-6, frame.far < 0.5);
    return Line(vec4f(clip.xy, select(nearest, clip.z, colour.a > 0.0), clip.w), colour.rgb);
}

@fragment
fn fragment(line: Line) -> @location(0) vec4f {
    return from_root(line.colour);
}
