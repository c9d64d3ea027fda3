//! Tells plants, which sway in the wind, and trees, which have impostors, from everything else.

use glam::{Vec3, Vec3Swizzles, Vec4};

use crate::{Material, Model, Part};

/// A plant has at least this share of its surface in leaves. A house with a creeper has less.
const LEAFY_SHARE: f32 = 0.3;
/// So many of a map's pixels are enough to tell its colour.
const SAMPLES: usize = 997;
/// A plant that is lower than this many metres is at most a bush.
const LOWEST_TREE: f32 = 3.5;
/// A tree is at least this share as tall as it is wide, and the other way round.
const SQUATTEST: f32 = 0.4;
const THINNEST: f32 = 0.08;

impl Model {
    /// Whether it sways in the wind. It does if much of it is leaves, which are either
    /// [translucent](Material::translucency), or green and [cut out](Material::cutoff).
    pub fn is_plant(&self) -> bool {
        let parts = &self.levels()[0].parts;
        let leaves: f32 = parts.iter().filter(|part| part.material.is_leaf()).map(Part::area).sum();
        leaves > LEAFY_SHARE * parts.iter().map(Part::area).sum::<f32>()
    }

    /// Whether it is a tall, round plant that gives off no light.
    pub fn is_tree(&self) -> bool {
        let [min, max] = [Vec3::min, Vec3::max].map(|pick| self.positions().reduce(pick).unwrap_or_default());
        let (height, spread) = (max.y, (max - min).xz());
        height >= LOWEST_TREE.max(SQUATTEST * spread.max_element())
            && spread.min_element() >= THINNEST * height
            && self.levels()[0].parts.iter().all(|part| part.material.emissive == Vec3::ZERO)
            && self.is_plant()
    }
}

impl Material {
    fn is_leaf(&self) -> bool {
        let is_green = || {
            let Some(map) = &self.colour_map else { return false };
            let pixels = map.pixels().step_by((map.pixels().len() / SAMPLES) | 1);
            let opaque = pixels.map(|pixel| Vec4::from(pixel.0.map(f32::from))).map(|it| it.truncate() * it.w);
            // The map is sRGB, which is near the square root of light.
            let colour = opaque.sum::<Vec3>() * self.colour.map(f32::sqrt);
            colour.y > 0.97 * colour.x && colour.y > 1.2 * colour.z
        };
        self.translucency > 0.0 || (self.cutoff.is_some() && is_green())
    }
}

impl Part {
    fn area(&self) -> f32 {
        self.corners().map(|[first, second, third]| (second - first).cross(third - first).length() / 2.0).sum()
    }
}
