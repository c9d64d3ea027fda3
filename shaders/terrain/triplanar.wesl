// Triplanar mapping, cut down to the two strongest projections. Textures lie along the axis that the ground faces most, so
// that cliffs do not stretch, and are shifted by an amount that changes from region to region, so that repeats do not line up.
// With `full_light`, each region is divided into parts about as wide as a small texture's repeat, as in Quilez, "Texture
// Repetition" (2015). `splat.wesl` takes the samples.

import package::environment::noise::{noise, noise_sampler};
import package::terrain::clipmap::Orientation;

const REGIONS = 7.0;
@if(full_light) const PARTS = 6.0;
@else const PARTS = 1.0;
// Metres across one repeat of the noise that bends the parts, and how many of them its range spans.
const BEND_TILE = 128.0;
const BEND = 28.0;
// A texture that repeats after more metres than this has features that parts would cut up, and shifts by whole regions.
const LARGEST_IN_PARTS = 6.0;
const SHIFT_A_REGION = vec2f(0.7549, 0.5698);
// The share of each part, and the range of the normal, over which two projections blend.
@if(full_light) const REGION_BLEND = 0.2;
@else const REGION_BLEND = 0.06;
const AXIS_BLEND = 0.05;

struct Projection {
    // In metres.
    position: vec2f,
    // Which part of which region it serves: a whole number.
    part: f32,
    // 0, 1 or 2 for X, Y or Z.
    axis: i32,
}

struct Projections {
    first: Projection,
    second: Projection,
    // The second's weight, where the first's is 1.
    evenness: f32,
}

// In repeats.
fn shift_of(projection: Projection, repeats_per_metre: f32) -> vec2f {
    @if(full_light) {
        let is_large = repeats_per_metre < 1.0 / LARGEST_IN_PARTS;
        let index = select(projection.part, floor((projection.part + 0.5) * (1.0 / PARTS)), is_large);
        // Equal steps from part to part would line up into bent rows.
        return fract(index * index * vec2f(0.618034, 0.414214));
    }
    @else return projection.part * SHIFT_A_REGION;
}

// Passes a whole number at the border of each part.
fn parts_at(position: vec3f, orientation: Orientation) -> f32 {
    @if(full_light) {
        let bend = textureSampleLevel(noise, noise_sampler, position.xz * (1.0 / BEND_TILE), 0.0).b - 0.5;
        // On cliffs it would cut the rock's beds into upright strips.
        let flatness = saturate((orientation.normal.y - 0.68) * 6.0);
        return orientation.region * (REGIONS * PARTS) + bend * BEND * flatness;
    }
    @else return orientation.region * REGIONS;
}

fn flatten(position: vec3f, axis: i32) -> vec2f {
    return vec2f(select(position.x, position.z, axis == 0), select(-position.y, position.z, axis == 1));
}

fn unflatten(on_texture: vec2f, axis: i32) -> vec3f {
    let side = select(vec3f(on_texture.x, -on_texture.y, 0.0), vec3f(0.0, -on_texture.y, on_texture.x), axis == 0);
    return select(side, vec3f(on_texture.x, 0.0, on_texture.y), axis == 1);
}

// The two axes that the ground faces most, and the weights of the second and the third, where the first's is 1.
struct Axes {
    strongest: vec2i,
    weights: vec2f,
}

fn axes_facing(normal: vec3f) -> Axes {
    let size = abs(normal);
    let high = max(size.x, size.y);
    let low = min(size.x, size.y);
    // How much the ground faces each axis, from the most to the least.
    let facing = vec3f(max(high, size.z), max(low, min(high, size.z)), min(low, size.z));
    let first = select(i32(size.y >= size.x), 2, size.z >= high);
    let last = select(i32(size.y < size.x), 2, size.z < low);
    return Axes(vec2i(first, 3 - first - last), max((facing.yz - facing.x) * (1.0 / AXIS_BLEND) + 1.0, vec2f(0.0)));
}

// The second is along another axis, or else has the neighbouring region's shift, whichever is stronger. Each gives up
// the third's weight, so that none appears or vanishes abruptly.
fn strongest_projections(position: vec3f, orientation: Orientation) -> Projections {
    let faced = axes_facing(orientation.normal);
    let by_axis = faced.weights.x - faced.weights.y;

    let parts = parts_at(position, orientation);
    let region = floor(parts);
    let from_middle = parts - region - 0.5;
    let by_region = max((abs(from_middle) - 0.5) * (2.0 / REGION_BLEND) + 1.0, 0.0);

    let is_by_axis = by_axis > by_region;
    let axes = select(faced.strongest.xx, faced.strongest, is_by_axis);
    let neighbour = region + select(select(-1.0, 1.0, from_middle > 0.0), 0.0, is_by_axis);
    let third = min(by_axis, by_region);
    let first_weight = 1.0001 - third - faced.weights.y * (1.0 - third);
    return Projections(
        Projection(flatten(position, axes.x), region, axes.x),
        Projection(flatten(position, axes.y), neighbour, axes.y),
        (max(by_axis, by_region) - third) / first_weight,
    );
}
