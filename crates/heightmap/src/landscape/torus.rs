//! A square grid whose opposite edges meet, so that it can cover a world of any size.

use super::curve::{mix, split};
use rayon::prelude::*;

/// Steps to a node's neighbours: west, east, north, south, then the diagonals.
const STEPS: [[isize; 2]; 8] = [[-1, 0], [1, 0], [0, -1], [0, 1], [-1, -1], [1, -1], [-1, 1], [1, 1]];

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

    #[inline]
    fn at(&self, x: i64, y: i64) -> f32 {
        let mask = self.side - 1;
        self.values[(y as usize & mask) * self.side + (x as usize & mask)]
    }

    /// The indices of a node's neighbours: west, east, north, south, then the diagonals.
    #[inline]
    pub fn neighbours(&self, node: usize) -> [usize; 8] {
        let (columns, rows) = (self.side - 1, (self.side - 1) * self.side);
        STEPS.map(|[x, y]| {
            (node.wrapping_add_signed(x) & columns) | (node.wrapping_add_signed(y * self.side as isize) & rows)
        })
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

    /// The bilinear value at a place measured in whole turns of the torus.
    #[inline]
    pub fn linear(&self, place: [f64; 2]) -> f32 {
        let [(x, across), (y, down)] = place.map(|turns| split(turns * self.side as f64));
        let row = |y| mix(self.at(x, y), self.at(x + 1, y), across);
        mix(row(y), row(y + 1), down)
    }

    /// The Catmull-Rom value at a place measured in nodes, and the gradient per node of the B-spline through the
    /// same values, which turns more smoothly.
    #[inline]
    pub fn cubic(&self, place: [f64; 2]) -> (f32, [f32; 2]) {
        let [(x, across), (y, down)] = place.map(split);
        let rows = [-1, 0, 1, 2].map(|row| [-1, 0, 1, 2].map(|column| self.at(x + column, y + row)));
        let weigh = |across: [f32; 4], down: [f32; 4]| {
            let [a, b, c, d] = std::array::from_fn(|i| {
                across[i] * (rows[0][i] * down[0] + rows[1][i] * down[1] + rows[2][i] * down[2] + rows[3][i] * down[3])
            });
            (a + c) + (b + d)
        };
        let [across, down] = [across, down].map(Weights::new);
        (weigh(across.value, down.value), [weigh(across.slope, down.smooth), weigh(across.smooth, down.slope)])
    }
}

/// What four nodes in a line contribute to a point between the middle two.
struct Weights {
    value: [f32; 4],
    smooth: [f32; 4],
    slope: [f32; 4],
}

impl Weights {
    #[inline]
    fn new(t: f32) -> Self {
        let cubic = |terms: [[f32; 4]; 4], scale: f32| {
            std::array::from_fn(|i| (((terms[0][i] * t + terms[1][i]) * t + terms[2][i]) * t + terms[3][i]) * scale)
        };
        Self {
            value: cubic([[-1., 3., -3., 1.], [2., -5., 4., -1.], [-1., 0., 1., 0.], [0., 2., 0., 0.]], 0.5),
            smooth: cubic([[-1., 3., -3., 1.], [3., -6., 3., 0.], [-3., 0., 3., 0.], [1., 4., 1., 0.]], 1.0 / 6.0),
            slope: cubic([[0.; 4], [-1., 3., -3., 1.], [2., -4., 2., 0.], [-1., 0., 1., 0.]], 0.5),
        }
    }
}
