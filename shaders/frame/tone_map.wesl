// Adds bloom, exposes, and maps high dynamic range to the display's, with luma in alpha for anti-aliasing.

import package::frame::source::{source, source_sampler};
import package::gpu::colour::{filmic, luma, srgb_from_linear};
import package::gpu::screen::screen_corner;

@group(0) @binding(2) var bloom: texture_2d<f32>;
@group(0) @binding(3) var stops: texture_2d<f32>;

const BLOOM_STRENGTH = 2.0;

struct Exposed {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
    @location(1) @interpolate(flat) gain: f32,
}

@fragment
fn fragment(screen: Exposed) -> @location(0) vec4f {
    let glow = textureSampleLevel(bloom, source_sampler, screen.uv, 0.0).rgb;
    let light = clamp(textureLoad(source, vec2i(screen.position.xy), 0).rgb, vec3f(0.0), vec3f(1e3));
    // Less than a step of noise breaks up the bands in the sky.
    let dither = (fract(dot(screen.position.xy, vec2f(0.7549, 0.5698))) - 0.5) / 255.0;
    let colour = srgb_from_linear(filmic((light + glow * glow * BLOOM_STRENGTH) * screen.gain)) + dither;
    return vec4f(colour, luma(colour));
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Exposed {
    let screen = screen_corner(index);
    return Exposed(screen.position, screen.uv, exp2(textureLoad(stops, vec2i(0), 0).r));
}
