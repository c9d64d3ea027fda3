// Sun shadows of props, from two cascaded shadow maps, and lamps' light with its shadows. Depth in every map is reversed.
// The terrain's own sun shadows are in `shadow_heights.wesl`.

import package::lighting::lamps::{Beam, beam_of, lamps_at, table_floats, table_texel, unshadowed};
import package::lighting::receiver::Receiver;

@group(2) @binding(1) var shadow_sampler: sampler_comparison;
@group(2) @binding(2) var lamp_shadows: texture_depth_2d_array;
@group(2) @binding(3) var sun_shadows: texture_depth_2d_array;

// As in `lattice.rs`.
const SUN_TEXELS = 2048.0;
const SUN_MARGIN = 1.25;
// In texels: the first of four taps, and how far a surface is lifted to keep from shadowing itself. Each tap is the last
// turned a quarter. Such a loop is not unrolled, so a software rasteriser can leave it early.
const FIRST_TAP = vec2f(0.9, 0.3);
const LIFT = 1.5;
// Where the lamps' table has each cascade's offset and scale. Its direction, which lags the sun's, follows.
const NEAR_CASCADE = 0u;
const FAR_CASCADE = 2u;
// Shares of the near cascade's reach: where its taps pass to the far one, and how far apart.
const HANDOVER = 0.92;
const HANDOVER_SPREAD = 0.06;

// How far `point` is to the right of, above and along a map that looks along `forward`. As in `shadows/mod.rs`.
fn seen_along(point: vec3f, forward: vec3f) -> vec3f {
    let level = dot(forward.xz, forward.xz);
    let right = select(vec3f(1.0, 0.0, 0.0), vec3f(-forward.z, 0.0, forward.x) * inverseSqrt(level + 1e-30), level > 1e-10);
    return vec3f(dot(point, right), dot(point, cross(right, forward)), dot(point, forward));
}

// Of a point that is `along` the sun's rays from a cascade's middle, in half widths.
fn sun_depth(along: f32) -> f32 {
    return 0.5 - along / 64.0;
}

// 0 where the sun's maps hold props' shadows, and 1 where those have faded out.
fn past_shadow_maps(relative: vec3f) -> f32 {
    return faded((length(relative) + 1.0) * SUN_MARGIN * table_floats(FAR_CASCADE).w);
}

// Over the last quarter of the far cascade's `reach`.
fn faded(reach: f32) -> f32 {
    return saturate(reach * 4.0 - 3.0);
}

// `normal` is zero for the ground, which is not in the maps. The maps are toroidal, so the sampler wraps.
fn sun_past_props(relative: vec3f, normal: vec3f) -> f32 {
    let near = table_floats(NEAR_CASCADE);
    let far = table_floats(FAR_CASCADE);
    let reach = (length(relative) + 1.0) * SUN_MARGIN * vec2f(near.w, far.w);
    if reach.y >= 1.0 {
        return 1.0;
    }
    let forward_and_layers = table_texel(NEAR_CASCADE + 1u);
    let texel = 2.0 / SUN_TEXELS / select(near.w, far.w, reach.x > HANDOVER - HANDOVER_SPREAD);
    let lifted = relative + normal * (texel * LIFT);
    let in_near = seen_along(lifted, bitcast<vec3f>(forward_and_layers.xyz)) * near.w + near.xyz;
    let in_far = seen_along(lifted, table_floats(FAR_CASCADE + 1u).xyz) * far.w + far.xyz;
    // Still props shade it, and then any that move.
    var lit = 1.0;
    var layer = 0u;
    loop {
        lit *= past_layer(layer, in_near, in_far, reach.x);
        continuing {
            layer += 2u;
            break if layer >= forward_and_layers.w;
        }
    }
    return mix(lit, 1.0, faded(reach.y));
}

// Percentage-closer filtering. The taps pass from the near cascade to the far in turn, which blends them.
fn past_layer(near_layer: u32, in_near: vec3f, in_far: vec3f, near_reach: f32) -> f32 {
    var lit = 0.0;
    var tap = FIRST_TAP;
    loop {
        let is_far = near_reach > HANDOVER + HANDOVER_SPREAD * tap.x;
        let at = select(in_near, in_far, is_far);
        let uv = at.xy * vec2f(0.5, -0.5) + (0.5 + tap / SUN_TEXELS);
        lit += textureSampleCompareLevel(sun_shadows, shadow_sampler, uv, near_layer + u32(is_far), sun_depth(at.z));
        continuing {
            tap = vec2f(-tap.y, tap.x);
            break if tap.x == FIRST_TAP.x;
        }
    }
    return lit * 0.25;
}

// A layer holds a lamp's faces in two rows of three. Its index is a byte, and the next is that of any layer that has a
// game's own casters.
fn past_casters(beam: Beam, normal: vec3f) -> f32 {
    // One over the half width of a face a metre off, the near plane, and a texel's share of a face.
    let lens_and_layer = table_texel(beam.lookup);
    let lens = bitcast<vec3f>(lens_and_layer.xyz);
    let point = normal * (length(beam.to_lamp) * LIFT * 2.0 * lens.z / lens.x) - beam.to_lamp;
    let size = abs(point);
    let axis = select(select(2, 1, size.y > size.z), 0, size.x > max(size.y, size.z));
    let along = vec3f(vec3i(axis) == vec3i(0, 1, 2));
    let is_backward = dot(along, point) < 0.0;
    let is_spot = any(beam.axis != vec3f(0.0));
    let tile = select(vec2f(f32(axis), f32(is_backward)), vec2f(0.0), is_spot);
    let seen = seen_along(point, normalize(select(select(along, -along, is_backward), beam.axis, is_spot)));
    let nearness = 1.0 / max(seen.z, 1e-6);
    let uv = seen.xy * (nearness * lens.x) * vec2f(0.5, -0.5) + 0.5 + tile;
    var lit = 1.0;
    var layers = lens_and_layer.w;
    loop {
        lit *= past_lamp_layer(layers & 255u, uv, lens.z, lens.y * nearness);
        continuing {
            layers >>= 8u;
            break if layers == 0u;
        }
    }
    return lit;
}

// `uv` and `texel` are in faces.
fn past_lamp_layer(layer: u32, uv: vec2f, texel: f32, depth: f32) -> f32 {
    var lit = 0.0;
    var tap = FIRST_TAP;
    loop {
        let at = (uv + tap * texel) * vec2f(1.0 / 3.0, 0.5);
        lit += textureSampleCompareLevel(lamp_shadows, shadow_sampler, at, layer, depth);
        continuing {
            tap = vec2f(-tap.y, tap.x);
            break if tap.x == FIRST_TAP.x;
        }
    }
    return lit * 0.25;
}

fn lamplight(receiver: Receiver) -> vec3f {
    let entries = lamps_at(receiver.relative);
    var sum = unshadowed(entries.y, entries.z, receiver);
    var entry = entries.x;
    if entry < entries.y {
        loop {
            let beam = beam_of(entry, receiver);
            if any(beam.light > vec3f(0.0)) {
                sum += beam.light * past_casters(beam, receiver.normal);
            }
            continuing {
                entry++;
                break if entry >= entries.y;
            }
        }
    }
    return sum;
}
