// Adds bloom and maps high dynamic range to the display's, with luma in alpha for anti-aliasing.

import package::frame::source::{source, source_sampler};
import package::gpu::colour::{filmic, srgb_from_linear};
import package::gpu::screen::{Screen, screen_corner};

@group(0) @binding(2) var bloom: texture_2d<f32>;

const BLOOM_STRENGTH = 2.0;

@fragment
fn fragment(screen: Screen) -> @location(0) vec4f {
    let glow = textureSampleLevel(bloom, source_sampler, screen.uv, 0.0).rgb;
    let light = clamp(textureLoad(source, vec2i(screen.position.xy), 0).rgb, vec3f(0.0), vec3f(1e3));
    // Less than a step of noise breaks up the bands in the sky.
    let dither = (fract(dot(screen.position.xy, vec2f(0.7549, 0.5698))) - 0.5) / 255.0;
    let colour = srgb_from_linear(filmic(light + glow * glow * BLOOM_STRENGTH)) + dither;
    return vec4f(colour, dot(colour, vec3f(0.3, 0.59, 0.11)));
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Screen {
    return screen_corner(index);
}
