//! A model's solid as one of rapier's shapes.

use escarp_models::Model;
use glam::{Mat3, Quat, Vec3};
use rapier3d::parry::transformation::try_convex_hull;
use rapier3d::prelude::{Pose, SharedShape};

use crate::solid::{Solid, corners};

/// Each object has a copy, so a scattered model with more than this is replaced by its convex hull.
const MOST_SCATTERED_TRIANGLES: usize = 4000;

impl Solid {
    pub(super) fn of_scattered(model: &Model) -> Self {
        match Self::of(model) {
            Self::Mesh { vertices, triangles } if triangles.len() > MOST_SCATTERED_TRIANGLES => {
                let (vertices, triangles) = try_convex_hull(&vertices).unwrap_or((vertices, triangles));
                Self::Mesh { vertices, triangles }
            }
            solid => solid,
        }
    }

    /// Whether it has finite numbers, a size, and only corners that exist.
    pub(super) fn is_valid(&self) -> bool {
        match *self {
            Self::Nothing => true,
            Self::Trunk { foot, radius, height } => {
                foot.is_finite() && radius > 0.0 && height > 0.0 && (radius + height).is_finite()
            }
            Self::Mesh { ref vertices, ref triangles } => {
                vertices.iter().all(|vertex| vertex.is_finite())
                    && triangles.as_flattened().iter().all(|&index| (index as usize) < vertices.len())
            }
        }
    }

    /// The corners of the box around it.
    pub(super) fn corners(&self) -> [Vec3; 2] {
        match *self {
            Self::Nothing => [Vec3::ZERO; 2],
            Self::Trunk { foot, radius, height } => {
                [foot - Vec3::new(radius, 0.0, radius), foot + Vec3::new(radius, height, radius)]
            }
            Self::Mesh { ref vertices, .. } => corners(vertices.iter().copied()),
        }
    }

    /// Its shape once `basis` has turned and stretched it, and where that is from the model's origin.
    pub(super) fn shape(&self, basis: Mat3) -> Option<(SharedShape, Pose)> {
        match *self {
            Self::Nothing => None,
            Self::Trunk { foot, radius, height } => {
                let (half, girth) = (basis.y_axis * height / 2.0, basis.x_axis.length().max(basis.z_axis.length()));
                let rotation = Quat::from_rotation_arc(Vec3::Y, half.try_normalize()?);
                let shape = (girth > 0.0).then(|| SharedShape::cylinder(half.length(), radius * girth))?;
                Some((shape, Pose::from_parts(basis * foot + half, rotation)))
            }
            Self::Mesh { ref vertices, ref triangles } => {
                let vertices = vertices.iter().map(|&vertex| basis * vertex).collect();
                Some((SharedShape::trimesh(vertices, triangles.clone()).ok()?, Pose::IDENTITY))
            }
        }
    }
}
