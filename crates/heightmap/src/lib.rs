//! Reads, writes and generates height grids, in metres.

mod grid;
mod landscape;

pub use grid::Heightmap;
pub use landscape::{Landscape, LandscapeError};
