// Chooses among maps that are each twice as coarse as the last.

struct Level {
    whole: i32,
    // Rises from 0 to 1 over the last share of each step.
    blend: f32,
}

// The base-2 logarithm of the root of `squared`, which is at least 1.
fn level_of(squared: f32, blend_share: f32) -> Level {
    // A float's exponent is the whole part of its logarithm, and its mantissa will do for the rest.
    let bits = bitcast<i32>(squared) - bitcast<i32>(1.0);
    let blend = f32(bits & 0xffffff) * (1.0 / 16777216.0 / blend_share) + (1.0 - 1.0 / blend_share);
    return Level(bits >> 24u, max(blend, 0.0));
}

fn power_of_two(exponent: i32) -> f32 {
    return bitcast<f32>((127 + exponent) << 23u);
}
