// Casts the terrain's sun shadows over one cascade. The height below which the sun is hidden is a running maximum
// along the sun's direction, found by a reduce-then-scan prefix scan (Blelloch, 1990) in three passes.
//
// The window is turned so that sunlight crosses at least as many rows as columns, and rows count away from the sun.
// Every ray starts on a texel and every block of rows is fixed to the map, so shadows neither shimmer as the sun turns
// nor change when the window moves.

import package::gpu::choose::choose_2i;
import package::gpu::screen::screen_corner;

// Rows in a block. As in `sweep.rs`.
const BLOCK = 8;
// About the sun's real width, in radians.
const SUN_SOFTNESS = 0.01;
// Next to its caster, a shadow's edge is still this many steps soft.
const CONTACT_SOFTNESS = 0.6;
// Past the window's edge, the ground is taken to fall at this slope.
const FALL_AWAY = 16.0;
// Lower than any ground, and still safe to interpolate.
const NO_SHADOW = -1e12;

struct Sweep {
    // The window's last texel, and where its first is in the toroidal textures. Both are turned.
    last: vec2i,
    first_slot: vec2i,
    // Where row 0 of column 0 is in the coarser cascade's scan, and that scan's last texel: negative if there is none.
    coarser_origin: vec2i,
    coarser_last: vec2i,
    // The window's own row that is row 0, and 1 or −1 for the way that rows count.
    first_row: i32,
    heading: i32,
    // 1 if rows run from north to south.
    is_turned: i32,
    layer: i32,
    side: i32,
    // For each row toward the sun, a ray moves this many columns, travels this many metres, and rises this many.
    shear: f32,
    step: f32,
    rise: f32,
    // No ground is higher.
    highest: f32,
    // A shadow's height is stored as a count of steps above the lowest.
    lowest: f32,
    steps_a_metre: f32,
    // From 0 when the sun is on the horizon to 1 when it is well clear of it.
    risen: f32,
    // The last texel of the window that lies on a sample of the ambient occlusion, and half the way to the next.
    last_sky: vec2i,
    sky_centre: f32,
}

@group(0) @binding(0) var<uniform> sweep: Sweep;
@group(0) @binding(1) var heights: texture_2d_array<f32>;
@group(0) @binding(2) var wrapping: sampler;
@group(0) @binding(3) var open_sky: texture_2d_array<f32>;
// What the pass before drew, and the coarser cascade's scan: the bits of a `Shadow` where each block starts.
@group(0) @binding(4) var earlier: texture_2d<u32>;
@group(0) @binding(5) var coarser: texture_2d<u32>;

// The top of a shadow, and the rows back to what casts it.
struct Shadow {
    height: f32,
    rows: f32,
}

fn higher(one: Shadow, other: Shadow) -> Shadow {
    let is_other = other.height > one.height;
    return Shadow(select(one.height, other.height, is_other), select(one.rows, other.rows, is_other));
}

// The same shadow, so many rows further from the sun.
fn carried(shadow: Shadow, rows: f32) -> Shadow {
    return Shadow(shadow.height - rows * sweep.rise, shadow.rows + rows);
}

fn turned(pair: vec2i) -> vec2i {
    return select(pair, pair.yx, sweep.is_turned == 1);
}

fn height_of(texel: vec2i) -> f32 {
    let slot = texel + sweep.first_slot;
    return textureLoad(heights, turned(choose_2i(slot, slot - sweep.side, slot >= vec2i(sweep.side))), sweep.layer, 0).r;
}

// Between two columns, in one of the window's own rows. Outside the window, it is the edge's.
fn ground_at(column: f32, own_row: i32) -> f32 {
    let within = clamp(column, 0.0, f32(sweep.last.x));
    let before = vec2i(min(i32(within), sweep.last.x - 1), clamp(own_row, 0, sweep.last.y));
    let height = height_of(before);
    return height + (height_of(before + vec2i(1, 0)) - height) * (within - f32(before.x));
}

// How much lower the ground is taken to be, so many texels past the window's edge.
fn fall(column: f32, own_row: i32) -> f32 {
    let outside = max(max(-column, column - f32(sweep.last.x)), f32(max(own_row - sweep.last.y, 0)));
    return outside * (FALL_AWAY * sweep.step);
}

// The shadow on a texel from the nearest `count` rows toward the sun.
fn march(column: i32, row: i32, count: i32) -> Shadow {
    var shadow = Shadow(NO_SHADOW, 0.0);
    for (var back = 1; back <= count; back++) {
        let crossed = f32(column) + f32(back) * sweep.shear;
        let own_row = sweep.first_row + sweep.heading * (row - back);
        shadow = higher(shadow, carried(Shadow(ground_at(crossed, own_row) - fall(crossed, own_row), 0.0), f32(back)));
    }
    return shadow;
}

// Between two columns, of which there are `last` + 1.
fn shadow_in(map: texture_2d<u32>, column: f32, block: i32, last: i32) -> Shadow {
    let before = min(i32(column), last - 1);
    let one = bitcast<vec2f>(textureLoad(map, vec2i(before, block), 0).rg);
    let other = bitcast<vec2f>(textureLoad(map, vec2i(before + 1, block), 0).rg);
    let between = mix(one, other, column - f32(before));
    return Shadow(between.x, between.y);
}

fn bits_of(shadow: Shadow) -> vec4u {
    return bitcast<vec4u>(vec4f(shadow.height, shadow.rows, 0.0, 0.0));
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return screen_corner(index).position;
}

// The first pass: where each block starts, the shadow of the block before it alone.
@fragment
fn reduce(@builtin(position) pixel: vec4f) -> @location(0) vec4u {
    return bits_of(march(i32(pixel.x), i32(pixel.y) * BLOCK, BLOCK));
}

// The second: where each block starts, the shadow of everything toward the sun.
@fragment
fn scan(@builtin(position) pixel: vec4f) -> @location(0) vec4u {
    let start = vec2i(pixel.xy);
    var shadow = Shadow(NO_SHADOW, 0.0);
    var block = start.y;
    for (; block > 0; block--) {
        let rows = f32((start.y - block) * BLOCK);
        let column = f32(start.x) + rows * sweep.shear;
        if column < 0.0 || column > f32(sweep.last.x) || sweep.highest - rows * sweep.rise < shadow.height {
            break;
        }
        shadow = higher(shadow, carried(shadow_in(earlier, column, block, sweep.last.x), rows));
    }
    // The ray goes on in the coarser cascade, whose blocks start where every other one of these does.
    let even = block + (block & 1);
    let rows = f32((start.y - even) * BLOCK);
    let column = f32(sweep.coarser_origin.x) + (f32(start.x) + rows * sweep.shear) * 0.5;
    let coarse_block = sweep.coarser_origin.y + even / 2;
    let is_inside = column >= 0.0 && column <= f32(sweep.coarser_last.x);
    if is_inside && coarse_block >= 0 && coarse_block <= sweep.coarser_last.y && rows >= 0.0 {
        let beyond = shadow_in(coarser, column, coarse_block, sweep.coarser_last.x);
        shadow = higher(shadow, carried(Shadow(beyond.height, 2.0 * beyond.rows), rows));
    }
    return bits_of(shadow);
}

// How far the ground is above a shadow, in widths of its soft edge.
fn clearance(ground: f32, shadow: Shadow) -> f32 {
    return (ground - shadow.height) / ((shadow.rows * SUN_SOFTNESS + CONTACT_SOFTNESS) * sweep.step);
}

// The last: a texel of the light map, as `cascades.wesl` reads it.
@fragment
fn resolve(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let unwrapped = turned(vec2i(pixel.xy)) - sweep.first_slot;
    let texel = min(choose_2i(unwrapped, unwrapped + sweep.side, unwrapped < vec2i(0)), sweep.last);
    let row = (texel.y - sweep.first_row) * sweep.heading;
    let into_block = row & (BLOCK - 1);
    let column = f32(texel.x) + f32(into_block) * sweep.shear;
    let entering = shadow_in(earlier, clamp(column, 0.0, f32(sweep.last.x)), row / BLOCK, sweep.last.x);
    let far = carried(Shadow(entering.height - fall(column, 0), entering.rows), f32(into_block));
    let shadow = higher(far, march(texel.x, row, into_block));

    let ground = height_of(texel);
    let top = higher(shadow, Shadow(ground, 0.0));
    // A crest with its far side in shadow is where that shadow starts, and so is half lit.
    let beyond = clearance(ground_at(f32(texel.x) - sweep.shear, texel.y + sweep.heading), carried(top, 1.0));
    let lit = min(clearance(ground, shadow), max(beyond, 0.0)) + 0.5;
    let sun = min(lit, sweep.risen);

    let sky_slot = vec2f(turned(min(texel, sweep.last_sky) + sweep.first_slot));
    let sky = textureSampleLevel(open_sky, wrapping, (sky_slot + sweep.sky_centre) / f32(sweep.side), sweep.layer, 0.0).r;
    let steps = u32(clamp((top.height - sweep.lowest) * sweep.steps_a_metre + 0.5, 0.0, 65535.0));
    return vec4f(sun, sky, f32(steps >> 8u) / 255.0, f32(steps & 255u) / 255.0);
}
