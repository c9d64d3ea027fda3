//! What of a model a body bumps into: a tree's trunk, nothing of a bush, and the triangles of anything else.

use escarp_models::{Level, Model, Part};
use glam::{Vec2, Vec3, Vec3Swizzles};

/// A plant that is lower than this many metres is walked through.
const LOWEST_TREE: f32 = 3.0;
/// A trunk is measured this many metres up, or a tenth of the way if that is less.
const BREAST_HEIGHT: f32 = 1.3;
/// A trunk is no more than this share of its model's width, and of its height.
const SLIMNESS: f32 = 0.25;
/// The finest level with no more triangles than this is used.
const FEW_TRIANGLES: usize = 1000;

/// In a model's own space.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Solid {
    /// Bodies pass through it.
    Nothing,
    /// An upright cylinder.
    Trunk {
        /// The middle of its lower end.
        foot: Vec3,
        /// In metres.
        radius: f32,
        /// In metres.
        height: f32,
    },
    /// Triangles, which are solid from both sides.
    Mesh {
        /// Their corners.
        vertices: Vec<Vec3>,
        /// Three of those for each.
        triangles: Vec<[u32; 3]>,
    },
}

fn is_foliage(part: &Part) -> bool {
    part.material.cutoff.is_some() || part.material.translucency > 0.0
}

fn wood_and_stone(level: &Level) -> impl Iterator<Item = &Part> + Clone {
    level.parts.iter().filter(|part| !is_foliage(part))
}

pub(crate) fn corners(points: impl Iterator<Item = Vec3> + Clone) -> [Vec3; 2] {
    [Vec3::min, Vec3::max].map(|pick| points.clone().reduce(pick).unwrap_or_default())
}

impl Solid {
    pub(crate) fn of(model: &Model) -> Self {
        let (finest, [min, max]) = (&model.levels()[0], corners(model.positions()));
        if finest.parts.iter().any(is_foliage) && max.y < LOWEST_TREE {
            return Self::Nothing;
        }
        // A tree may have its bark and its leaves in one material.
        let is_all_foliage = finest.parts.iter().all(is_foliage);
        let parts = finest.parts.iter().filter(|part| is_all_foliage || !is_foliage(part));
        let thickest = SLIMNESS * (max - min).xz().max_element().min(max.y) / 2.0;
        match Self::trunk(parts, BREAST_HEIGHT.min(max.y / 10.0), thickest) {
            Some(trunk) => trunk,
            None if is_all_foliage => Self::Nothing,
            None => Self::mesh(model),
        }
    }

    /// Around where `parts` cross a `height`, if its radius is under `thickest`.
    fn trunk<'a>(parts: impl Iterator<Item = &'a Part> + Clone, height: f32, thickest: f32) -> Option<Self> {
        let edges = parts.clone().flat_map(|part| {
            let edges = part.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
            edges.map(|edge| edge.map(|index| part.vertices[index as usize].position))
        });
        let crossings = edges.filter(|[from, to]| (from.y < height) != (to.y < height));
        let section = Vec::from_iter(crossings.map(|[from, to]| from.lerp(to, (height - from.y) / (to.y - from.y))));
        let [min, max] = corners(section.iter().copied());
        let middle: Vec2 = min.midpoint(max).xz();
        let radius = section.iter().map(|point| point.xz().distance(middle)).reduce(f32::max)?;
        let [bottom, top] = corners(parts.flat_map(|part| &part.vertices).map(|vertex| vertex.position));
        let foot = Vec3::new(middle.x, bottom.y, middle.y);
        (0.0 < radius && radius < thickest).then_some(Self::Trunk { foot, radius, height: top.y - bottom.y })
    }

    fn mesh(model: &Model) -> Self {
        let count = |level| wood_and_stone(level).map(|part| part.triangles.len()).sum::<usize>();
        let levels = model.levels().iter().filter(|level| count(level) > 0);
        let Some(level) = levels.min_by_key(|level| count(level).max(FEW_TRIANGLES)) else { return Self::Nothing };
        let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
        for part in wood_and_stone(level) {
            triangles.extend(part.triangles.iter().map(|triangle| triangle.map(|index| index + vertices.len() as u32)));
            vertices.extend(part.vertices.iter().map(|vertex| vertex.position));
        }
        Self::Mesh { vertices, triangles }
    }
}
