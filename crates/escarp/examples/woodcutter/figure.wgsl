// Each part of the woodcutter is a ball, squared off and stretched, that swings about a joint. He faces +X.
struct Part { joint: vec3f, swing: f32, centre: vec3f, half_size: vec3f, colour: vec3f }
const PARTS = array(
    Part(vec3f(0, 0.00, 0.00), 0, vec3f(0.00, 0.24, 0), vec3f(0.14, 0.32, 0.22), vec3f(0.55, 0.03, 0.02)), // coat
    Part(vec3f(0, 0.55, 0.00), 0, vec3f(0.02, 0.12, 0), vec3f(0.11, 0.13, 0.11), vec3f(0.60, 0.33, 0.22)), // head
    Part(vec3f(0, 0.55, 0.00), 0, vec3f(0.00, 0.22, 0), vec3f(0.13, 0.08, 0.13), vec3f(0.60, 0.35, 0.03)), // cap
    Part(vec3f(0, 0.00, 0.11), 1, vec3f(0.00, -0.4, 0), vec3f(0.10, 0.47, 0.10), vec3f(0.03, 0.05, 0.12)), // legs
    Part(vec3f(0, 0.0, -0.11), -1, vec3f(0.0, -0.4, 0), vec3f(0.10, 0.47, 0.10), vec3f(0.03, 0.05, 0.12)),
    Part(vec3f(0, 0.5, -0.28), 1, vec3f(0.00, -0.3, 0), vec3f(0.07, 0.32, 0.07), vec3f(0.55, 0.03, 0.02)), // arms
    Part(vec3f(0, 0.5, 0.28), -1, vec3f(0.00, -0.3, 0), vec3f(0.07, 0.32, 0.07), vec3f(0.55, 0.03, 0.02)),
    Part(vec3f(0, 0.5, 0.28), -1, vec3f(0.22, -0.6, 0), vec3f(0.40, 0.02, 0.02), vec3f(0.30, 0.16, 0.06)), // axe
    Part(vec3f(0, 0.5, 0.28), -1, vec3f(0.56, -0.65, 0), vec3f(0.06, 0.11, 0.02), vec3f(0.40, 0.40, 0.42)),
);
const QUAD = array(vec2u(0, 0), vec2u(1, 0), vec2u(1, 1), vec2u(0, 0), vec2u(1, 1), vec2u(0, 1));
struct Point {
    @builtin(position) clip: vec4f,
    @location(0) relative: vec3f, @location(1) normal: vec3f, @location(2) colour: vec3f, @location(3) moved: vec3f,
}

// `gait` is the way that he faces, and then the angle of his stride.
@vertex fn vertex(@builtin(vertex_index) i: u32, @location(0) at: vec3f, @location(1) moved: vec3f, @location(2) gait: vec3f) -> Point {
    let part = PARTS[i / (16 * 8 * 6)];
    let angle = vec2f(vec2u(i / 6 % 16, i / 96 % 8) + QUAD[i % 6]) * radians(22.5);
    let ball = vec3f(cos(angle.x) * sin(angle.y), cos(angle.y), sin(angle.x) * sin(angle.y));
    let swing = part.swing * gait.z;
    let limb = mat3x3f(cos(swing), sin(swing), 0, -sin(swing), cos(swing), 0, 0, 0, 1);
    let body = mat3x3f(gait.x, 0, gait.y, 0, 1, 0, -gait.y, 0, gait.x);
    let relative = at + body * (part.joint + limb * (part.centre + tanh(2.5 * ball) * part.half_size));
    return Point(terrain_clip(relative), relative, body * limb * (ball / part.half_size), part.colour, moved);
}

@fragment fn fragment(point: Point) -> TerrainShaded {
    return terrain_shade(TerrainMeshPoint(point.relative, point.normal, point.colour, 0.8, vec3f(0), 0, point.moved));
}
