// For targets that take linear light.

fn shown(encoded: vec3f) -> vec4f {
    return vec4f(linear_from_srgb(encoded), 1.0);
}
