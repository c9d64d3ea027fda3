// Samples layer textures at one mip, or two near the boundary between them.

// The share of each mip's range over which it blends into the next.
const MIP_BLEND = 0.12;

struct Footprint {
    // The square of a pixel's width on the ground, times the texels along a texture's side.
    texels_squared: f32,
}

fn footprint_of(relative: vec3f) -> Footprint {
    let across = dpdxCoarse(relative);
    let down = dpdyCoarse(relative);
    let longer = max(dot(across, across), dot(down, down));
    let shorter = min(dot(across, across), dot(down, down));
    let side = f32(textureDimensions(albedo_textures).x);
    // The longer side alone would blur all ground seen on foot. This trades some of that for a little grain.
    return Footprint(max(shorter, 0.2 * longer) * side * side);
}

fn sample_layer(textures: texture_2d_array<f32>, uv: vec2f, layer: Layer, axis: i32, footprint: Footprint) -> vec4f {
    let texels_squared = footprint.texels_squared * layer.repeats_per_metre * layer.repeats_per_metre;
    let level = level_of(max(texels_squared * 2.0, 1.0), MIP_BLEND);
    return textureSampleLevel(textures, layer_sampler, uv, layer.slot, f32(level.whole) + level.blend);
}

