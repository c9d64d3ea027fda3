//! An eye under water, which takes the place of the air for every shader that has haze.

use escarp_material::Surface;
use escarp_quadtree::View;
use escarp_tiles::Miss;
use glam::{Vec3, Vec3Swizzles};

/// How much of red, green and blue each metre of water absorbs.
const ABSORPTION: Vec3 = Vec3::new(0.22, 0.055, 0.05);
/// Light counts as having come through the metres over the eye, kept within these.
const PATHS: [f32; 2] = [3.0, 25.0];

#[derive(Clone, Copy)]
pub(crate) struct Submersion {
    /// Of the eye, in metres.
    depth: f32,
}

impl Submersion {
    /// `None` in the air, underground, and for a view that has no eye to speak of.
    pub fn of(surface: &Surface, view: &View, is_ocean: bool) -> Option<Self> {
        let depth = f64::from(surface.water_over(view.eye.xz())?) - view.eye.y;
        let is_in_the_open = || match surface.pyramid.height_at(view.eye.x, view.eye.z) {
            Ok(ground) => ground <= view.eye.y,
            Err(Miss::OffMap) => is_ocean,
            Err(Miss::Hole | Miss::NotLoaded(_)) => true,
        };
        (depth > 0.0 && !view.is_orthographic() && is_in_the_open()).then_some(Self { depth: depth as f32 })
    }

    /// The share of daylight that gets down here.
    pub fn tint(self) -> Vec3 {
        (-ABSORPTION * (self.depth + PATHS[0]).min(PATHS[1])).exp()
    }
}
