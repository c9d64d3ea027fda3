//! Tri-state frustum culling, with the plane masking of Assarsson and Möller, "Optimized View Frustum Culling
//! Algorithms for Bounding Boxes" (2000). `walk.rs` applies it down the quadtree.

use glam::{DVec3, Vec3, Vec4};

use crate::{Aabb, View};

/// How much of a volume lies inside the view frustum.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(alias = "frustum culling")]
pub enum Visibility {
    /// None of it, and so nothing below it.
    Outside,
    /// It crosses the planes whose bits are set: its children still need testing against those.
    Partial(u8),
    /// All of it, and so everything below it.
    Inside,
}

/// The four side planes, and the far one if there is one. The near plane culls too little to be worth a test, and
/// a shadow map may flatten what lies before it.
#[derive(Default)]
#[doc(hidden)]
pub struct Frustum {
    /// Each faces inward.
    planes: [Vec4; 5],
}

impl Frustum {
    /// For boxes that are measured from `origin`. The planes are sums of the matrix's rows (Gribb and Hartmann, 2001).
    pub fn new(view: &View, origin: DVec3) -> Self {
        let rows = view.clip_from_relative().transpose();
        let (x, y, z, w) = (rows.x_axis, rows.y_axis, rows.z_axis, rows.w_axis);
        // A sliver wider than the viewport, for jitter and the rasteriser's rounding.
        let wider = 1.0 + (0.2 + 2.0 * view.jitter.abs()) / view.size.as_vec2();
        let far = if view.is_reversed() { z } else { w * (1.0 + 1e-6) - z };
        let planes = [w * wider.x + x, w * wider.x - x, w * wider.y + y, w * wider.y - y, far];
        let from_eye = (origin - view.eye).extend(1.0);
        Self { planes: planes.map(|plane| plane.with_w(plane.as_dvec4().dot(from_eye) as f32)) }
    }

    /// A bit for each plane that it has.
    pub fn planes(&self) -> u8 {
        if self.planes[4].truncate() == Vec3::ZERO { 0b1111 } else { 0b1_1111 }
    }

    /// The planes whose bits are set, scaled so that they measure in metres.
    pub fn unit_planes(&self, chosen: u8) -> impl Iterator<Item = Vec4> {
        let planes = self.planes.iter().enumerate().filter(move |(index, _)| chosen & (1 << index) != 0);
        planes.map(|(_, plane)| plane * plane.truncate().length_recip())
    }

    /// Tests `aabb` against the planes whose bits are set in `in_doubt`.
    pub fn classify(&self, aabb: &Aabb, in_doubt: u8) -> Visibility {
        let mut crossed = 0;
        for (index, plane) in self.planes.iter().enumerate().filter(|(index, _)| in_doubt & (1 << index) != 0) {
            let (a, b) = (aabb.min * plane.truncate(), aabb.max * plane.truncate());
            if a.max(b).element_sum() < -plane.w {
                return Visibility::Outside;
            }
            crossed |= u8::from(a.min(b).element_sum() < -plane.w) << index;
        }
        if crossed == 0 { Visibility::Inside } else { Visibility::Partial(crossed) }
    }
}
