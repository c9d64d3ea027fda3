//! Shaping functions. They use only operations that IEEE 754 rounds exactly, so every machine agrees.

use glam::Vec4;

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

/// The whole part, rounded down, and the rest. Plain x86-64 has no instruction for `floor`.
#[inline]
pub(super) fn split(value: f64) -> (i64, f32) {
    let toward_zero = value as i64;
    let whole = toward_zero - i64::from(value < toward_zero as f64);
    (whole, (value - whole as f64) as f32)
}

/// Adds in one order, where `Vec4::element_sum` has one for each instruction set.
#[inline]
pub(super) fn sum(values: Vec4) -> f32 {
    (values.x + values.z) + (values.y + values.w)
}
