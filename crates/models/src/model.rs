//! Triangles and materials.

use std::sync::Arc;

use glam::{Vec2, Vec3};

use crate::error::at_most;
use crate::{Flaw, Picture};

/// No vertex is more metres than this from its model's origin.
const FARTHEST: f32 = 1e6;

/// A corner of some triangles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Vertex {
    /// In metres.
    pub position: Vec3,
    /// Of unit length.
    pub normal: Vec3,
    /// Where it is on the material's maps. The origin is their top left.
    pub uv: Vec2,
    /// Multiplies the material's colour.
    pub tint: Vec3,
}

/// What a map holds beyond its edges.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Wrap {
    /// Itself again.
    #[default]
    Repeat,
    /// Its nearest edge.
    Clamp,
    /// Itself again, with every other copy mirrored.
    Mirror,
}

/// How a map is read. By default it is smooth and repeats, which is the cheapest to draw.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sampler {
    /// Whether its texels are sharp squares from close by.
    pub is_pixelated: bool,
    /// Across it, and down it.
    pub wrap: [Wrap; 2],
}

/// How a surface looks. Colours are in linear light, and multiply their maps, which are sRGB.
#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    /// The base colour.
    pub colour: Vec3,
    /// With opacity in alpha.
    pub colour_map: Option<Arc<Picture>>,
    /// In tangent space, with green toward the picture's top.
    pub normal_map: Option<Arc<Picture>>,
    /// The light that it gives off. A white surface in full sun gives about 3.
    pub emissive: Vec3,
    /// Where it gives that off.
    pub emissive_map: Option<Arc<Picture>>,
    /// Whether it does so while the sun is up too. The built-in models' windows and lamps do not.
    pub glows_by_day: bool,
    /// For the colour, normal and emissive maps.
    pub samplers: [Sampler; 3],
    /// Where each of the part's vertices is on the normal map, if not at its [`uv`](Vertex::uv).
    pub normal_uvs: Option<Vec<Vec2>>,
    /// The same for the emissive map.
    pub emissive_uvs: Option<Vec<Vec2>>,
    /// From 0, a mirror, to 1.
    pub roughness: f32,
    /// If given, the surface is cut away where the colour map's alpha is less. Over 1, all of it is.
    pub cutoff: Option<f32>,
    /// How much light from behind comes through, from 0 to 1, as it does through leaves.
    pub translucency: f32,
    /// How much its colour differs from one object to the next, from 0 to 1.
    pub variety: f32,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            colour: Vec3::ONE,
            colour_map: None,
            normal_map: None,
            emissive: Vec3::ZERO,
            emissive_map: None,
            glows_by_day: true,
            samplers: Default::default(),
            normal_uvs: None,
            emissive_uvs: None,
            roughness: 1.0,
            cutoff: None,
            translucency: 0.0,
            variety: 0.0,
        }
    }
}

impl Material {
    /// Its colour, normal and emissive maps.
    #[doc(hidden)]
    pub fn maps(&self) -> [Option<&Arc<Picture>>; 3] {
        [&self.colour_map, &self.normal_map, &self.emissive_map].map(Option::as_ref)
    }

    /// Whether nothing is left of it.
    #[doc(hidden)]
    pub fn is_cut_away(&self) -> bool {
        self.cutoff.is_some_and(|cutoff| cutoff > 1.0)
    }
}

/// Triangles that share a material.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Part {
    /// How they look.
    pub material: Material,
    /// Their corners.
    pub vertices: Vec<Vertex>,
    /// Each is seen only from the side on which it winds anticlockwise.
    pub triangles: Vec<[u32; 3]>,
}

impl Part {
    /// Where the corners of each triangle are.
    #[doc(hidden)]
    pub fn corners(&self) -> impl Iterator<Item = [Vec3; 3]> {
        self.triangles.iter().map(|triangle| triangle.map(|at| self.vertices[at as usize].position))
    }
}

/// A model at one level of detail.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Level {
    /// All its triangles.
    pub parts: Vec<Part>,
    /// It gives way to the next level when the model's radius spans fewer pixels than this.
    pub least_pixels: f32,
}

/// Something to draw, at one or more levels of detail.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    levels: Vec<Level>,
    notes: Vec<String>,
}

impl Model {
    /// The most vertices, and the most triangles, in one level.
    pub const MOST_VERTICES: usize = 4_000_000;

    /// From its levels, finest first. The last serves at any distance.
    pub fn new(levels: Vec<Level>) -> Result<Self, Flaw> {
        let need = |holds: bool, otherwise| if holds { Ok(()) } else { Err(Flaw::Value(otherwise)) };
        if levels.is_empty() || levels.iter().any(|level| level.parts.iter().all(|part| part.triangles.is_empty())) {
            return Err(Flaw::Empty);
        }
        let coarsens = levels.windows(2).all(|pair| pair[0].least_pixels > pair[1].least_pixels.max(0.0));
        need(coarsens, "each level must give way at fewer pixels than the one before")?;
        for Level { parts, .. } in &levels {
            at_most(parts.iter().map(|part| part.vertices.len()).sum(), Self::MOST_VERTICES, "vertices")?;
            at_most(parts.iter().map(|part| part.triangles.len()).sum(), Self::MOST_VERTICES, "triangles")?;
            for Part { material, vertices, triangles } in parts {
                let is_near = |vertex: &Vertex| vertex.position.length() <= FARTHEST;
                need(vertices.iter().all(is_near), "a position is not a number, or is over 1000 km from the origin")?;
                let is_finite = |vertex: &Vertex| (vertex.normal + vertex.tint + vertex.uv.extend(0.0)).is_finite();
                need(vertices.iter().all(is_finite), "a normal, a colour or a texture coordinate is not a number")?;
                let is_vertex = |&index: &u32| (index as usize) < vertices.len();
                need(triangles.as_flattened().iter().all(is_vertex), "a triangle has a corner that does not exist")?;
                need((material.colour + material.emissive).is_finite(), "a material's colour is not a number")?;
                need(material.maps().into_iter().flatten().all(|map| !map.is_empty()), "a map has no pixels")?;
                let fits = |uvs: &Vec<Vec2>| uvs.len() == vertices.len() && uvs.iter().all(|uv| uv.is_finite());
                let all_fit = material.normal_uvs.iter().chain(&material.emissive_uvs).all(fits);
                need(all_fit, "a map's own coordinates must be a pair of numbers for each vertex")?;
            }
        }
        Ok(Self { levels, notes: Vec::new() })
    }

    pub(crate) fn with_notes(self, notes: Vec<String>) -> Self {
        Self { notes, ..self }
    }

    /// Finest first.
    pub fn levels(&self) -> &[Level] {
        &self.levels
    }

    /// What was guessed at or left out in reading its file, to show the user.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Every vertex's position, at every level: what its bounding sphere must hold.
    #[doc(hidden)]
    pub fn positions(&self) -> impl Iterator<Item = Vec3> + Clone {
        let parts = self.levels.iter().flat_map(|level| &level.parts);
        parts.flat_map(|part| &part.vertices).map(|vertex| vertex.position)
    }
}
