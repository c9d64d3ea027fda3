//! The nodes of the quadtree.

use glam::UVec2;

use crate::grid::BLOCK;
use crate::{Diamond, TILE_NODES, TileId};

/// Cells along a node's side, counted at the node's own level.
pub const NODE_CELLS: u32 = 4;

/// Names a square of the map.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeId {
    /// The node's mesh keeps every `2^level`th sample.
    pub level: u32,
    /// Column and row among the nodes of that level.
    pub at: UVec2,
}

impl NodeId {
    /// Quadrant `index`: bit 0 is set in the east, and bit 1 in the south.
    #[inline]
    pub fn child(self, index: usize) -> Self {
        Self { level: self.level - 1, at: self.at * 2 + BLOCK[index] }
    }

    /// The tile that holds a node above level 0.
    #[inline]
    pub fn tile(self) -> TileId {
        TileId { level: self.level - 1, at: self.at / TILE_NODES }
    }

    /// Full-resolution cells along a side.
    #[inline]
    pub fn side(self) -> u32 {
        NODE_CELLS << self.level
    }

    /// The full-resolution sample at the north-west corner.
    #[inline]
    pub fn origin(self) -> UVec2 {
        self.at * self.side()
    }

    /// The full-resolution sample in the middle.
    #[inline]
    pub fn middle(self) -> UVec2 {
        self.origin() + self.side() / 2
    }
}

/// One edge of a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// Toward −X.
    West,
    /// Toward +X.
    East,
    /// Toward −Z.
    North,
    /// Toward +Z.
    South,
}

impl Side {
    /// Every side, in the order of [`Node::edges`].
    pub const ALL: [Self; 4] = [Self::West, Self::East, Self::North, Self::South];

    /// The step from a node to its neighbour on this side.
    #[inline]
    pub fn outward(self) -> glam::IVec2 {
        [glam::IVec2::NEG_X, glam::IVec2::X, glam::IVec2::NEG_Y, glam::IVec2::Y][self as usize]
    }

    /// The side that a neighbour turns to this one.
    #[inline]
    pub fn opposite(self) -> Self {
        Self::ALL[self as usize ^ 1]
    }

    /// The two quadrants that lie along it.
    #[inline]
    pub fn quadrants(self) -> [usize; 2] {
        [[0, 2], [1, 3], [0, 1], [2, 3]][self as usize]
    }
}

/// How much of a square is ground.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cover {
    /// All of it.
    Solid,
    /// All that lies on the map, whose edge runs through it.
    Overhanging,
    /// Some: it has holes.
    Holed,
    /// None: it is one hole.
    Empty,
    /// None: it lies beyond the map's edge.
    OffMap,
}

/// What a square holds. Its mesh stays within these heights at every level of detail.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The lowest height, in metres.
    pub min: f32,
    /// The highest height, in metres.
    pub max: f32,
    /// How much of it is ground.
    pub cover: Cover,
}

impl Bounds {
    pub(crate) const OFF_MAP: Self = Self { min: f32::INFINITY, max: f32::NEG_INFINITY, cover: Cover::OffMap };

    /// The bounds of both squares together.
    #[inline]
    pub fn union(self, other: Self) -> Self {
        let cover = match (self.cover.min(other.cover), self.cover.max(other.cover)) {
            (Cover::Solid, Cover::OffMap) => Cover::Overhanging,
            (only, Cover::OffMap) => only,
            (Cover::Empty, _) => Cover::Empty,
            (_, worse) => worse.min(Cover::Holed),
        };
        Self { min: self.min.min(other.min), max: self.max.max(other.max), cover }
    }
}

/// A node that can be refined, which is any above level 0.
///
/// Refinement takes two steps, each of which doubles the triangles: the centre adds the middle of every cell,
/// then each edge adds the midpoints of the cell edges in the quarter of the node that faces it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Node {
    /// The bounds of the children, indexed as by [`NodeId::child`].
    pub quadrants: [Bounds; 4],
    /// The first step.
    pub centre: Diamond,
    /// The second step, indexed by [`Side`]. The neighbour across an edge has an equal sphere.
    pub edges: [Diamond; 4],
}

impl Node {
    pub(crate) const BLANK: Self =
        Self { quadrants: [Bounds::OFF_MAP; 4], centre: Diamond::BLANK, edges: [Diamond::BLANK; 4] };

    /// The bounds of all four quadrants.
    #[inline]
    pub fn bounds(&self) -> Bounds {
        let [a, b, c, d] = self.quadrants;
        a.union(b).union(c.union(d))
    }
}
