// A point that light falls on.

struct Receiver {
    relative: vec3f,
    normal: vec3f,
    // How much light from behind comes through.
    translucency: f32,
}

fn facing_of(receiver: Receiver, toward: vec3f) -> f32 {
    return max(mix(dot(receiver.normal, toward), 0.6, receiver.translucency), 0.0);
}
