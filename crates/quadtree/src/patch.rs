//! One piece of the mesh.

use escarp_tiles::{TILE_CELLS, TileId};
use glam::{IVec2, UVec2};

use crate::{Aabb, Visibility};

/// A right-angled triangle of terrain, drawn with the one mesh that [`patch_mesh`](crate::patch_mesh) gives.
///
/// It is half of a node, with its legs along the grid; or, half a level coarser, a quarter of the node's
/// parent, with its legs along the diagonals.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Patch {
    /// Its vertices are among every `2^level`th sample.
    #[doc(hidden)]
    pub level: u32,
    /// The vertex at the right angle, counted in samples of that level.
    #[doc(hidden)]
    pub corner: UVec2,
    /// The step from one vertex to the next along the first leg. The second leg is this turned from X toward Z.
    #[doc(hidden)]
    pub step: IVec2,
    /// The geomorph: at 0 its newest vertices lie on the coarser mesh, and at 1 they have their own heights.
    #[doc(alias = "geomorph")]
    pub morph: f32,
    /// Whether it reaches over a hole or the map's edge, where its pixels must be discarded.
    pub cut: bool,
    /// How its run lay in the frustum.
    pub visibility: Visibility,
    /// The box of its [`Run`](crate::Run), measured from the eye.
    pub aabb: Aabb,
}

impl Patch {
    /// The tile that holds all its vertices.
    #[inline]
    #[doc(hidden)]
    pub fn tile(&self) -> TileId {
        TileId { level: self.level, at: self.sample(IVec2::ONE).as_uvec2() / TILE_CELLS }
    }

    /// The sample, at the patch's level, that lies `along` its two legs.
    #[inline]
    #[doc(hidden)]
    pub fn sample(&self, along: IVec2) -> IVec2 {
        self.corner.as_ivec2() + self.step.rotate(along)
    }
}
