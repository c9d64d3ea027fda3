// Places the vertices of a patch, with geomorphing (Hoppe, 1998): new vertices slide from the coarser mesh to their own
// heights, as the eye enters the sphere within which the patch is drawn. `quadtree/src/sphere.rs` has the same sums.

import package::view::frame;

@group(1) @binding(0) var heights: texture_2d<f32>;
@group(1) @binding(10) var patch_ring: texture_2d<u32>;

// The outer share of a sphere's radius, over which new vertices slide into place.
const GEOMORPH_BAND = 0.02;
const NODE_CELLS = 4;
const TILE_CELLS = 128;
// As `WIDTH` in `patch_ring.rs`.
const RING_WIDTH = 2048u;

struct PatchVertex {
    // Steps along the two legs, then the steps to either of the vertices that it morphs from.
    @location(0) along_and_parent: vec4i,
    // Which of the instance's patches it belongs to.
    @location(1) member: u32,
    // Where in the ring they start.
    @location(2) first: u32,
    // How many they are, and the last level of the surface maps that they read.
    @location(3) count_and_level: vec2u,
    // What `map_coordinates` gives at the eye.
    @location(5) maps: vec4f,
}

// As `KeptPatch` in `quadtree/src/block.rs`.
struct KeptPatch {
    // In samples of its level: its right angle, and one step along its first leg.
    corner: vec2i,
    step: vec2i,
    level: u32,
    // Of its tile in the height atlas.
    slot: vec2i,
    // The sphere is centred over the corner.
    sphere_height: f32,
    radius: f32,
    // The most that it may morph, while its tile blends in.
    cap: f32,
}

// `record` in `patch_ring.rs` packs it.
fn unpacked(vertex: PatchVertex) -> KeptPatch {
    let index = vertex.first + min(vertex.member, vertex.count_and_level.x - 1u);
    let words = textureLoad(patch_ring, vec2u(index % RING_WIDTH, index / RING_WIDTH), 0);
    return KeptPatch(
        vec2i(words.xy & vec2u(0x7fffffu)) * NODE_CELLS,
        vec2i((words.xx >> vec2u(23u, 25u)) & vec2u(3u)) - 1,
        words.x >> 27u,
        vec2i((words.ww >> vec2u(0u, 6u)) & vec2u(63u)),
        bitcast<f32>(words.z),
        bitcast<f32>((words.w >> 12u) << 11u),
        f32(i32(words.y >> 24u)) / 255.0,
    );
}

// From the eye to a sample of some level, over the ground.
fn ground_at(sample: vec2i, level: u32) -> vec2f {
    return vec2f((sample << vec2u(level)) - frame.anchor) * frame.cell - frame.eye_in_cell;
}

// 0 where the eye is outside the patch's sphere, and 1 where it is well inside.
fn geomorph(kept: KeptPatch) -> f32 {
    let to_centre = vec3f(ground_at(kept.corner, kept.level), kept.sphere_height - frame.eye_height);
    let distance = select(length(to_centre), frame.fixed_distance, frame.fixed_distance >= 0.0);
    return clamp((1.0 - distance / kept.radius) / GEOMORPH_BAND, 0.0, kept.cap);
}

// Neighbouring patches get the same bits for a shared vertex, since they have the same sphere if it morphs, and all
// else is exact or the same sum in the other order.
fn position_of(vertex: PatchVertex) -> vec3f {
    let kept = unpacked(vertex);
    let morph = geomorph(kept);
    // Before it morphs, a new vertex is drawn on an old one. So the patch meets a neighbour that was not refined.
    let unmorphed = vec4i(vertex.along_and_parent.xy - vertex.along_and_parent.zw, 0, 0);
    let steps = select(unmorphed, vertex.along_and_parent, morph > 0.0) * i32(vertex.member < vertex.count_and_level.x);
    let turned = vec2i(-kept.step.y, kept.step.x);
    let sample = kept.corner + kept.step * steps.x + turned * steps.y;
    let to_parent = kept.step * steps.z + turned * steps.w;

    let tile_corner = (kept.corner + kept.step + turned) & vec2i(-TILE_CELLS);
    let texel = kept.slot * (TILE_CELLS + 1) + sample - tile_corner;
    let own = textureLoad(heights, texel, 0).r;
    // The middle of the coarser mesh's edge. An old vertex has no step to its parents, and so stays.
    let coarse = 0.5 * (textureLoad(heights, texel - to_parent, 0).r + textureLoad(heights, texel + to_parent, 0).r);
    let ground = ground_at(sample, kept.level);
    return vec3f(ground.x, own + (coarse - own) * (1.0 - morph) - frame.eye_height, ground.y);
}

fn project(relative: vec3f) -> vec4f {
    return frame.clip_from_relative * vec4f(relative, 1.0);
}
