//! What one view keeps of its grass: a sward that follows the eye, and its copy on the GPU.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use escarp_material::{Grass, GrassMaps};
use escarp_quadtree::Selection;
use escarp_tasks::{Job, Urgency};
use glam::{DAffine2, DVec2, UVec2, Vec3Swizzles, Vec4};
use wgpu::BindingResource::TextureView;
use wgpu::{BufferUsages, TextureFormat};

use super::sward::{self, Place, Sward};
use super::tiles::{Batch, Reach, WIDEST_TILE, Walk};
use crate::gpu::context::GpuContext;
use crate::gpu::pipeline;
use crate::gpu::texture::{self, Region};
use crate::terrain::clipmap::content::Palette;

/// The next sward is painted once the eye is this many metres from the middle of the last.
const STRAY: f64 = 16.0;

/// `Field` in `shaders/objects/grass.wesl`.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
struct FieldUniform {
    to_maps: Vec4,
    to_cells: Vec4,
    to_floor: [Vec4; 2],
    pixel: f32,
    mesh_error: f32,
    curved: f32,
    farthest: f32,
}

/// What a sward is painted from.
struct Source {
    place: Place,
    kinds: Arc<[Grass]>,
    lineage: Arc<()>,
    revision: u64,
    finest_loaded: u32,
}

impl Source {
    fn serves(&self, kinds: &Arc<[Grass]>, Selection { pyramid, origin, .. }: &Selection) -> bool {
        let middle = self.place.corner + f64::from(sward::SIDE / 2);
        (origin.xz() - middle).abs().max_element() <= STRAY
            && Arc::ptr_eq(&self.kinds, kinds)
            && Arc::ptr_eq(&self.lineage, pyramid.lineage())
            && self.revision == pyramid.revision()
            && self.finest_loaded == self.place.finest_loaded(pyramid)
    }
}

pub(super) struct Field {
    pub group: wgpu::BindGroup,
    pub instances: wgpu::Buffer,
    /// For each shape. They follow each other in the instances.
    pub batches: [Vec<Batch>; 4],
    joined: Vec<Batch>,
    maps: wgpu::TextureView,
    heights: wgpu::TextureView,
    uniform: wgpu::Buffer,
    written: FieldUniform,
    sward: Option<Sward>,
    /// Of the job, or else of the sward.
    source: Option<Source>,
    job: Option<Job<Sward>>,
}

impl Field {
    pub fn new(device: &wgpu::Device, layout: &wgpu::BindGroupLayout, palette: &Palette) -> Self {
        let (label, Place { texels, cells, .. }) = ("escarp grass", Place::new(&palette.surface, DVec2::ZERO));
        let maps = texture::array(device, label, TextureFormat::Rgba8Unorm, texels.side as u32, [3, 1]);
        let size = UVec2::splat(cells.side as u32);
        let heights = texture::flat(device, label, size, TextureFormat::Rg32Float, texture::SAMPLED);
        let uniform = pipeline::buffer(device, label, size_of::<FieldUniform>(), BufferUsages::UNIFORM);
        let bound = [uniform.as_entire_binding(), TextureView(&maps), TextureView(&heights)];
        Self {
            group: pipeline::bind(device, label, layout, bound),
            instances: pipeline::buffer(device, label, 2048 * size_of::<Batch>(), BufferUsages::VERTEX),
            batches: Default::default(),
            joined: Vec::new(),
            maps,
            heights,
            uniform,
            written: Zeroable::zeroed(),
            sward: None,
            source: None,
            job: None,
        }
    }

    pub fn is_pending(&self) -> bool {
        self.job.is_some()
    }

    pub fn bytes(&self) -> u64 {
        texture::bytes(&self.maps) + texture::bytes(&self.heights) + self.instances.size()
    }

    /// Takes in a sward that has been painted, and starts on the next if need be. Only a settled view waits for it.
    pub fn follow(&mut self, queue: &wgpu::Queue, palette: &Palette, kinds: &Arc<[Grass]>, selection: &Selection) {
        if let Some(sward) = self.job.as_ref().and_then(Job::poll) {
            self.take_in(queue, sward);
        }
        let is_served = self.source.as_ref().is_some_and(|source| source.serves(kinds, selection));
        if !is_served && (self.job.is_none() || selection.settled) {
            self.start(palette, kinds, selection);
        }
        if let Some(sward) = self.job.take_if(|_| selection.settled).and_then(Job::wait) {
            self.take_in(queue, sward);
        }
    }

    fn start(&mut self, palette: &Palette, kinds: &Arc<[Grass]>, selection: &Selection) {
        let (pyramid, step) = (&selection.pyramid, f64::from(WIDEST_TILE));
        let corner = (selection.origin.xz() / step).round() * step - f64::from(sward::SIDE / 2);
        let place = Place::new(&palette.surface, corner);
        self.source = Some(Source {
            place,
            kinds: kinds.clone(),
            lineage: pyramid.lineage().clone(),
            revision: pyramid.revision(),
            finest_loaded: place.finest_loaded(pyramid),
        });
        let (Palette { surface, swatches, .. }, kinds) = (palette.clone(), kinds.clone());
        let paint = move || Sward::paint(&surface, &swatches, &kinds, place);
        self.job = Some(selection.scheduler.spawn(Urgency::InView, paint));
    }

    fn take_in(&mut self, queue: &wgpu::Queue, sward: Sward) {
        let GrassMaps { growth, ground, blades } = &sward.maps;
        for (layer, texels) in (0..).zip([growth, ground, blades]) {
            texture::write(queue, &self.maps, Region { layer, ..Region::whole(texture::size(&self.maps)) }, texels);
        }
        texture::write(queue, &self.heights, Region::whole(texture::size(&self.heights)), &sward.heights);
        (self.sward, self.job) = (Some(sward), None);
    }

    /// Chooses the frame's batches and uploads them. Returns whether there are any.
    pub fn gather(&mut self, gpu: &GpuContext, selection: &Selection, reach: Reach, floor: Option<DAffine2>) -> bool {
        let Some(sward) = &self.sward else { return false };
        Walk::fill(&mut self.batches, sward, selection, reach);
        self.joined.clear();
        self.batches.iter().for_each(|batches| self.joined.extend_from_slice(batches));
        let bytes: &[u8] = bytemuck::cast_slice(&self.joined);
        if bytes.is_empty() {
            return false;
        }
        if self.instances.size() < bytes.len() as u64 {
            self.instances = pipeline::buffer(&gpu.device, "escarp grass", 2 * bytes.len(), BufferUsages::VERTEX);
        }
        gpu.queue.write_buffer(&self.instances, 0, bytes);

        let (place, pixel) = (&sward.place, selection.detail.focal_length().recip());
        let uniform = FieldUniform {
            to_maps: place.transform(place.texels) / place.texels.side as f32,
            to_cells: place.transform(place.cells),
            to_floor: floor.map_or([Vec4::Z; 2], |floor| rows(floor * DAffine2::from_translation(place.corner))),
            pixel,
            mesh_error: selection.settings.pixel_error * pixel,
            curved: reach.curved(),
            farthest: reach.farthest(),
        };
        if std::mem::replace(&mut self.written, uniform) != uniform {
            gpu.queue.write_buffer(&self.uniform, 0, bytemuck::bytes_of(&uniform));
        }
        true
    }
}

fn rows(transform: DAffine2) -> [Vec4; 2] {
    [0, 1].map(|row| transform.matrix2.row(row).extend(transform.translation[row]).as_vec3().extend(0.0))
}

#[test]
fn the_uniform_is_laid_out_as_in_the_shader() {
    let wgsl = escarp_shaders::Program::Grass(escarp_shaders::GrassShader::Blades).shader(Default::default()).wgsl;
    assert_eq!(crate::gpu::layout_check::layout_difference::<FieldUniform>(&wgsl, "field"), None);
}
