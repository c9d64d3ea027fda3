//! Visibility and level of detail: a [`View`] goes in, and a [`PatchList`] comes out.
//!
//! [`select`] is the whole algorithm: one front-to-back walk that culls by frustum and horizon, and stops
//! refining where the error is small enough on screen.

mod detail;
mod drawn;
mod frustum;
mod gate;
mod horizon;
mod mesh;
mod occlusion;
mod outline;
mod panorama;
mod patch;
mod selection;
mod settings;
mod sight;
mod view;
mod walk;

pub use detail::Demand;
pub use drawn::DrawnGround;
pub use frustum::Visibility;
pub use mesh::{PATCH_TRIANGLES, PatchVertex, patch_mesh};
pub use patch::{Counters, Patch, PatchList};
pub use selection::Selection;
pub use settings::{Optimisation, Optimisations, Settings};
pub use sight::Sight;
pub use view::{View, ViewError};
pub use walk::select;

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

    /// The same box, flattened to the height of the eye.
    #[inline]
    pub(crate) fn footprint(&self) -> Self {
        Self { min: self.min.with_y(0.0), max: self.max.with_y(0.0) }
    }
}
