// For targets that hold sRGB values as they are.

fn shown(encoded: vec3f) -> vec4f {
    return vec4f(encoded, 1.0);
}
