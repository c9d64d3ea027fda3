// Makes a picture of any render target, texel for texel.

import package::gpu::colour::{filmic, linear_from_srgb, srgb_from_linear};
import package::gpu::overdraw::ONE_SHADING;
import package::gpu::screen::screen_corner;

@group(0) @binding(0) var colours: texture_2d<f32>;
@group(0) @binding(1) var count_colours: texture_2d<f32>;
@group(0) @binding(2) var depth_sampler: sampler_comparison;
@group(0) @binding(3) var depths: texture_depth_2d_array;
@group(0) @binding(4) var blocks: texture_2d<u32>;
@group(0) @binding(5) var layers: texture_2d_array<f32>;

// Where nothing has been drawn.
const FAR_PLANE = vec3f(0.05, 0.09, 0.2);

struct Previewed {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
    @location(1) @interpolate(flat) layer: u32,
}

// Each three vertices are the triangle for one layer.
@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Previewed {
    let screen = screen_corner(index % 3u);
    return Previewed(screen.position, screen.uv, index / 3u);
}

fn shown(srgb: vec3f) -> vec4f {
    @if(unorm_target) return vec4f(srgb, 1.0);
    @else return vec4f(linear_from_srgb(srgb), 1.0);
}

fn colour_at(at: Previewed) -> vec3f {
    let size = textureDimensions(colours);
    return textureLoad(colours, min(vec2u(at.uv * vec2f(size)), size - 1u), 0).rgb;
}

@fragment
fn encoded(at: Previewed) -> @location(0) vec4f {
    return shown(colour_at(at));
}

@fragment
fn light(at: Previewed) -> @location(0) vec4f {
    return shown(srgb_from_linear(filmic(max(colour_at(at), vec3f(0.0)))));
}

@fragment
fn counts(at: Previewed) -> @location(0) vec4f {
    let count = min(u32(round(colour_at(at).r / ONE_SHADING)), textureDimensions(count_colours).x - 1u);
    return shown(textureLoad(count_colours, vec2u(count, 0u), 0).rgb);
}

// By how many rows back each shadow's caster is, up to 1,024.
@fragment
fn shadow_blocks(at: Previewed) -> @location(0) vec4f {
    let size = textureDimensions(blocks);
    let rows = bitcast<f32>(textureLoad(blocks, min(vec2u(at.uv * vec2f(size)), size - 1u), 0).g);
    return shown(vec3f(saturate(log2(1.0 + rows) / 10.0)));
}

@fragment
fn light_map(at: Previewed) -> @location(0) vec4f {
    let size = textureDimensions(layers);
    return shown(textureLoad(layers, min(vec2u(at.uv * vec2f(size)), size - 1u), i32(at.layer), 0).rgb);
}

// OpenGL can only compare with a depth texture, so its value is found a bit at a time.
fn depth_at(at: Previewed) -> f32 {
    var depth = 0.0;
    var bit = 0.5;
    for (var taken = 0; taken < 23; taken++) {
        depth += bit * textureSampleCompareLevel(depths, depth_sampler, at.uv, i32(at.layer), depth + bit);
        bit *= 0.5;
    }
    return depth;
}

// `nearness` is 0 at the far plane.
fn grey(nearness: f32, level: f32) -> vec4f {
    return shown(select(vec3f(mix(0.15, 1.0, saturate(level))), FAR_PLANE, nearness < 2e-7));
}

// From white at the near plane, so many doublings of distance lead to the darkest.
fn in_perspective(nearness: f32, doublings: f32) -> vec4f {
    return grey(nearness, 1.0 + log2(max(nearness, 1e-9)) / doublings);
}

// The cascade's sphere spans the middle half of its depths.
@fragment
fn sun_depth(at: Previewed) -> @location(0) vec4f {
    let depth = depth_at(at);
    return grey(depth, 32.0 * depth - 15.5);
}

@fragment
fn lamp_depth(at: Previewed) -> @location(0) vec4f {
    return in_perspective(depth_at(at), 8.0);
}

@fragment
fn reversed_depth(at: Previewed) -> @location(0) vec4f {
    return in_perspective(depth_at(at), 14.0);
}

@fragment
fn standard_depth(at: Previewed) -> @location(0) vec4f {
    return in_perspective(1.0 - depth_at(at), 14.0);
}
