//! Where the clouds are: the uniform of `shaders/lighting/cloud_layer.wesl`, which explains each field.

use bytemuck::{Pod, Zeroable};
use escarp_material::Surface;
use glam::{DVec2, DVec3, IVec2, Vec2, Vec3, Vec3Swizzles};

use crate::Look;
use crate::lighting::grid::{Grid, samples};

/// Metres a second, toward the east and a little to the north.
const DRIFT: DVec2 = DVec2::new(13.0, -5.0);
/// The clouds' bases are at least this many metres over the lowest land, and over the highest.
const OVER_LOWEST: f64 = 2200.0;
const OVER_HIGHEST: f64 = 500.0;
/// As in the shader.
const CURVE: f32 = 0.09;
/// Steps that spread any number of points evenly over a square: the reciprocals of the plastic number and its square.
const SCATTER: DVec2 = DVec2::new(0.754_877_666, 0.569_840_291);

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct CloudLayer {
    overhead: Vec2,
    per_metre: f32,
    threshold: f32,
    slant: Vec2,
    height: f32,
    shade: f32,
}

/// What a terrain decides about its clouds.
#[derive(Clone, Copy)]
pub(crate) struct Climate {
    /// The height of their bases.
    base: f64,
    /// Metres after which they repeat. Higher clouds are larger.
    period: f64,
    /// Picks the part of the noise that starts over the map.
    luck: f64,
}

impl Climate {
    pub fn of(Surface { pyramid, water_level, .. }: &Surface) -> Self {
        let bounds = pyramid.bounds();
        // Rounded, so that a map has the same clouds after most edits, and in a pack that has rounded its heights.
        let [lowest, highest] = [bounds.min.max(water_level.unwrap_or(f32::MIN)), bounds.max]
            .map(|height| (f64::from(height).clamp(-1e7, 1e7) / 250.0).round() * 250.0);
        let base = (lowest + OVER_LOWEST).max(highest + OVER_HIGHEST);

        let level = (0..).find(|&level| samples(pyramid.layout(), level).max_element() <= 9).unwrap_or_default();
        let north_edge = Grid { level, origin: IVec2::ZERO, size: IVec2::new(9, 1) }.heights(pyramid, 0.0);
        let skyline = north_edge.into_iter().map(f64::from).sum::<f64>();
        let luck = skyline / 900.0 + pyramid.extent().element_sum() / 1000.0;
        Self { base, period: ((base - lowest) * 9.0).min(32e3), luck }
    }

    pub fn layer(self, look: &Look, to_sun: Vec3, origin: DVec3, seconds: f64) -> CloudLayer {
        let start = SCATTER * (self.luck + f64::from(look.cloud_seed));
        let cover = look.clouds.clamp(1e-6, 1.0);
        CloudLayer {
            overhead: (start + (origin.xz() - DRIFT * seconds) / self.period).fract_gl().as_vec2(),
            per_metre: self.period.recip() as f32,
            // The billows are distributed nearly as the logistic curve says, and the last gaps take more to close.
            threshold: 0.5 + ((1.002 - cover) / cover).ln() / 12.0 - 0.05 * cover * cover,
            slant: to_sun.xz() / (to_sun.y.max(0.0) + CURVE),
            height: ((self.base - origin.y) / self.period) as f32,
            // A low sun shines in under the layer.
            shade: if look.clouds > 0.0 { 0.82 * (to_sun.y * 9.0 - 0.3).clamp(0.0, 1.0) } else { 0.0 },
        }
    }
}
