//! A game's own casters. They go in layers that hold only what moves, so no still map is drawn again for them.

use bytemuck::{Pod, Zeroable};
use escarp_scene::Sphere;
use glam::{DMat4, DVec3, Mat3, Mat4};
use wgpu::BindingResource;

use super::Scissor;
use crate::gpu::bind_group::KeptGroup;
use crate::gpu::context::GpuContext;
use crate::gpu::pipeline;
use crate::objects::frame::PropFrame;

/// A multiple of any adapter's alignment for uniforms.
const STRIDE: usize = 256;
/// The picture's, six rectangles of each of the sun's cascades, and six faces of each of four lamps.
const MOST_LENSES: usize = 1 + 2 * 6 + 4 * 6;

/// `Lens` in `shaders/objects/mesh.wesl`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
struct Lens {
    clip_from_eye: Mat4,
    is_shadow: u32,
    padding: [u32; 3],
}

/// One call of the game's function.
pub(super) struct OwnBatch {
    pub scissor: Scissor,
    /// Counts the frame's batches.
    pub index: usize,
}

#[derive(Default)]
pub(in crate::objects) struct OwnCasters {
    /// Whether the game draws anything, which may be nearer than all else that is seen.
    pub(super) has_meshes: bool,
    /// In the terrain's own space.
    pub(super) spheres: Vec<Sphere>,
    /// Those that no pass has taken yet.
    pub(super) batches: Vec<OwnBatch>,
    frame: u64,
    eye: DVec3,
    /// Of this frame's batches. In the buffer they follow the picture's, which is all zeros.
    lenses: Vec<u8>,
    buffer: Option<wgpu::Buffer>,
    picture_group: KeptGroup,
    groups: Vec<KeptGroup>,
}

impl OwnCasters {
    pub fn begin_frame(&mut self, frame: &PropFrame) {
        let casters = frame.meshes.iter().flat_map(|meshes| meshes.casters);
        self.spheres.clear();
        self.spheres.extend(casters.map(|it| Sphere { centre: it.centre - frame.selection.offset, ..*it }));
        self.lenses.clear();
        (self.has_meshes, self.eye, self.frame) = (frame.meshes.is_some(), frame.view.eye, self.frame + 1);
    }

    /// Differs in each frame that has casters, since a skinned one changes where it stands.
    pub(super) fn stamp(&self) -> u64 {
        if self.spheres.is_empty() { 0 } else { self.frame }
    }

    /// Has the game draw into part of the next pass. `lens` leads from `origin` to the space that `projection` takes.
    pub(super) fn add_batch(&mut self, projection: DMat4, lens: Mat3, origin: DVec3, scissor: Scissor) {
        let matrix = projection * DMat4::from_mat3(lens.as_dmat3()) * DMat4::from_translation(self.eye - origin);
        let index = self.lenses.len() / STRIDE;
        self.lenses.extend(bytemuck::bytes_of(&Lens {
            clip_from_eye: matrix.as_mat4(),
            is_shadow: 1,
            padding: [0; 3],
        }));
        self.lenses.resize((index + 1) * STRIDE, 0);
        self.batches.push(OwnBatch { scissor, index });
    }

    /// The group that lights the picture. `light` is what it has of the environment, and of the lamps.
    pub fn bind_picture(
        &mut self,
        gpu: &GpuContext,
        layout: &wgpu::BindGroupLayout,
        light: [&[BindingResource]; 2],
    ) -> wgpu::BindGroup {
        let buffer = self.buffer.get_or_insert_with(|| {
            pipeline::buffer(&gpu.device, "escarp lenses", MOST_LENSES * STRIDE, wgpu::BufferUsages::UNIFORM)
        });
        bind(&mut self.picture_group, &gpu.device, layout, light, buffer, 0)
    }

    /// Uploads the batches' lenses, and gives a group for each. Their `light` must be without the shadow maps.
    pub fn bind_batches(
        &mut self,
        gpu: &GpuContext,
        layout: &wgpu::BindGroupLayout,
        light: [&[BindingResource]; 2],
    ) -> Vec<wgpu::BindGroup> {
        let Some(buffer) = self.buffer.as_ref().filter(|_| !self.lenses.is_empty()) else { return Vec::new() };
        gpu.queue.write_buffer(buffer, STRIDE as u64, &self.lenses);
        let count = self.lenses.len() / STRIDE;
        self.groups.resize_with(count.max(self.groups.len()), KeptGroup::default);
        let groups = (1..=count).zip(&mut self.groups);
        groups.map(|(slot, group)| bind(group, &gpu.device, layout, light, buffer, slot)).collect()
    }
}

fn bind(
    group: &mut KeptGroup,
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
    [environment, lamps]: [&[BindingResource]; 2],
    buffer: &wgpu::Buffer,
    slot: usize,
) -> wgpu::BindGroup {
    let (offset, size) = ((slot * STRIDE) as u64, wgpu::BufferSize::new(size_of::<Lens>() as u64));
    let lens = BindingResource::Buffer(wgpu::BufferBinding { buffer, offset, size });
    let second: [_; 5] = std::array::from_fn(|index| lamps.get(index).unwrap_or(&lens).clone());
    group.bind_parts(device, "escarp light", layout, [environment, &second])
}

#[test]
fn the_uniform_is_laid_out_as_in_the_shader() {
    let wgsl = escarp_shaders::mesh(0, Default::default());
    assert_eq!(crate::gpu::layout_check::layout_difference::<Lens>(&wgsl, "lens"), None);
}
