//! A square grid whose opposite edges meet, so that it can cover a world of any size.

use super::curve::{mix, split};
use super::spline::{self, Patch};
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
    fn at(&self, x: i64, y: i64) -> f32 {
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

    /// The bilinear value at a place measured in whole turns of the torus.
    #[inline(always)]
    pub fn linear(&self, place: [f64; 2]) -> f32 {
        let ((x, across), (y, down)) = (split(place[0] * self.side as f64), split(place[1] * self.side as f64));
        let row = |y| mix(self.at(x, y), self.at(x + 1, y), across);
        mix(row(y), row(y + 1), down)
    }

    /// The rows of the 4×4 nodes around the cell whose north-west node is given.
    #[inline(always)]
    pub fn patch(&self, x: i64, y: i64) -> Patch {
        let (mask, mut patch) = (self.side - 1, [[0.0; 4]; 4]);
        let west = (x - 1) as usize & mask;
        for (row, y) in patch.iter_mut().zip(y - 1..) {
            if west + 3 <= mask {
                row.copy_from_slice(&self.values[(y as usize & mask) * self.side + west..][..4]);
            } else {
                *row = [self.at(x - 1, y), self.at(x, y), self.at(x + 1, y), self.at(x + 2, y)];
            }
        }
        patch
    }

    /// The Catmull-Rom value at a place measured in nodes.
    #[inline(always)]
    pub fn cubic(&self, place: [f64; 2]) -> f32 {
        let ((x, across), (y, down)) = (split(place[0]), split(place[1]));
        spline::at(&self.patch(x, y), across, down)[0]
    }
}
