//! Spheres and boxes.

use escarp_quadtree::Aabb;
use glam::{BVec3, DAffine3, DVec3, Vec3};

use crate::Error;

pub(crate) const MAX_COORDINATE: f64 = 1e12;
/// The share of its distance from the eye by which single precision may misplace a point.
pub(crate) const ROUNDING: f32 = 1e-6;
/// Steps toward the smallest sphere around a model.
const FITTING_STEPS: u32 = 32;

pub(crate) fn check_position(point: DVec3) -> Result<DVec3, Error> {
    point.abs().cmple(DVec3::splat(MAX_COORDINATE)).all().then_some(point).ok_or(Error::Position)
}

/// A bounding sphere.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sphere {
    /// Its middle.
    pub centre: DVec3,
    /// In metres.
    pub radius: f64,
}

impl Sphere {
    /// Close to the smallest that holds `points`. Give it those of all a model's meshes, in the model's own space.
    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Result<Self, Error> {
        let points = points.into_iter().map(|point| check_position(point.into())).collect::<Result<Vec<_>, _>>()?;
        let mut centre = Box3::around(points.iter().copied()).centre();
        let mut best = Self { centre, radius: f64::INFINITY };
        // After Bădoiu and Clarkson, "Smaller Core-Sets for Balls" (2003).
        for step in 0..FITTING_STEPS {
            let by_distance =
                |a: &&DVec3, b: &&DVec3| a.distance_squared(centre).total_cmp(&b.distance_squared(centre));
            let farthest = *points.iter().max_by(by_distance).ok_or(Error::NoPoints)?;
            if farthest.distance(centre) < best.radius {
                best = Self { centre, radius: farthest.distance(centre) };
            }
            centre = centre.lerp(farthest, 1.0 / f64::from(step + 4));
        }
        Ok(best)
    }

    /// One that holds it after `transform`, which may stretch, shear and mirror.
    #[must_use]
    pub fn transformed(self, transform: DAffine3) -> Self {
        // Gershgorin's bound on the greatest stretch, which is exact unless there is shear.
        let squared = transform.matrix3.transpose() * transform.matrix3;
        let stretch = (squared.abs() * DVec3::ONE).max_element().sqrt();
        Self { centre: transform.transform_point3(self.centre), radius: self.radius * stretch }
    }

    /// The box around it.
    #[inline]
    pub fn bounds(self) -> Box3 {
        Box3 { min: self.centre - self.radius, max: self.centre + self.radius }
    }

    #[inline]
    pub(crate) fn checked(self) -> Result<Self, Error> {
        check_position(self.centre)?;
        (0.0..=MAX_COORDINATE).contains(&self.radius).then_some(self).ok_or(Error::Radius(self.radius))
    }
}

/// A box whose sides lie along the axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Box3 {
    /// The corner toward −X, −Y and −Z.
    pub min: DVec3,
    /// The opposite corner.
    pub max: DVec3,
}

impl Box3 {
    pub(crate) const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    /// The smallest that holds `points`.
    #[doc(hidden)]
    pub fn around(points: impl IntoIterator<Item = DVec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |all, point| all.union(Self { min: point, max: point }))
    }

    /// Whether `point` is in it or on it.
    #[inline]
    pub fn contains(self, point: DVec3) -> bool {
        self.holds(Self { min: point, max: point })
    }

    /// Its corners. Bits 0, 1 and 2 of the index are set toward +X, +Y and +Z.
    #[doc(hidden)]
    pub fn corners(self) -> [DVec3; 8] {
        std::array::from_fn(|at| DVec3::select(BVec3::new(at & 1 > 0, at & 2 > 0, at & 4 > 0), self.max, self.min))
    }

    pub(crate) fn checked(self) -> Result<Self, Error> {
        self.min.cmple(self.max).all().then_some(self).ok_or(Error::Box)
    }

    #[inline]
    pub(crate) fn centre(self) -> DVec3 {
        self.min.midpoint(self.max)
    }

    #[inline]
    pub(crate) fn half_size(self) -> DVec3 {
        (self.max - self.min) / 2.0
    }

    #[inline]
    pub(crate) fn holds(self, other: Self) -> bool {
        (self.min.cmple(other.min) & other.max.cmple(self.max)).all()
    }

    #[inline]
    pub(crate) fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    #[inline]
    pub(crate) fn overlap(self, other: Self) -> Option<Self> {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }.checked().ok()
    }

    /// How far outside it `point` is, along each axis.
    #[inline]
    pub(crate) fn gap(self, point: DVec3) -> DVec3 {
        (self.min - point).max(point - self.max).max(DVec3::ZERO)
    }

    /// Measured from `origin`, and rounded outward.
    #[inline]
    pub(crate) fn relative_to(self, origin: DVec3) -> Aabb {
        widened(Aabb { min: (self.min - origin).as_vec3(), max: (self.max - origin).as_vec3() })
    }

    /// The reverse of [`Self::relative_to`].
    #[inline]
    pub(crate) fn from_relative(aabb: Aabb, origin: DVec3) -> Self {
        let Aabb { min, max } = widened(aabb);
        Self { min: origin + min.as_dvec3(), max: origin + max.as_dvec3() }
    }
}

#[inline]
fn widened(Aabb { min, max }: Aabb) -> Aabb {
    let slack = max.max(-min).element_sum() * ROUNDING;
    Aabb { min: min - slack, max: max + slack }
}
