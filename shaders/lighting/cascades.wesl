// Reads the terrain's sun shadows, ambient occlusion and water depths from toroidal windows around the eye, each
// covering twice the ground of the last. `shadow_heights.wesl` casts the light map: its red is the sun on the ground,
// its green the open sky, and its blue and alpha the height below which the sun is hidden.

import package::gpu::choose::choose_2i;
import package::gpu::level::{Level, level_of, power_of_two};

// The last share of a cascade's range, over which it blends into the next.
const CASCADE_BLEND = 0.4;

// Lengths are in windows of the first cascade.
struct Cascades {
    // A scale and an offset that take a position to its offset from the centre.
    offset_from_relative: vec4f,
    // Whole windows, and the fraction that is left.
    centre: vec4f,
    // The scale that takes squared offsets to levels, its least result, the last cascade, and half a texel.
    limits: vec4f,
    // A shadow's height is a count of steps above the lowest, which is measured as positions are.
    lowest_shadow: f32,
    shadow_step: f32,
    // Metres between the first cascade's texels.
    first_texel: f32,
    // Falls to 0 as the sun sets.
    most_clearance: f32,
}

struct Exposed {
    sun: f32,
    sky: f32,
}

fn cascade_offset(cascades: Cascades, relative: vec2f) -> vec2f {
    return relative * cascades.offset_from_relative.xy + cascades.offset_from_relative.zw;
}

// The finest cascade that reaches `offset`, and how much of the next is blended in.
fn cascade_at(offset: vec2f, limits: vec4f) -> Level {
    let squares = offset * offset;
    let level = level_of(max(max(squares.x, squares.y) * limits.x, limits.y), CASCADE_BLEND);
    let last = i32(limits.z);
    return Level(min(level.whole, last), select(level.blend, 0.0, level.whole >= last));
}

// In windows of `cascade`, from the middle of its first texel.
fn place_in(cascade: i32, offset: vec2f, centre: vec4f) -> vec2f {
    let shrink = power_of_two(-cascade);
    return fract(centre.xy * shrink) + (centre.zw + offset) * shrink;
}

fn sample_cascades(map: texture_2d_array<f32>, wrapping: sampler, offset: vec2f, centre: vec4f, limits: vec4f) -> vec2f {
    let level = cascade_at(offset, limits);
    var share = 1.0 - level.blend;
    var sum = vec2f(0.0);
    for (var tap = 0; tap < 2; tap++) {
        let cascade = level.whole + tap;
        sum += textureSampleLevel(map, wrapping, place_in(cascade, offset, centre) + limits.w, cascade, 0.0).rg * share;
        share = level.blend;
        if share <= 0.0 {
            break;
        }
    }
    return sum;
}

// Red is a signed distance from the shadow's edge, so the edge stays smooth however near it is.
fn exposure_of(texel: vec2f) -> Exposed {
    return Exposed(saturate(texel.r * 2.5 - 0.75), texel.g);
}

fn steps_at(map: texture_2d_array<f32>, cascade: i32, texel: vec2i) -> f32 {
    return dot(textureLoad(map, texel, cascade, 0).ba, vec2f(255.0 * 256.0, 255.0));
}

// In steps. It is filtered by hand, since a sampler may round each of its two bytes.
fn shadow_height_in(map: texture_2d_array<f32>, cascade: i32, place: vec2f) -> f32 {
    let side = vec2i(textureDimensions(map));
    let at = fract(place) * vec2f(side);
    let first = min(vec2i(at), side - 1);
    let next = choose_2i(first + 1, vec2i(0), first + 1 == side);
    let west = vec2f(steps_at(map, cascade, first), steps_at(map, cascade, vec2i(first.x, next.y)));
    let east = vec2f(steps_at(map, cascade, vec2i(next.x, first.y)), steps_at(map, cascade, next));
    let share = at - vec2f(first);
    let between = mix(west, east, share.x);
    return mix(between.x, between.y, share.y);
}

// For a point above the ground: the `sun` on the ground, and how far the point is clear of the shadow, from 0 at the
// bottom of its soft edge to 1 at the top. Both can be interpolated over a triangle, for `sun_aloft`.
fn sun_and_clearance(map: texture_2d_array<f32>, cascades: Cascades, relative: vec3f, sun: f32) -> vec2f {
    // Whatever stands on sunlit ground is sunlit.
    var clearance = 1.0;
    if sun < 1.0 {
        let offset = cascade_offset(cascades, relative.xz);
        let level = cascade_at(offset, cascades.limits);
        var steps = shadow_height_in(map, level.whole, place_in(level.whole, offset, cascades.centre));
        if level.blend > 0.0 {
            let next = level.whole + 1;
            steps = mix(steps, shadow_height_in(map, next, place_in(next, offset, cascades.centre)), level.blend);
        }
        let softness = 0.5 * cascades.first_texel * power_of_two(level.whole) * (1.0 + level.blend);
        clearance = (relative.y - cascades.lowest_shadow - steps * cascades.shadow_step) / softness + 0.5;
    }
    return vec2f(sun, min(clearance, cascades.most_clearance));
}

fn sun_aloft(found: vec2f) -> f32 {
    return max(found.x, saturate(found.y));
}
