// For targets that take linear light: sRGB and float formats.

// `root` is the square root of linear light.
fn from_root(root: vec3f) -> vec4f {
    return vec4f(root * root, 1.0);
}

