//! What a scene refuses.

use crate::anti_portal::MAX_POINTS;
use crate::light::{MAX_CONE_DEGREES, MAX_SHADOW_SIZE, MIN_RANGE};
use crate::shape::MAX_COORDINATE;

/// Why something cannot be part of a scene. The scene is left as it was.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A position is NaN, infinite or absurdly far off.
    #[error("positions must be finite, and within {MAX_COORDINATE:e} m of the origin")]
    Position,
    /// A sphere's radius is out of range.
    #[error("a radius must be from 0 to {MAX_COORDINATE:e} m, not {0}")]
    Radius(f64),
    /// A model is empty.
    #[error("a bounding sphere needs at least one point")]
    NoPoints,
    /// A draw distance is negative or NaN.
    #[error("a draw distance must be 0 or more, not {0}")]
    DrawDistance(f32),
    /// A box is inside out, or NaN.
    #[error("no coordinate of a box's first corner may be greater than that of its second")]
    Box,
    /// A light's range is out of range.
    #[error("a light's range must be from {MIN_RANGE} to {MAX_COORDINATE:e} m, not {0}")]
    Range(f64),
    /// A spot light has no direction, or its angle is out of range.
    #[error("a spot light needs a direction, and an angle from its axis of 0.01 to {MAX_CONE_DEGREES} degrees")]
    Cone,
    /// A shadow map's size or border is out of range.
    #[error("a shadow map must be from 8 to {MAX_SHADOW_SIZE} texels wide, with a border of at most a quarter of that")]
    Shadow,
    /// An anti-portal has no area, or too many points.
    #[error("an anti-portal needs from 3 to {MAX_POINTS} points that are not all in a line")]
    AntiPortal,
    /// A handle names something that has been removed.
    #[error("it is no longer in the scene")]
    Removed,
}
