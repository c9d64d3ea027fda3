// Samples layer textures: by their true gradients if the sampler is `anisotropic`, and otherwise at one mip, or two near
// the boundary between them.

import package::gpu::level::level_of;
import package::terrain::layers::{Layer, albedo_textures, layer_sampler};
import package::terrain::triplanar::flatten;

// The share of each mip's range over which it blends into the next.
const MIP_BLEND = 0.12;

// A pixel on the ground.
struct Footprint {
    @if(anisotropic) across: vec3f,
    @if(anisotropic) down: vec3f,
    // The square of its width, times the texels along a texture's side.
    @if(!anisotropic) texels_squared: f32,
}

fn footprint_of(relative: vec3f) -> Footprint {
    @if(anisotropic) return Footprint(dpdx(relative), dpdy(relative));
    @else {
        let across = dpdxCoarse(relative);
        let down = dpdyCoarse(relative);
        let longer = max(dot(across, across), dot(down, down));
        let shorter = min(dot(across, across), dot(down, down));
        let side = f32(textureDimensions(albedo_textures).x);
        // The longer side alone would blur all ground seen on foot. This trades some of that for a little grain.
        return Footprint(max(shorter, 0.2 * longer) * side * side);
    }
}

fn sample_layer(textures: texture_2d_array<f32>, uv: vec2f, layer: Layer, axis: i32, footprint: Footprint) -> vec4f {
    @if(anisotropic) {
        let across = flatten(footprint.across, axis) * layer.repeats_per_metre;
        let down = flatten(footprint.down, axis) * layer.repeats_per_metre;
        return textureSampleGrad(textures, layer_sampler, uv, layer.slot, across, down);
    }
    @else {
        let texels_squared = footprint.texels_squared * layer.repeats_per_metre * layer.repeats_per_metre;
        let level = level_of(max(texels_squared * 2.0, 1.0), MIP_BLEND);
        return textureSampleLevel(textures, layer_sampler, uv, layer.slot, f32(level.whole) + level.blend);
    }
}
