// Reads light and water depths from wrapping windows around the eye, each covering twice the ground of the last.

import package::gpu::level::{level_of, power_of_two};

// The last share of a cascade's range, over which it blends into the next.
const CASCADE_BLEND = 0.4;

// Lengths are in windows of the first cascade.
struct Cascades {
    // A scale and an offset that take a position to its offset from the centre.
    offset_from_relative: vec4f,
    // Whole windows, and the fraction that is left.
    centre: vec4f,
    // The scale that takes squared offsets to levels, its least result, the last cascade, and half a texel.
    limits: vec4f,
}

struct Exposed {
    sun: f32,
    sky: f32,
}

fn cascade_offset(cascades: Cascades, relative: vec2f) -> vec2f {
    return relative * cascades.offset_from_relative.xy + cascades.offset_from_relative.zw;
}

fn sample_cascades(map: texture_2d_array<f32>, wrapping: sampler, offset: vec2f, centre: vec4f, limits: vec4f) -> vec2f {
    let squares = offset * offset;
    let level = level_of(max(max(squares.x, squares.y) * limits.x, limits.y), CASCADE_BLEND);
    let last = i32(limits.z);
    let blend = select(level.blend, 0.0, level.whole >= last);
    var share = 1.0 - blend;
    var sum = vec2f(0.0);
    for (var tap = 0; tap < 2; tap++) {
        let cascade = min(level.whole, last) + tap;
        let shrink = power_of_two(-cascade);
        let uv = fract(centre.xy * shrink) + (centre.zw + offset) * shrink + limits.w;
        sum += textureSampleLevel(map, wrapping, uv, cascade, 0.0).rg * share;
        share = blend;
        if blend <= 0.0 {
            break;
        }
    }
    return sum;
}

// Red is a signed distance from the shadow's edge, so the edge stays smooth however near it is.
fn exposure_of(texel: vec2f) -> Exposed {
    return Exposed(saturate(texel.r * 2.5 - 0.75), texel.g);
}
