//! How much detail a view needs: its screen-space error, as distances.

use escarp_tiles::{Bounds, Diamond, NodeId, Pyramid, Strictness, Summary};
use glam::{DVec2, DVec3, UVec2, Vec2, Vec3, Vec3Swizzles};

use crate::switches::VERTEX_SKIPPING;
use crate::{Aabb, KeptPatch, Patch, Run, Settings, Sphere, View};

/// A smaller pixel error than this is taken as this, which keeps every radius finite.
pub(crate) const LEAST_PIXEL_ERROR: f32 = 1e-6;
/// An orthographic view is taken for one from far off at this strictness, where errors outweigh sizes.
const ORTHOGRAPHIC_STRICTNESS: f32 = 2048.0;
/// A block's side is at most this share of its distance, and at most this share of the picture's shorter side.
const BLOCK_ANGLE: f32 = 0.25;
const BLOCK_SHARE: f32 = 0.25;

/// Measures the terrain from one view's point of view.
#[derive(Clone, Copy)]
pub(crate) struct Detail {
    /// What boxes and distances are measured from.
    pub origin: DVec3,
    /// How many metres away a height error of one metre becomes acceptable.
    pub distance_per_error: f32,
    /// A node that spans less than this is refined as one block.
    pub block_angle: f32,
    cell: DVec2,
    strictness: Strictness,
    /// Where errors look the same from any distance, the one that stands for all.
    pub fixed_distance: Option<f32>,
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
        let skips = settings.optimisations.has(VERTEX_SKIPPING);
        let (strictness, fixed_distance) =
            (Strictness::new(distance_per_error), if skips { fixed_distance } else { Some(0.0) });
        let picture = if view.is_orthographic() { f32::INFINITY } else { 2.0 * view.half_extent().min_element() };
        let block_angle = BLOCK_ANGLE.min(BLOCK_SHARE * picture);
        Self { origin, distance_per_error, block_angle, cell: pyramid.cell(), strictness, fixed_distance }
    }

    /// The same for an eye at `origin`.
    pub fn seen_from(self, origin: DVec3) -> Self {
        Self { origin, ..self }
    }

    /// Whether the mesh depends on where the eye is.
    pub fn follows_the_eye(&self) -> bool {
        self.fixed_distance.is_none()
    }

    /// Whether the same eye would get the same mesh from both.
    pub fn refines_like(&self, other: &Self) -> bool {
        self.distance_per_error == other.distance_per_error && self.fixed_distance == other.fixed_distance
    }

    #[inline]
    pub fn sphere(&self, diamond: &Diamond, cap: u8) -> Sphere {
        Sphere::of(diamond, self.strictness, cap)
    }

    /// From how far off any of a tile is drawn.
    pub fn reach(&self, tile: &Summary) -> f32 {
        tile.reach.at(self.strictness)
    }

    /// How far a point counts as being.
    #[inline]
    pub fn distance(&self, sample: UVec2, height: f32) -> f32 {
        self.fixed_distance.unwrap_or_else(|| self.relative(sample, height).length())
    }

    pub fn distance_to(&self, aabb: &Aabb) -> f32 {
        self.fixed_distance.unwrap_or_else(|| aabb.nearest())
    }

    /// How far the diamond over the sample `middle` has refined.
    #[inline]
    pub fn morph(&self, sphere: Sphere, middle: UVec2) -> f32 {
        sphere.morph(self.distance(middle, sphere.height))
    }

    /// A patch of a `run`, as it is drawn.
    #[inline]
    pub fn patch(&self, kept: &KeptPatch, &Run { aabb, cut, visibility, .. }: &Run) -> Patch {
        let (level, corner) = (kept.level.into(), kept.corner);
        let morph = self.morph(kept.sphere, corner << level);
        Patch { level, corner, step: kept.step.as_ivec2(), morph, cut, visibility, aabb }
    }

    /// A node that spans less than this is taken whole, even where the frustum cuts it.
    #[inline]
    pub fn run_angle(&self) -> f32 {
        self.block_angle / 2.0
    }

    /// Whether the side of a node with this box is more than `angle` times its distance.
    #[inline]
    pub fn spans_more_than(&self, id: NodeId, aabb: &Aabb, angle: f32) -> bool {
        self.cell.max_element() as f32 * id.side() as f32 > angle * aabb.nearest()
    }

    /// The quadrant of a node that the eye is toward.
    #[inline]
    pub fn nearest_quadrant(&self, id: NodeId) -> usize {
        (id.middle().as_dvec2() * self.cell).cmplt(self.origin.xz()).bitmask() as usize
    }

    #[inline]
    pub fn node_aabb(&self, id: NodeId, bounds: Bounds) -> Aabb {
        self.aabb(id.origin(), id.origin() + id.side(), bounds)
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
