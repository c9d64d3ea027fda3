//! What a patch list is selected for.

use std::sync::Arc;

use escarp_tasks::Scheduler;
use escarp_tiles::Pyramid;
use glam::DVec3;

use crate::detail::Detail;
use crate::occlusion::starts_above_ground;
use crate::{Settings, View};

/// Everything that decides a patch list. Positions are in the terrain's own space.
#[derive(Clone, Debug)]
pub struct Selection {
    /// The tiles as they were. The patches are drawn from these, whatever has happened since.
    pub pyramid: Arc<Pyramid>,
    /// What the patches are culled by, and drawn from.
    pub view: View,
    /// Whose detail they have. For shadow casters it is the player's view, so that shadows fit the drawn ground.
    pub detail: View,
    /// How much detail that is.
    pub settings: Settings,
    /// What the patches' boxes are measured from: the eye of `detail` or, if that is orthographic, the ground in
    /// the middle of its picture.
    pub origin: DVec3,
    /// Where the terrain's corner is in the game's space.
    pub offset: DVec3,
    /// The time, by the clock that the tiles blend in by.
    pub now: f64,
    /// Whether the caller has waited for the tiles, and wants a complete picture.
    pub settled: bool,
    /// What runs the background work of whatever follows this view.
    pub scheduler: Scheduler,
}

impl Selection {
    /// For a terrain at the origin whose tiles have all blended in.
    pub fn new(pyramid: Arc<Pyramid>, view: View, detail: View, settings: Settings) -> Self {
        let origin = detail.checked().map_or(DVec3::ZERO, |view| Detail::new(&pyramid, &view, &settings).origin);
        Self {
            pyramid,
            view,
            detail,
            settings,
            origin,
            offset: DVec3::ZERO,
            now: f64::MAX,
            settled: false,
            scheduler: Scheduler::default(),
        }
    }

    /// Whether the patches are for a shadow map.
    pub fn is_casters(&self) -> bool {
        self.view != self.detail
    }

    /// The most that the mesh strays from the surface where it has its tiles, as a share of the distance from the eye.
    /// `None` unless every ray starts at the eye, over the map and above the ground, so that ground can hide things.
    pub fn mesh_error(&self) -> Option<f32> {
        let error = self.measure()?.distance_per_error.recip();
        starts_above_ground(self, error).then_some(error)
    }

    /// The distance that every sphere is taken to be from the eye, if that does not depend on where the eye is.
    pub fn fixed_distance(&self) -> Option<f32> {
        self.measure()?.fixed_distance
    }

    /// `None` if either view cannot be drawn from.
    pub(crate) fn measure(&self) -> Option<Detail> {
        self.view.checked().and(self.detail.checked()).ok()?;
        Some(Detail::new(&self.pyramid, &self.detail, &self.settings))
    }
}
