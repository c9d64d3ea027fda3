// What every scene shader knows about the frame. Positions are metres along the world's axes from the origin of the
// patch list, which is the eye unless the view is orthographic.

import package::lighting::cascades::Cascades;
import package::lighting::cloud_layer::CloudLayer;

struct Frame {
    clip_from_relative: mat4x4f,
    // For the sky, which needs perspective whatever the view has.
    clip_from_direction: mat4x4f,
    // Without jitter: this frame's, and the frame before's.
    steady_from_relative: mat4x4f,
    previous_from_relative: mat4x4f,
    cascades: Cascades,
    cloud_layer: CloudLayer,
    to_moon: vec3f,
    // How much the moon's disc shows, from 0 to 1.
    moon: f32,
    // `sunlight` on the clouds.
    cloudlight: vec3f,
    // How much the stars show.
    stars: f32,
    // 1 while `to_sun` and `sunlight` are the sun's, and 0 while they are the moon's.
    day: f32,
    // How far windows and street lamps are turned up.
    lamps: f32,
    // What multiplies light on its way to a target that is tone mapped.
    gain: f32,
    // The radians that a pixel spans in the middle of the sky.
    pixel: f32,
    // The view axis, and the origin's distance along it.
    forward: vec4f,
    // An offset and a scale that take a position to the line of sight that ends there.
    sight: vec4f,
    // The origin in the game's own space.
    origin: vec3f,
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
    // From the anchor to the eye.
    eye_in_cell: vec2f,
    // The map's north-west and south-east corners.
    map_min: vec2f,
    map_max: vec2f,
    // For the layers' weights: the scale that takes squared distances to levels, and the last level.
    weight_scale: f32,
    last_weight_level: i32,
    // Of the other surface maps.
    last_level: i32,
    // What to add to a dither's noise, so that jittered frames average it out.
    dither: f32,
    // Of level 0 of the surface maps.
    windows_per_metre: vec2f,
    // The finest level of them that this view's pixels can show.
    least_level: i32,
    seconds: f32,
    // From the eye to the origin.
    to_origin: vec3f,
    // The depth of the far plane.
    far: f32,
    // 1 where water reaches the horizon, 0 where it ends with the map.
    ocean: f32,
    // How far every diamond counts as being, or a negative number if that depends on where the eye is.
    fixed_distance: f32,
    // The sample that patches are counted from.
    anchor: vec2i,
    // The wind's strength, where a gentle breeze has 1, and `seconds` as it was in the frame before.
    wind: vec2f,
    // 1 where the eye is under water. The sunlight and the skylight are then those that get down to it.
    submerged: f32,
    // The finest level of the normals and colours that is painted all over the map.
    whole_level: i32,
}

const TEXTURE_PERIOD = 4096.0;

@group(0) @binding(0) var<uniform> frame: Frame;

// Metres inside the map's nearest edge; negative outside it.
fn inside_map(relative: vec3f) -> f32 {
    let inside = min(relative.xz - frame.map_min, frame.map_max - relative.xz);
    return min(inside.x, inside.y);
}

fn sight_to(relative: vec3f) -> vec3f {
    return frame.sight.xyz + relative * frame.sight.w;
}

// The distance along the view axis, for an integer target.
fn distance_bits(relative: vec3f) -> u32 {
    return bitcast<u32>(dot(vec4f(relative, 1.0), frame.forward));
}

// How far a point, or with a `w` of 0 a direction, has moved since the frame before, in texture coordinates.
fn motion_of(point: vec4f) -> vec2f {
    return motion_between(point, point);
}

// The same for something that was itself elsewhere in the frame before.
fn motion_between(point_before: vec4f, point: vec4f) -> vec2f {
    let now = frame.steady_from_relative * point;
    let before = frame.previous_from_relative * point_before;
    return select(vec2f(0.0), (now.xy / now.w - before.xy / before.w) * vec2f(0.5, -0.5), min(now.w, before.w) > 0.0);
}
