//! How a map divides into levels and tiles.

use glam::{DVec2, UVec2};

use crate::grid::{BLOCK, blocks};
use crate::{Area, Cover, Error, NODE_CELLS, NodeId};

/// Cells along a tile's side. Neighbouring tiles share a row of samples.
pub const TILE_CELLS: u32 = 128;
/// Nodes along a tile's side.
pub const TILE_NODES: u32 = TILE_CELLS / (2 * NODE_CELLS);
/// The most samples along either side of a map.
pub const MAX_SIDE: u32 = (1 << 24) + 1;
/// The greatest height or depth, in metres.
pub const MAX_HEIGHT: f32 = 1e7;
pub(crate) const CELL_RANGE: std::ops::RangeInclusive<f64> = 1e-4..=1e6;

/// Names a tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TileId {
    /// The tile keeps every `2^level`th sample.
    pub level: u32,
    /// Column and row among the tiles of that level.
    pub at: UVec2,
}

impl TileId {
    /// The coarser tile that it lies in.
    #[inline]
    pub fn parent(self) -> Self {
        Self { level: self.level + 1, at: self.at / 2 }
    }

    /// The finer tile in quadrant `index`, which is as for [`NodeId::child`].
    #[inline]
    pub fn child(self, index: usize) -> Self {
        Self { level: self.level - 1, at: self.at * 2 + BLOCK[index] }
    }

    /// Which quadrant of its parent it is.
    #[inline]
    pub fn quadrant(self) -> usize {
        ((self.at.x & 1) + (self.at.y & 1) * 2) as usize
    }

    /// The full-resolution samples at its corners, which may lie past the map's edge.
    #[inline]
    pub fn area(self) -> Area {
        let side = TILE_CELLS << self.level;
        Area { first: self.at * side, last: (self.at + 1) * side }
    }
}

impl std::fmt::Display for TileId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "tile {},{} of level {}", self.at.x, self.at.y, self.level)
    }
}

/// A map's size, and the tiles that follow from it.
///
/// The sample in column `c` and row `r` stands at `x = c * cell.x`, `z = r * cell.y`. Each level ends with its
/// first sample on or beyond the map's edge, where the edge's height repeats.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Layout {
    size: UVec2,
    cell: DVec2,
    extent: DVec2,
    root_level: u32,
}

impl Layout {
    /// For `size` samples that are `cell` metres apart.
    #[doc(hidden)]
    pub fn new(size: UVec2, cell: DVec2) -> Result<Self, Error> {
        if size.min_element() < 2 || size.max_element() > MAX_SIDE {
            return Err(Error::Size(size));
        }
        if !(CELL_RANGE.contains(&cell.x) && CELL_RANGE.contains(&cell.y)) {
            return Err(Error::Cell(cell));
        }
        let root_level = (size.max_element() - 1).div_ceil(NODE_CELLS).next_power_of_two().ilog2().max(1);
        Ok(Self { size, cell, extent: (size - 1).as_dvec2() * cell, root_level })
    }

    /// Samples from west to east and from north to south.
    #[inline]
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// Metres between columns, and between rows.
    #[inline]
    pub fn cell(&self) -> DVec2 {
        self.cell
    }

    /// The map's width and depth in metres.
    #[inline]
    pub fn extent(&self) -> DVec2 {
        self.extent
    }
}

/// For Escarp's own crates.
#[doc(hidden)]
impl Layout {
    /// The node that covers the whole map.
    #[inline]
    pub fn root(&self) -> NodeId {
        NodeId { level: self.root_level, at: UVec2::ZERO }
    }

    /// The coarsest tile, which holds the root.
    #[inline]
    pub fn top(&self) -> TileId {
        self.root().tile()
    }

    /// Tiles along the sides of `level`.
    #[inline]
    pub fn tiles(&self, level: u32) -> UVec2 {
        ((self.size - 2) >> level) / TILE_CELLS + 1
    }

    /// Whether there is such a tile.
    #[inline]
    pub fn has(&self, id: TileId) -> bool {
        id.level < self.root_level && id.at.cmplt(self.tiles(id.level)).all()
    }

    /// Samples along the sides of a tile.
    pub fn samples(&self, id: TileId) -> UVec2 {
        (blocks(self.size - 1, 1 << id.level) - id.at * TILE_CELLS).min(UVec2::splat(TILE_CELLS)) + 1
    }

    /// Nodes along the sides of a tile.
    pub(crate) fn nodes_in(&self, id: TileId) -> UVec2 {
        blocks(self.samples(id) - 1, 2 * NODE_CELLS)
    }

    /// The tiles of `level` that hold any of `area`.
    pub fn tiles_over(&self, level: u32, area: Area) -> impl Iterator<Item = TileId> + Clone + use<> {
        area.touching(TILE_CELLS << level, self.tiles(level)).iter().map(move |at| TileId { level, at })
    }

    /// The coarser tiles that must be resident while this one is: its parent first, then up to three more that
    /// meet at its corner of the parent. Its nodes wait on theirs, and so cannot refine without them.
    pub fn supports(&self, id: TileId) -> impl Iterator<Item = TileId> + use<> {
        let (layout, parent, outward) = (*self, id.parent(), (id.at & 1).as_ivec2() * 2 - 1);
        let beside = move |step: UVec2| parent.at.wrapping_add_signed(outward * step.as_ivec2());
        BLOCK.into_iter().map(move |step| TileId { at: beside(step), ..parent }).filter(move |&id| layout.has(id))
    }

    /// The samples of every cell that the rectangle from `min` to `max`, in metres, reaches into. `None` if it
    /// misses the map or is NaN.
    pub fn area(&self, min: DVec2, max: DVec2) -> Option<Area> {
        let is_on_map = min.cmple(max).all() && max.cmpge(DVec2::ZERO).all() && min.cmple(self.extent()).all();
        let [first, last] =
            [(min / self.cell).floor(), (max / self.cell).ceil()].map(|at| at.as_uvec2().min(self.size - 1));
        is_on_map.then_some(Area { first, last })
    }

    /// Nodes along the sides of `level`.
    pub(crate) fn nodes(&self, level: u32) -> UVec2 {
        blocks(self.size - 1, NODE_CELLS << level)
    }

    /// How much of a node with no holes is ground.
    pub(crate) fn cover(&self, id: NodeId) -> Cover {
        match id.origin() {
            origin if origin.cmpge(self.size - 1).any() => Cover::OffMap,
            origin if (origin + id.side()).cmplt(self.size).all() => Cover::Solid,
            _ => Cover::Overhanging,
        }
    }
}
