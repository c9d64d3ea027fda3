// Samples layer textures by their true gradients, for an anisotropic sampler.

struct Footprint {
    across: vec3f,
    down: vec3f,
}

fn footprint_of(relative: vec3f) -> Footprint {
    return Footprint(dpdx(relative), dpdy(relative));
}

fn sample_layer(textures: texture_2d_array<f32>, uv: vec2f, layer: Layer, axis: i32, footprint: Footprint) -> vec4f {
    let across = flatten(footprint.across, axis) * layer.repeats_per_metre;
    let down = flatten(footprint.down, axis) * layer.repeats_per_metre;
    return textureSampleGrad(textures, layer_sampler, uv, layer.slot, across, down);
}

