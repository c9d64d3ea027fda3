// Bloom: finds the brightest light and blurs it, at an eighth of the screen's size. The first step also leaves the
// logarithm of the brightness in alpha, for `exposure.wesl`.

import package::frame::source::{sample_source, source_texel};
import package::gpu::colour::luma;
import package::gpu::screen::{Screen, screen_corner};

const THRESHOLD = 3.5;
// Keeps one very bright pixel from flashing as it moves between samples.
const BRIGHTEST = 24.0;

@fragment
fn extract(screen: Screen) -> @location(0) vec4f {
    var sum = vec4f(0.0);
    for (var tap = 0u; tap < 16u; tap++) {
        // Each of the 4×4 pairs of pixels that this one covers, or a small lamp's halo would blink.
        let offset = vec2f(f32(tap & 3u), f32(tap >> 2u)) * 2.0 - 3.0;
        let light = clamp(sample_source(screen.uv + offset * source_texel()).rgb, vec3f(0.0), vec3f(THRESHOLD + BRIGHTEST));
        // All channels lose the same share, so a halo has the colour of its lamp.
        let over = 1.0 - THRESHOLD / max(max(light.r, light.g), max(light.b, THRESHOLD));
        sum += vec4f(light * over, luma(light));
    }
    return vec4f(sum.rgb / 16.0, log2(sum.a / 16.0 + 1e-3));
}

// A Gaussian. Each tap falls between two texels, and reads both.
fn blur(uv: vec2f, step: vec2f) -> vec3f {
    var sum = vec4f(0.0);
    for (var tap = -4; tap < 4; tap++) {
        let offset = f32(tap) * 2.0 + 1.0;
        let reach = offset + select(0.5, -0.5, tap >= 0);
        sum += vec4f(sample_source(uv + step * reach).rgb, 1.0) * exp(reach * reach * -0.11);
    }
    return sum.rgb / sum.a;
}

@fragment
fn blur_across(screen: Screen) -> @location(0) vec4f {
    return vec4f(blur(screen.uv, vec2f(source_texel().x, 0.0)), 1.0);
}

@fragment
fn blur_down(screen: Screen) -> @location(0) vec4f {
    let blurred = blur(screen.uv, vec2f(0.0, source_texel().y));
    // Brought under 1 first, so that the square cannot run away.
    let b = blurred / (1.0 + blurred);
    // The square alone flickers as the camera pans, and the plain blur alone lacks heat. The root is stored,
    // which makes the most of eight bits, and gives a tighter halo when it is enlarged than an sRGB format would.
    return vec4f(sqrt((b + b * b) / 2.0), 1.0);
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Screen {
    return screen_corner(index);
}
