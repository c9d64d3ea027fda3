//! The ground under a prop, where nothing is scattered.

use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};

use crate::{Footing, Prop};

/// The box around a prop's model. From above it is a zonogon, which is tested by its separating axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Footprint {
    middle: DVec3,
    /// From the middle to three of its faces.
    halves: [Vec3; 3],
    footing: Footing,
}

impl Footprint {
    pub fn new(prop: &Prop, [min, max]: [Vec3; 2]) -> Self {
        Self {
            middle: prop.position + (prop.basis * min.midpoint(max)).as_dvec3(),
            halves: Vec3::AXES.map(|axis| prop.basis * (axis * (max - min) / 2.0)),
            footing: prop.footing,
        }
    }

    pub fn centre(&self) -> DVec2 {
        self.middle.xz()
    }

    /// Half the size of the upright box around it.
    fn half_size(&self) -> DVec3 {
        self.halves.iter().map(|half| half.as_dvec3().abs()).sum()
    }

    pub fn radius(&self) -> f64 {
        self.half_size().xz().length()
    }

    pub fn bounds(&self) -> [DVec2; 2] {
        [-1.0, 1.0].map(|way| self.centre() + self.half_size().xz() * way)
    }

    /// Whether it meets something that stands at `foot`, is so many metres tall, and spreads so many to each side.
    pub fn meets(&self, foot: DVec3, height: f64, spread: f64) -> bool {
        let (sides, offset) = (self.halves.map(|half| half.xz().as_dvec2()), foot.xz() - self.centre());
        let separates =
            |axis: DVec2| axis.dot(offset).abs() > sides.iter().map(|side| side.dot(axis).abs()).sum::<f64>() + spread;
        let normals = sides.iter().filter_map(|side| side.perp().try_normalize());
        let above = self.middle.y - if self.footing == Footing::Free { foot.y } else { 0.0 };
        let is_level = (above - height / 2.0).abs() <= self.half_size().y + height / 2.0;
        is_level && !DVec2::AXES.into_iter().chain(normals).any(separates)
    }
}
