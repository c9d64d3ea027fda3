//! Where things fall on one face of a light's shadow map.

use escarp_quadtree::View;
use glam::camera::rh::proj::directx;
use glam::{DMat3, DVec2, DVec3, Mat3, UVec2, Vec2, Vec3, Vec3Swizzles};

use crate::{Box3, Light, Shadow};

pub(super) const CUBE_FACES: [Vec3; 6] = [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z];
/// The distance to a face's near plane, as a share of the light's range.
const NEAR_SHARE: f32 = 1.0 / 1024.0;

/// A rectangle of a face, one metre from the light, and a range of depths behind it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct FaceRegion {
    min: DVec2,
    max: DVec2,
    near: f64,
    far: f64,
}

impl FaceRegion {
    pub const WHOLE: Self = Self { min: DVec2::NEG_INFINITY, max: DVec2::INFINITY, near: 0.0, far: f64::INFINITY };

    pub fn union(self, other: Self) -> Self {
        let (min, max) = (self.min.min(other.min), self.max.max(other.max));
        Self { min, max, near: self.near.min(other.near), far: self.far.max(other.far) }
    }

    pub fn shades(self, other: Self) -> bool {
        self.near <= other.far && (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }
}

/// Projects boxes on to a face.
#[derive(Clone, Copy)]
pub(super) struct Lens {
    pub view: View,
    /// To the face's right, up and forward.
    turn: DMat3,
    /// One metre from the light: half the face's width, and how far a look-up may stray.
    half_width: f64,
    stray: f64,
}

impl Lens {
    pub fn new(light: &Light, Shadow { size, border }: Shadow, face: usize) -> Self {
        let (forward, lit) =
            light.cone.map_or((CUBE_FACES[face], 1.0), |it| (it.direction.normalize(), it.angle.tan()));
        let right = forward.as_dvec3().cross(DVec3::Y).try_normalize().map_or(Vec3::X, |right| right.as_vec3());
        let basis = Mat3::from_cols(right, right.cross(forward), -forward);
        let (half_width, range) = (lit * size as f32 / (size - 2 * border) as f32, light.range as f32);
        // With near and far swapped, depth is reversed.
        let projection = directx::perspective(2.0 * half_width.atan(), 1.0, range, range * NEAR_SHARE);
        Self {
            view: View { eye: light.position, basis, projection, size: UVec2::splat(size), jitter: Vec2::ZERO },
            turn: Mat3::from_cols(right, basis.y_axis, forward).transpose().as_dmat3(),
            half_width: half_width.into(),
            stray: f64::from(2.0 * half_width * (border + 1) as f32 / size as f32),
        }
    }

    /// Where on the face `bounds` lies, if at all. A caster's and a receiver's each allow half of the straying.
    pub fn region(&self, bounds: Box3) -> Option<FaceRegion> {
        let (centre, half) = (self.turn * (bounds.centre() - self.view.eye), self.turn.abs() * bounds.half_size());
        let (low, high) = (centre - half, centre + half);
        let (near, far) = (low.z.max(1e-30), Some(high.z).filter(|&far| far > 0.0)?);
        let min = ((low.xy() / near).min(low.xy() / far) - self.stray / 2.0).max(DVec2::splat(-self.half_width));
        let max = ((high.xy() / near).max(high.xy() / far) + self.stray / 2.0).min(DVec2::splat(self.half_width));
        min.cmple(max).all().then_some(FaceRegion { min, max, near, far: far * (1.0 + self.stray) })
    }

    /// Whether all of a triangle, measured from the light, lies beyond one side of the face.
    pub fn misses(&self, corners: [DVec3; 3]) -> bool {
        let corners = corners.map(|corner| self.turn * corner);
        let is_beyond = |side: DVec2| corners.iter().all(|at| at.xy().dot(side) > at.z * self.half_width);
        DVec2::AXES.into_iter().any(|side| is_beyond(side) || is_beyond(-side))
    }
}
