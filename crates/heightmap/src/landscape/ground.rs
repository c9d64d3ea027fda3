//! Measures the eroded grid, for limits that hold for its Catmull-Rom surface between the nodes too.

use super::{
    curve::mix,
    limits::{Limits, Reach},
    torus::Torus,
};
use rayon::prelude::*;
use std::f32::consts::SQRT_2;

/// The most that the sizes of four Catmull-Rom weights add up to.
const OVERSHOOT: f32 = 1.25;
/// The same for the weights that its slope gives to three differences.
const SLOPE_OVERSHOOT: f32 = 1.5;

/// In metres and grid nodes.
#[derive(Clone, Debug)]
pub(super) struct Ground {
    pub range: [f32; 2],
    pub limits: Limits,
    /// The most that the B-spline's gradient, which steers the detail, changes per node.
    pub turning: f32,
    /// The steepest slope of the bilinear surface.
    bilinear_slope: f32,
    /// The farthest that the Catmull-Rom surface lies from the bilinear one.
    bulge: f32,
    /// Distances, each with a height by which the bilinear surface does not change until the next distance.
    rises: Vec<[f32; 2]>,
}

impl Ground {
    pub fn measure(grid: &Torus) -> Self {
        let [slope_squared, second, twist, cubic_bend] = differences(grid);
        // A Catmull-Rom span is the straight line, less t(1 - t) / 2 times a blend of two second differences.
        let bulge = (OVERSHOOT + 1.0) * second / 8.0;
        let bulge_slope = SQRT_2 * second * (OVERSHOOT / 2.0 + 0.25);
        let (low, high) = (grid.values.iter().copied().fold(f32::MAX, f32::min), grid.max());
        let limits = Limits {
            swing: high - low + 2.0 * bulge,
            slope: slope_squared.sqrt() + bulge_slope,
            bend: OVERSHOOT * cubic_bend + SLOPE_OVERSHOOT * SLOPE_OVERSHOOT * twist,
        };
        let (range, rises) = ([low - bulge, high + bulge], rises(grid, high - low));
        Self { range, limits, turning: second + twist, bilinear_slope: slope_squared.sqrt(), bulge, rises }
    }

    /// Like [`Limits::stray`], but knowing that no slope keeps up the steepest for long.
    pub fn stray(&self, reach: Reach) -> f32 {
        // The corners' distances vary about their mean, so it is the concave hull of the rises that holds.
        let (near, far) = self.rises.split_at(self.rises.partition_point(|[from, _]| *from <= reach.distance));
        let chords = near.iter().flat_map(|[from, low]| {
            far.iter().map(move |[to, high]| mix(*low, *high, (reach.distance - from) / (to - from)))
        });
        let rise = chords.chain(near.iter().map(|[_, rise]| *rise)).fold(0.0, f32::max);
        self.limits.stray(reach).min(rise.min(self.bilinear_slope * reach.distance) + 2.0 * self.bulge)
    }
}

/// The greatest squared gradient, second difference, mixed difference, and second derivative along a row or column.
fn differences(grid: &Torus) -> [f32; 4] {
    let greater = |a: f32, b: f32| if a > b { a } else { b };
    let each_greater = |a: [f32; 4], b: [f32; 4]| std::array::from_fn(|index| greater(a[index], b[index]));
    let along = |[a, b, c, d]: [f32; 4]| {
        let (second, next) = (a - 2.0 * b + c, b - 2.0 * c + d);
        let bend = greater((2.0 * second - next).abs(), (2.0 * next - second).abs());
        [greater((b - a).abs(), (c - b).abs()), second.abs(), bend]
    };
    let at = |x: i64, y: i64| {
        let across = along([-1, 0, 1, 2].map(|step| grid.at(x + step, y)));
        let down = along([-1, 0, 1, 2].map(|step| grid.at(x, y + step)));
        let twist = grid.at(x, y) - grid.at(x + 1, y) - grid.at(x, y + 1) + grid.at(x + 1, y + 1);
        let slope_squared = across[0] * across[0] + down[0] * down[0];
        [slope_squared, greater(across[1], down[1]), twist.abs(), greater(across[2], down[2])]
    };
    let side = grid.side as i64;
    let rows = (0..side).into_par_iter().map(|y| (0..side).map(|x| at(x, y)).fold([0.0; 4], each_greater));
    rows.reduce(|| [0.0; 4], each_greater)
}

/// Finds the highest node within ever wider octagons around each node, and how far it stands above that node.
fn rises(grid: &Torus, swing: f32) -> Vec<[f32; 2]> {
    let (mut highest, mut spare) = (grid.clone(), grid.clone());
    let (mut straight, mut diagonal, mut from, mut rises) = (0, 0, 0.0, Vec::new());
    while from < grid.side as f32 / 8.0 {
        // An octagon is the sum of four lines. Growing the shorter two keeps it round.
        let is_straight = straight as f32 <= SQRT_2 * diagonal as f32;
        let half_length = if is_straight { &mut straight } else { &mut diagonal };
        let step = (*half_length / 2).max(1);
        *half_length += step;
        for shift in if is_straight { [[step, 0], [0, step]] } else { [[step, step], [step, -step]] } {
            highest.dilate_into(&mut spare, shift);
            std::mem::swap(&mut highest, &mut spare);
        }
        let rows = highest.values.par_chunks(grid.side).zip(grid.values.par_chunks(grid.side));
        // Floats above zero sort as their bits do, and those vectorise.
        let rise =
            rows.map(|(tops, row)| tops.iter().zip(row).fold(0, |most, (a, b)| most.max((a - b).to_bits() as i32)));
        rises.push([from, f32::from_bits(rise.max().unwrap_or(0) as u32)]);
        // Two points blend pairs of nodes whose distances are within a cell's diagonal of their own.
        let radius = ((straight + 2 * diagonal) as f32).min(SQRT_2 * (straight + diagonal) as f32);
        from = (radius - SQRT_2).max(0.0);
    }
    rises.push([from, swing]);
    rises
}
