// Triplanar mapping, cut down to the two strongest projections. Textures lie along the axis that the ground faces most, so
// that cliffs do not stretch, and are shifted by an amount that changes from place to place, so that repeats do not line up.

import package::terrain::clipmap::Shape;

const VARIANTS = 7.0;
const SHIFT_A_VARIANT = vec2f(0.7549, 0.5698);
// The share of each variant's region, and the range of the normal, over which two projections blend.
const VARIANT_BLEND = 0.06;
const AXIS_BLEND = 0.05;

struct Projection {
    // In metres.
    position: vec2f,
    // In repeats.
    shift: vec2f,
    // 0, 1 or 2 for X, Y or Z.
    axis: i32,
}

struct Projections {
    first: Projection,
    second: Projection,
    // The second's weight, where the first's is 1.
    evenness: f32,
}

fn flatten(position: vec3f, axis: i32) -> vec2f {
    return vec2f(select(position.x, position.z, axis == 0), select(-position.y, position.z, axis == 1));
}

fn unflatten(on_texture: vec2f, axis: i32) -> vec3f {
    let side = select(vec3f(on_texture.x, -on_texture.y, 0.0), vec3f(0.0, -on_texture.y, on_texture.x), axis == 0);
    return select(side, vec3f(on_texture.x, 0.0, on_texture.y), axis == 1);
}

// The two strongest. Each gives up the third's weight, so that none appears or vanishes abruptly.
fn strongest_projections(position: vec3f, shape: Shape) -> Projections {
    // Positive floats sort as their bits do, so each can carry its axis in the lowest two.
    let keys = (bitcast<vec3i>(abs(shape.normal)) & vec3i(~3)) | vec3i(0, 1, 2);
    let high = max(keys.x, keys.y);
    let low = min(keys.x, keys.y);
    let sorted = vec3i(max(high, keys.z), max(low, min(high, keys.z)), min(low, keys.z));
    let facing = bitcast<vec3f>(sorted);
    let others = max((facing.yz - facing.x) * (1.0 / AXIS_BLEND) + 1.0, vec2f(0.0));
    let by_axis = others.x - others.y;

    let variant = floor(shape.variant * VARIANTS);
    let from_middle = shape.variant * VARIANTS - variant - 0.5;
    let by_variant = max((abs(from_middle) - 0.5) * (2.0 / VARIANT_BLEND) + 1.0, 0.0);

    let turns = by_axis > by_variant;
    let axes = vec2i(sorted.x, select(sorted.x, sorted.y, turns)) & vec2i(3);
    let neighbour = variant + select(select(-1.0, 1.0, from_middle > 0.0), 0.0, turns);
    let third = min(by_axis, by_variant);
    return Projections(
        Projection(flatten(position, axes.x), variant * SHIFT_A_VARIANT, axes.x),
        Projection(flatten(position, axes.y), neighbour * SHIFT_A_VARIANT, axes.y),
        (max(by_axis, by_variant) - third) / (1.0001 - third - others.y * (1.0 - third)),
    );
}
