//! When a piece of the mesh must be refined.
//!
//! A diamond is two triangular patches that share their long edge and so refine together. Each has a sphere,
//! and is refined while the eye is inside it. Spheres are nested, as in Lindstrom and Pascucci, "Terrain
//! Simplification Simplified" (2002): a diamond has finished morphing before any that depends on it begins, so
//! the mesh has no cracks although no patch ever looks at its neighbours. `docs/architecture.md` has the proof
//! of the error bound.

use glam::{Vec3, Vec4};

use crate::{Bounds, Cover};

/// The outer share of a sphere's radius, over which new vertices slide into place.
const MORPH_BAND: f32 = 0.06;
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

/// One step of refinement, and the sphere within which it is needed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Diamond {
    /// The most that the unrefined patches stray from the surface, in metres.
    pub error: f32,
    /// The height of the sphere's centre, which stands over the middle of the diamond.
    pub height: f32,
    /// The upper halves of four floats, rounded up. Most of a terrain's nodes are diamonds, so size matters.
    radii: [u16; 4],
}

impl Diamond {
    /// `half_diagonal` is the farthest that the diamond reaches over the ground from its middle. `dependants`
    /// are the diamonds that refine its patches further, each with the distance over the ground to its middle.
    pub(crate) fn new(
        error: f32,
        bounds: Bounds,
        half_diagonal: f32,
        dependants: impl IntoIterator<Item = (Self, f32)>,
    ) -> Self {
        if bounds.cover == Cover::OffMap {
            return Self { error, height: 0.0, radii: [0; 4] };
        }
        let height = (bounds.min + bounds.max) / 2.0;
        let own_radius = half_diagonal.hypot((bounds.max - bounds.min) / 2.0);
        // Even level ground is refined around the eye, since huge triangles interpolate imprecisely close up.
        let (radii, mut fully_morphed) = (KNOTS * error + own_radius, Vec4::splat(own_radius));
        for (dependant, apart) in dependants.into_iter().filter(|(dependant, _)| dependant.radii[0] > 0) {
            fully_morphed = fully_morphed.max(dependant.radii() + apart.hypot(dependant.height - height));
        }
        let radii = radii.max(fully_morphed * (MARGIN / (1.0 - MORPH_BAND))).to_array();
        Self { error, height, radii: radii.map(|radius| radius.to_bits().div_ceil(1 << 16) as u16) }
    }

    #[inline]
    fn radii(&self) -> Vec4 {
        self.radii.map(|upper| f32::from_bits(u32::from(upper) << 16)).into()
    }

    /// How far the refinement has gone, from 0 to 1, when the sphere's centre is at `from_eye`.
    #[inline]
    pub fn morph(&self, from_eye: Vec3, strictness: Strictness) -> f32 {
        let (radius, distance) = (self.radii().dot(strictness.knot_weights), from_eye.length());
        if distance >= radius { 0.0 } else { ((1.0 - distance / radius) / MORPH_BAND).min(1.0) }
    }
}
