//! Every model's triangles, in one pair of buffers.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use bytemuck::Zeroable;
use escarp_models::{Level, Material, Model, Part, Sampler};
use escarp_scene::Sphere;
use escarp_shaders::Samplers;
use glam::{Vec2, Vec3};
use wgpu::BufferUsages;

use super::maps::Maps;
use super::vertex::{Vertex, Vertices};
use crate::Error;
use crate::gpu::context::GpuContext;
use crate::gpu::pipeline;
use crate::gpu::texture;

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

/// Where a mesh's indices of each finish start, and where the last end.
type Starts = [u32; 6];

/// One level of detail of a model.
pub(super) struct ShapeLevel {
    pub mesh: u32,
    pub has_maps: bool,
    least_pixels: f32,
}

/// A model's meshes, finest first.
pub(super) struct LodChain {
    model: Arc<Model>,
    /// 0 unless it sways in the wind.
    plant_height: f32,
    pub levels: Vec<ShapeLevel>,
}

impl LodChain {
    /// The finest level that is drawn of a prop whose radius spans so many `pixels`.
    #[inline]
    pub fn level_at(&self, pixels: f32) -> usize {
        let last = self.levels.len() - 1;
        self.levels[..last].iter().position(|level| pixels > level.least_pixels).unwrap_or(last)
    }
}

/// The buffers' contents so far.
struct Packer {
    vertices: Vertices,
    indices: Vec<u32>,
    meshes: Vec<Starts>,
    maps: Maps,
}

impl Packer {
    /// With only the [`TRIANGLE`].
    fn new(samplers: Samplers) -> Self {
        let corners = [Vec3::ZERO, Vec3::X, Vec3::Y].map(|position| Vertex { position, ..Vertex::zeroed() });
        let vertices = Vertices::new(corners, samplers);
        Self { vertices, indices: vec![0, 1, 2], meshes: vec![[0, 0, 0, 0, 3, 3]], maps: Maps::new() }
    }

    /// Adds the `level` that follows `finer`, of a model within `sphere`.
    fn add(
        &mut self,
        level: &Level,
        finer: Option<&ShapeLevel>,
        sphere: Sphere,
        plant_height: f32,
    ) -> Result<ShapeLevel, Error> {
        let common = Vertex {
            // The point of the sphere that is nearest the model's origin.
            root: -sphere.centre.clamp_length_max(sphere.radius).as_vec3(),
            radius: sphere.radius as f32,
            least_pixels: Vec2::new(finer.map_or(0.0, |finer| finer.least_pixels), level.least_pixels),
            plant_height,
            ..Vertex::zeroed()
        };
        let (mut starts, mut casters) = ([self.indices.len() as u32; 6], [Vec::new(), Vec::new()]);
        for finish in Finish::SEEN {
            for part in drawn(level).filter(|part| Finish::of(&part.material) == finish) {
                let shifted = |triangle: &[u32; 3]| triangle.map(|index| index + self.vertices.len() as u32);
                self.indices.extend(part.triangles.iter().flat_map(shifted));
                casters[usize::from(part.material.cutoff.is_some())].extend(one_sided(part).flat_map(shifted));
                self.vertices.add(part, sphere, Vertex { maps_and_cutoff: self.maps.add(&part.material)?, ..common });
            }
            starts[finish as usize + 1] = self.indices.len() as u32;
        }
        for (finish, casters) in [Finish::Caster, Finish::CutCaster].into_iter().zip(casters) {
            self.indices.extend(casters);
            starts[finish as usize + 1] = self.indices.len() as u32;
        }
        self.meshes.push(starts);
        let has_maps = drawn(level).any(|part| part.material.maps().iter().any(Option::is_some));
        Ok(ShapeLevel { mesh: self.meshes.len() as u32 - 1, has_maps, least_pixels: level.least_pixels })
    }

    /// Of the larger buffer.
    fn bytes(&self) -> usize {
        self.vertices.bytes().len().max(2 * size_of_val(&self.indices[..]))
    }
}

pub(super) struct Meshes {
    pub shapes: Arc<[LodChain]>,
    /// Finer levels first, since they are nearer.
    meshes: Vec<Starts>,
    /// Every triangle comes again this many indices on, wound the other way.
    mirrored: u32,
    pub vertices: wgpu::Buffer,
    pub indices: wgpu::Buffer,
    pub maps: wgpu::TextureView,
    pub samplers: Samplers,
    pub sampler: wgpu::Sampler,
    pub caster_sampler: wgpu::Sampler,
    pub bytes: u64,
}

impl Meshes {
    pub fn new(gpu: &GpuContext, models: &[(Arc<Model>, Sphere)]) -> Result<Self, Error> {
        let samplers = samplers_for(models);
        let (device, mut packer) = (&gpu.device, Packer::new(samplers));
        let mut shapes = Vec::from_iter(models.iter().map(|(model, _)| LodChain {
            model: model.clone(),
            plant_height: plant_height(model),
            levels: Vec::new(),
        }));
        for depth in 0..models.iter().map(|(model, _)| model.levels().len()).max().unwrap_or(0) {
            for (shape, (model, sphere)) in shapes.iter_mut().zip(models) {
                let Some(level) = model.levels().get(depth) else { continue };
                shape.levels.push(packer.add(level, shape.levels.last(), *sphere, shape.plant_height)?);
                if packer.bytes() as u64 > device.limits().max_buffer_size.min(u32::MAX.into()) {
                    return Err(Error::Models("more triangles than this adapter's largest buffer holds"));
                }
            }
        }
        let Packer { vertices, mut indices, meshes, maps } = packer;
        let mirrored = indices.len();
        indices.extend_from_within(..);
        indices[mirrored..].chunks_exact_mut(3).for_each(|triangle| triangle.swap(1, 2));

        let vertices = pipeline::filled(device, "escarp models", vertices.bytes(), BufferUsages::VERTEX);
        let indices = pipeline::filled(device, "escarp models", &indices, BufferUsages::INDEX);
        let maps = maps.upload(device, &gpu.queue, u32::MAX);
        Ok(Self {
            shapes: shapes.into(),
            meshes,
            mirrored: mirrored as u32,
            bytes: vertices.size() + indices.size() + texture::bytes(&maps),
            vertices,
            indices,
            maps,
            samplers,
            sampler: gpu.trilinear.clone(),
            caster_sampler: caster_sampler(device),
        })
    }

    pub fn holds(&self, models: &[(Arc<Model>, Sphere)]) -> bool {
        self.shapes.iter().map(|shape| Arc::as_ptr(&shape.model)).eq(models.iter().map(|(model, _)| Arc::as_ptr(model)))
    }

    /// Those of a mesh's finishes from the first to the last.
    pub fn indices(&self, mesh: u32, [first, last]: [Finish; 2], is_mirrored: bool) -> Range<u32> {
        let starts = self.meshes[mesh as usize];
        let offset = if is_mirrored { self.mirrored } else { 0 };
        starts[first as usize] + offset..starts[last as usize + 1] + offset
    }
}

fn plant_height(model: &Model) -> f32 {
    if model.is_plant() { model.positions().map(|position| position.y).fold(0.0, f32::max) } else { 0.0 }
}

fn drawn(level: &Level) -> impl Iterator<Item = &Part> {
    level.parts.iter().filter(|part| !part.material.is_cut_away())
}

/// All models share their draws, so one that needs the dearer shaders gives them to all.
fn samplers_for(models: &[(Arc<Model>, Sphere)]) -> Samplers {
    let is_usual = |Part { material, .. }: &Part| {
        material.samplers == [Sampler::default(); 3] && material.normal_uvs.is_none() && material.emissive_uvs.is_none()
    };
    let mut parts = models.iter().flat_map(|(model, _)| model.levels()).flat_map(drawn);
    if parts.all(is_usual) { Samplers::Shared } else { Samplers::Own }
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
