//! A grid of heights held in memory.

/// Heights in metres, north row first. The sample in column `c` and row `r` stands at
/// `x = c * cell[0]`, `z = r * cell[1]`.
#[derive(Clone, Debug, PartialEq)]
pub struct Heightmap {
    /// Samples from west to east.
    pub width: u32,
    /// Samples from north to south.
    pub height: u32,
    /// Metres on the ground between columns, and between rows.
    pub cell: [f64; 2],
    /// `width * height` heights. NaN marks a hole.
    pub heights: Vec<f32>,
}
