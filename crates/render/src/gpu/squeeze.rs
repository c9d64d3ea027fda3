//! The spacing of the grids that sort lamps and decals for a pixel. `shaders/gpu/squeeze.wesl` has the same.

use glam::Vec2;

/// The metres within which cells stop getting finer.
const EVEN_WITHIN: f32 = 16.0;

/// Squeezes metres from the eye, so that cells widen with the square root of their distance.
pub(crate) fn squeezed(metres: Vec2) -> Vec2 {
    metres / ((metres.abs() + EVEN_WITHIN).map(f32::sqrt) + EVEN_WITHIN.sqrt())
}
