// `select` for vectors of integers, lane by lane. naga writes that as a `mix` that WebGL 2's GLSL lacks.

fn choose_2i(no: vec2i, yes: vec2i, which: vec2<bool>) -> vec2i {
    return vec2i(select(no.x, yes.x, which.x), select(no.y, yes.y, which.y));
}

fn choose_4u(no: vec4u, yes: vec4u, which: vec4<bool>) -> vec4u {
    let low = vec2u(select(no.x, yes.x, which.x), select(no.y, yes.y, which.y));
    return vec4u(low, select(no.z, yes.z, which.z), select(no.w, yes.w, which.w));
}
