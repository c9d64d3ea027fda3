//! The tile pyramid: heights at every level of detail, with the bounds and errors of a quadtree.
//!
//! Level `l` keeps every `2^l`th sample of one global lattice, so a vertex has the same height at every level
//! that holds it. Each cell's diagonal runs through the centre of its 2×2 block, so each level's triangles
//! nest in those of the level above. *The* surface, which every error is measured from, is the triangles of
//! level 0.

mod alterations;
mod area;
mod bounds;
mod builder;
mod collision;
mod diamond;
mod digest;
mod error;
mod grid;
mod holes;
mod layout;
mod link;
mod loose_grid;
mod measure;
mod node;
mod pyramid;
mod ray;
mod read;
mod refresh;
mod source;
mod sparse;
mod surface;
mod tile;

pub use alterations::{Alteration, AlterationError, Alterations, Clearing, ObjectKey, Placement};
pub use area::Area;
pub use builder::Builder;
pub use collision::{COLLISION_CELLS, CollisionId, CollisionPatch};
pub use diamond::{Diamond, Radii, Strictness};
pub use digest::{unzigzag, zigzag};
pub use error::Error;
pub use grid::Grid;
pub use layout::{Layout, MAX_HEIGHT, MAX_SIDE, TILE_CELLS, TILE_NODES, TileId};
pub use loose_grid::LooseGrid;
pub use node::{Bounds, Cover, NODE_CELLS, Node, NodeId, Side};
pub use pyramid::Pyramid;
pub use ray::{Hit, Ray};
pub use refresh::Block;
pub use source::{Declared, SourceError, TileSource, Window};
pub use surface::Miss;
pub use tile::{Coat, Mark, Summary, Tile};
