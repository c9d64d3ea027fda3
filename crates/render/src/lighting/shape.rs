//! The geometry of the cascades, and how shaders find their way in them.

use bytemuck::{Pod, Zeroable};
use escarp_material::Surface;
use escarp_tiles::Layout;
use glam::{DVec2, DVec3, Vec3, Vec3Swizzles, Vec4};

use crate::lighting::grid::samples;
use crate::lighting::pages::PageMaps;
use crate::lighting::shadow_heights::ShadowHeights;
use crate::lighting::sweep::{self, HeightRange};
use crate::lighting::window::PAGE;

/// A window is of no use once the eye is this many texels from its middle.
const MOST_DRIFT: f64 = 96.0;
/// Texels at a window's rim that are never read.
const RIM: f64 = 8.0;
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
        Self { first, count, side, has_water: surface.water_level.is_some() }
    }

    pub fn bytes(self, device: &wgpu::Device) -> u64 {
        PageMaps::bytes(device, self) + ShadowHeights::bytes(device, self)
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

/// `Cascades` in `shaders/lighting/cascades.wesl`, where each field is explained.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct CascadesUniform {
    offset_from_relative: Vec4,
    centre: Vec4,
    limits: Vec4,
    lowest_shadow: f32,
    shadow_step: f32,
    first_texel: f32,
    most_clearance: f32,
}

impl CascadesUniform {
    /// For one white texel that serves everywhere.
    pub const NONE: Self = Self {
        offset_from_relative: Vec4::ZERO,
        centre: Vec4::ZERO,
        limits: Vec4::Y,
        lowest_shadow: 0.0,
        shadow_step: 0.0,
        first_texel: 1.0,
        most_clearance: 0.0,
    };

    /// For positions that are measured from `origin`, with no cascade finer than `least`. The cascades lie around the
    /// nearest point on the map.
    pub fn new(layout: &Layout, shape: LightShape, least: usize, origin: DVec3) -> Self {
        let (centre, side) = (origin.xz().max(DVec2::ZERO).min(layout.extent()), f64::from(shape.side));
        let per_metre = (shape.texel(layout) * side).recip();
        let (windows, reach) = (centre * per_metre, (shape.reach() - RIM).max(1.0) / side);
        let pairs = |first: DVec2, second: DVec2| Vec4::from((first.as_vec2(), second.as_vec2()));
        Self {
            offset_from_relative: pairs(per_metre, (origin.xz() - centre) * per_metre),
            centre: pairs(windows.floor(), windows.fract()),
            limits: pairs(
                DVec2::new(4.0 / (reach * reach), (2.0 * least as f64).exp2()),
                DVec2::new((shape.count - 1).into(), 0.5 / side),
            ),
            first_texel: shape.texel(layout).max_element() as f32,
            ..Self::NONE
        }
    }

    /// The same, for shadows that were cast in this `range` and under this sun.
    pub fn with_shadows(self, range: HeightRange, to_sun: Vec3, origin: DVec3) -> Self {
        let (lowest_shadow, risen) = ((f64::from(range.lowest) - origin.y) as f32, sweep::risen(to_sun));
        Self { lowest_shadow, shadow_step: range.step, most_clearance: risen / (1.0 - risen).max(1e-9), ..self }
    }
}
