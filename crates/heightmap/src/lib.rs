//! Reads, writes and generates height grids, in metres.

mod grid;

pub use grid::Heightmap;
