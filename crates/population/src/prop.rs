//! Props and lamps.

use escarp_scene::{Light, Sphere};
use escarp_tiles::Pyramid;
use glam::{DAffine3, DVec2, DVec3, Mat3, Vec3, Vec3Swizzles};

/// The share of its radius by which a prop may rise or sink to meet the drawn ground.
const PLAY: f64 = 0.25;

/// Names a model in a population.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ModelId(pub(crate) u32);

impl ModelId {
    /// Its place in [`Population::models`](crate::Population::models).
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// What a position's height is measured from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Footing {
    /// The ground under it, whatever becomes of that.
    Ground,
    /// A height of 0.
    Free,
}

impl Footing {
    /// The height of its datum under `position`.
    pub(crate) fn under(self, position: DVec3, pyramid: &Pyramid) -> f64 {
        if self == Self::Ground { ground_at(pyramid, position.xz()) } else { 0.0 }
    }
}

/// The surface's height, or a guess where there is none or it has not loaded.
pub(crate) fn ground_at(pyramid: &Pyramid, at: DVec2) -> f64 {
    let nearest = || pyramid.sample(0, (at.max(DVec2::ZERO).min(pyramid.extent()) / pyramid.cell()).round().as_ivec2());
    pyramid.height_at(at.x, at.y).unwrap_or_else(|_| nearest().into())
}

/// One use of a model.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prop {
    /// What it looks like.
    pub model: ModelId,
    /// Where the model's origin is.
    pub position: DVec3,
    /// What the position's height is measured from.
    pub footing: Footing,
    /// The model's rotation and scale. It may stretch and mirror.
    pub basis: Mat3,
    /// Metres from the eye at which it has shrunk away.
    pub draw_distance: f32,
}

impl Prop {
    /// One that stands upright on the ground at `(x, z)`, and is drawn at any distance.
    pub fn standing(model: ModelId, at: DVec2) -> Self {
        let (position, footing) = (DVec3::new(at.x, 0.0, at.y), Footing::Ground);
        Self { model, position, footing, basis: Mat3::IDENTITY, draw_distance: f32::INFINITY }
    }

    /// Of its bounding sphere's `radius`, how much is room to rise or sink, so as to meet the ground as a view draws
    /// it.
    #[doc(hidden)]
    pub fn play(&self, radius: f64) -> f64 {
        if self.footing == Footing::Ground { radius * (PLAY / (1.0 + PLAY)) } else { 0.0 }
    }

    /// Around a `model`'s sphere, when its footing is at the height `datum`.
    pub(crate) fn sphere(&self, model: Sphere, datum: f64) -> Sphere {
        let placed = DAffine3::from_mat3_translation(self.basis.as_dmat3(), self.position + DVec3::Y * datum);
        let Sphere { centre, radius } = model.transformed(placed);
        Sphere { centre, radius: if self.footing == Footing::Ground { radius * (1.0 + PLAY) } else { radius } }
    }
}

/// A point or spot light with a colour.
#[derive(Clone, Debug, PartialEq)]
pub struct Lamp {
    /// Its place, range, cone and shadows.
    pub light: Light,
    /// What its position's height is measured from.
    pub footing: Footing,
    /// In linear light, what a white surface gives back one metre away. In full sun it would give about 3.
    pub colour: Vec3,
}
