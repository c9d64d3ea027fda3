// Shrinks the scene to the picture that `reflection.wesl` reads.

import package::environment::reflection::NEARNESS_SCALE;
import package::gpu::screen::screen_corner;
import package::view::frame;

@group(1) @binding(0) var scene_sampler: sampler;
@group(1) @binding(1) var scene: texture_2d<f32>;
@group(1) @binding(2) var scene_depths: texture_2d_array<f32>;

// Water has a glint of its own for the sun and the moon, so the sky is kept to this many times the light that it gives.
const BRIGHTEST_SKY = 6.0;
// Keeps a lamp from flashing as it moves between samples.
const BRIGHTEST = 40.0;

struct Shrunk {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
    // An offset and a scale that take depth to nearness.
    @location(1) @interpolate(flat) depths: vec2f,
    @location(2) @interpolate(flat) brightest_sky: vec3f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Shrunk {
    // In perspective, a clip-space z is `slope * w + intercept`.
    let rows = transpose(frame.clip_from_relative);
    let slope = dot(rows[2].xyz, rows[3].xyz) / dot(rows[3].xyz, rows[3].xyz);
    let intercept = rows[2].w - slope * rows[3].w;
    let corner = screen_corner(index);
    let depths = vec2f(-slope, NEARNESS_SCALE / intercept);
    return Shrunk(corner.position, corner.uv, depths, BRIGHTEST_SKY * frame.skylight + frame.sunlight);
}

@fragment
fn fragment(at: Shrunk) -> @location(0) vec4f {
    let colour = textureSampleLevel(scene, scene_sampler, at.uv, 0.0).rgb;
    let depth = textureLoad(scene_depths, vec2i(at.position.xy) * 2, 0, 0).r;
    if depth <= 0.0 || depth >= 1.0 {
        return vec4f(min(colour, at.brightest_sky), 0.0);
    }
    return vec4f(min(colour, vec3f(BRIGHTEST)), (depth + at.depths.x) * at.depths.y);
}
