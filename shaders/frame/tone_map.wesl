// Adds bloom, exposes, and maps high dynamic range to the display's, with luma in alpha for anti-aliasing.

import package::frame::source::{source, source_sampler};
import package::gpu::colour::{filmic, luma, srgb_from_linear};
import package::gpu::screen::screen_corner;

@group(0) @binding(2) var bloom: texture_2d<f32>;
@group(0) @binding(3) var stops: texture_2d<f32>;

const BLOOM_STRENGTH = 2.0;
// As in `post.rs`.
const NIGHT_STEPS = 255.0;
// What a unit of dim light looks like by night, the most of a colour that gives way to that, and the light at which half does.
const ROD_COLOUR = vec3f(0.38, 0.62, 1.15);
const MOST_RODS = 0.66;
const ROD_LIMIT = 0.25;

struct Exposed {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
    @location(1) @interpolate(flat) gain_and_night: vec2f,
}

// The Purkinje shift: moonlit grass is not green, though what a lamp lights is.
fn seen_by_rods(light: vec3f, night: f32) -> vec3f {
    let brightness = luma(light);
    return mix(light, ROD_COLOUR * brightness, night * MOST_RODS * ROD_LIMIT * ROD_LIMIT / (ROD_LIMIT * ROD_LIMIT + brightness * brightness));
}

@fragment
fn fragment(screen: Exposed) -> @location(0) vec4f {
    let glow = textureSampleLevel(bloom, source_sampler, screen.uv, 0.0).rgb;
    let light = clamp(textureLoad(source, vec2i(screen.position.xy), 0).rgb, vec3f(0.0), vec3f(1e3));
    // Less than a step of noise breaks up the bands in the sky.
    let dither = (fract(dot(screen.position.xy, vec2f(0.7549, 0.5698))) - 0.5) / 255.0;
    let seen = seen_by_rods(light + glow * glow * BLOOM_STRENGTH, screen.gain_and_night.y);
    let colour = srgb_from_linear(filmic(seen * screen.gain_and_night.x)) + dither;
    return vec4f(colour, luma(colour));
}

// The triangle's number says how far it is night.
@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Exposed {
    let screen = screen_corner(index % 3u);
    let gain = exp2(textureLoad(stops, vec2i(0), 0).r);
    return Exposed(screen.position, screen.uv, vec2f(gain, f32(index / 3u) / NIGHT_STEPS));
}
