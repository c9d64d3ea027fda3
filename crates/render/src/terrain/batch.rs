//! Turns a patch list into instances of one mesh, in a few runs that each take one draw.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use escarp_material::Tier;
use escarp_quadtree::{Patch, Visibility, patch_mesh};
use escarp_shaders::Reach;
use escarp_tiles::TILE_CELLS;
use glam::{IVec2, Vec2, Vec3};
use wgpu::util::DeviceExt;
use wgpu::{BufferUsages, VertexBufferLayout, VertexStepMode, vertex_attr_array};

use crate::DebugView;
use crate::gpu::pipeline;
use crate::terrain::clipmap::placement::Placement;
use crate::terrain::clipmap::surface_maps::Ready;
use crate::terrain::height_atlas::Lease;

/// The per-instance part of `PatchVertex` in `shaders/patch.wgsl`, then what the debug views and lamps need.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Instance {
    corner_and_step: [i16; 4],
    from_eye_stride_and_layer: [i32; 4],
    morph: f32,
    debug_colour: [u8; 4],
    maps: [Vec2; 2],
    lamps: u32,
    bounds: [Vec3; 2],
}

pub(crate) const PATCH_BUFFERS: [Option<VertexBufferLayout>; 2] = [
    Some(VertexBufferLayout {
        array_stride: size_of::<Instance>() as u64,
        step_mode: VertexStepMode::Instance,
        attributes: &vertex_attr_array![1 => Sint16x4, 2 => Sint32x4, 3 => Float32, 4 => Unorm8x4, 5 => Float32x4, 6 => Uint32],
    }),
    Some(VertexBufferLayout {
        array_stride: size_of::<[i32; 4]>() as u64,
        step_mode: VertexStepMode::Vertex,
        attributes: &vertex_attr_array![0 => Sint32x4],
    }),
];

pub(crate) const BOUNDS_BUFFERS: [Option<VertexBufferLayout>; 1] = [Some(VertexBufferLayout {
    array_stride: size_of::<Instance>() as u64,
    step_mode: VertexStepMode::Instance,
    attributes: &[corner_attribute(0), corner_attribute(1)],
})];

const fn corner_attribute(corner: usize) -> wgpu::VertexAttribute {
    let offset = (std::mem::offset_of!(Instance, bounds) + corner * size_of::<Vec3>()) as u64;
    wgpu::VertexAttribute { format: wgpu::VertexFormat::Float32x3, offset, shader_location: corner as u32 }
}

/// What decides a patch's pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Kind {
    pub tier: Tier,
    pub reach: Reach,
    pub cut: bool,
}

impl Kind {
    pub fn all() -> impl Iterator<Item = Self> {
        let ways = [(Reach::One, false), (Reach::Any, false), (Reach::Any, true)];
        [Tier::Splat, Tier::Average]
            .into_iter()
            .flat_map(move |tier| ways.map(|(reach, cut)| Self { tier, reach, cut }))
    }

    /// Near kinds come first, so that the depth test has the most to work with.
    fn order(self) -> usize {
        self.tier as usize * 3 + self.reach as usize + usize::from(self.cut)
    }
}

/// Patches that share a pipeline.
#[derive(Clone, Debug)]
pub(crate) struct Batch {
    pub kind: Kind,
    pub instances: Range<u32>,
}

/// What instances depend on, besides their patches.
pub(crate) struct Context<'a> {
    pub tiles: &'a Lease,
    /// For each patch.
    pub ready: &'a [Ready],
    /// For each patch, if there are any lamps.
    pub lamps: &'a [u32],
    pub placement: &'a Placement,
    pub anchor: IVec2,
    pub splat_range: f32,
    pub debug_view: Option<DebugView>,
}

/// The one mesh that every patch is an instance of.
pub(crate) struct PatchMesh {
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
}

impl PatchMesh {
    pub fn new(device: &wgpu::Device) -> Self {
        let (vertices, triangles) = patch_mesh();
        let vertices: Vec<_> = vertices.iter().map(|vertex| [vertex.along, vertex.to_parent]).collect();
        let fill = |contents, usage| {
            device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: Some("escarp patch"),
                contents,
                usage,
            })
        };
        Self {
            vertices: fill(bytemuck::cast_slice(&vertices), BufferUsages::VERTEX),
            indices: fill(bytemuck::cast_slice(&triangles), BufferUsages::INDEX),
        }
    }

    pub fn bind(&self, pass: &mut wgpu::RenderPass, instances: &wgpu::Buffer) {
        pass.set_vertex_buffer(0, instances.slice(..));
        pass.set_vertex_buffer(1, self.vertices.slice(..));
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint16);
    }
}

/// One view's instances.
pub(crate) struct Batches {
    pub instances: wgpu::Buffer,
    sorted: [(Option<Kind>, Vec<Instance>); 6],
}

impl Batches {
    pub fn new(device: &wgpu::Device) -> Self {
        Self { instances: instance_buffer(device, 1024), sorted: Default::default() }
    }

    /// Keeps the patches' order within each batch, and leaves out empty batches.
    pub fn fill(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        patches: &[Patch],
        context: &Context,
    ) -> Vec<Batch> {
        self.sorted.iter_mut().for_each(|(.., instances)| instances.clear());
        let (placement, mut ready) = (context.placement, context.ready.iter());
        let mut lamps = context.lamps.iter().copied();

        let eyes: Vec<_> = (0..placement.shape.layers).map(|last| placement.eye_in_windows(last)).collect();
        for run in patches.chunk_by(|a, b| a.tile() == b.tile()) {
            let tile = run[0].tile();
            let to_atlas = context.tiles[&tile].as_ivec2() - (tile.at * TILE_CELLS).as_ivec2();
            for (patch, &Ready { least_layer, has_weights }) in run.iter().zip(&mut ready) {
                let nearest = patch.aabb.nearest();
                let tier = if has_weights { Tier::at(nearest, context.splat_range) } else { Tier::Average };
                let (corner, farthest) = (patch.corner.as_ivec2(), patch.aabb.farthest());
                let (in_atlas, from_eye) = (corner + to_atlas, (corner << patch.level) - context.anchor);
                let sole_layer = placement.sole_layer(nearest, farthest, least_layer.into()).filter(|_| !patch.cut);
                let reach = if sole_layer.is_some() { Reach::One } else { Reach::Any };
                let last_layer = placement.last_layer_within(farthest).max(least_layer.into()) as usize;
                let kind = Kind { tier, reach, cut: patch.cut };
                let (held, instances) = &mut self.sorted[kind.order()];
                *held = Some(kind);
                instances.push(Instance {
                    corner_and_step: [in_atlas.x, in_atlas.y, patch.step.x, patch.step.y].map(|value| value as i16),
                    from_eye_stride_and_layer: [from_eye.x, from_eye.y, 1 << patch.level, last_layer as i32],
                    maps: [eyes[last_layer.min(eyes.len() - 1)], placement.limits(least_layer)],
                    morph: patch.morph,
                    debug_colour: context.debug_view.map_or([0; 4], |view| debug_colour(view, patch, tier)),
                    lamps: lamps.next().unwrap_or(0),
                    bounds: [patch.aabb.min, patch.aabb.max],
                });
            }
        }
        if self.instances.size() < (patches.len() * size_of::<Instance>()) as u64 {
            self.instances = instance_buffer(device, patches.len() * 3 / 2);
        }
        let mut end = 0;
        let upload = |(kind, instances): &(Option<Kind>, Vec<Instance>)| {
            let kind = kind.filter(|_| !instances.is_empty())?;
            let start = end;
            end += instances.len() as u32;
            let offset = u64::from(start) * size_of::<Instance>() as u64;
            queue.write_buffer(&self.instances, offset, bytemuck::cast_slice(instances));
            Some(Batch { kind, instances: start..end })
        };
        self.sorted.iter().filter_map(upload).collect()
    }
}

fn instance_buffer(device: &wgpu::Device, capacity: usize) -> wgpu::Buffer {
    pipeline::buffer(device, "escarp patch instances", capacity * size_of::<Instance>(), BufferUsages::VERTEX)
}

fn debug_colour(view: DebugView, patch: &Patch, tier: Tier) -> [u8; 4] {
    const RED: [u8; 4] = [235, 90, 80, 0];
    const AMBER: [u8; 4] = [245, 180, 60, 0];
    const GREEN: [u8; 4] = [100, 205, 100, 0];
    const BLUE: [u8; 4] = [95, 140, 240, 0];
    const LEVELS: [[u8; 4]; 6] = [RED, AMBER, GREEN, [80, 210, 215, 0], BLUE, [200, 110, 225, 0]];
    match view {
        DebugView::Lod => {
            // Darker for the half step between two levels.
            let is_half_step = patch.step.element_product() != 0;
            LEVELS[patch.level as usize % LEVELS.len()].map(|value| value - value / 5 * u8::from(is_half_step))
        }
        DebugView::Visibility if patch.visibility == Visibility::Inside => GREEN,
        DebugView::Visibility => AMBER,
        DebugView::Material if tier == Tier::Splat => RED,
        DebugView::Material => BLUE,
        _ => [225; 4],
    }
}
