// What every scene shader knows about the frame. Positions are metres from the eye, along the world's axes.

struct Frame {
    clip_from_relative: mat4x4f,
    forward: vec3f,
    eye_height: f32,
    // The eye within one TEXTURE_PERIOD, so that repeating detail keeps its precision anywhere in the world.
    eye_in_period: vec3f,
    // One over the splat range.
    per_splat_range: f32,
    to_sun: vec3f,
    // Scales the density of the air's haze.
    haze: f32,
    // What a white surface that faces the sun gives back, near the ground.
    sunlight: vec3f,
    // The share of the sky that clouds cover.
    clouds: f32,
    // `sunlight` high in the air, where less of the blue has been scattered away.
    high_sunlight: vec3f,
    // Metres above the eye.
    water_level: f32,
    // What a white, level surface gives back from the sky alone.
    skylight: vec3f,
    // The share of the way from the map's edge to its middle that fades into mist. Zero for a sharp edge.
    mist: f32,
    cell: vec2f,
    // From the sample that patches are counted from, to the eye.
    eye_in_cell: vec2f,
    // The map's north-west and south-east corners.
    map_min: vec2f,
    map_max: vec2f,
    // A scale and an offset that take a position to the light map.
    light_map_from_relative: vec4f,
    // The eye, in windows of the finest surface maps.
    eye_in_windows: vec2f,
    windows_per_metre: vec2f,
    // One over the distance at which the finest surface maps begin to give way to the next.
    per_finest_range: f32,
    last_layer: f32,
    seconds: f32,
    // 1 where water reaches the horizon, 0 where it ends with the map.
    ocean: f32,
}

const TEXTURE_PERIOD = 4096.0;

@group(0) @binding(0) var<uniform> frame: Frame;

// Metres inside the map's nearest edge; negative outside it.
fn inside_map(relative: vec3f) -> f32 {
    let inside = min(relative.xz - frame.map_min, frame.map_max - relative.xz);
    return min(inside.x, inside.y);
}

