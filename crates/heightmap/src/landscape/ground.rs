//! Measures the eroded grid, for limits that hold for its Catmull-Rom surface between the nodes too.

use super::{
    curve::mix,
    limits::{Limits, Reach},
    spline::Patch,
    torus::Torus,
};
use glam::{Mat4, Vec4, Vec4Swizzles};
use rayon::prelude::*;
use std::f32::consts::SQRT_2;

/// Each turns four nodes in a line into the Bézier control points of the span between the middle two.
const CATMULL_ROM: Mat4 = sixths([[0., 6., 0., 0.], [-1., 6., 1., 0.], [0., 1., 6., -1.], [0., 0., 6., 0.]]);
const B_SPLINE: Mat4 = sixths([[1., 4., 1., 0.], [0., 4., 2., 0.], [0., 2., 4., 0.], [0., 1., 4., 1.]]);
const STRAIGHT: Mat4 = sixths([[0., 6., 0., 0.], [0., 4., 2., 0.], [0., 2., 4., 0.], [0., 0., 6., 0.]]);

const fn sixths([a, b, c, d]: [[f32; 4]; 4]) -> Mat4 {
    const fn point([a, b, c, d]: [f32; 4]) -> Vec4 {
        Vec4::new(a / 6.0, b / 6.0, c / 6.0, d / 6.0)
    }
    Mat4::from_cols(point(a), point(b), point(c), point(d))
}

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
        let each_greater = |a: [f32; 7], b: [f32; 7]| std::array::from_fn(|i| if a[i] > b[i] { a[i] } else { b[i] });
        let (side, least) = (grid.side as i64, [f32::MIN; 7]);
        let row = |y| (0..side).map(|x| extremes(&grid.patch(x, y))).fold(least, each_greater);
        let [depth, high, slope, bend, turning, bilinear_slope, bulge] =
            (0..side).into_par_iter().map(row).reduce(|| least, each_greater);
        let limits = Limits { swing: high + depth, slope, bend };
        Self { range: [-depth, high], limits, turning, bilinear_slope, bulge, rises: rises(grid, limits.swing) }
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

/// The most that one cell has of depth, height, slope, bend, turning, bilinear slope and bulge.
#[inline]
fn extremes(patch: &Patch) -> [f32; 7] {
    let [net, smooth, bilinear] = [CATMULL_ROM, B_SPLINE, STRAIGHT].map(|basis| Net::new(patch, basis));
    let [a, b, c, d] = net.rows;
    let (low, high) = (a.min(b).min(c.min(d)).min_element(), a.max(b).max(c.max(d)).max_element());
    let bulge = largest([0, 1, 2, 3].map(|row| net.rows[row] - bilinear.rows[row]));
    [-low, high, net.slope(), net.bend(), smooth.bend(), bilinear.slope(), bulge]
}

/// The Bézier control points of a cell. Its surface keeps within them, and its derivatives within their differences.
struct Net {
    rows: [Vec4; 4],
    columns: [Vec4; 4],
}

impl Net {
    #[inline(always)]
    fn new(patch: &Patch, basis: Mat4) -> Self {
        let points = (Mat4::from_cols_array_2d(patch) * basis).transpose() * basis;
        let lines = |it: Mat4| [it.x_axis, it.y_axis, it.z_axis, it.w_axis];
        Self { rows: lines(points.transpose()), columns: lines(points) }
    }

    #[inline(always)]
    fn slope(&self) -> f32 {
        let [down, across] = [self.rows, self.columns].map(|[a, b, c, d]| largest([b - a, c - b, d - c]));
        3.0 * (down * down + across * across).sqrt()
    }

    /// The greater eigenvalue of the matrix of its largest second derivatives.
    #[inline(always)]
    fn bend(&self) -> f32 {
        let second = |[a, b, c, d]: [Vec4; 4]| 6.0 * largest([a - 2.0 * b + c, b - 2.0 * c + d]);
        let (down, across, [a, b, c, d]) = (second(self.rows), second(self.columns), self.rows);
        let twist = 9.0 * largest([b - a, c - b, d - c].map(|step| step.yzww() - step));
        let uneven = (down - across) / 2.0;
        (down + across) / 2.0 + (uneven * uneven + twist * twist).sqrt()
    }
}

#[inline(always)]
fn largest<const N: usize>(lines: [Vec4; N]) -> f32 {
    lines.into_iter().fold(Vec4::ZERO, |most, line| most.max(line.abs())).max_element()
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
