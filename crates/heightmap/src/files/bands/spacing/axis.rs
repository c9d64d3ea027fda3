//! Resamples one line of heights.
//!
//! A finer line is a cubic Hermite spline with its slopes limited as in Hyman, "Accurate Monotonicity Preserving Cubic
//! Interpolation" (1983), so it does not ring beside a cliff and is level between equal samples. A coarser one is
//! filtered by a tent.

use std::ops::Range;

/// The samples on each side of one that its slope depends on.
const REACH: usize = 2;
/// A cell that has come through a projection, or through `f32`, is this share off its round figure.
const SLACK: f64 = 1e-6;

/// How the samples along one side of a map change. The first and the last stay where they are.
#[derive(Clone, Copy, Debug)]
pub(super) struct Axis {
    old_cells: u64,
    new_cells: u64,
}

impl Axis {
    /// For cells of at most `metres`. Finer ones divide the old ones evenly, so that every old sample is kept.
    pub fn new(samples: u32, cell: f64, metres: f64) -> Self {
        let (old_cells, parts) = (u64::from(samples.max(2) - 1), cell / metres);
        let new_cells = match parts > 1.0 - SLACK {
            true => old_cells as f64 * (parts * (1.0 - SLACK)).ceil(),
            false => (old_cells as f64 * parts - SLACK).ceil(),
        };
        Self { old_cells, new_cells: new_cells.max(1.0) as u64 }
    }

    pub fn samples(self) -> u64 {
        self.new_cells.saturating_add(1)
    }

    /// The length of a new cell, in old ones.
    pub fn ratio(self) -> f64 {
        self.old_cells as f64 / self.new_cells as f64
    }

    /// What the new sample at `index` is made from.
    pub fn taps(self, index: usize) -> Taps {
        let (old, new) = (self.old_cells as usize, self.new_cells as usize);
        if new >= old {
            let parts = new / old;
            let cell = (index / parts).min(old - 1);
            return Taps::Spline { cell, share: (index - cell * parts) as f32 / parts as f32, last: old };
        }
        let middle = index as f64 * old as f64 / new as f64;
        // At the ends it narrows to the sample itself, since half a tent would tilt a slope.
        let radius = if index == 0 || index == new { 1.0 } else { self.ratio() };
        let samples = (middle - radius + 1.0).max(0.0) as usize..((middle + radius).ceil() as usize).min(old + 1);
        let tent = samples.clone().map(|at| (radius - (at as f64 - middle).abs()).max(0.0));
        let sum: f64 = tent.clone().sum();
        Taps::Tent { first: samples.start, weights: tent.map(|weight| (weight / sum) as f32).collect() }
    }
}

/// The old samples that make one new one.
pub(super) enum Taps {
    /// It is a `share` of the way across a `cell`, on a line that ends at the sample `last`.
    Spline {
        cell: usize,
        share: f32,
        last: usize,
    },
    Tent {
        first: usize,
        weights: Vec<f32>,
    },
}

/// A point on a resampled line.
#[derive(Clone, Copy)]
pub(super) struct Point {
    pub height: f32,
    /// Metres per old cell. A coarser line gives none.
    pub rise: f32,
}

impl Taps {
    pub fn samples(&self) -> Range<usize> {
        match *self {
            Self::Spline { cell, last, .. } => cell.saturating_sub(REACH)..(cell + 1 + REACH).min(last) + 1,
            Self::Tent { first, ref weights } => first..first + weights.len(),
        }
    }

    /// Both forms add differences to a sample, so level ground comes out level to the bit.
    #[inline]
    pub fn apply(&self, height: impl Fn(usize) -> f32) -> Point {
        match *self {
            Self::Spline { cell, share, last } => {
                // Past the ends, the line runs straight on.
                let step = |offset: usize| {
                    let from = (cell + offset).saturating_sub(REACH).min(last - 1);
                    height(from + 1) - height(from)
                };
                let [a, b, step, d, e] = [step(0), step(1), step(2), step(3), step(4)];
                let (start, end) = (slope([a, b, step, d]), slope([b, step, d, e]));
                let (square, cube) = (3.0 * step - 2.0 * start - end, start + end - 2.0 * step);
                let between = height(cell) + share * (start + share * (square + share * cube));
                let rise = start + share * (2.0 * square + share * 3.0 * cube);
                Point { height: if share == 1.0 { height(cell + 1) } else { between }, rise }
            }
            Self::Tent { first, ref weights } => {
                let base = height(first);
                let above: f32 = (first..).zip(weights).map(|(at, weight)| (height(at) - base) * weight).sum();
                Point { height: base + above, rise: 0.0 }
            }
        }
    }

    /// A cell with a hole at any corner is missing, so a finer map lacks exactly the ground that the old one did.
    #[inline]
    pub fn is_hole(&self, is_hole: impl Fn(usize) -> bool) -> bool {
        match *self {
            Self::Spline { cell, share, .. } => share < 1.0 && is_hole(cell) || share > 0.0 && is_hole(cell + 1),
            Self::Tent { first, ref weights } => {
                (first..).zip(weights).filter(|&(at, _)| is_hole(at)).map(|(_, weight)| weight).sum::<f32>() > 0.5
            }
        }
    }
}

/// The slope at a sample, from the two steps before it and the two after.
#[inline]
fn slope([far_before, before, after, far_after]: [f32; 4]) -> f32 {
    let fourth_order = (7.0 * (before + after) - (far_before + far_after)) / 12.0;
    let limit = 3.0 * before.abs().min(after.abs());
    // Kept between its own two steps, it takes nothing from a cliff one sample farther on.
    fourth_order.max(before.min(after)).min(before.max(after)).max(-limit).min(limit)
}
