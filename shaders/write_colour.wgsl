// For passes with one colour target.

struct Written {
    @location(0) colour: vec4f,
}

fn written(colour: vec4f, point: vec4f) -> Written {
    return Written(colour);
}

