//! A model's vertices, as `ModelVertex` in `shaders/objects/model.wesl` takes them.

use bytemuck::{Pod, Zeroable};
use escarp_models::{Material, Part};
use escarp_scene::Sphere;
use escarp_shaders::Samplers;
use glam::{Vec2, Vec3, Vec4};
use half::f16;
use wgpu::{VertexBufferLayout, VertexStepMode, vertex_attr_array};

use super::maps::sampler_bits;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Vertex {
    pub position: Vec3,
    pub normal_and_translucency: [f16; 4],
    pub uv: Vec2,
    pub colour_and_roughness: [f16; 4],
    pub emissive_and_variety: [f16; 4],
    pub maps_and_cutoff: [u8; 4],
    pub root: Vec3,
    pub radius: f32,
    pub least_pixels: Vec2,
    pub plant_height: f32,
}

/// A vertex, where maps have their [own](Samplers::Own) samplers.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct SampledVertex {
    plain: Vertex,
    /// In place of the plain one's, with each map's sampler above its layer.
    maps_and_cutoff: [u32; 4],
    normal_uv: Vec2,
    emissive_uv: Vec2,
}

pub(super) const PLAIN: VertexBufferLayout = VertexBufferLayout {
    array_stride: size_of::<Vertex>() as u64,
    step_mode: VertexStepMode::Vertex,
    attributes: &vertex_attr_array![
        0 => Float32x3, 1 => Float16x4, 2 => Float32x2, 3 => Float16x4, 4 => Float16x4, 5 => Uint8x4,
        6 => Float32x4, 7 => Float32x2, 10 => Float32
    ],
};

pub(super) const WITH_SAMPLING: VertexBufferLayout = VertexBufferLayout {
    array_stride: size_of::<SampledVertex>() as u64,
    step_mode: VertexStepMode::Vertex,
    attributes: &{
        let [position, normal, uv, colour, emissive, _, root, pixels, height, maps, other_uvs] = vertex_attr_array![
            0 => Float32x3, 1 => Float16x4, 2 => Float32x2, 3 => Float16x4, 4 => Float16x4, 5 => Uint8x4,
            6 => Float32x4, 7 => Float32x2, 10 => Float32, 5 => Uint32x4, 9 => Float32x4
        ];
        [position, normal, uv, colour, emissive, maps, root, pixels, height, other_uvs]
    },
};

/// The vertex buffer's contents so far.
pub(super) enum Vertices {
    Plain(Vec<Vertex>),
    Sampled(Vec<SampledVertex>),
}

impl Vertices {
    /// With one triangle's, which has no maps.
    pub fn new(corners: [Vertex; 3], samplers: Samplers) -> Self {
        match samplers {
            Samplers::Shared => Self::Plain(corners.into()),
            Samplers::Own => Self::Sampled(corners.map(|plain| SampledVertex { plain, ..Zeroable::zeroed() }).into()),
        }
    }

    /// Adds those of a `part` of a model within `sphere`. What they have in `common` is filled in already.
    pub fn add(&mut self, part: &Part, sphere: Sphere, common: Vertex) {
        let plain = packed(part, sphere, common);
        match self {
            Self::Plain(all) => all.extend(plain),
            Self::Sampled(all) => all.extend(sampled(plain, &part.material, common.maps_and_cutoff)),
        }
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Plain(all) => all.len(),
            Self::Sampled(all) => all.len(),
        }
    }

    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Plain(all) => bytemuck::cast_slice(all),
            Self::Sampled(all) => bytemuck::cast_slice(all),
        }
    }
}

fn packed(Part { material, vertices, .. }: &Part, sphere: Sphere, common: Vertex) -> impl Iterator<Item = Vertex> {
    let halves = |values: Vec4| values.min(Vec4::splat(f16::MAX.to_f32())).to_array().map(f16::from_f32);
    let colour = move |colour: Vec3, share: f32| halves(colour.extend(share.min(1.0)).max(Vec4::ZERO));
    let mut emissive_and_variety = colour(material.emissive, material.variety);
    if !material.glows_by_day {
        // As `lit_glow` in the shaders takes it.
        emissive_and_variety[..3].iter_mut().for_each(|channel| *channel = -*channel);
    }
    vertices.iter().map(move |vertex| Vertex {
        position: (vertex.position.as_dvec3() - sphere.centre).as_vec3(),
        normal_and_translucency: halves(vertex.normal.normalize_or(Vec3::Y).extend(material.translucency.max(0.0))),
        uv: vertex.uv,
        colour_and_roughness: colour(material.colour * vertex.tint, material.roughness),
        emissive_and_variety,
        ..common
    })
}

fn sampled(
    plain: impl Iterator<Item = Vertex>,
    material: &Material,
    layers_and_cutoff: [u8; 4],
) -> impl Iterator<Item = SampledVertex> {
    let mut maps_and_cutoff = layers_and_cutoff.map(u32::from);
    for ((bits, map), sampler) in maps_and_cutoff.iter_mut().zip(material.maps()).zip(material.samplers) {
        *bits |= map.map_or(0, |map| sampler_bits(map, sampler));
    }
    plain.enumerate().map(move |(index, plain)| {
        let [normal_uv, emissive_uv] =
            [&material.normal_uvs, &material.emissive_uvs].map(|own| own.as_ref().map_or(plain.uv, |uvs| uvs[index]));
        SampledVertex { plain, maps_and_cutoff, normal_uv, emissive_uv }
    })
}
