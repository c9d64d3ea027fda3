//! The shape of the ground at each texel of a square.

use std::collections::BTreeMap;

use escarp_tiles::{Area, Mark, Pyramid};
use glam::{DVec2, IVec2};

use crate::noise::lerp;

/// Curvature is measured between cells at least this many metres wide, so that it finds gullies and not stones.
const CURVATURE_SPAN: f64 = 24.0;

/// A square of texels on the map. It may reach past the edge, which then repeats.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Square {
    /// A texel is `2^level` cells wide. Below 0, there are several texels to a cell.
    pub level: i32,
    /// The north-west texel, counted from the map's corner.
    pub origin: IVec2,
    /// Texels along a side.
    pub side: usize,
}

impl Square {
    /// A texel's size in metres.
    pub fn texel(self, cell: DVec2) -> DVec2 {
        cell * f64::from(self.level).exp2()
    }

    pub(crate) fn area(self) -> usize {
        self.side * self.side
    }

    /// The texels of a `level` no finer than its own that surround the centres of its own.
    fn coarsened(self, level: i32) -> Self {
        match level - self.level {
            0 => self,
            shift => Self { level, origin: (self.origin >> shift) - 1, side: (self.side >> shift) + 4 },
        }
    }

    /// Interpolates `values`, which are given at the texels of `coarse`.
    fn enlarge(self, coarse: Self, values: Vec<f32>) -> Vec<f32> {
        if coarse == self {
            return values;
        }
        let shift = coarse.level - self.level;
        let along = |first: i32, coarse_first: i32| {
            (first..first + self.side as i32).map(move |texel| {
                let at = ((texel - (coarse_first << shift)) as f32 + 0.5) / (1 << shift) as f32 - 0.5;
                (at as usize, at.fract())
            })
        };
        let columns: Vec<_> = along(self.origin.x, coarse.origin.x).collect();
        let widen = |row: &[f32]| columns.iter().map(|&(x, u)| lerp(row[x], row[x + 1], u)).collect();
        let wide: Vec<Vec<f32>> = values.chunks(coarse.side).map(widen).collect();
        let mut enlarged = Vec::with_capacity(self.area());
        for (z, v) in along(self.origin.y, coarse.origin.y) {
            enlarged.extend(wide[z].iter().zip(&wide[z + 1]).map(|(&north, &south)| lerp(north, south, v)));
        }
        enlarged
    }

    /// For each texel, `of` the samples at its north-west, north-east, south-west and south-east corners.
    pub(crate) fn per_cell<T: Copy, U>(self, corners: &[T], of: impl Fn([T; 4]) -> U) -> Vec<U> {
        let mut values = Vec::with_capacity(self.area());
        for (north, south) in corners.chunks(self.side + 1).zip(corners.chunks(self.side + 1).skip(1)) {
            let (north, south) = (&north[..=self.side], &south[..=self.side]);
            values.extend((0..self.side).map(|x| of([north[x], north[x + 1], south[x], south[x + 1]])));
        }
        values
    }

    pub(crate) fn corner_heights(self, pyramid: &Pyramid) -> Vec<f32> {
        let mut heights = vec![0.0; (self.side + 1).pow(2)];
        pyramid.read_heights(self.level as u32, self.origin, self.side + 1, &mut heights);
        heights
    }

    /// Heights in metres.
    pub(crate) fn heights(self, pyramid: &Pyramid) -> Vec<f32> {
        let cells = self.coarsened(self.level.max(0));
        self.enlarge(cells, cells.per_cell(&cells.corner_heights(pyramid), |[a, b, c, d]| (a + b + c + d) / 4.0))
    }

    /// The rise for each metre east, and for each metre south.
    pub(crate) fn gradients(self, pyramid: &Pyramid) -> [Vec<f32>; 2] {
        let cells = self.coarsened(self.level.max(0));
        let (corners, scale) = (cells.corner_heights(pyramid), (0.5 / cells.texel(pyramid.cell())).as_vec2());
        let east = cells.per_cell(&corners, |[a, b, c, d]| (b - a + d - c) * scale.x);
        let south = cells.per_cell(&corners, |[a, b, c, d]| (c - a + d - b) * scale.y);
        [east, south].map(|values| self.enlarge(cells, values))
    }

    /// How far the neighbouring ground stands above each texel, for each metre that it is away.
    pub(crate) fn curvatures(self, pyramid: &Pyramid) -> Vec<f32> {
        let cells = self.coarsened(curvature_level(pyramid, self.level));
        let padded = Self { origin: cells.origin - 1, side: cells.side + 2, ..cells };
        let (heights, scale) = (padded.heights(pyramid), 0.25 / cells.texel(pyramid.cell()).max_element() as f32);
        let (mut curvatures, side) = (Vec::with_capacity(cells.area()), cells.side);
        for z in 0..side {
            let row = |x: usize, z: usize| &heights[z * padded.side + x..][..side];
            let [north, west, own, east, south] =
                [row(1, z), row(0, z + 1), row(1, z + 1), row(2, z + 1), row(1, z + 2)];
            curvatures.extend((0..side).map(|x| (west[x] + east[x] + north[x] + south[x] - 4.0 * own[x]) * scale));
        }
        self.enlarge(cells, curvatures)
    }

    /// Whether each texel lies in a cell that has a hole at any corner.
    pub fn holes(self, pyramid: &Pyramid) -> Vec<bool> {
        let cells = self.coarsened(self.level.max(0));
        let mut corners = vec![false; (cells.side + 1).pow(2)];
        pyramid.read_holes(cells.level as u32, cells.origin, cells.side + 1, &mut corners);
        let holes = cells.per_cell(&corners, |[a, b, c, d]| a | b | c | d);
        if cells == self {
            return holes;
        }
        let within = |at: IVec2| (at >> (cells.level - self.level)) - cells.origin;
        self.texels().map(within).map(|cell| holes[cell.y as usize * cells.side + cell.x as usize]).collect()
    }

    /// Each layer that edits have painted here, with its weight at every texel.
    pub(crate) fn coats(self, pyramid: &Pyramid) -> Vec<(usize, Vec<f32>)> {
        let cells = self.coarsened(self.level.max(0));
        let mut marks = vec![Mark::default(); (cells.side + 1).pow(2)];
        if !pyramid.read_marks(cells.level as u32, cells.origin, cells.side + 1, &mut marks) {
            return Vec::new();
        }
        let mut layers: BTreeMap<u8, Vec<f32>> = BTreeMap::new();
        for (index, mark) in marks.iter().enumerate() {
            for coat in mark.coats.iter().filter(|coat| coat.weight > 0) {
                layers.entry(coat.layer).or_insert_with(|| vec![0.0; marks.len()])[index] += f32::from(coat.weight);
            }
        }
        let spread =
            |corners: &[f32]| self.enlarge(cells, cells.per_cell(corners, |[a, b, c, d]| (a + b + c + d) / 1020.0));
        layers.iter().map(|(&layer, corners)| (layer.into(), spread(corners))).collect()
    }

    pub(crate) fn texels(self) -> impl Iterator<Item = IVec2> {
        (0..self.side as i32).flat_map(move |z| (0..self.side as i32).map(move |x| self.origin + IVec2::new(x, z)))
    }
}

fn curvature_level(pyramid: &Pyramid, texel_level: i32) -> i32 {
    ((CURVATURE_SPAN / pyramid.cell().max_element()).log2().ceil() as i32).max(texel_level).max(0)
}

/// The first and last texels of `level` whose paint depends on the samples in `area`. Curvature reaches farthest.
pub(crate) fn texels_changed_by(pyramid: &Pyramid, area: Area, level: i32) -> [IVec2; 2] {
    let coarse = curvature_level(pyramid, level);
    let [first, last] = [area.first, area.last].map(|at| (at.as_dvec2() / f64::from(coarse).exp2()).ceil());
    let texels_a_cell = f64::from(coarse - level).exp2();
    [((first - 2.5) * texels_a_cell - 1.0).floor(), ((last + 2.5) * texels_a_cell).ceil()].map(|at| at.as_ivec2())
}
