// For float targets, which take linear light of any brightness.

// `root` is the square root of linear light.
fn from_root(root: vec3f) -> vec4f {
    return vec4f(root * root, 1.0);
}

// What multiplies a colour that faces the sun this much.
fn sunlit(facing: f32) -> f32 {
    return 0.22 + 1.25 * facing;
}

fn from_radiance(radiance: vec3f) -> vec4f {
    return vec4f(radiance, 1.0);
}

