//! Reads one of a mesh's primitives: its vertices, morphed, skinned and put in their place, and its triangles.

use glam::{Mat3, Mat4, Vec2, Vec3, Vec4};
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Accessor, Index};

use super::accessors::{Accessors, Integers};
use super::document::needs_extension;
use super::materials::{Finish, Mapping};
use super::nodes::Placed;
use super::{broken, triangles};
use crate::error::at_most;
use crate::{Flaw, Model, Part, Vertex};

const DRACO: &str = "KHR_draco_mesh_compression";

/// Points and lines give no triangles.
pub(super) fn read(primitive: &Primitive, placed: &Placed, finish: &Finish, from: &Accessors) -> Result<Part, Flaw> {
    let Some(attributes) = Attributes::new(primitive, from)? else { return Ok(Part::default()) };
    let mut vertices = attributes.vertices(placed.morph_weights, finish.colour_mapping)?;
    let opacities = attributes.paint(&mut vertices)?;
    let mut triangles = attributes.triangles()?;
    let skinned = placed.joints.as_ref().map(|joints| attributes.skinned(joints)).transpose()?.flatten();
    match skinned {
        Some(transforms) => place_each(&mut vertices, &mut triangles, &transforms),
        None => place_all(&mut vertices, &mut triangles, placed.transform),
    }

    let mut part = Part { material: finish.material.clone(), vertices, triangles };
    part.material.normal_uvs = finish.normal_mapping.map(|mapping| attributes.uvs(mapping)).transpose()?;
    part.material.emissive_uvs = finish.emissive_mapping.map(|mapping| attributes.uvs(mapping)).transpose()?;
    let is_faceted = attributes.index(Semantic::Normals).is_none();
    let growth = if is_faceted { 3 } else { 1 } << u8::from(finish.is_two_sided);
    at_most(part.triangles.len() * growth, Model::MOST_VERTICES, "vertices or triangles")?;
    if let Some(opacities) = opacities {
        triangles::cut_by_opacity(&mut part, &opacities);
    }
    if is_faceted {
        triangles::facet(&mut part);
    } else {
        triangles::drop_spare_vertices(&mut part);
    }
    if finish.is_two_sided {
        triangles::add_back(&mut part);
    }
    Ok(part)
}

/// A primitive's values, one of each for every vertex.
struct Attributes<'a> {
    primitive: &'a Primitive,
    accessors: &'a Accessors<'a>,
    positions: Vec<[f32; 3]>,
}

impl<'a> Attributes<'a> {
    /// `None` if it has no positions, which glTF allows.
    fn new(primitive: &'a Primitive, accessors: &'a Accessors) -> Result<Option<Self>, Flaw> {
        let Some(&index) = primitive.attributes.get(&Valid(Semantic::Positions)) else { return Ok(None) };
        let is_packed = primitive.extensions.as_ref().is_some_and(|all| all.others.contains_key(DRACO));
        if is_packed && accessors.get(index)?.buffer_view.is_none() {
            return Err(needs_extension(DRACO));
        }
        let positions = accessors.read(index, Integers::AsDeclared)?;
        at_most(positions.len(), Model::MOST_VERTICES, "vertices or triangles")?;
        Ok(Some(Self { primitive, accessors, positions }))
    }

    fn index(&self, semantic: Semantic) -> Option<Index<Accessor>> {
        self.primitive.attributes.get(&Valid(semantic)).copied()
    }

    /// Zeros, if there is no `index`.
    fn read<const N: usize>(&self, index: Option<Index<Accessor>>, integers: Integers) -> Result<Vec<[f32; N]>, Flaw> {
        let Some(index) = index else { return Ok(vec![[0.0; N]; self.positions.len()]) };
        let mut values = self.accessors.read(index, integers)?;
        if values.len() < self.positions.len() {
            return Err(broken(format_args!("accessor {index} has fewer values than its mesh has vertices")));
        }
        values.truncate(self.positions.len());
        Ok(values)
    }

    fn uvs(&self, Mapping { set, transform }: Mapping) -> Result<Vec<Vec2>, Flaw> {
        let index = self.index(Semantic::TexCoords(set)).or(self.index(Semantic::TexCoords(0)));
        let uvs = self.read(index, self.accessors.uv_integers())?;
        Ok(uvs.into_iter().map(|uv| transform.transform_point2(uv.into())).collect())
    }

    fn vertices(&self, morph_weights: &[f32], mapping: Mapping) -> Result<Vec<Vertex>, Flaw> {
        let normals = self.read(self.index(Semantic::Normals), Integers::Fractions)?;
        let vertex = |((&position, normal), uv): ((&[f32; 3], [f32; 3]), Vec2)| Vertex {
            position: position.into(),
            normal: normal.into(),
            uv,
            tint: Vec3::ONE,
        };
        let mut vertices: Vec<_> = self.positions.iter().zip(normals).zip(self.uvs(mapping)?).map(vertex).collect();
        for (target, &weight) in self.primitive.targets.iter().flatten().zip(morph_weights) {
            if weight == 0.0 || target.positions.or(target.normals).is_none() {
                continue;
            }
            let moves = self.read(target.positions, Integers::AsDeclared)?;
            let turns = self.read(target.normals, Integers::Fractions)?;
            for ((vertex, moved), turned) in vertices.iter_mut().zip(moves).zip(turns) {
                vertex.position += Vec3::from(moved) * weight;
                vertex.normal += Vec3::from(turned) * weight;
            }
        }
        Ok(vertices)
    }

    /// Tints the `vertices`, and gives their opacities if they have any.
    fn paint(&self, vertices: &mut [Vertex]) -> Result<Option<Vec<f32>>, Flaw> {
        let Some(index) = self.index(Semantic::Colors(0)) else { return Ok(None) };
        if self.accessors.width(index)? == 3 {
            let colours = self.read(Some(index), Integers::Fractions)?;
            vertices.iter_mut().zip(colours).for_each(|(vertex, colour)| vertex.tint = colour.into());
            return Ok(None);
        }
        let colours = self.read(Some(index), Integers::Fractions)?;
        vertices.iter_mut().zip(&colours).for_each(|(vertex, &colour)| vertex.tint = Vec4::from(colour).truncate());
        Ok(Some(colours.into_iter().map(|[.., alpha]| alpha).collect()))
    }

    fn triangles(&self) -> Result<Vec<[u32; 3]>, Flaw> {
        let count = self.positions.len() as u32;
        let indices: Vec<u32> = match self.primitive.indices {
            Some(index) => {
                self.accessors.read(index, Integers::AsDeclared)?.into_iter().map(|[it]| it as u32).collect()
            }
            None => (0..count).collect(),
        };
        if indices.iter().any(|&index| index >= count) {
            return Err(broken("a mesh has an index past its last vertex"));
        }
        let zigzag = |(step, at): (usize, &[u32])| [at[0], at[1 + step % 2], at[2 - step % 2]];
        Ok(match self.primitive.mode {
            Valid(Mode::Triangles) => indices.as_chunks().0.to_vec(),
            Valid(Mode::TriangleStrip) => indices.windows(3).enumerate().map(zigzag).collect(),
            Valid(Mode::TriangleFan) => indices.windows(3).map(|at| [indices[0], at[1], at[2]]).collect(),
            _ => Vec::new(),
        })
    }

    /// Each vertex's transform, by linear blend skinning. `None` if the primitive names no joints.
    fn skinned(&self, joints: &[Mat4]) -> Result<Option<Vec<Mat4>>, Flaw> {
        let sets = (0..).map_while(|set| self.index(Semantic::Joints(set)).zip(self.index(Semantic::Weights(set))));
        let mut sums = Vec::new();
        for (indices, weights) in sets {
            sums.resize(self.positions.len(), Mat4::ZERO);
            let indices = self.read::<4>(Some(indices), Integers::AsDeclared)?;
            let weights = self.read::<4>(Some(weights), Integers::Fractions)?;
            for ((sum, indices), weights) in sums.iter_mut().zip(indices).zip(weights) {
                for (index, weight) in indices.into_iter().zip(weights).filter(|&(_, weight)| weight > 0.0) {
                    *sum += *joints.get(index as usize).ok_or_else(|| broken("a vertex's joint is not in its skin"))?
                        * weight;
                }
            }
        }
        // The last element is the sum of the weights, which rounding leaves short of 1.
        let unweighted = joints.first().copied().unwrap_or(Mat4::IDENTITY);
        sums.iter_mut().for_each(|sum| *sum = if sum.w_axis.w > 0.0 { *sum / sum.w_axis.w } else { unweighted });
        Ok((!sums.is_empty()).then_some(sums))
    }
}

/// What moves a vertex by `transform`.
fn mover(transform: Mat4) -> impl Fn(&mut Vertex) {
    // Unlike the inverse, cofactors are still there for a mesh that is scaled flat.
    let Mat3 { x_axis: x, y_axis: y, z_axis: z } = Mat3::from_mat4(transform);
    let turn = Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * if is_mirror(transform) { -1.0 } else { 1.0 };
    move |vertex| {
        vertex.position = transform.transform_point3(vertex.position);
        vertex.normal = (turn * vertex.normal).normalize_or(Vec3::Y);
    }
}

fn is_mirror(transform: Mat4) -> bool {
    Mat3::from_mat4(transform).determinant() < 0.0
}

fn place_all(vertices: &mut [Vertex], triangles: &mut [[u32; 3]], transform: Mat4) {
    vertices.iter_mut().for_each(mover(transform));
    if is_mirror(transform) {
        triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
    }
}

fn place_each(vertices: &mut [Vertex], triangles: &mut [[u32; 3]], transforms: &[Mat4]) {
    vertices.iter_mut().zip(transforms).for_each(|(vertex, &transform)| mover(transform)(vertex));
    let mirrored = triangles.iter_mut().filter(|triangle| is_mirror(transforms[triangle[0] as usize]));
    mirrored.for_each(|triangle| triangle.swap(1, 2));
}
