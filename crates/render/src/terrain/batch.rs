//! Turns a list's runs into instances of one mesh, in a few batches that each take one draw.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use escarp_material::Tier;
use escarp_quadtree::{Aabb, PATCH_TRIANGLES, Run, Visibility, patch_mesh};
use escarp_shaders::Reach;
use glam::{IVec2, Vec2};
use wgpu::{BufferUsages, VertexBufferLayout, VertexStepMode, vertex_attr_array};

use super::clipmap::placement::Placement;
use super::clipmap::surface_maps::Ready;
use super::resident::ResidentBlocks;
use crate::DebugView;
use crate::gpu::pipeline;

/// The most patches in an instance. A GPU fills its vertex waves badly from instances of one.
const LARGEST_INSTANCE: u32 = 128;

/// The per-instance part of `PatchVertex` in `shaders/terrain/patches.wesl`, then what the debug views need.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Instance {
    first: u32,
    count: u16,
    last_level: u16,
    maps: [Vec2; 2],
    debug_colour: [u8; 4],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Vertex {
    along: IVec2,
    to_parent: IVec2,
    /// Which of the instance's patches.
    member: u32,
}

pub(crate) const PATCH_BUFFERS: [Option<VertexBufferLayout>; 2] = [
    Some(VertexBufferLayout {
        array_stride: size_of::<Instance>() as u64,
        step_mode: VertexStepMode::Instance,
        attributes: &vertex_attr_array![2 => Uint32, 3 => Uint16x2, 5 => Float32x4, 4 => Unorm8x4],
    }),
    Some(VertexBufferLayout {
        array_stride: size_of::<Vertex>() as u64,
        step_mode: VertexStepMode::Vertex,
        attributes: &vertex_attr_array![0 => Sint32x4, 1 => Uint32],
    }),
];

pub(crate) const BOUNDS_BUFFERS: [Option<VertexBufferLayout>; 1] = [Some(VertexBufferLayout {
    array_stride: size_of::<Aabb>() as u64,
    step_mode: VertexStepMode::Instance,
    attributes: &vertex_attr_array![0 => Float32x3, 1 => Float32x3],
})];

/// What decides a patch's pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Kind {
    pub tier: Tier,
    pub reach: Reach,
    pub cut: bool,
}

impl Kind {
    /// Near kinds come first, so that the depth test has the most to work with.
    pub fn all() -> impl Iterator<Item = Self> {
        let ways = [(Reach::One, false), (Reach::Any, false), (Reach::Any, true)];
        [Tier::Splat, Tier::Average]
            .into_iter()
            .flat_map(move |tier| ways.map(|(reach, cut)| Self { tier, reach, cut }))
    }

    /// Its place in [`Self::all`].
    fn order(self) -> usize {
        self.tier as usize * 3 + self.reach as usize + usize::from(self.cut)
    }
}

/// Patches that share a pipeline.
#[derive(Clone, Debug)]
pub(crate) struct Batch {
    pub kind: Kind,
    pub patches: u32,
    instances: Range<u32>,
    /// How many patches an instance has room for. The last of a run collapses those that it does not need.
    instance_size: u32,
}

impl Batch {
    pub fn draw(&self, pass: &mut wgpu::RenderPass) {
        pass.draw_indexed(0..self.instance_size * PATCH_TRIANGLES * 3, 0, self.instances.clone());
    }
}

/// What instances depend on, besides their runs.
pub(crate) struct Context<'a> {
    pub resident: &'a ResidentBlocks,
    /// For each run.
    pub ready: &'a [Ready],
    pub placement: &'a Placement,
    pub splat_range: f32,
    pub debug_view: Option<DebugView>,
}

/// The one mesh that all terrain is drawn with: a patch, many times over.
pub(crate) struct PatchMesh {
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
}

impl PatchMesh {
    pub fn new(device: &wgpu::Device) -> Self {
        let (corners, triangles) = patch_mesh();
        let (mut vertices, mut indices) = (Vec::new(), Vec::new());
        for member in 0..LARGEST_INSTANCE {
            indices.extend(triangles.as_flattened().iter().map(|index| index + vertices.len() as u16));
            vertices.extend(corners.map(|it| Vertex { along: it.along, to_parent: it.to_parent, member }));
        }
        Self {
            vertices: pipeline::filled(device, "escarp patch", &vertices, BufferUsages::VERTEX),
            indices: pipeline::filled(device, "escarp patch", &indices, BufferUsages::INDEX),
        }
    }

    pub fn bind(&self, pass: &mut wgpu::RenderPass, instances: &wgpu::Buffer) {
        pass.set_vertex_buffer(0, instances.slice(..));
        pass.set_vertex_buffer(1, self.vertices.slice(..));
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint16);
    }
}

/// The runs' boxes, for the debug view.
pub(crate) fn boxes(device: &wgpu::Device, runs: &[Run]) -> wgpu::Buffer {
    let corners: Vec<_> = runs.iter().map(|run| [run.aabb.min, run.aabb.max]).collect();
    pipeline::filled(device, "escarp patch bounds", &corners, BufferUsages::VERTEX)
}

/// One view's instances.
pub(crate) struct Batches {
    pub buffer: wgpu::Buffer,
    /// For each kind: its runs, each as its first instance and its length.
    sorted: [Vec<(Instance, u32)>; 6],
    instances: Vec<Instance>,
    /// For each level of the maps.
    eyes: Vec<Vec2>,
}

impl Batches {
    pub fn new(device: &wgpu::Device) -> Self {
        Self {
            buffer: instance_buffer(device, 1024),
            sorted: Default::default(),
            instances: Vec::new(),
            eyes: Vec::new(),
        }
    }

    /// Keeps the runs' order within each batch, and leaves out empty batches.
    pub fn fill(&mut self, device: &wgpu::Device, queue: &wgpu::Queue, runs: &[Run], context: &Context) -> Vec<Batch> {
        self.sort(runs, context);
        self.instances.clear();
        let kinds = Kind::all().zip(&self.sorted).filter(|(_, runs)| !runs.is_empty());
        let batches = kinds.map(|(kind, runs)| split(kind, runs, &mut self.instances)).collect();
        if self.buffer.size() < size_of_val(&self.instances[..]) as u64 {
            self.buffer = instance_buffer(device, 2 * self.instances.len());
        }
        queue.write_buffer(&self.buffer, 0, bytemuck::cast_slice(&self.instances));
        batches
    }

    fn sort(&mut self, runs: &[Run], context: &Context) {
        let placement = context.placement;
        self.sorted.iter_mut().for_each(Vec::clear);
        self.eyes.clear();
        self.eyes.extend((0..=placement.last_level).map(|last| placement.eye_in_windows(last)));
        for (run, &Ready { least_level, has_weights }) in runs.iter().zip(context.ready) {
            let Some(start) = context.resident.start_of(run.block) else { continue };
            let (nearest, farthest) = (run.aabb.nearest(), run.aabb.farthest());
            let tier = if has_weights { Tier::at(nearest, context.splat_range) } else { Tier::Average };
            let is_one = !run.cut && placement.sole_level(nearest, farthest, least_level.into()).is_some();
            let kind = Kind { tier, reach: if is_one { Reach::One } else { Reach::Any }, cut: run.cut };
            let last_level = placement.last_level_within(farthest).max(least_level.into()) as usize;
            let instance = Instance {
                first: start + run.patches.start,
                count: 0,
                last_level: last_level as u16,
                maps: [self.eyes[last_level.min(self.eyes.len() - 1)], placement.limits(least_level)],
                debug_colour: context.debug_view.map_or([0; 4], |view| debug_colour(view, run, tier)),
            };
            self.sorted[kind.order()].push((instance, run.patches.len() as u32));
        }
    }
}

/// Cuts runs into instances of half their mean length. So their number does not grow with the patches', and few
/// places in them go unused.
fn split(kind: Kind, runs: &[(Instance, u32)], instances: &mut Vec<Instance>) -> Batch {
    let patches: u32 = runs.iter().map(|(_, length)| length).sum();
    let instance_size = (patches / runs.len() as u32 / 2).clamp(1, LARGEST_INSTANCE);
    let first = instances.len() as u32;
    for &(mut instance, mut left) in runs {
        while left > 0 {
            let count = left.min(instance_size);
            instances.push(Instance { count: count as u16, ..instance });
            (instance.first, left) = (instance.first + count, left - count);
        }
    }
    Batch { kind, patches, instances: first..instances.len() as u32, instance_size }
}

fn instance_buffer(device: &wgpu::Device, capacity: usize) -> wgpu::Buffer {
    pipeline::buffer(device, "escarp patch instances", capacity * size_of::<Instance>(), BufferUsages::VERTEX)
}

/// With an alpha of 255, the shader colours each patch by its level instead.
fn debug_colour(view: DebugView, run: &Run, tier: Tier) -> [u8; 4] {
    use crate::legend::{AMBER, BLUE, GREEN, RED};
    let [red, green, blue] = match view {
        DebugView::Lod => return [0, 0, 0, 255],
        DebugView::Visibility if run.visibility == Visibility::Inside => GREEN,
        DebugView::Visibility => AMBER,
        DebugView::Material if tier == Tier::Splat => RED,
        DebugView::Material => BLUE,
        _ => [225; 3],
    };
    [red, green, blue, 0]
}
