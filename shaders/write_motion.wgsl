// For passes with a second target, for motion vectors.

struct Written {
    @location(0) colour: vec4f,
    @location(1) motion: vec4f,
}

fn written(colour: vec4f, point: vec4f) -> Written {
    return Written(colour, vec4f(motion_of(point), 0.0, 0.0));
}

