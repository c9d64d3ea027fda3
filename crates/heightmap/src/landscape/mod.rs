//! Seeded terrain with ridges, drainage and eroded valleys.
//!
//! One coarse grid is eroded up front. A sample is that grid's height plus local detail, so any window can be made
//! alone. Only exactly rounded arithmetic is used, in a fixed order, so a seed gives the same bits everywhere.

mod bounds;
mod curve;
mod detail;
mod drainage;
mod erosion;
mod random;
mod spline;
mod surface;
mod torus;

use crate::Heightmap;
pub use bounds::Roughness;
use curve::{LANES, mix};
use detail::Detail;
use erosion::Region;
use random::Random;
use rayon::prelude::*;
use std::{
    fmt,
    ops::{Range, RangeInclusive},
};
use torus::Torus;

const SIDES: RangeInclusive<u32> = 2..=1_048_577;
const CELLS: RangeInclusive<f64> = 0.001..=100_000.0;
/// Nodes a side of the eroded grid. The upper end bounds the set-up time.
const GRID_SIDES: RangeInclusive<usize> = 64..=1024;
const SAMPLES_PER_NODE: u32 = 4;
/// Metres that a range with its valleys and coast needs. A smaller world is a scale model of one.
const RANGE_SPAN: f64 = 16_384.0;

/// Why a [`Landscape`] cannot be made.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum LandscapeError {
    /// The width or height is out of range.
    #[error("a landscape of {}x{} samples: each side must be from {} to {}", .0[0], .0[1], SIDES.start(), SIDES.end())]
    Size([u32; 2]),
    /// The distance between samples is out of range, or not a number.
    #[error("a landscape with cells of {} m: they must be from {} to {} m", .0, CELLS.start(), CELLS.end())]
    Cell(f64),
}

/// Generated terrain, in metres, with the water level at 0.
///
/// A world 16 km wide or more has peaks of about 1750 m; a smaller one is lower in proportion.
///
/// ```
/// let landscape = escarp_heightmap::Landscape::new(7, [257, 257], 8.0)?;
/// let mut tile = [0.0; 33 * 33];
/// landscape.window([64, 64], [33, 33], 2, &mut tile);
/// assert_eq!(tile[0], landscape.heightmap().heights[64 * 257 + 64]);
/// # Ok::<(), escarp_heightmap::LandscapeError>(())
/// ```
#[derive(Clone)]
pub struct Landscape {
    size: [u32; 2],
    cell: f64,
    island: bool,
    random: Random,
    /// Eroded heights, before `scale`.
    ground: Torus,
    /// Whether the world is wider than `ground`, which then comes round again, bent and raised differently.
    repeats: bool,
    nodes_per_sample: f64,
    /// Metres between nodes, before `scale`.
    spacing: f32,
    /// Below 1 for a scale model.
    scale: f32,
    detail: Detail,
}

impl Landscape {
    /// Mountains, valleys and some sea, on `size` samples (2 to 1,048,577 a side) that are `cell` metres apart.
    pub fn new(seed: u64, size: [u32; 2], cell: f64) -> Result<Self, LandscapeError> {
        Self::erode(seed, size, cell, false)
    }

    /// Like [`new`](Self::new), with sea all round.
    pub fn island(seed: u64, size: [u32; 2], cell: f64) -> Result<Self, LandscapeError> {
        Self::erode(seed, size, cell, true)
    }

    fn erode(seed: u64, size: [u32; 2], cell: f64, island: bool) -> Result<Self, LandscapeError> {
        if !size.iter().all(|side| SIDES.contains(side)) {
            return Err(LandscapeError::Size(size));
        }
        if !CELLS.contains(&cell) {
            return Err(LandscapeError::Cell(cell));
        }
        let cells = size[0].max(size[1]) - 1;
        let side = ((cells / SAMPLES_PER_NODE) as usize).next_power_of_two();
        let side = side.clamp(*GRID_SIDES.start(), *GRID_SIDES.end());
        let widest = (2.0 * RANGE_SPAN / cell).max(f64::from(SAMPLES_PER_NODE) * *GRID_SIDES.end() as f64);
        let (repeats, period) = (f64::from(cells) > widest, f64::from(cells).min(widest));
        let span = (period * cell).clamp(RANGE_SPAN, 4.0 * RANGE_SPAN);

        let random = Random::new(seed);
        let shares = (island && !repeats).then(|| size.map(|side| f64::from(side - 1) / period));
        let room = shares.map_or(1.0, |[x, y]| (0.75 * x.min(y) * span / RANGE_SPAN).min(1.0)) as f32;
        let summit = room * mix(1680.0, 1780.0, random.unit(0, 0));
        let nodes_per_sample = side as f64 / period;
        Ok(Self {
            size,
            cell,
            island,
            random: random.fork(1),
            ground: Region { random: random.fork(2), side, span: span as f32, summit, island: shares }.erode(),
            repeats,
            nodes_per_sample,
            spacing: span as f32 / side as f32,
            scale: (period * cell / span).min(1.0) as f32,
            detail: Detail::new(random.fork(3), nodes_per_sample),
        })
    }

    /// Samples from west to east, and from north to south.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Metres between samples.
    pub fn cell(&self) -> f64 {
        self.cell
    }

    /// Fills `out`, row by row and on the calling thread, with `size` samples taken every `stride` from `origin`
    /// (column, row). They equal those of the whole to the bit. Samples past the map's edge repeat the edge.
    ///
    /// # Panics
    /// If `out` does not hold exactly `size[0] * size[1]` heights.
    pub fn window(&self, origin: [u32; 2], size: [u32; 2], stride: u32, out: &mut [f32]) {
        assert_eq!(out.len() as u64, u64::from(size[0]) * u64::from(size[1]), "`out` must fit the window");
        let sample =
            |axis: usize, step: u32| origin[axis].saturating_add(step.saturating_mul(stride)).min(self.size[axis] - 1);
        let (mut samples, mut next) = ([[0; LANES]; 2], [0; 2]);
        for heights in out.chunks_mut(LANES) {
            let [columns, rows] = &mut samples;
            for (column, row) in columns.iter_mut().zip(rows) {
                (*column, *row) = (sample(0, next[0]), sample(1, next[1]));
                next = if next[0] + 1 < size[0] { [next[0] + 1, next[1]] } else { [0, next[1].saturating_add(1)] };
            }
            heights.copy_from_slice(&surface::heights(self, &samples)[..heights.len()]);
        }
    }

    /// Every sample, made on all cores. It takes four bytes each, so read a large world by [`window`](Self::window).
    pub fn heightmap(&self) -> Heightmap {
        let [width, height] = self.size;
        Heightmap { width, height, cell: [self.cell; 2], heights: self.rows(0..height) }
    }

    /// Whole rows, made on all cores.
    pub(crate) fn rows(&self, rows: Range<u32>) -> Vec<f32> {
        let width = self.size[0];
        let mut heights = vec![0.0; width as usize * rows.len()];
        let each = heights.par_chunks_mut(width as usize).zip(rows);
        each.for_each(|(out, row)| self.window([0, row], [width, 1], 1, out));
        heights
    }
}

impl fmt::Debug for Landscape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Landscape").field("size", &self.size).field("cell", &self.cell).finish_non_exhaustive()
    }
}
