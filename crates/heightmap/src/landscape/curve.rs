//! Shaping functions. They use only operations that IEEE 754 rounds exactly, so every machine agrees.

/// Samples are made this many at a time, in loops with no branches, which the compiler vectorises.
pub(super) const LANES: usize = 32;
/// One value for each sample of a batch.
pub(super) type Lanes<T> = [T; LANES];

/// Eases from 0 at `from` to 1 at `to`.
#[inline]
pub(super) fn ease(from: f32, to: f32, value: f32) -> f32 {
    let t = ((value - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

#[inline]
pub(super) fn mix(from: f32, to: f32, t: f32) -> f32 {
    from + (to - from) * t
}

/// The whole part, rounded down, and the rest, for values within ±2^51. Plain x86-64 has no instruction for
/// `floor`, and a cast to an integer does not vectorise.
#[inline(always)]
pub(super) fn split_finely(value: f64) -> (i64, f64) {
    /// Adding this rounds to a whole number, and leaves that in the low bits.
    const ROUND: f64 = (3_u64 << 51) as f64;
    let nearest = (value + ROUND) - ROUND;
    let whole = nearest - if nearest > value { 1.0 } else { 0.0 };
    ((whole + ROUND).to_bits().wrapping_sub(ROUND.to_bits()) as i64, value - whole)
}

#[inline(always)]
pub(super) fn split(value: f64) -> (i64, f32) {
    let (whole, rest) = split_finely(value);
    (whole, rest as f32)
}
