//! When a piece of the mesh must be refined.
//!
//! A diamond is two triangular patches that share their long edge and so refine together. Each has a sphere,
//! and is refined while the eye is inside it. Spheres are nested, as in Lindstrom and Pascucci, "Terrain
//! Simplification Simplified" (2002): a diamond has finished morphing before any that depends on it begins, so
//! the mesh has no cracks although no patch ever looks at its neighbours. `docs/architecture.md` has the proof
//! of the error bound.

use glam::{Vec2, Vec4};

use crate::{Bounds, Cover};

/// The outer share of a sphere's radius that no dependant's sphere reaches into. New vertices geomorph within it.
const CLEARANCE: f32 = 0.06;
/// Keeps the spheres nested in spite of rounding.
const MARGIN: f32 = 1.001;
/// The strictnesses at which radii are stored. The least safe radius is convex in strictness, so a straight
/// line between two of them is safe too, and still nested.
const KNOTS: Vec4 = Vec4::new(0.0, 128.0, 512.0, 2048.0);

/// How many metres away a height error of one metre becomes acceptable.
#[derive(Clone, Copy, Debug)]
pub struct Strictness {
    knot_weights: Vec4,
}

impl Strictness {
    /// Allows errors that span up to `1 / distance_per_error` radians.
    pub fn new(distance_per_error: f32) -> Self {
        let mut knot_weights = Vec4::ZERO;
        match (1..4).find(|&knot| distance_per_error <= KNOTS[knot]) {
            Some(knot) => {
                knot_weights[knot] = (distance_per_error - KNOTS[knot - 1]) / (KNOTS[knot] - KNOTS[knot - 1]);
                knot_weights[knot - 1] = 1.0 - knot_weights[knot];
            }
            None => knot_weights.w = distance_per_error / KNOTS.w,
        }
        Self { knot_weights }
    }
}

/// The radius of a sphere, at every [`Strictness`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Radii(
    /// The upper halves of four floats, rounded up. Most of a terrain's nodes are diamonds, so size matters.
    pub(crate) [u16; 4],
);

impl Radii {
    pub(crate) const ZERO: Self = Self([0; 4]);

    /// For a diamond with this `error`, whose patches lie within `own_radius` of its centre. `dependants` are the
    /// spheres of the diamonds that refine its patches further, each with the distance to its centre.
    pub(crate) fn holding(error: f32, own_radius: f32, dependants: impl IntoIterator<Item = (Self, f32)>) -> Self {
        // Even level ground is refined around the eye, since huge triangles interpolate imprecisely close up.
        let hold = |radii: Vec4, (dependant, apart): (Self, f32)| radii.max(dependant.at_knots() + apart);
        let fully_morphed = dependants.into_iter().fold(Vec4::splat(own_radius), hold);
        Self::rounded_up((KNOTS * error + own_radius).max(fully_morphed * (MARGIN / (1.0 - CLEARANCE))))
    }

    /// In metres.
    #[inline]
    pub fn at(self, strictness: Strictness) -> f32 {
        self.at_knots().dot(strictness.knot_weights)
    }

    pub(crate) fn max(self, other: Self) -> Self {
        Self(std::array::from_fn(|knot| self.0[knot].max(other.0[knot])))
    }

    pub(crate) fn scaled(self, factor: f32) -> Self {
        Self::rounded_up(self.at_knots() * factor)
    }

    pub(crate) fn coarsened(self) -> Self {
        Self::rounded_up(self.at_knots().map(coarsened))
    }

    fn rounded_up(radii: Vec4) -> Self {
        Self(radii.to_array().map(|radius| radius.to_bits().div_ceil(1 << 16) as u16))
    }

    #[inline]
    fn at_knots(self) -> Vec4 {
        self.0.map(|upper| f32::from_bits(u32::from(upper) << 16)).into()
    }
}

/// Rounds up to five bits of mantissa. That costs about 1% of a radius, and lets a pack hold nodes exactly.
#[inline]
pub(crate) fn coarsened(metres: f32) -> f32 {
    f32::from_bits(metres.to_bits().next_multiple_of(1 << 18))
}

/// One step of refinement, and the sphere within which it is needed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Diamond {
    /// The most that its node's unrefined patches stray from the surface, in metres. An edge's sphere allows for
    /// the errors on both sides.
    pub error: f32,
    /// The height of the sphere's centre, which stands over the middle of the diamond.
    pub height: f32,
    /// The sphere's size.
    pub radii: Radii,
}

impl Diamond {
    /// The spheres of the diamonds that depend on one lie within this share of its radius.
    pub const NESTING: f32 = 1.0 - CLEARANCE;

    pub(crate) const BLANK: Self = Self { error: 0.0, height: 0.0, radii: Radii::ZERO };

    /// Centred in `bounds`. `half_diagonal` is the farthest that the diamond reaches over the ground from its
    /// middle. `dependants` each come with the distance over the ground to their middle.
    pub(crate) fn within(
        error: f32,
        bounds: Bounds,
        half_diagonal: f32,
        dependants: impl IntoIterator<Item = (Self, f32)>,
    ) -> Self {
        if bounds.cover == Cover::OffMap {
            return Self { error, ..Self::BLANK };
        }
        // Not `hypot`, whose last bit differs between platforms.
        let (height, length) = ((bounds.min + bounds.max) / 2.0, |across, up| Vec2::new(across, up).length());
        let on_map = dependants.into_iter().filter(|(dependant, _)| dependant.radii != Radii::ZERO);
        let spheres = on_map.map(|(dependant, apart)| (dependant.radii, length(apart, dependant.height - height)));
        let own_radius = length(half_diagonal, (bounds.max - bounds.min) / 2.0);
        Self { error, height, radii: Radii::holding(error, own_radius, spheres) }
    }
}
