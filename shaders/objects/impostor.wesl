// Draws the far forest: each tree is one card that faces the eye, with the nearest of its impostor's frames on it.
//
// It takes the pixels that the tree's triangles leave as they dither away. Past the shadow maps it is shaded as much as
// they would shade it on average. Then it takes on the ground's colour and normal, and shrinks into it.

import package::game::TerrainOutput;
import package::gpu::overdraw::ONE_SHADING;
import package::lighting::cascades::sun_aloft;
import package::lighting::for_game::{Figure, lit_by_game};
import package::lighting::lamps::{lamps_at, unshadowed};
import package::lighting::receiver::Receiver;
import package::lighting::shadow_maps::{past_shadow_maps, sun_past_props};
import package::lighting::standing::{Daylight, daylight_at, daylight_on, veil_at};
import package::objects::model::{BLOCK, instances, model_maps, model_sampler, triangles_share, viewpoint};
import package::objects::prop::{VARIETY, is_left_out, linear};
import package::output::{Written, from_radiance, written};
import package::view::{distance_bits, frame, motion_of, sight_to};

// As in `impostor.rs`.
const VIEWS = 4.0;
const ROW_STEP = 0.3;
// As in `forest/records.rs`.
const STEP = 1.0 / 32.0;
const PAGE_TEXELS = 64u;
const ROW_TEXELS = 2048u;
// As in `forest/thinning.rs`; and the last share of each doubling of the distance, over which the trees are halved.
const MOST_HALVINGS = 2.0;
const HALVING_BLEND = 0.4;
const TAU = 6.2831853;
// Shares of the forest's reach: where a tree starts to look like the ground, and to shrink.
const MERGES_FROM = 0.3;
const SHRINKS_FROM = 0.62;
// These five are fitted to the triangles and shadow maps of the alpine preset's woods.
// How much of the sun a leaf that is edge on to it gets past its own crown, and how fast that rises as it turns.
const SELF_SHADE = vec2f(0.087, 0.96);
// The optical depth of a closed forest at the ground, for a sun that is 45° up.
const CANOPY_DEPTH = 2.25;
// The share of its leaves' translucency that a card has, since it shows no leaf behind another.
const GLOW = 0.7;
// In metres. A texel's depth is the mean of several leaves', and so lies under the outermost.
const LEAF_LIFT = 0.58;
// Averaged leaves are brighter than leaves, and lose the tree's tip. Temporal anti-aliasing does the averaging instead.
const MIP_BIAS = -1.5;

struct Tree {
    foot: vec3f,
    // Across, and up.
    scale: vec2f,
    // In its page.
    place: f32,
    kind: u32,
    // In turns.
    yaw: f32,
    luck: f32,
    // How much of the ground around it is under crowns.
    crowding: f32,
    ground_normal: vec3f,
    ground_albedo: vec3f,
}

// As in `Impostor`, with the model's sphere.
struct Kind {
    middle: f32,
    half_width: f32,
    depth: f32,
    radius: f32,
    half_heights: vec4f,
    translucency: f32,
    variety: f32,
    centre: f32,
}

fn texel_at(index: u32) -> vec4u {
    return textureLoad(instances, vec2u(index % ROW_TEXELS, index / ROW_TEXELS), 0);
}

fn bytes_of(word: u32) -> vec4f {
    return vec4f(vec4i((vec4u(word) >> vec4u(0, 8, 16, 24)) & vec4u(255)));
}

// A page starts with the corner that its trees are measured from, in whole metres.
fn tree_of(page: u32, index: u32) -> Tree {
    let words = texel_at(page * PAGE_TEXELS + index);
    let corner = vec3f(bitcast<vec4i>(texel_at(page * PAGE_TEXELS)).xyz - viewpoint.block * i32(BLOCK)) - viewpoint.within;
    let shape = bytes_of(words.z);
    let colour = bytes_of(words.w) * (1.0 / 255.0);
    // An empty place has no size.
    let height = select(0.0, exp2(shape.x / 24.0 - 5.0), shape.x > 0.0);
    let tilt = (shape.zw - 128.0) * (1.0 / 127.0);

    var tree: Tree;
    tree.foot = corner + vec3f(vec3i(vec3u(words.x & 0xffffu, words.y & 0xffffu, words.x >> 16u))) * STEP;
    tree.scale = vec2f(0.76 + 0.03 * f32((words.z >> 8u) & 15u), 1.0) * height;
    tree.place = f32(index);
    tree.kind = (words.y >> 16u) & 255u;
    tree.yaw = f32(words.y >> 24u) * (1.0 / 256.0);
    tree.luck = (f32(bitcast<i32>(words.w) >> 24u) + 0.5) / 128.0;
    tree.crowding = f32((words.z >> 12u) & 15u) * (1.0 / 10.0);
    tree.ground_normal = vec3f(tilt.x, sqrt(max(1.0 - dot(tilt, tilt), 0.0)), tilt.y);
    tree.ground_albedo = colour.rgb * colour.rgb;
    return tree;
}

fn kind_of(tree: Tree) -> Kind {
    let size = bitcast<vec4f>(texel_at(4u * tree.kind));
    let rest = bitcast<vec4f>(texel_at(4u * tree.kind + 2u));
    return Kind(size.x, size.y, size.z, size.w, bitcast<vec4f>(texel_at(4u * tree.kind + 1u)), rest.x, rest.y, rest.z);
}

// One corner of a tree's card.
struct Card {
    relative: vec3f,
    uv: vec2f,
    // The way to the eye.
    toward: vec3f,
    // The share of the pixels that are left to the triangles.
    triangles: f32,
    // From the eye, as a share of the forest's reach.
    remoteness: f32,
}

fn right_of(toward: vec3f) -> vec3f {
    return normalize(vec3f(toward.z + 1e-5, 0.0, -toward.x));
}

// How many times its own width it is drawn.
fn widening_of(tree: Tree, distance: f32) -> f32 {
    let halvings = clamp(log2(distance / viewpoint.forest_halved) + 1.0, 0.0, MOST_HALVINGS);
    let stands_for = exp2(floor(halvings));
    let next = saturate((fract(halvings) - 1.0) / HALVING_BLEND + 1.0);
    let rank = (tree.place + 0.5) * stands_for / f32(PAGE_TEXELS);
    return stands_for * select(select(0.0, 1.0 - next, rank < 1.0), 1.0 + next, rank < 0.5);
}

fn card_of(tree: Tree, kind: Kind, corner: u32) -> Card {
    let distance = length(tree.foot + vec3f(0.0, kind.centre * tree.scale.y, 0.0));
    let triangles = triangles_share(kind.radius * max(tree.scale.x, tree.scale.y), distance);
    let remoteness = distance / viewpoint.forest_reach;
    let scale = tree.scale * select(0.0, smoothstep(0.0, 1.0 - SHRINKS_FROM, 1.0 - remoteness), triangles < 1.0);
    let middle = tree.foot + vec3f(0.0, kind.middle * scale.y, 0.0);

    let toward = -normalize(sight_to(middle));
    let right = right_of(toward);
    let up = cross(toward, right);
    // Trees change frames at angles of their own, so that no line of change crosses the forest.
    let row = clamp(toward.y / ROW_STEP, 0.0, VIEWS - 1.0);
    let column = fract(atan2(-right.z, right.x) / TAU - tree.yaw + 0.5 / VIEWS) * VIEWS;
    let view = min(floor(vec2f(column, row + 0.5 + 0.3 * tree.luck)), vec2f(VIEWS - 1.0));
    let half_height = dot(kind.half_heights, saturate(1.0 - abs(vec4f(0.0, 1.0, 2.0, 3.0) - row)));

    let within = vec2f(f32(corner & 1u), f32(corner >> 1u));
    let offset = (within * 2.0 - 1.0) * vec2f(kind.half_width * scale.x, -half_height * mix(scale.y, scale.x, row / VIEWS));
    // What a card gains in width follows the slope.
    let rise = -dot(right, tree.ground_normal) / max(tree.ground_normal.y, 0.5);
    let widening = widening_of(tree, distance);
    let relative = middle + (right * widening + vec3f(0.0, rise * max(widening - 1.0, 0.0), 0.0)) * offset.x + up * offset.y;
    return Card(relative, (view + within) / VIEWS, toward, triangles, remoteness);
}

struct Shaded {
    @builtin(position) @invariant clip: vec4f,
    // The last is how far down the tree it is, from 0 to 1.
    @location(0) relative_and_depth: vec4f,
    @location(1) uv: vec2f,
    @location(2) @interpolate(flat) toward_and_thickness: vec4f,
    @location(3) @interpolate(flat) tint_and_layer: vec4f,
    @location(4) @interpolate(flat) ground_albedo_and_triangles: vec4f,
    @location(5) @interpolate(flat) ground_normal_and_merged: vec4f,
    // The last is how far the tree's shadows are only estimated.
    @location(6) @interpolate(flat) to_sun_and_estimate: vec4f,
    // These three are already dimmed by the air, whose own light is the veil.
    @location(7) @interpolate(flat) sunlight_and_canopy: vec4f,
    @location(8) @interpolate(flat) skylight_and_translucency: vec4f,
    @location(9) @interpolate(flat) lamplight: vec3f,
    @location(10) @interpolate(flat) veil: vec3f,
}

@vertex
fn vertex(@location(0) page: u32, @builtin(vertex_index) index: u32) -> Shaded {
    let tree = tree_of(page, index / 4u);
    let kind = kind_of(tree);
    let card = card_of(tree, kind, index % 4u);
    let height = 2.0 * kind.middle * tree.scale.y + 1e-6;
    let merged = smoothstep(MERGES_FROM, 0.9, card.remoteness);
    let crown = tree.foot + vec3f(0.0, 0.6 * height * (1.0 - merged), 0.0);
    let daylight = daylight_at(crown, vec3f(0.0, mix(0.55, tree.ground_normal.y, merged), 0.0));
    let veil = veil_at(crown);
    let lamps = lamps_at(crown);
    // How fast a ray to the sun climbs away from the slope.
    let rise = dot(tree.ground_normal, daylight.to_sun) / max(tree.ground_normal.y, 0.1);
    let canopy = CANOPY_DEPTH * tree.crowding * length(daylight.to_sun.xz) / max(rise, 0.05);

    var shaded: Shaded;
    shaded.clip = frame.clip_from_relative * vec4f(card.relative, 1.0);
    shaded.relative_and_depth = vec4f(card.relative, 1.0 - (card.relative.y - tree.foot.y) / height);
    shaded.uv = card.uv;
    shaded.toward_and_thickness = vec4f(card.toward, kind.depth * tree.scale.y);
    shaded.tint_and_layer = vec4f(1.0 + VARIETY * (kind.variety * tree.luck), f32(2u * tree.kind));
    shaded.ground_albedo_and_triangles = vec4f(tree.ground_albedo, card.triangles);
    shaded.ground_normal_and_merged = vec4f(tree.ground_normal, merged);
    shaded.to_sun_and_estimate = vec4f(daylight.to_sun, past_shadow_maps(crown));
    shaded.sunlight_and_canopy = vec4f(daylight.sunlight * sun_aloft(daylight.terrain_sun) * veil.clear, canopy);
    shaded.skylight_and_translucency = vec4f(daylight.skylight * veil.clear, kind.translucency * GLOW * (1.0 - merged));
    shaded.lamplight = unshadowed(lamps.x, lamps.z, Receiver(crown, card.toward, kind.translucency)) * veil.clear;
    shaded.veil = veil.light;
    return shaded;
}

fn colour_of(shaded: Shaded) -> vec4f {
    return textureSampleBias(model_maps, model_sampler, shaded.uv, i32(shaded.tint_and_layer.w), MIP_BIAS);
}

fn is_cut_away(shaded: Shaded, alpha: f32) -> bool {
    return alpha < 0.5 || is_left_out(shaded.clip.xy, vec2f(shaded.ground_albedo_and_triangles.w, 1.0));
}

// What a pixel of a card shows.
struct Leaf {
    receiver: Receiver,
    albedo: vec3f,
    // How much of the sun gets past its own tree, and the others.
    sun: f32,
}

fn leaf_of(shaded: Shaded, colour: vec3f, shape: vec4f) -> Leaf {
    let toward = shaded.toward_and_thickness.xyz;
    let right = right_of(toward);
    let normal = normalize(mat3x3f(right, cross(toward, right), toward) * shape.xyz + vec3f(0.0, 1e-4, 0.0));
    let forward = toward * (shape.w * shaded.toward_and_thickness.w);
    let relative = shaded.relative_and_depth.xyz + forward;
    let merged = shaded.ground_normal_and_merged.w;
    let estimate = shaded.to_sun_and_estimate.w;

    // The frame's depth is in half heights, near enough.
    let depth = saturate(shaded.relative_and_depth.w - 0.5 * shape.w * toward.y);
    let own = saturate(SELF_SHADE.x + SELF_SHADE.y * dot(normal, shaded.to_sun_and_estimate.xyz));
    let expected = own * exp2(-shaded.sunlight_and_canopy.w * depth * depth);
    // The maps fade to 1 as the estimate takes over.
    var sun = (expected - 1.0) * estimate;
    if estimate < 1.0 {
        sun += sun_past_props(relative + toward * LEAF_LIFT, normal) - 1.0;
    }

    let merged_normal = normalize(mix(normal, shaded.ground_normal_and_merged.xyz, merged));
    return Leaf(
        Receiver(relative, merged_normal, shaded.skylight_and_translucency.w),
        mix(linear(colour) * shaded.tint_and_layer.rgb, shaded.ground_albedo_and_triangles.rgb, merged),
        saturate(1.0 + sun * (1.0 - merged)),
    );
}

fn leaf_at(shaded: Shaded) -> Leaf {
    let colour = colour_of(shaded);
    let shape = textureSampleBias(model_maps, model_sampler, shaded.uv, i32(shaded.tint_and_layer.w) + 1, MIP_BIAS);
    if is_cut_away(shaded, colour.a) {
        discard;
    }
    return leaf_of(shaded, colour.rgb, shape * (255.0 / 127.0) - 128.0 / 127.0);
}

@if(!game_light) @fragment
fn lit(shaded: Shaded) -> Written {
    let leaf = leaf_at(shaded);
    var daylight: Daylight;
    daylight.sunlight = shaded.sunlight_and_canopy.rgb;
    daylight.skylight = shaded.skylight_and_translucency.rgb;
    daylight.to_sun = shaded.to_sun_and_estimate.xyz;
    let light = daylight_on(daylight, leaf.receiver, leaf.sun) + shaded.lamplight;
    return written(from_radiance(light * leaf.albedo + shaded.veil), vec4f(shaded.relative_and_depth.xyz, 1.0));
}

@if(game_light) @fragment
fn lit(shaded: Shaded) -> TerrainOutput {
    let leaf = leaf_at(shaded);
    let motion = motion_of(vec4f(shaded.relative_and_depth.xyz, 1.0));
    return lit_by_game(Figure(shaded.clip, leaf.receiver, leaf.receiver.normal, leaf.albedo, 1.0, vec3f(0.0), motion));
}

@fragment
fn depth(shaded: Shaded) {
    if is_cut_away(shaded, colour_of(shaded).a) {
        discard;
    }
}

@fragment
fn counted(shaded: Shaded) -> Written {
    if is_cut_away(shaded, colour_of(shaded).a) {
        discard;
    }
    return written(vec4f(vec3f(ONE_SHADING), 1.0), vec4f(shaded.relative_and_depth.xyz, 1.0));
}

@fragment
fn depth_distance(shaded: Shaded) -> @location(0) u32 {
    if is_cut_away(shaded, colour_of(shaded).a) {
        discard;
    }
    return distance_bits(shaded.relative_and_depth.xyz);
}
