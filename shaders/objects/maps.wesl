// Reads the models' maps. One sampler serves them all, so any other way to wrap or filter is worked out here.

import package::objects::model::{model_maps, model_sampler};

// As in `maps.rs`.
const CLAMP = 1u;
const MIRROR = 2u;

@if(!own_samplers)
fn map_at(uv: vec2f, layer: u32) -> vec4f {
    return textureSample(model_maps, model_sampler, uv, layer);
}

// Above its layer, `map` has the way that it wraps and, if it is pixelated, its last column and row.
@if(own_samplers)
fn map_at(uv: vec2f, map: u32) -> vec4f {
    let wrap = (vec2u(map) >> vec2u(8u, 10u)) & vec2u(3u);
    let last = vec2f((vec2u(map) >> vec2u(12u, 22u)) & vec2u(1023u));
    let side = f32(textureDimensions(model_maps).x);
    let across = dpdx(uv);
    let down = dpdy(uv);

    let mirrored = 1.0 - abs(2.0 * fract(0.5 * uv) - 1.0);
    let wrapped = select(select(fract(uv), mirrored, wrap == vec2u(MIRROR)), saturate(uv), wrap == vec2u(CLAMP));
    // The middle of the map's own texel, and then of the layer's texel that holds that.
    let middle = (min(floor(wrapped * (last + 1.0)), last) + 0.5) / (last + 1.0);
    let snapped = select(wrapped, (floor(middle * side) + 0.5) / side, last > vec2f(0.0));
    // Half a texel of the coarser mip keeps the opposite edge out.
    let margin = vec2f(clamp(max(length(across), length(down)), 0.5 / side, 0.5));
    let kept_in = select(snapped, clamp(snapped, margin, 1.0 - margin), wrap != vec2u(0u));
    return textureSampleGrad(model_maps, model_sampler, kept_in, map & 255u, across, down);
}
