// Pictures that are projected straight down into the ground's material, and so lie on whatever mesh is drawn.
//
// The ground is cut into slabs along each axis, and a slab has a bit for each decal that reaches it. A pixel visits the
// decals that are in both of its slabs, as in Drobot, "Improved Culling for Tiled and Clustered Rendering" (2017).

import package::gpu::squeeze::squeezed;
import package::terrain::surface::Surface;
import package::view::{TEXTURE_PERIOD, frame};

// As in `decals/table.rs`.
const MOST_DECALS = 256;
const SLABS = 48u;

struct Decal {
    // The rows of the matrix that takes metres from its centre to its image, which spans 1.
    axes: vec4f,
    tint: vec4f,
    centre: vec2f,
    roughness: f32,
    layer: u32,
}

// Positions are measured from an anchor near the eye.
struct Decals {
    anchor_in_period: vec2f,
    // From squeezed positions to slabs.
    scale: vec2f,
    offset: vec2f,
    // Two for each slab along X, and then along Z.
    masks: array<vec4u, 4 * SLABS>,
    decals: array<Decal, MOST_DECALS>,
}

@group(1) @binding(16) var<uniform> decal_table: Decals;
@group(1) @binding(17) var decal_sampler: sampler;
@group(1) @binding(18) var decal_images: texture_2d_array<f32>;

// A pixel on the ground, and the steps to its neighbours.
struct Spot {
    at: vec2f,
    across: vec2f,
    down: vec2f,
}

// Premultiplied by its alpha.
fn colour_of(decal: Decal, spot: Spot) -> vec4f {
    let axes = mat2x2f(decal.axes.xy, decal.axes.zw);
    let at = (spot.at - decal.centre) * axes;
    let across = spot.across * axes;
    let down = spot.down * axes;
    let pixel = abs(across) + abs(down) + 1e-9;
    // Its edge fades over a pixel, inward, so that it keeps within its slabs.
    let inside = saturate((0.5 - abs(at)) / pixel);
    return textureSampleGrad(decal_images, decal_sampler, at + 0.5, decal.layer, across, down) * decal.tint * (inside.x * inside.y);
}

// WebGL 2 has no `firstTrailingBit`, so it is read from a float's exponent.
fn lowest_bit(bits: u32) -> u32 {
    return (bitcast<u32>(f32(bits & (~bits + 1u))) >> 23u) - 127u;
}

fn under_decals(relative: vec3f, surface: Surface) -> Surface {
    let drift = frame.eye_in_period.xz - decal_table.anchor_in_period;
    let at = relative.xz + (drift - TEXTURE_PERIOD * round(drift / TEXTURE_PERIOD));
    let spot = Spot(at, dpdx(relative.xz), dpdy(relative.xz));
    let slab = vec2u(clamp(squeezed(at) * decal_table.scale + decal_table.offset, vec2f(0.0), vec2f(f32(SLABS - 1u))));
    let first = 2u * (slab + vec2u(0u, SLABS));
    var low = decal_table.masks[first.x] & decal_table.masks[first.y];
    var high = decal_table.masks[first.x + 1u] & decal_table.masks[first.y + 1u];

    // The albedo in linear light, and the roughness.
    var material = vec4f(surface.albedo * surface.albedo, surface.roughness);
    for (var base = 0u; any((low | high) != vec4u(0u)); base += 32u) {
        for (var bits = low.x; bits != 0u; bits &= bits - 1u) {
            let decal = decal_table.decals[base + lowest_bit(bits)];
            let colour = colour_of(decal, spot);
            material = material * (1.0 - colour.a) + vec4f(colour.rgb, decal.roughness * colour.a);
        }
        low = vec4u(low.yzw, high.x);
        high = vec4u(high.yzw, 0u);
    }
    return Surface(surface.normal, sqrt(material.rgb), material.a, surface.occlusion);
}
