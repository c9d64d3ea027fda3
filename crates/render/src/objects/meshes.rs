//! Every model's triangles, in one pair of buffers.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use escarp_models::{Material, Model, Part};
use escarp_scene::Sphere;
use glam::{Vec2, Vec3, Vec4};
use half::f16;
use wgpu::BindingResource::{Sampler, TextureView};
use wgpu::util::DeviceExt;
use wgpu::{BufferUsages, VertexBufferLayout, VertexStepMode, vertex_attr_array};

use super::maps::Maps;
use crate::Error;
use crate::gpu::pipeline;
use crate::gpu::texture;
use crate::renderer::shared::Shared;

/// `ModelVertex` in `shaders/model.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Vertex {
    position: Vec3,
    normal_and_translucency: [f16; 4],
    uv: Vec2,
    colour_and_roughness: [f16; 4],
    emissive_and_variety: [f16; 4],
    maps_and_cutoff: [u8; 4],
}

pub(super) const VERTICES: VertexBufferLayout = VertexBufferLayout {
    array_stride: size_of::<Vertex>() as u64,
    step_mode: VertexStepMode::Vertex,
    attributes: &vertex_attr_array![
        0 => Float32x3, 1 => Float16x4, 2 => Float32x2, 3 => Float16x4, 4 => Float16x4, 5 => Uint8x4
    ],
};

/// The mesh that is one triangle, with its corners at the origin, X and Y. Any other is an instance of it.
pub(super) const TRIANGLE: u32 = 0;
/// A surface that is rougher has no highlight worth drawing.
const MATT: f32 = 0.8;

/// Which shader a part needs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Finish {
    Solid,
    Cut,
    Simple,
    /// Every part comes again as one of these, for shadow maps.
    Caster,
    CutCaster,
}

impl Finish {
    const SEEN: [Self; 3] = [Self::Solid, Self::Cut, Self::Simple];

    fn of(material: &Material) -> Self {
        match material.normal_map.is_none() && material.emissive_map.is_none() && material.roughness > MATT {
            true => Self::Simple,
            false if material.cutoff.is_some() => Self::Cut,
            false => Self::Solid,
        }
    }
}

/// One level of a model.
pub(super) struct Mesh {
    /// Where the indices of each finish start, and where the last end.
    starts: [u32; 6],
    pub has_maps: bool,
}

/// A model's meshes.
pub(super) struct Shape {
    pub model: Arc<Model>,
    /// The point of the sphere that is nearest the origin, which it shrinks toward.
    pub root: Vec3,
    /// For each level.
    pub meshes: Vec<u32>,
}

pub(super) struct Meshes {
    pub shapes: Vec<Shape>,
    /// Finer levels first, since they are nearer.
    pub meshes: Vec<Mesh>,
    /// Every triangle comes again this many indices on, wound the other way.
    mirrored: u32,
    pub vertices: wgpu::Buffer,
    pub indices: wgpu::Buffer,
    pub maps: wgpu::BindGroup,
    /// The same, with a cheaper filter.
    pub caster_maps: wgpu::BindGroup,
    pub bytes: u64,
}

impl Meshes {
    pub fn new(
        shared: &Shared,
        layout: &wgpu::BindGroupLayout,
        models: &[(Arc<Model>, Sphere)],
    ) -> Result<Self, Error> {
        let (device, mut maps) = (&shared.device, Maps::new());
        let shape = |(model, sphere): &(Arc<Model>, Sphere)| {
            let root = (sphere.centre - sphere.centre.clamp_length_max(sphere.radius)).as_vec3();
            Shape { model: model.clone(), root, meshes: Vec::new() }
        };
        let mut shapes: Vec<_> = models.iter().map(shape).collect();
        let mut vertices =
            [Vec3::ZERO, Vec3::X, Vec3::Y].map(|position| Vertex { position, ..Vertex::zeroed() }).to_vec();
        let (mut indices, mut meshes) = (vec![0, 1, 2], vec![Mesh { starts: [0, 0, 0, 0, 3, 3], has_maps: false }]);
        let most_bytes = device.limits().max_buffer_size.min(u32::MAX.into()) as usize;

        for depth in 0..models.iter().map(|(model, _)| model.levels().len()).max().unwrap_or(0) {
            for shape in &mut shapes {
                let Some(level) = shape.model.levels().get(depth) else { continue };
                let (mut starts, mut casters) = ([indices.len() as u32; 6], [Vec::new(), Vec::new()]);
                for finish in Finish::SEEN {
                    for part in level.parts.iter().filter(|part| Finish::of(&part.material) == finish) {
                        let shifted = |triangle: &[u32; 3]| triangle.map(|index| index + vertices.len() as u32);
                        indices.extend(part.triangles.iter().flat_map(shifted));
                        casters[usize::from(part.material.cutoff.is_some())].extend(one_sided(part).flat_map(shifted));
                        vertices.extend(packed(part, maps.add(&part.material)?));
                    }
                    starts[finish as usize + 1] = indices.len() as u32;
                }
                for (finish, casters) in [Finish::Caster, Finish::CutCaster].into_iter().zip(casters) {
                    indices.extend(casters);
                    starts[finish as usize + 1] = indices.len() as u32;
                }
                if size_of_val(&vertices[..]).max(2 * size_of_val(&indices[..])) > most_bytes {
                    return Err(Error::Models("more triangles than this adapter's largest buffer holds"));
                }
                let has_maps = level.parts.iter().any(|part| part.material.maps().iter().any(Option::is_some));
                shape.meshes.push(meshes.len() as u32);
                meshes.push(Mesh { starts, has_maps });
            }
        }
        let mirrored = indices.len();
        indices.extend_from_within(..);
        indices[mirrored..].chunks_exact_mut(3).for_each(|triangle| triangle.swap(1, 2));

        let fill = |contents, usage| {
            device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: Some("escarp models"),
                contents,
                usage,
            })
        };
        let vertices = fill(bytemuck::cast_slice(&vertices), BufferUsages::VERTEX);
        let indices = fill(bytemuck::cast_slice(&indices), BufferUsages::INDEX);
        let view = maps.upload(device, &shared.queue);
        let bytes = vertices.size() + indices.size() + texture::bytes(&view);
        let bind =
            |sampler| pipeline::bind(device, "escarp model maps", layout, [Sampler(sampler), TextureView(&view)]);
        let caster_sampler = caster_sampler(device);
        let [maps, caster_maps] = [&shared.map_sampler, &caster_sampler].map(bind);
        Ok(Self { shapes, meshes, mirrored: mirrored as u32, vertices, indices, maps, caster_maps, bytes })
    }

    pub fn holds(&self, models: &[(Arc<Model>, Sphere)]) -> bool {
        self.shapes.iter().map(|shape| Arc::as_ptr(&shape.model)).eq(models.iter().map(|(model, _)| Arc::as_ptr(model)))
    }

    /// Those of a mesh's finishes from the first to the last.
    pub fn indices(&self, mesh: u32, [first, last]: [Finish; 2], is_mirrored: bool) -> Range<u32> {
        let (starts, offset) = (self.meshes[mesh as usize].starts, if is_mirrored { self.mirrored } else { 0 });
        starts[first as usize] + offset..starts[last as usize + 1] + offset
    }
}

/// A shadow map keeps only whether each texel is cut away, and is blurred as it is read, so one texel will do.
fn caster_sampler(device: &wgpu::Device) -> wgpu::Sampler {
    device.create_sampler(&wgpu::SamplerDescriptor {
        label: Some("escarp casters"),
        address_mode_u: wgpu::AddressMode::Repeat,
        address_mode_v: wgpu::AddressMode::Repeat,
        mag_filter: wgpu::FilterMode::Linear,
        ..Default::default()
    })
}

/// Without those triangles that are the backs of others. Shadow maps cull no faces, and would draw each leaf twice.
fn one_sided(part: &Part) -> impl Iterator<Item = &[u32; 3]> {
    let mut known = HashSet::new();
    part.triangles.iter().filter(move |triangle| {
        let corners = triangle.map(|index| &part.vertices[index as usize]);
        let mut bits = corners.map(|it| (it.position.to_array().map(f32::to_bits), it.uv.to_array().map(f32::to_bits)));
        bits.sort_unstable();
        known.insert(bits)
    })
}

fn packed(Part { material, vertices, .. }: &Part, maps_and_cutoff: [u8; 4]) -> impl Iterator<Item = Vertex> {
    let halves = |values: Vec4| values.min(Vec4::splat(f16::MAX.to_f32())).to_array().map(f16::from_f32);
    let colour = move |colour: Vec3, share: f32| halves(colour.extend(share.min(1.0)).max(Vec4::ZERO));
    vertices.iter().map(move |vertex| Vertex {
        position: vertex.position,
        normal_and_translucency: halves(vertex.normal.normalize_or(Vec3::Y).extend(material.translucency.max(0.0))),
        uv: vertex.uv,
        colour_and_roughness: colour(material.colour * vertex.tint, material.roughness),
        emissive_and_variety: colour(material.emissive, material.variety),
        maps_and_cutoff,
    })
}
