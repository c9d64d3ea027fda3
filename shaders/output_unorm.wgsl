// For plain normalised targets, which are shown as they are.

// `root` is the square root of linear light. This keeps within 4% of the sRGB curve.
fn from_root(root: vec3f) -> vec4f {
    return vec4f(root * (1.12 - 0.12 * root), 1.0);
}

// What multiplies a colour that faces the sun this much. The sRGB curve is nearly a power, so it can be encoded apart.
fn sunlit(facing: f32) -> f32 {
    return 0.49 + facing * (1.025 - 0.325 * facing);
}

fn from_radiance(radiance: vec3f) -> vec4f {
    return vec4f(srgb_from_linear(filmic(radiance)), 1.0);
}

