//! What selection produces.

use std::sync::Arc;

use escarp_tiles::{TILE_CELLS, TileId};
use glam::{IVec2, UVec2};

use crate::{Aabb, PATCH_TRIANGLES, Selection, Visibility};

/// A right-angled triangle of terrain, drawn with the one mesh that [`patch_mesh`](crate::patch_mesh) gives.
///
/// It is half of a node, with its legs along the grid; or, half a level coarser, a quarter of the node's
/// parent, with its legs along the diagonals.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Patch {
    /// Its vertices are among every `2^level`th sample.
    pub level: u32,
    /// The vertex at the right angle, counted in samples of that level.
    pub corner: UVec2,
    /// The step from one vertex to the next along the first leg. The second leg is this turned from X toward Z.
    pub step: IVec2,
    /// At 0 its newest vertices lie on the coarser mesh, and at 1 they have their own heights.
    pub morph: f32,
    /// Whether it reaches over a hole or the map's edge, where its pixels must be discarded.
    pub cut: bool,
    /// How its node lay in the frustum.
    pub visibility: Visibility,
    /// A box that holds it, measured from the eye.
    pub aabb: Aabb,
}

impl Patch {
    /// The tile that holds all its vertices.
    #[inline]
    pub fn tile(&self) -> TileId {
        TileId { level: self.level, at: self.sample(IVec2::ONE).as_uvec2() / TILE_CELLS }
    }

    /// The sample, at the patch's level, that lies `along` its two legs.
    #[inline]
    pub fn sample(&self, along: IVec2) -> IVec2 {
        self.corner.as_ivec2() + self.step.rotate(along)
    }
}

/// What one selection cost and saved.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counters {
    /// Nodes that the walk reached.
    pub nodes: u32,
    /// Nodes tested against at least one frustum plane.
    pub frustum_tests: u32,
    /// Nodes that the horizon hid.
    pub occluded: u32,
}

/// The patches that draw one view.
///
/// Keep one for each view from frame to frame. Its tiles stay loaded and its GPU buffers last for as long as it does,
/// and selection allocates nothing once it has room.
#[derive(Debug, Default)]
pub struct PatchList {
    /// The patches, in the order to draw them.
    pub patches: Vec<Patch>,
    /// The boxes of patches that crests left out. Their ground still hides what is behind it.
    pub unseen: Vec<Aabb>,
    /// What selecting them cost.
    pub counters: Counters,
    /// For this many metres around the eye, a ray in view that passes under the ground has met a patch. It is 0
    /// where the horizon is not used, and ends at the nearest hole.
    pub solid_reach: f32,
    /// What they were selected for. `None` until the first selection.
    pub selection: Option<Selection>,
    /// Tells this list from any other, and shows by a weak reference when it has been dropped.
    pub identity: Arc<()>,
}

impl PatchList {
    /// Triangles in all the patches.
    pub fn triangles(&self) -> u64 {
        self.patches.len() as u64 * u64::from(PATCH_TRIANGLES)
    }
}
