// The yardstick's drawing: small triangles that cover the target, and sample a texture. Stored reports hold its
// times, so a change here needs a new version of the report format.

const COLUMNS = 80u;
const ROWS = 45u;

@group(0) @binding(0) var noise: texture_2d<f32>;
@group(0) @binding(1) var smoothly: sampler;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) place: vec2f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Corner {
    let cell = index / 6u;
    let offset = (vec2u(0x32u, 0x2cu) >> vec2u(index % 6u)) & vec2u(1u);
    let place = vec2f(vec2u(cell % COLUMNS, cell / COLUMNS) + offset) / vec2f(vec2u(COLUMNS, ROWS));
    return Corner(vec4f(place * 2.0 - 1.0, 0.5, 1.0), place);
}

@fragment
fn fragment(corner: Corner) -> @location(0) vec4f {
    let first = textureSample(noise, smoothly, corner.place);
    let second = textureSample(noise, smoothly, corner.place.yx * 0.7 + first.xy * 0.002);
    let normal = normalize(first.xyz + second.zyx + 0.1);
    return vec4f(pow(second.rgb * normal.y, vec3f(0.45)) * exp(-first.w), 0.5);
}
