//! What selection produces.

use std::sync::Arc;

use escarp_tiles::{NODE_CELLS, TILE_CELLS, TileId};
use glam::{IVec2, UVec2};

use crate::{Aabb, Selection, Visibility};

/// Triangles in every patch.
pub const PATCH_TRIANGLES: u32 = NODE_CELLS * NODE_CELLS;

/// A right-angled triangle of terrain, drawn with the one mesh that [`patch_mesh`] gives.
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

/// A vertex of the mesh that all patches share.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PatchVertex {
    /// Steps along each leg.
    pub along: IVec2,
    /// It morphs from midway between the vertices this far to either side. Zero if it does not morph.
    pub to_parent: IVec2,
}

impl PatchVertex {
    #[inline]
    pub(crate) fn at(along: IVec2) -> Self {
        Self { along, to_parent: (along & 1) * (along.element_sum() & 1) }
    }
}

/// The vertices and triangles of a patch. Seen from above, triangles wind anticlockwise.
pub fn patch_mesh() -> (Vec<PatchVertex>, Vec<[u16; 3]>) {
    let legs = NODE_CELLS as i32;
    let within = |along: IVec2| along.element_sum() <= legs;
    let lattice = (0..=legs).flat_map(|j| (0..=legs - j).map(move |i| IVec2::new(i, j)));
    let is_new = |along: IVec2| along.element_sum() & 1;
    let vertices: Vec<_> = lattice.map(PatchVertex::at).collect();
    let index = |along: IVec2| (along.y * (2 * legs + 3 - along.y) / 2 + along.x) as u16;
    let triangles = vertices.iter().flat_map(|vertex| {
        let [a, b, c, d] = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].map(|corner| vertex.along + corner);
        if is_new(a) == 0 { [[a, d, b], [a, c, d]] } else { [[a, c, b], [b, c, d]] }
    });
    let triangles = triangles.filter(|corners| corners.iter().copied().all(within)).map(|c| c.map(index)).collect();
    (vertices, triangles)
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
