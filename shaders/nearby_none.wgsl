// For terrain with nothing on it.

fn sun_past_props(relative: vec3f, normal: vec3f, to_sun: vec3f) -> f32 {
    return 1.0;
}

fn lamplight(list: u32, receiver: Receiver) -> vec3f {
    return vec3f(0.0);
}

