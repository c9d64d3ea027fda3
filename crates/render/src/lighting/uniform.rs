//! How shaders find their way in the cascades.

use bytemuck::{Pod, Zeroable};
use escarp_tiles::Layout;
use glam::{DVec2, DVec3, Vec3, Vec3Swizzles, Vec4};

use crate::lighting::shape::LightShape;
use crate::lighting::sweep::{self, HeightRange};

/// Texels at a window's rim that are never read.
const RIM: f64 = 8.0;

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
        let centre = origin.xz().max(DVec2::ZERO).min(layout.extent());
        let side = f64::from(shape.side);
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
        let lowest_shadow = (f64::from(range.lowest) - origin.y) as f32;
        let risen = sweep::risen(to_sun);
        Self { lowest_shadow, shadow_step: range.step, most_clearance: risen / (1.0 - risen).max(1e-9), ..self }
    }
}
