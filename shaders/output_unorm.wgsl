// For plain normalised targets, which are shown as they are.

// `root` is the square root of linear light. This keeps within 4% of the sRGB curve.
fn from_root(root: vec3f) -> vec4f {
    return vec4f(root * (1.12 - 0.12 * root), 1.0);
}

fn from_radiance(radiance: vec3f) -> vec4f {
    return vec4f(srgb_from_linear(filmic(radiance)), 1.0);
}

