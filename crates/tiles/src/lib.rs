//! The tile pyramid: heights at every level of detail, with the bounds and measured errors of a quadtree.
//!
//! Level `l` keeps every `2^l`th sample of one global lattice, so a vertex has the same height at every level
//! that holds it. Each cell's diagonal runs through the centre of its 2×2 block, so each level's triangles
//! nest in those of the level above. *The* surface, which every error is measured from, is the triangles of
//! level 0.

mod build;
mod diamond;
mod grid;
mod holes;
mod measure;
mod node;
mod pyramid;

pub use diamond::{Diamond, Strictness};
pub use node::{Bounds, Cover, NODE_CELLS, Node, NodeId, Side};
pub use pyramid::{Error, MAX_HEIGHT, MAX_SIDE, Pyramid, TILE_CELLS, TileId};
