//! The upright picture that occlusion is worked out in.

use glam::{Vec2, Vec3Swizzles, Vec4};

use crate::switches::FRUSTUM;
use crate::{Aabb, Selection};

/// Columns across the picture.
pub(crate) const COLUMNS: usize = 512;
/// How far the picture may reach to either side, one metre ahead.
const WIDEST: f32 = 3.0;
/// Any narrower, and columns would be lost in rounding.
const NARROWEST: f32 = 0.02;
/// Covers a basis that is not quite square.
const SHEAR: f32 = 2e-3;
/// Given away for the rasteriser's rounding, in pixels, and for ours, in radians.
const PIXEL_SLACK: f32 = 0.04;
const ANGLE_SLACK: f32 = 2e-5;

/// What a camera at the eye would see if it kept its heading, and had no pitch or roll. Straight lines stay straight
/// in it, and upright ones upright. A point has a *column*, and a *slope*: its height over its distance ahead.
#[derive(Clone, Copy, Default)]
pub(crate) struct Panorama {
    ahead: Vec2,
    /// To the right and scaled to columns, plus as much of `ahead` as puts straight on in the middle column.
    right: Vec2,
    /// Whether it holds all of the view, so that whatever lies to either side counts as hidden.
    pub culls_sides: bool,
    /// How far out a column and a slope may be.
    pub slack: Vec2,
}

/// The columns that a box spans.
pub(crate) struct Sector {
    pub from: f32,
    pub to: f32,
    /// The steepest slope of its top, and the least of its floor.
    pub top: f32,
    pub floor: f32,
}

impl Panorama {
    /// A point past this column is so nearly abreast of the eye that rounding swamps it.
    pub const FARTHEST: f32 = 16.0 * COLUMNS as f32;

    /// For a perspective view.
    pub fn of(Selection { view, settings, .. }: &Selection) -> Self {
        let ahead = view.forward().xz().try_normalize().unwrap_or(Vec2::X);
        let reach =
            view.half_extent() + (1.0 + view.jitter.abs()) * 2.0 * view.half_extent() / view.size.as_vec2() + SHEAR;
        let aside = |sign: Vec2| {
            let ray = (view.basis * (reach * sign).extend(-1.0)).xz();
            if ahead.dot(ray) > 0.0 { ahead.perp_dot(ray).abs() / ahead.dot(ray) } else { WIDEST }
        };
        let widest = Vec4::from([[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]].map(Vec2::from).map(aside));
        let half_width = widest.max_element().clamp(NARROWEST, WIDEST);
        let scale = COLUMNS as f32 / 2.0 / half_width;
        let slack = (PIXEL_SLACK / view.focal_length() + ANGLE_SLACK) * (1.0 + half_width * half_width);
        Self {
            ahead,
            right: ahead.perp() * scale + ahead * (COLUMNS / 2) as f32,
            culls_sides: half_width < WIDEST && settings.optimisations.has(FRUSTUM),
            slack: Vec2::new(scale, 1.0) * slack,
        }
    }

    /// A step over the ground, as how far it goes to the right and ahead. The first over the second is a column.
    #[inline(always)]
    pub fn turned(&self, ground: Vec2) -> Vec2 {
        Vec2::new(ground.dot(self.right), ground.dot(self.ahead))
    }

    /// `None` unless the box is wholly ahead of the eye.
    #[inline(always)]
    pub fn sector(&self, &Aabb { min, max }: &Aabb) -> Option<Sector> {
        let (x, z) = (Vec4::new(min.x, max.x, min.x, max.x), Vec4::new(min.z, min.z, max.z, max.z));
        let per_depth = (x * self.ahead.x + z * self.ahead.y).recip();
        let columns = (x * self.right.x + z * self.right.y) * per_depth;
        (per_depth.cmpgt(Vec4::ZERO) & columns.abs().cmplt(Vec4::splat(Self::FARTHEST))).all().then(|| Sector {
            from: columns.min_element(),
            to: columns.max_element(),
            top: (per_depth * max.y).max_element(),
            floor: (per_depth * min.y).min_element(),
        })
    }
}
