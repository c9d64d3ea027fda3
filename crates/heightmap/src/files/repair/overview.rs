//! A small copy of a large map, on which its wide voids are filled.

use super::membrane::halve;
use super::voids::fill_all_voids;
use crate::Heightmap;

const MAX_SAMPLES: usize = 1 << 21;
/// How often the map is halved. The most is enough for the largest map.
const HALVINGS: [usize; 2] = [3, 8];

/// The mean height of each block of samples.
pub(crate) struct Overview {
    halvings: usize,
    /// Of the full map.
    width: usize,
    blocks: Heightmap,
}

impl Overview {
    /// Every band but the last must have a multiple of this many rows.
    pub const BAND_ROWS: usize = 1 << HALVINGS[1];

    pub fn new([width, height]: [usize; 2]) -> Self {
        let is_enough = |halvings: &usize| (width * height) >> (2 * halvings) <= MAX_SAMPLES;
        let halvings = (HALVINGS[0]..HALVINGS[1]).find(is_enough).unwrap_or(HALVINGS[1]);
        let [columns, rows] = [width, height].map(|side| side.div_ceil(1 << halvings) as u32);
        Self {
            halvings,
            width,
            blocks: Heightmap { width: columns, height: rows, cell: [1.0; 2], heights: Vec::new() },
        }
    }

    pub fn add_band(&mut self, heights: &[f32]) {
        let again = |heights: Vec<f32>, done: usize| halve(&heights, self.width.div_ceil(1 << done));
        let blocks = (1..self.halvings).fold(halve(heights, self.width), again);
        self.blocks.heights.extend(blocks);
    }

    /// Fills the voids, once every band is in.
    pub fn finish(&mut self) {
        fill_all_voids(&mut self.blocks);
    }

    /// Gives the voids in row `y` of the full map the overview's heights.
    pub fn pin(&self, y: usize, row: &mut [f32]) {
        let Heightmap { width, height, heights, .. } = &self.blocks;
        let between = |sample: usize, blocks: u32| {
            let place = ((sample as f32 + 0.5) / (1 << self.halvings) as f32 - 0.5).clamp(0.0, (blocks - 1) as f32);
            (place as usize, place.ceil() as usize, place.fract())
        };
        let mix = |from: f32, to: f32, share: f32| from * (1.0 - share) + to * share;
        let (north, south, down) = between(y, *height);
        for (x, void) in row.iter_mut().enumerate().filter(|(_, height)| height.is_nan()) {
            let (west, east, across) = between(x, *width);
            let along =
                |row: usize| mix(heights[row * *width as usize + west], heights[row * *width as usize + east], across);
            *void = mix(along(north), along(south), down);
        }
    }
}
