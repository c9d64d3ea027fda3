//! Visibility and level of detail: a [`View`] goes in, and a [`PatchList`] comes out.
//!
//! `refine.rs` turns the quadtree into blocks of patches, by screen-space error. `refinement.rs` keeps those from frame
//! to frame and renews them in the background, and `walk.rs` culls them for each frame by frustum and horizon.

mod block;
mod demand;
mod detail;
mod drawn;
mod frustum;
mod gate;
mod horizon;
mod list;
mod mesh;
mod occlusion;
mod outline;
mod panorama;
mod patch;
mod refine;
mod refinement;
mod selection;
mod settings;
mod shortfall;
mod sight;
mod sphere;
pub mod switches;
mod view;
mod walk;

pub use block::{Block, KeptPatch};
pub use demand::Demand;
pub use drawn::DrawnGround;
pub use frustum::{Frustum, Visibility};
pub use list::{Advice, Counters, PatchGrain, PatchList, Run, select};
pub use mesh::{PATCH_TRIANGLES, PatchVertex, patch_mesh};
pub use patch::Patch;
pub use selection::Selection;
pub use settings::Settings;
pub use sight::Sight;
pub use sphere::Sphere;
pub use switches::{Optimisations, Switch};
pub use view::{View, ViewError};

/// A box, measured from [`Selection::origin`], which is normally the eye.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    /// The corner toward −X, −Y and −Z.
    pub min: glam::Vec3,
    /// The opposite corner.
    pub max: glam::Vec3,
}

impl Aabb {
    /// The distance from the eye to the nearest point of the box.
    #[inline]
    pub fn nearest(&self) -> f32 {
        self.min.max(-self.max).max(glam::Vec3::ZERO).length()
    }

    /// The distance from the eye to the farthest point of the box.
    #[inline]
    pub fn farthest(&self) -> f32 {
        self.max.max(-self.min).length()
    }

    #[inline]
    pub(crate) fn union(&self, other: &Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The same box, flattened to the height of the eye.
    #[inline]
    pub(crate) fn footprint(&self) -> Self {
        Self { min: self.min.with_y(0.0), max: self.max.with_y(0.0) }
    }
}
