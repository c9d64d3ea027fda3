//! The geometry of the cascades.

use escarp_material::Surface;
use escarp_tiles::Layout;
use glam::DVec2;

use crate::lighting::grid::samples;
use crate::lighting::window::PAGE;

/// A window is of no use once the eye is this many texels from its middle.
const MOST_DRIFT: f64 = 96.0;
/// A large world's many cascades are narrowed until they have no more texels than five of the widest.
const MOST_TEXELS: u32 = 5 * 1088 * 1088;
/// Sky light changes slowly, so it is found on a coarser grid: of about this many samples a side.
const SKY_SAMPLES: u32 = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct LightShape {
    /// The level of the first cascade.
    pub first: u32,
    pub count: u32,
    /// A multiple of [`PAGE`].
    pub side: u32,
    pub has_water: bool,
}

impl LightShape {
    /// With as many cascades as it takes for the last to hold the whole map. A `side` of 1,088 holds 1,025 samples.
    pub fn over(surface: &Surface, first: u32, side: u32) -> Self {
        let across = |level| samples(surface.pyramid.layout(), level).max_element();
        let count = (first..).take_while(|&level| across(level) > side).count() as u32 + 1;
        if count * side * side > MOST_TEXELS {
            return Self::over(surface, first, side - PAGE);
        }
        let side = side.min(across(first).next_multiple_of(PAGE));
        Self { first, count, side, has_water: surface.has_water() }
    }

    /// Metres between the first cascade's texels.
    pub fn texel(self, layout: &Layout) -> DVec2 {
        layout.cell() * f64::from(self.first).exp2()
    }

    /// How many texels to each side of the eye a cascade must hold.
    pub fn reach(self) -> f64 {
        f64::from(self.side / 2) - MOST_DRIFT
    }

    /// How many levels coarser than its cascade the ambient occlusion is.
    pub fn sky_levels(self) -> u32 {
        (self.side / SKY_SAMPLES).max(1).ilog2()
    }
}
