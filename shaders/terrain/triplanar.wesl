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
    let size = abs(shape.normal);
    let high = max(size.x, size.y);
    let low = min(size.x, size.y);
    // How much the ground faces each axis, from the most to the least.
    let facing = vec3f(max(high, size.z), max(low, min(high, size.z)), min(low, size.z));
    let first_axis = select(i32(size.y >= size.x), 2, size.z >= high);
    let last_axis = select(i32(size.y < size.x), 2, size.z < low);
    let others = max((facing.yz - facing.x) * (1.0 / AXIS_BLEND) + 1.0, vec2f(0.0));
    let by_axis = others.x - others.y;

    let variant = floor(shape.variant * VARIANTS);
    let from_middle = shape.variant * VARIANTS - variant - 0.5;
    let by_variant = max((abs(from_middle) - 0.5) * (2.0 / VARIANT_BLEND) + 1.0, 0.0);

    let turns = by_axis > by_variant;
    let axes = vec2i(first_axis, select(first_axis, 3 - first_axis - last_axis, turns));
    let neighbour = variant + select(select(-1.0, 1.0, from_middle > 0.0), 0.0, turns);
    let third = min(by_axis, by_variant);
    return Projections(
        Projection(flatten(position, axes.x), variant * SHIFT_A_VARIANT, axes.x),
        Projection(flatten(position, axes.y), neighbour * SHIFT_A_VARIANT, axes.y),
        (max(by_axis, by_variant) - third) / (1.0001 - third - others.y * (1.0 - third)),
    );
}
