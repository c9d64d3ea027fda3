//! Tri-state frustum culling, with the plane masking of Assarsson and Möller, "Optimized View Frustum Culling
//! Algorithms for Bounding Boxes" (2000).

use glam::Vec3;

use crate::{Aabb, View};

/// How much of a volume lies inside the view frustum.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visibility {
    /// None of it, and so nothing below it.
    Outside,
    /// It crosses the planes whose bits are set: its children still need testing against those.
    Partial(u8),
    /// All of it, and so everything below it.
    Inside,
}

impl Visibility {
    pub(crate) const UNKNOWN: Self = Self::Partial(0b1111);
}

/// The four side planes, which all pass through the eye. There is no far plane, and the near one culls too
/// little to be worth a test.
pub(crate) struct Frustum {
    inward: [Vec3; 4],
}

impl Frustum {
    pub fn new(view: &View) -> Self {
        // A sliver wider than the viewport, for the rasteriser's rounding.
        let half = view.half_extent() + 0.1 / view.focal_length();
        let normals = [(1.0, 0.0, -half.x), (-1.0, 0.0, -half.x), (0.0, 1.0, -half.y), (0.0, -1.0, -half.y)];
        Self { inward: normals.map(|normal| view.rotation * Vec3::from(normal)) }
    }

    /// Tests `aabb` against the planes whose bits are set in `in_doubt`.
    pub fn classify(&self, aabb: &Aabb, in_doubt: u8) -> Visibility {
        let mut crossed = 0;
        for (plane, inward) in self.inward.iter().enumerate().filter(|(plane, _)| in_doubt & (1 << plane) != 0) {
            let (a, b) = (aabb.min * *inward, aabb.max * *inward);
            if a.max(b).element_sum() < 0.0 {
                return Visibility::Outside;
            }
            crossed |= u8::from(a.min(b).element_sum() < 0.0) << plane;
        }
        if crossed == 0 { Visibility::Inside } else { Visibility::Partial(crossed) }
    }
}
