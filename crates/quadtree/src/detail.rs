//! How much detail a view needs, and so which tiles.

use escarp_tiles::{Bounds, Cover, Diamond, Layout, Pyramid, Strictness, Summary, TileId};
use glam::{DVec2, DVec3, UVec2, Vec2, Vec3, Vec3Swizzles};

use crate::frustum::Frustum;
use crate::{Aabb, Optimisation, Settings, View, Visibility};

/// A smaller pixel error than this is taken as this, which keeps every radius finite.
const LEAST_PIXEL_ERROR: f32 = 1e-6;
/// An orthographic view is taken for one from far off at this strictness, where errors outweigh sizes.
const ORTHOGRAPHIC_STRICTNESS: f32 = 2048.0;
/// In a level's own cells: how far from the eye its heights shade the ground in view, and cast shadows all round.
const SHADING_REACH: f32 = 950.0;
const SHADOW_REACH: f32 = 600.0;
/// Pinned ground and the ground underfoot would otherwise outrank everything.
const MOST_URGENT: f32 = 1e12;
/// Tiles are loaded when they are this much farther off than where they are needed.
const EARLY: f32 = 1.1;

/// Measures the terrain from one view's point of view.
#[derive(Clone, Copy)]
pub(crate) struct Detail {
    /// What boxes and distances are measured from.
    pub origin: DVec3,
    /// How many metres away a height error of one metre becomes acceptable.
    pub distance_per_error: f32,
    cell: DVec2,
    strictness: Strictness,
    /// Where errors look the same from any distance, the one that stands for all.
    fixed_distance: Option<f32>,
}

impl Detail {
    pub fn new(pyramid: &Pyramid, view: &View, settings: &Settings) -> Self {
        // The margin grows with the error, so past half the picture a laxer setting would start to refine more.
        let pixel_error = settings.pixel_error.max(LEAST_PIXEL_ERROR).min(view.size.as_vec2().length() / 2.0);
        let (origin, distance_per_error, fixed_distance) = if view.is_orthographic() {
            let distance = ORTHOGRAPHIC_STRICTNESS * pixel_error / view.focal_length();
            (ground_in_the_middle(pyramid, view), ORTHOGRAPHIC_STRICTNESS, Some(distance))
        } else {
            (view.eye, view.pixels_per_radian(pixel_error) / pixel_error, None)
        };
        let skips = settings.optimisations.has(Optimisation::VertexSkipping);
        let (strictness, fixed_distance) =
            (Strictness::new(distance_per_error), if skips { fixed_distance } else { Some(0.0) });
        Self { origin, distance_per_error, cell: pyramid.cell(), strictness, fixed_distance }
    }

    /// How far the diamond over the sample `middle` has refined.
    #[inline]
    pub fn morph(&self, diamond: &Diamond, middle: UVec2) -> f32 {
        let distance = self.fixed_distance.unwrap_or_else(|| self.relative(middle, diamond.height).length());
        diamond.morph(distance, self.strictness)
    }

    /// The box from the sample `first` to the sample `last`.
    #[inline]
    pub fn aabb(&self, first: UVec2, last: UVec2, bounds: Bounds) -> Aabb {
        Aabb { min: self.relative(first, bounds.min), max: self.relative(last, bounds.max) }
    }

    /// Metres between a level's samples.
    #[inline]
    pub fn cell_at(&self, level: u32) -> Vec2 {
        self.cell.as_vec2() * (1 << level) as f32
    }

    #[inline]
    pub fn relative(&self, sample: UVec2, height: f32) -> Vec3 {
        let ground = sample.as_dvec2() * self.cell;
        (DVec3::new(ground.x, height.into(), ground.y) - self.origin).as_vec3()
    }
}

/// Roughly where an orthographic view's middle ray meets the ground, or else passes the map's middle.
fn ground_in_the_middle(pyramid: &Pyramid, view: &View) -> DVec3 {
    let aside = -view.projection.w_axis.truncate().xy() / Vec2::new(view.projection.x_axis.x, view.projection.y_axis.y);
    let (start, forward) = (view.eye + (view.basis * aside.extend(0.0)).as_dvec3(), view.forward().as_dvec3());
    let on_ground = |at: DVec2| {
        let at = at.clamp(DVec2::ZERO, pyramid.extent());
        DVec3::new(at.x, pyramid.sample(0, (at / pyramid.cell()).as_ivec2()).into(), at.y)
    };
    let closer = |guess: DVec3, _| on_ground((start + forward * (guess - start).dot(forward)).xz());
    let middle = on_ground(pyramid.extent() / 2.0);
    let level_with_it = (forward.y.abs() > 0.05).then(|| start + forward * (middle.y - start.y) / forward.y);
    (0..8).fold(level_with_it.map_or(middle, |point| on_ground(point.xz())), closer)
}

/// The tiles that a view wants.
pub struct Demand {
    layout: Layout,
    detail: Detail,
    frustum: Frustum,
    /// From the eye to where it will soon be.
    ahead: Vec3,
    /// For an orthographic view, a pixel's width in metres.
    pixel: Option<f32>,
}

impl Demand {
    /// For a view that will soon have moved by `ahead`. `None` if it cannot be drawn from.
    pub fn new(pyramid: &Pyramid, view: &View, settings: &Settings, ahead: Vec3) -> Option<Self> {
        let detail = Detail::new(pyramid, &view.checked().ok()?, settings);
        let pixel = view.is_orthographic().then(|| view.focal_length().recip());
        Some(Self { layout: *pyramid.layout(), detail, frustum: Frustum::new(view, detail.origin), ahead, pixel })
    }

    /// From 1 up, the picture is short of detail without the tile, and more so as it rises. From a half up, a turn
    /// or a move would soon make it so.
    pub fn urgency(&self, id: TileId, summary: &Summary) -> f32 {
        let aabb = self.detail.aabb(id.area().first, id.area().last.min(self.layout.size() - 1), summary.bounds);
        let cell = self.layout.cell().max_element() as f32 * (1 << id.level) as f32;
        // Much finer than a pixel, heights shade nothing.
        let cell_shades = if self.pixel.is_some_and(|pixel| 4.0 * cell < pixel) { 0.0 } else { cell };
        let drawn_within =
            if summary.bounds.cover == Cover::Empty { 0.0 } else { summary.reach.at(self.detail.strictness) };
        let distance = |aabb: Aabb| aabb.nearest() + 1e-3 * cell;
        let geometry = |aabb: Aabb| {
            drawn_within / self.detail.fixed_distance.map_or(distance(aabb), |fixed| fixed + 1e-9 * distance(aabb))
        };
        let need = |aabb: Aabb| geometry(aabb).max(SHADING_REACH * cell_shades / distance(aabb));
        let shadows = |aabb: Aabb| SHADOW_REACH * cell_shades / aabb.min.max(-aabb.max).xz().max_element().max(cell);

        let is_seen = self.frustum.classify(&aabb, self.frustum.planes()) != Visibility::Outside;
        // Shadows matter less than anything in sight, unless that is nearly right already.
        let now = shadows(aabb).powf(0.25).max(if is_seen { need(aabb) } else { 0.0 });
        if now >= 1.0 {
            return now.min(MOST_URGENT);
        }
        let moved = Aabb { min: aabb.min - self.ahead, max: aabb.max - self.ahead };
        // Out of sight, what shadows need is nearly enough to shade with, and the rest would be a third of all memory.
        let turning = match is_seen {
            true => need(aabb).max(need(moved)),
            false => f32::from(self.pixel.is_none()) * geometry(aabb).max(geometry(moved)),
        };
        let soon = EARLY * turning.max(shadows(aabb)).max(shadows(moved));
        if soon >= 1.0 { 0.99 - 0.49 / soon } else { soon / 2.0 }
    }
}
