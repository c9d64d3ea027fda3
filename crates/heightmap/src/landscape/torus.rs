//! A square grid whose opposite edges meet, so that it can cover a world of any size.

use super::curve::{mix, split, sum};
use glam::{Vec2, Vec4};
use rayon::prelude::*;

/// One value for each of `side * side` nodes. `side` is a power of two.
#[derive(Clone)]
pub(super) struct Torus {
    pub side: usize,
    pub values: Vec<f32>,
}

impl Torus {
    /// Fills a grid from each node's index and its place in the unit square.
    pub fn from_fn(side: usize, value: impl Fn(usize, [f64; 2]) -> f32 + Sync) -> Self {
        let mut values = vec![0.0; side * side];
        let step = 1.0 / side as f64;
        values.par_chunks_mut(side).with_min_len(32).enumerate().for_each(|(y, row)| {
            for (x, out) in row.iter_mut().enumerate() {
                *out = value(y * side + x, [x as f64 * step, y as f64 * step]);
            }
        });
        Self { side, values }
    }

    /// A grid of the same size, from each node's index and value.
    pub fn map(&self, value: impl Fn(usize, f32) -> f32 + Sync) -> Self {
        Self::from_fn(self.side, |node, _| value(node, self.values[node]))
    }

    #[inline]
    pub fn at(&self, x: i64, y: i64) -> f32 {
        let mask = self.side - 1;
        self.values[(y as usize & mask) * self.side + (x as usize & mask)]
    }

    /// The indices of a node's neighbours: west, east, north, south, then the diagonals.
    #[inline]
    pub fn neighbours(&self, node: usize) -> [usize; 8] {
        let (columns, rows) = (self.side - 1, (self.side - 1) * self.side);
        let (west, column, east) = (node.wrapping_sub(1) & columns, node & columns, (node + 1) & columns);
        let (north, row, south) = (node.wrapping_sub(self.side) & rows, node & rows, (node + self.side) & rows);
        [row | west, row | east, north | column, south | column, north | west, north | east, south | west, south | east]
    }

    pub fn max(&self) -> f32 {
        self.values.iter().copied().fold(f32::MIN, f32::max)
    }

    /// Averages each node with those `reach` nodes away.
    pub fn blurred(&self, reach: i64) -> Self {
        let shift = self.side.ilog2();
        Self::from_fn(self.side, |node, _| {
            let (x, y) = (node as i64, node as i64 >> shift);
            let row = |y| self.at(x - reach, y) + 2.0 * self.at(x, y) + self.at(x + reach, y);
            (row(y - reach) + 2.0 * row(y) + row(y + reach)) / 16.0
        })
    }

    /// Sets each node of `out` to the highest of this node and the two that lie `shift` to either side of it.
    pub fn dilate_into(&self, out: &mut Self, [right, down]: [i64; 2]) {
        let wrap = |index: i64| index as usize & (self.side - 1);
        let row = |y: i64| &self.values[wrap(y) * self.side..][..self.side];
        let raise = |out: &mut [f32], others: &[f32]| {
            out.iter_mut().zip(others).for_each(|(out, &other)| *out = if other > *out { other } else { *out });
        };
        out.values.par_chunks_mut(self.side).with_min_len(32).enumerate().for_each(|(y, out)| {
            out.copy_from_slice(row(y as i64));
            for sign in [-1, 1] {
                let (west, east) = row(y as i64 + sign * down).split_at(wrap(sign * right));
                raise(out, east);
                raise(&mut out[east.len()..], west);
            }
        });
    }

    /// The bilinear value at a place measured in whole turns of the torus.
    #[inline]
    pub fn linear(&self, place: [f64; 2]) -> f32 {
        let ((x, across), (y, down)) = (split(place[0] * self.side as f64), split(place[1] * self.side as f64));
        let row = |y| mix(self.at(x, y), self.at(x + 1, y), across);
        mix(row(y), row(y + 1), down)
    }

    /// The Catmull-Rom value at a place measured in nodes, and the gradient per node of the B-spline through the
    /// same values, which turns more smoothly.
    #[inline(always)]
    pub fn cubic(&self, place: [f64; 2]) -> (f32, Vec2) {
        let ((x, across), (y, down)) = (split(place[0]), split(place[1]));
        let mut rows = [Vec4::ZERO; 4];
        let (mask, west) = (self.side - 1, (x - 1) as usize & (self.side - 1));
        for (row, y) in rows.iter_mut().zip(y - 1..) {
            *row = if west + 3 <= mask {
                Vec4::from_slice(&self.values[(y as usize & mask) * self.side + west..])
            } else {
                Vec4::new(self.at(x - 1, y), self.at(x, y), self.at(x + 1, y), self.at(x + 2, y))
            };
        }
        let weigh = |across: Vec4, down: Vec4| {
            sum(across * (rows[0] * down.x + rows[1] * down.y + rows[2] * down.z + rows[3] * down.w))
        };
        let (across, down) = (Weights::new(across), Weights::new(down));
        let gradient = Vec2::new(weigh(across.slope, down.smooth), weigh(across.smooth, down.slope));
        (weigh(across.value, down.value), gradient)
    }
}

/// What four nodes in a line contribute to a point between the middle two.
struct Weights {
    value: Vec4,
    smooth: Vec4,
    slope: Vec4,
}

impl Weights {
    #[inline(always)]
    fn new(t: f32) -> Self {
        let cubic =
            |[a, b, c, d]: [[f32; 4]; 4]| ((Vec4::from(a) * t + Vec4::from(b)) * t + Vec4::from(c)) * t + Vec4::from(d);
        Self {
            value: cubic([[-1., 3., -3., 1.], [2., -5., 4., -1.], [-1., 0., 1., 0.], [0., 2., 0., 0.]]) / 2.0,
            smooth: cubic([[-1., 3., -3., 1.], [3., -6., 3., 0.], [-3., 0., 3., 0.], [1., 4., 1., 0.]]) / 6.0,
            slope: cubic([[0.; 4], [-1., 3., -3., 1.], [2., -4., 2., 0.], [-1., 0., 1., 0.]]) / 2.0,
        }
    }
}
