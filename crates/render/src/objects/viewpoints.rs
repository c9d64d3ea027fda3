//! The uniforms that place props for the picture and for each shadow map. A frame writes them all at once.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, IVec3, Mat3, Vec3, Vec4};
use wgpu::BindingResource::{Buffer, Sampler, TextureView};

use super::forest::Thinning;
use super::frame::PropFrame;
use super::instances::Position;
use super::lod::Handover;
use super::meshes::Meshes;
use crate::gpu::pipeline;

/// A multiple of any adapter's alignment for uniforms.
const STRIDE: usize = 512;

/// `Viewpoint` in `shaders/objects/model.wesl`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct Viewpoint {
    block: IVec3,
    focal_length: f32,
    within: Vec3,
    perspective: f32,
    handover: [f32; 2],
    forest_reach: f32,
    forest_halved: f32,
    tree_focal_length: f32,
    padding: [u32; 3],
    lenses: [[Vec4; 3]; 6],
}

impl Viewpoint {
    pub(super) fn of_picture(frame @ &PropFrame { selection, .. }: &PropFrame) -> Self {
        let focal_length = selection.detail.focal_length();
        let perspective = f32::from(!selection.detail.is_orthographic());
        let Handover { pixels, distance, least_focal_length } = Handover::of(frame);
        let thinning = frame.seen.population.woods().map(|woods| Thinning::of(woods, frame)).unwrap_or_default();
        Self {
            focal_length,
            perspective,
            handover: [pixels, distance],
            tree_focal_length: focal_length.max(least_focal_length),
            forest_reach: thinning.reach as f32,
            forest_halved: thinning.halved as f32,
            ..Self::of_shadow_map(selection.origin, [])
        }
    }

    /// Each face's lens leads from `origin` to its own space.
    pub(super) fn of_shadow_map(origin: DVec3, lenses: impl IntoIterator<Item = (usize, Mat3)>) -> Self {
        let Position { block, within } = origin.into();
        let mut viewpoint = Self { block, within, ..Self::zeroed() };
        for (face, lens) in lenses {
            viewpoint.lenses[face] = [0, 1, 2].map(|axis| lens.col(axis).extend(0.0));
        }
        viewpoint
    }
}

/// The first is the picture's.
#[derive(Default)]
pub(super) struct Viewpoints {
    bytes: Vec<u8>,
    /// Once there is a buffer, what the groups bind.
    bound: Option<(wgpu::Buffer, wgpu::TextureView)>,
    groups: Vec<wgpu::BindGroup>,
}

impl Viewpoints {
    /// Returns its index.
    pub fn add(&mut self, viewpoint: Viewpoint) -> usize {
        let index = self.bytes.len() / STRIDE;
        self.bytes.extend(bytemuck::bytes_of(&viewpoint));
        self.bytes.resize((index + 1) * STRIDE, 0);
        index
    }

    /// The picture's, once it has been uploaded.
    pub fn picture(&self) -> Option<wgpu::BindingResource<'_>> {
        let (buffer, _) = self.bound.as_ref()?;
        Some(Buffer(wgpu::BufferBinding {
            buffer,
            offset: 0,
            size: wgpu::BufferSize::new(size_of::<Viewpoint>() as u64),
        }))
    }

    /// Ends the frame. Gives a bind group for each, which also has the models' maps and the `instances`.
    pub fn upload(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        layout: &wgpu::BindGroupLayout,
        meshes: &Meshes,
        instances: &wgpu::TextureView,
    ) -> &[wgpu::BindGroup] {
        self.bound.take_if(|(buffer, view)| buffer.size() < self.bytes.len() as u64 || view != instances);
        let (buffer, _) = self.bound.get_or_insert_with(|| {
            self.groups.clear();
            let size = self.bytes.len().next_power_of_two().max(16 * STRIDE);
            (pipeline::buffer(device, "escarp viewpoints", size, wgpu::BufferUsages::UNIFORM), instances.clone())
        });
        for index in self.groups.len()..self.bytes.len() / STRIDE {
            let (offset, size) = ((index * STRIDE) as u64, wgpu::BufferSize::new(size_of::<Viewpoint>() as u64));
            let sampler = if index == 0 { &meshes.sampler } else { &meshes.caster_sampler };
            let uniform = Buffer(wgpu::BufferBinding { buffer, offset, size });
            let bound = [Sampler(sampler), TextureView(&meshes.maps), uniform, TextureView(instances)];
            self.groups.push(pipeline::bind(device, "escarp models", layout, bound));
        }
        queue.write_buffer(buffer, 0, &self.bytes);
        self.bytes.clear();
        &self.groups
    }
}

#[test]
fn the_uniform_is_laid_out_as_in_the_shader() {
    use escarp_shaders::{CasterShader, Program, Samplers};
    let wgsl = Program::Caster(CasterShader::Lamp, Samplers::Shared).shader(Default::default()).wgsl;
    assert_eq!(crate::gpu::layout_check::layout_difference::<Viewpoint>(&wgsl, "viewpoint"), None);
}
