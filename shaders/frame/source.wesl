// What every post-processing step reads.

@group(0) @binding(0) var source_sampler: sampler;
@group(0) @binding(1) var source: texture_2d<f32>;

fn sample_source(uv: vec2f) -> vec4f {
    return textureSampleLevel(source, source_sampler, uv, 0.0);
}

fn source_texel() -> vec2f {
    return 1.0 / vec2f(textureDimensions(source));
}
