//! Which tiles a view wants, and how urgently.

use escarp_tiles::{Cover, Layout, Pyramid, Summary, TileId};
use glam::{Vec3, Vec3Swizzles};

use crate::detail::Detail;
use crate::frustum::Frustum;
use crate::{Aabb, Settings, View, Visibility};

/// In a level's own cells: how far from the eye its heights shade the ground in view, and cast shadows all round.
const SHADING_REACH: f32 = 950.0;
const SHADOW_REACH: f32 = 600.0;
/// Pinned ground and the ground underfoot would otherwise outrank everything.
const MOST_URGENT: f32 = 1e12;
/// Tiles are loaded when they are this much farther off than where they are needed.
const EARLY: f32 = 1.1;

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
        let drawn_within = if summary.bounds.cover == Cover::Empty { 0.0 } else { self.detail.reach(summary) };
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
