//! Measures exactly how far a coarser mesh strays from a grid of heights.
//!
//! Triangles nest, so the difference between two levels is linear within each finest triangle, and is greatest
//! at a sample. Every sample is compared, a whole row at a time so that the compiler can vectorise it.

use glam::UVec2;
use multiversion::multiversion;

use crate::grid::{Grid, blocks};
use crate::{NODE_CELLS, Side};

/// The errors of one node, in metres.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Errors {
    /// Of its own mesh.
    pub centre: f32,
    /// Of that mesh with the cells' middles added, within the quarter that faces each [`Side`].
    pub edges: [f32; 4],
}

/// The errors of every node that is `level` levels above `heights`, which must be at least 1.
pub(crate) fn level_errors(heights: &Grid<f32>, level: u32) -> Grid<Errors> {
    let size = blocks(heights.size - 1, NODE_CELLS << level);
    let mut values = vec![Errors::default(); size.x as usize * size.y as usize];
    let mut band = Band::new(heights.size.x, level);
    (0..)
        .zip(values.chunks_mut(size.x as usize))
        .for_each(|(node_row, errors)| band.measure(heights, node_row, errors));
    Grid { size, values: values.into() }
}

/// One row of coarse cells, spread out so that every array has an entry for each column of samples.
struct Band {
    stride: u32,
    /// The mesh along the cells' north and south edges.
    north: Vec<f32>,
    south: Vec<f32>,
    /// How far the cell's two triangles are from being one plane.
    twist: Vec<f32>,
    /// The share of the way across the cell, from the side where its diagonal meets the north edge.
    across: Vec<f32>,
    /// Twice the distance that the cell's middle moves when it is added.
    lift: Vec<f32>,
    /// Samples to the nearer of the node's west and east edges.
    from_flank: Vec<f32>,
}

/// The worst errors so far in each column.
struct Worst {
    centre: Vec<f32>,
    flank: Vec<f32>,
    north_and_south: [Vec<f32>; 2],
}

impl Band {
    fn new(width: u32, level: u32) -> Self {
        let (side, zeros) = (NODE_CELLS << level, || vec![0.0; width as usize]);
        Self {
            stride: 1 << level,
            north: zeros(),
            south: zeros(),
            twist: zeros(),
            across: zeros(),
            lift: zeros(),
            from_flank: (0..width).map(|x| (x % side).min(side - x % side) as f32).collect(),
        }
    }

    fn measure(&mut self, heights: &Grid<f32>, node_row: u32, errors: &mut [Errors]) {
        let (stride, side) = (self.stride, NODE_CELLS * self.stride);
        let (width, zeros) = (heights.size.x as usize, || vec![0.0; heights.size.x as usize]);
        let mut worst = Worst { centre: zeros(), flank: zeros(), north_and_south: [zeros(), zeros()] };
        for down in (0..=side).take_while(|down| node_row * side + down < heights.size.y) {
            let z = node_row * side + down;
            if down % stride == 0 {
                self.spread(heights, z / stride);
            }
            let share = (down % stride) as f32 / stride as f32;
            let cap = &mut worst.north_and_south[usize::from(down > side / 2)];
            let row = Row { truth: heights.row(z), share, from_cap: down.min(side - down) as f32 };
            compare(self, row, &mut worst.centre, &mut worst.flank, cap);
        }
        for (column, errors) in errors.iter_mut().enumerate() {
            let side = side as usize;
            let max = |worst: &[f32], from: usize, to: usize| {
                let columns = (column * side + from).min(width)..(column * side + to + 1).min(width);
                worst[columns].iter().copied().fold(0.0, greater)
            };
            errors.centre = max(&worst.centre, 0, side);
            errors.edges[Side::West as usize] = max(&worst.flank, 0, side / 2);
            errors.edges[Side::East as usize] = max(&worst.flank, side / 2, side);
            errors.edges[Side::North as usize] = max(&worst.north_and_south[0], 0, side);
            errors.edges[Side::South as usize] = max(&worst.north_and_south[1], 0, side);
        }
    }

    fn spread(&mut self, heights: &Grid<f32>, cell_row: u32) {
        let (stride, width) = (self.stride, heights.size.x);
        let row = |z: u32| heights.row(z.min(heights.size.y - 1));
        let z = cell_row * stride;
        let (north, middle, south) = (row(z), row(z + stride / 2), row(z + stride));
        let per_sample = 1.0 / stride as f32;
        for (cell, west) in (0..width).step_by(stride as usize).enumerate() {
            let [w, m, e] = [west, west + stride / 2, west + stride].map(|x| x.min(width - 1) as usize);
            let falls_east = falls_east(UVec2::new(cell as u32, cell_row));
            let (on_diagonal, off_diagonal) = match falls_east {
                true => (north[w] + south[e], north[e] + south[w]),
                false => (north[e] + south[w], north[w] + south[e]),
            };
            for x in w..(west + stride).min(width) as usize {
                let share = (x - w) as f32 * per_sample;
                self.north[x] = north[w] + (north[e] - north[w]) * share;
                self.south[x] = south[w] + (south[e] - south[w]) * share;
                self.twist[x] = on_diagonal - off_diagonal;
                self.across[x] = if falls_east { share } else { 1.0 - share };
                self.lift[x] = 2.0 * middle[m] - on_diagonal;
            }
        }
    }
}

// Out of line, the three outputs are known not to overlap the inputs, and the loop vectorises.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
#[inline(never)]
fn compare(band: &Band, row: Row, centre: &mut [f32], flank: &mut [f32], cap: &mut [f32]) {
    let (Row { truth, share: v, from_cap }, n) = (row, row.truth.len());
    let (north, south, twist) = (&band.north[..n], &band.south[..n], &band.twist[..n]);
    let (across, lift, from_flank) = (&band.across[..n], &band.lift[..n], &band.from_flank[..n]);
    let (centre, flank, cap) = (&mut centre[..n], &mut flank[..n], &mut cap[..n]);
    for x in 0..n {
        let u = across[x];
        let coarse = north[x] - truth[x] + (south[x] - north[x]) * v + twist[x] * (lesser(u, v) - u * v);
        let with_middle = (coarse + lift[x] * lesser(lesser(u, 1.0 - u), lesser(v, 1.0 - v))).abs();
        centre[x] = greater(centre[x], coarse.abs());
        flank[x] = greater(flank[x], if from_flank[x] <= from_cap { with_middle } else { 0.0 });
        cap[x] = greater(cap[x], if from_flank[x] >= from_cap { with_middle } else { 0.0 });
    }
}

/// One row of samples.
#[derive(Clone, Copy)]
struct Row<'a> {
    truth: &'a [f32],
    /// The share of the way down its cells.
    share: f32,
    /// Samples to the nearer of the node's north and south edges.
    from_cap: f32,
}

/// Whether a cell's diagonal runs from its north-west corner to its south-east one.
#[inline]
pub(crate) fn falls_east(cell: UVec2) -> bool {
    (cell.x ^ cell.y) & 1 == 0
}

// `f32::min` and `f32::max` spend extra instructions on NaN, which cannot occur here.
#[inline]
pub(crate) fn lesser<T: PartialOrd>(a: T, b: T) -> T {
    if a < b { a } else { b }
}

#[inline]
pub(crate) fn greater<T: PartialOrd>(a: T, b: T) -> T {
    if a > b { a } else { b }
}
