// Tone mapping, and the sRGB transfer function.

// Reinhard's curve (2002) with a toe. Its shoulder is long: sunlit snow gives about 0.8, and white takes 13.
fn tone_curve(light: vec4f) -> vec4f {
    let lifted = light * (light + 0.02);
    return saturate(1.06 * lifted / (lifted + 0.78 * light + 0.165));
}

// The curve on each channel would bleach bright colours, and on the brightest alone would keep even a flame from
// turning white. This goes from mostly the second to the first as light grows.
fn filmic(radiance: vec3f) -> vec3f {
    let peak = max(max(radiance.r, radiance.g), max(radiance.b, 1e-6));
    let mapped = tone_curve(vec4f(radiance, peak));
    return mix(radiance * (mapped.a / peak), mapped.rgb, 0.4 + 0.6 * mapped.a * mapped.a);
}

fn luma(colour: vec3f) -> f32 {
    return dot(colour, vec3f(0.3, 0.59, 0.11));
}

fn srgb_from_linear(colour: vec3f) -> vec3f {
    return select(1.055 * pow(colour, vec3f(1.0 / 2.4)) - 0.055, colour * 12.92, colour <= vec3f(0.0031308));
}

fn linear_from_srgb(encoded: vec3f) -> vec3f {
    return select(pow((encoded + 0.055) / 1.055, vec3f(2.4)), encoded / 12.92, encoded <= vec3f(0.04045));
}
