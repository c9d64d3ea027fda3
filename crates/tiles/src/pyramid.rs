//! The tiles of every level, and look-ups in them.

use glam::{DVec2, IVec2, UVec2, Vec2};
use rayon::prelude::*;

use crate::grid::{BLOCK, Grid, blocks};
use crate::measure::falls_east;
use crate::{Bounds, NODE_CELLS, Node, NodeId, build, holes};

/// Cells along a tile's side. Neighbouring tiles share a row of samples.
pub const TILE_CELLS: u32 = TILE_NODES * NODE_CELLS;
/// The most samples along either side of a map.
pub const MAX_SIDE: u32 = (1 << 24) + 1;
/// The greatest height or depth, in metres.
pub const MAX_HEIGHT: f32 = 1e7;
const CELL_RANGE: std::ops::RangeInclusive<f64> = 1e-4..=1e6;
const TILE_NODES: u32 = 32;

/// Why heights cannot become a terrain.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// Too few or too many samples along a side.
    #[error("a terrain needs from 2 to {MAX_SIDE} samples a side, not {}x{}", .0.x, .0.y)]
    Size(UVec2),
    /// The heights do not fill the grid.
    #[error("{found} heights do not fill a {}x{} grid", size.x, size.y)]
    Count {
        /// The grid's size.
        size: UVec2,
        /// How many heights there were.
        found: usize,
    },
    /// The cells are absurdly small or large.
    #[error("cells must be from {} to {} m wide, not {} by {}", CELL_RANGE.start(), CELL_RANGE.end(), .0.x, .0.y)]
    Cell(DVec2),
    /// A height is infinite or absurd.
    #[error("a height of {0:e} m is beyond the limit of {MAX_HEIGHT} m")]
    Height(f32),
    /// Every sample is a hole.
    #[error("the terrain has no heights, only holes")]
    NoGround,
}

/// Names a tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TileId {
    /// The tile keeps every `2^level`th sample.
    pub level: u32,
    /// Column and row among the tiles of that level.
    pub at: UVec2,
}

/// A block of one level. It ends with the first sample on or beyond the map's edge.
#[derive(Debug)]
struct Tile {
    heights: Grid<f32>,
    holes: Option<Grid<bool>>,
    nodes: Grid<Node>,
}

/// A terrain at every level of detail.
///
/// The sample in column `c` and row `r` stands at `x = c * cell.x`, `z = r * cell.y`. A cell with a hole at any
/// corner is not ground.
#[derive(Debug)]
pub struct Pyramid {
    size: UVec2,
    cell: DVec2,
    bounds: Bounds,
    levels: Vec<Grid<Tile>>,
}

impl Pyramid {
    /// Builds the pyramid, on all cores, from heights in metres, north row first. NaN marks a hole.
    pub fn new(size: UVec2, cell: DVec2, heights: Vec<f32>) -> Result<Self, Error> {
        if size.min_element() < 2 || size.max_element() > MAX_SIDE {
            return Err(Error::Size(size));
        }
        if heights.len() as u64 != size.as_u64vec2().element_product() {
            return Err(Error::Count { size, found: heights.len() });
        }
        if !(CELL_RANGE.contains(&cell.x) && CELL_RANGE.contains(&cell.y)) {
            return Err(Error::Cell(cell));
        }
        let mut heights = Grid { size, values: heights };
        let holes = take_holes(&mut heights)?;
        let root_level = (size.max_element() - 1).div_ceil(NODE_CELLS).next_power_of_two().ilog2().max(1);
        let (nodes, bounds) = build::nodes(&heights, holes.as_ref(), cell.as_vec2(), root_level);
        let tiles = |level: u32| {
            let cells = blocks(size - 1, 1 << level);
            Grid::from_fn(blocks(cells, TILE_CELLS), |at| {
                let samples = (cells - at * TILE_CELLS).min(UVec2::splat(TILE_CELLS)) + 1;
                Tile {
                    heights: decimate(&heights, level, at * TILE_CELLS, samples),
                    holes: holes.as_ref().map(|holes| decimate(holes, level, at * TILE_CELLS, samples)),
                    nodes: Grid { size: UVec2::ZERO, values: Vec::new() },
                }
            })
        };
        let mut levels: Vec<_> = (0..=root_level).map(tiles).collect();
        // The heights go before the nodes are copied, so that the two are never both held twice.
        drop(heights);
        for (tiles, nodes) in levels.iter_mut().zip(nodes) {
            let columns = tiles.size.x;
            tiles.values.par_iter_mut().enumerate().for_each(|(index, tile)| {
                let first = UVec2::new(index as u32 % columns, index as u32 / columns) * TILE_NODES;
                tile.nodes = decimate(&nodes, 0, first, nodes.size.saturating_sub(first).min(UVec2::splat(TILE_NODES)));
            });
        }
        Ok(Self { size, cell, bounds, levels })
    }

    /// Samples from west to east and from north to south.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// Metres between columns, and between rows.
    #[inline]
    pub fn cell(&self) -> DVec2 {
        self.cell
    }

    /// The map's width and depth in metres.
    pub fn extent(&self) -> DVec2 {
        (self.size - 1).as_dvec2() * self.cell
    }

    /// The bounds of the whole map.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// The node that covers the whole map.
    pub fn root(&self) -> NodeId {
        NodeId { level: self.levels.len() as u32 - 1, at: UVec2::ZERO }
    }

    /// A node that is on the map and above level 0.
    #[inline]
    pub fn node(&self, id: NodeId) -> &Node {
        &self.levels[id.level as usize][id.at / TILE_NODES].nodes[id.at % TILE_NODES]
    }

    /// The height of the surface, or `None` off the map and in holes.
    pub fn height_at(&self, x: f64, z: f64) -> Option<f32> {
        let at = DVec2::new(x, z);
        if !(at.cmpge(DVec2::ZERO).all() && at.cmple(self.extent()).all()) {
            return None;
        }
        let cell = (at / self.cell).as_uvec2().min(self.size - 2);
        let share = (at / self.cell - cell.as_dvec2()).as_vec2();
        let tile = &self.levels[0][cell / TILE_CELLS];
        let corners = BLOCK.map(|corner| cell % TILE_CELLS + corner);
        if tile.holes.as_ref().is_some_and(|holes| corners.iter().any(|&corner| holes[corner])) {
            return None;
        }
        Some(self.height_in(cell, share))
    }

    /// The height a `share` of the way across a cell, whether or not it is a hole.
    fn height_in(&self, cell: UVec2, share: Vec2) -> f32 {
        let tile = &self.levels[0][cell / TILE_CELLS];
        let [nw, ne, sw, se] = BLOCK.map(|corner| tile.heights[cell % TILE_CELLS + corner]);
        // Mirrored if need be, so that the diagonal runs from `a` to `d`.
        let (a, b, c, d, u) =
            if falls_east(cell) { (nw, ne, sw, se, share.x) } else { (ne, nw, se, sw, 1.0 - share.x) };
        let v = share.y;
        if u > v { a + (b - a) * u + (d - b) * v } else { a + (c - a) * v + (d - c) * u }
    }

    /// Whether all the ground between the corners `min` and `max`, in metres, is lower than `height`.
    pub fn is_below(&self, min: DVec2, max: DVec2, height: f32) -> bool {
        self.node_is_below(self.root(), self.bounds, [min, max].map(|corner| corner / self.cell), height)
    }

    /// `area` is in samples.
    fn node_is_below(&self, id: NodeId, bounds: Bounds, area: [DVec2; 2], height: f32) -> bool {
        let [first, last] = area.map(|corner| corner.as_uvec2().min(self.size - 2));
        let (first, last) = (first.max(id.origin()), last.min(id.origin() + id.side() - 1));
        if bounds.max < height || first.cmpgt(last).any() {
            return true;
        }
        if id.level > 0 {
            let quadrants = &self.node(id).quadrants;
            return (0..4).all(|index| self.node_is_below(id.child(index), quadrants[index], area, height));
        }
        (first.y..=last.y).all(|z| (first.x..=last.x).all(|x| self.cell_is_below(UVec2::new(x, z), area, height)))
    }

    /// The cell's highest corner would not do: on a hillside, it is over the head of anyone who stands there.
    fn cell_is_below(&self, cell: UVec2, area: [DVec2; 2], height: f32) -> bool {
        let [min, max] = area.map(|corner| (corner - cell.as_dvec2()).as_vec2().max(Vec2::ZERO).min(Vec2::ONE));
        // The ground peaks at a corner of the area, or where the diagonal leaves it.
        let mirrored = |share: f32| if falls_east(cell) { share } else { 1.0 - share };
        let on_diagonal = |v: f32| Vec2::new(mirrored(v), v).max(min).min(max);
        let crossings = [min.y, max.y, mirrored(min.x), mirrored(max.x)].map(on_diagonal);
        let corners = [min, max, min.with_x(max.x), min.with_y(max.y)];
        corners.into_iter().chain(crossings).all(|share| self.height_in(cell, share) < height)
    }

    /// Fills `out`, in rows of `width`, with the heights of `level` from its sample `origin` on. The map's edge
    /// repeats outward, and holes read as a smooth continuation of the ground.
    pub fn read_heights(&self, level: u32, origin: IVec2, width: usize, out: &mut [f32]) {
        self.read(level, origin, width, out, |tile| Some(&tile.heights));
    }

    /// As [`Self::read_heights`], for whether each sample is a hole.
    pub fn read_holes(&self, level: u32, origin: IVec2, width: usize, out: &mut [bool]) {
        self.read(level, origin, width, out, |tile| tile.holes.as_ref());
    }

    fn read<T: Copy + Default>(
        &self,
        level: u32,
        origin: IVec2,
        width: usize,
        out: &mut [T],
        channel: impl Fn(&Tile) -> Option<&Grid<T>>,
    ) {
        // Levels above the root are the root's, decimated further.
        let skip = level.saturating_sub(self.root().level);
        let tiles = &self.levels[(level - skip) as usize];
        for (z, mut row) in (origin.y..).zip(out.chunks_mut(width)) {
            let mut x = origin.x;
            while !row.is_empty() {
                let at = IVec2::new(x, z).max(IVec2::ZERO).as_uvec2() << skip;
                let tile = (at / TILE_CELLS).min(tiles.size - 1);
                let Some(grid) = channel(&tiles[tile]) else { return out.fill(T::default()) };
                let within = (at - tile * TILE_CELLS).min(grid.size - 1);
                let rest = &grid.row(within.y)[within.x as usize..];
                let run = if x < 0 || skip > 0 { 1 } else { rest.len().min(row.len()) };
                row[..run].copy_from_slice(&rest[..run]);
                (row, x) = (&mut row[run..], x + run as i32);
            }
        }
    }
}

/// Checks the heights, fills any holes, and says where they were.
fn take_holes(heights: &mut Grid<f32>) -> Result<Option<Grid<bool>>, Error> {
    let all_ordinary = |run: &[f32]| run.iter().fold(true, |all, height| all & (height.abs() <= MAX_HEIGHT));
    if heights.values.par_chunks(4096).all(all_ordinary) {
        return Ok(None);
    }
    if let Some(&wild) = heights.values.par_iter().find_first(|height| height.abs() > MAX_HEIGHT) {
        return Err(Error::Height(wild));
    }
    let holes = Grid { size: heights.size, values: heights.values.par_iter().map(|height| height.is_nan()).collect() };
    holes::fill(heights);
    if heights.values[0].is_nan() { Err(Error::NoGround) } else { Ok(Some(holes)) }
}

/// Every `2^level`th value, from `origin` on as counted at that level.
fn decimate<T: Copy>(grid: &Grid<T>, level: u32, origin: UVec2, size: UVec2) -> Grid<T> {
    let mut values = Vec::with_capacity(size.element_product() as usize);
    for z in origin.y..origin.y + size.y {
        let row = grid.row((z << level).min(grid.size.y - 1));
        values.extend((origin.x..origin.x + size.x).map(|x| row[((x << level) as usize).min(row.len() - 1)]));
    }
    Grid { size, values }
}
