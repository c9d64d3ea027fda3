// The terrain, for the game's own vertex and fragment shaders. Each `xz` is in the game's space.

import package::gpu::choose::choose_4u;
import package::gpu::level::power_of_two;
import package::lighting::cascades::{Cascades, Exposed, cascade_offset, exposure_of, sample_cascades};
import package::lighting::cascades::{sun_aloft, sun_and_clearance};

// As in `ground.rs`.
const MOST_LEVELS = 9;
const GROUND_WINDOW = 512;

struct GroundUniform {
    cascades: Cascades,
    // The centre of the windows in the game's space, and what rounding that to `f32` left over.
    centre: vec4f,
    // The map's corners, from the centre.
    corners: vec4f,
    texels_per_metre: vec2f,
    // What the game's space adds to heights.
    lift: f32,
    // The level that has a texel to a cell. Those before it are finer.
    cell_level: i32,
    last_level: i32,
    // 0 while the shadows are the moon's, and otherwise 1.
    day: f32,
    // For each level: the centre, and how far from it the level is complete, in its own texels.
    windows: array<vec4f, MOST_LEVELS>,
}

@group(0) @binding(0) var<uniform> ground: GroundUniform;
@group(0) @binding(1) var ground_map: texture_2d_array<u32>;
@group(0) @binding(2) var light_sampler: sampler;
@group(0) @binding(3) var light_map: texture_2d_array<f32>;

struct Spot {
    // In the texels of `level`.
    at: vec2f,
    level: i32,
    is_covered: bool,
}

fn from_centre(xz: vec2f) -> vec2f {
    return (xz - ground.centre.xy) - ground.centre.zw;
}

// In the finest level from `first` on that reaches it; otherwise as near as the map and the last level go.
fn spot_at(xz: vec2f, first: i32) -> Spot {
    let on_map = clamp(from_centre(xz), ground.corners.xy, ground.corners.zw);
    var level = first;
    var offset = on_map * ground.texels_per_metre * power_of_two(-first);
    while level < ground.last_level && any(abs(offset) > ground.windows[level].zz) {
        level++;
        offset *= 0.5;
    }
    let window = ground.windows[level];
    let within = clamp(offset, -window.zz, window.zz);
    return Spot(window.xy + within, level, all(within == offset) && all(on_map == from_centre(xz)));
}

// The height at its north-west corner, four layers, their weights, and then its normal and whether it is a hole.
fn texel_at(at: vec2i, level: i32) -> vec4u {
    return textureLoad(ground_map, at & vec2i(GROUND_WINDOW - 1), level, 0);
}

fn bytes_of(word: u32) -> vec4u {
    return (vec4u(word) >> vec4u(0, 8, 16, 24)) & vec4u(255);
}

// The four texels whose centres surround a point, and their shares of it. Direct3D's FXC refuses to index an array in a
// local struct by a variable, so no loop goes over them.
struct Around {
    texels: array<vec4u, 4>,
    shares: vec4f,
}

fn around(xz: vec2f) -> Around {
    let spot = spot_at(xz, 0);
    let first = vec2i(floor(spot.at - 0.5));
    let past = spot.at - 0.5 - vec2f(first);
    let texels = array(
        texel_at(first, spot.level),
        texel_at(first + vec2i(1, 0), spot.level),
        texel_at(first + vec2i(0, 1), spot.level),
        texel_at(first + vec2i(1, 1), spot.level),
    );
    return Around(texels, vec4f(1.0 - past.x, past.x, 1.0 - past.x, past.x) * vec4f(1.0 - past.yy, past.yy));
}

// Near the eye, exactly the height of the triangles that are drawn at full detail.
fn terrain_height(xz: vec2f) -> f32 {
    let spot = spot_at(xz, ground.cell_level);
    let cell = vec2i(floor(spot.at));
    let past = spot.at - vec2f(cell);
    // Mirrored if need be, so that the diagonal runs from the first corner to the last.
    let west = (cell.x + cell.y) & 1;
    let across = select(past.x, 1.0 - past.x, west == 1);
    let between = select(vec2i(west, 1), vec2i(1 - west, 0), across > past.y);
    let first = bitcast<f32>(texel_at(cell + vec2i(west, 0), spot.level).x);
    let middle = bitcast<f32>(texel_at(cell + between, spot.level).x);
    let last = bitcast<f32>(texel_at(cell + vec2i(1 - west, 1), spot.level).x);
    return first + (middle - first) * max(across, past.y) + (last - middle) * min(across, past.y) + ground.lift;
}

// False in holes, off the map, and beyond the reach of these functions.
fn terrain_is_ground(xz: vec2f) -> bool {
    let spot = spot_at(xz, ground.cell_level);
    return spot.is_covered && bytes_of(texel_at(vec2i(floor(spot.at)), spot.level).w).z == 0u;
}

fn tilt_in(texel: vec4u) -> vec2f {
    return (vec2f(bytes_of(texel.w).xy) - 128.0) * (1.0 / 127.0);
}

// Smooth from cell to cell.
fn terrain_normal(xz: vec2f) -> vec3f {
    let found = around(xz);
    let texels = found.texels;
    let tilt = mat4x2f(tilt_in(texels[0]), tilt_in(texels[1]), tilt_in(texels[2]), tilt_in(texels[3])) * found.shares;
    return normalize(vec3f(tilt.x, sqrt(max(1.0 - dot(tilt, tilt), 1e-4)), tilt.y));
}

fn weight_in(texel: vec4u, layer: u32) -> f32 {
    return dot(vec4f(choose_4u(vec4u(0), bytes_of(texel.z), bytes_of(texel.y) == vec4u(layer))), vec4f(1.0 / 255.0));
}

// How much of the ground a layer covers, from 0 to 1. Only the four strongest at each point count.
fn terrain_layer_weight(xz: vec2f, layer: u32) -> f32 {
    let found = around(xz);
    let north = vec2f(weight_in(found.texels[0], layer), weight_in(found.texels[1], layer));
    let south = vec2f(weight_in(found.texels[2], layer), weight_in(found.texels[3], layer));
    return dot(vec4f(north, south), found.shares);
}

fn exposure_at(xz: vec2f) -> Exposed {
    let cascades = ground.cascades;
    let offset = cascade_offset(cascades, clamp(from_centre(xz), ground.corners.xy, ground.corners.zw));
    return exposure_of(sample_cascades(light_map, light_sampler, offset, cascades.centre, cascades.limits));
}

// 1 where the ground is in the sun, and 0 where it is in the terrain's shadow.
fn terrain_sun(xz: vec2f) -> f32 {
    return exposure_at(xz).sun * ground.day;
}

// The same for a point on or above the ground, in the game's space.
fn terrain_sun_at(position: vec3f) -> f32 {
    let on_map = clamp(from_centre(position.xz), ground.corners.xy, ground.corners.zw);
    let relative = vec3f(on_map.x, position.y, on_map.y);
    return sun_aloft(sun_and_clearance(light_map, ground.cascades, relative, terrain_sun(position.xz))) * ground.day;
}

// The share of the sky that the ground sees.
fn terrain_sky(xz: vec2f) -> f32 {
    return exposure_at(xz).sky;
}
