//! Why heights cannot become a terrain.

use glam::{DVec2, UVec2};

use crate::layout::CELL_RANGE;
use crate::{MAX_HEIGHT, MAX_SIDE};

/// Why heights cannot become a terrain.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Too few or too many samples along a side.
    #[error("a terrain needs from 2 to {MAX_SIDE} samples a side, not {}x{}", .0.x, .0.y)]
    Size(UVec2),
    /// The heights do not fill the grid.
    #[error("{found} heights do not fill a {}x{} grid", size.x, size.y)]
    Count {
        /// The grid's size.
        size: UVec2,
        /// How many heights there were.
        found: usize,
    },
    /// The cells are absurdly small or large.
    #[error("cells must be from {} to {} m wide, not {} by {}", CELL_RANGE.start(), CELL_RANGE.end(), .0.x, .0.y)]
    Cell(DVec2),
    /// A height is infinite or absurd.
    #[error("a height of {0:e} m is beyond the limit of {MAX_HEIGHT} m")]
    Height(f32),
    /// Every sample is a hole.
    #[error("the terrain has no heights, only holes")]
    NoGround,
    /// A [`TileSource`](crate::TileSource) broke the rule that is named.
    #[error("the tile source is at fault: {0}")]
    Source(&'static str),
}

/// Checks that `heights` fill a grid of `size`, and that each is an ordinary number.
pub(crate) fn check_heights(size: UVec2, heights: &[f32]) -> Result<(), Error> {
    check_count(size, heights.len())?;
    let is_ordinary = |height: &f32| height.abs() <= MAX_HEIGHT;
    // Unlike a search, a fold vectorises.
    if heights.iter().fold(true, |all, height| all & is_ordinary(height)) {
        return Ok(());
    }
    Err(Error::Height(heights.iter().copied().find(|height| !is_ordinary(height)).unwrap_or_default()))
}

pub(crate) fn check_count(size: UVec2, found: usize) -> Result<(), Error> {
    if found as u64 == size.as_u64vec2().element_product() { Ok(()) } else { Err(Error::Count { size, found }) }
}
