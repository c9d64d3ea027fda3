//! Sorts instances into draws, and makes them with one call where the adapter can.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Mat4};
use wgpu::util::DrawIndexedIndirectArgs as Command;
use wgpu::{BufferUsages, VertexBufferLayout, VertexStepMode, vertex_attr_array};

use super::meshes::{Finish, Meshes};
use crate::gpu::pipeline;
use crate::gpu::recorder::Pass;
use crate::renderer::shared::Shared;
use crate::{DrawCounters, DrawInfo};

/// Without the first, wgpu makes a call for each draw itself.
pub(crate) const MULTI_DRAW: wgpu::Features =
    wgpu::Features::MULTI_DRAW_INDIRECT_COUNT.union(wgpu::Features::INDIRECT_FIRST_INSTANCE);

/// `Instance` in `shaders/model.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Instance {
    pub rows: [[f32; 4]; 3],
    pub lift: f32,
    pub share: f32,
    pub luck: f32,
    pub lamps_or_face: u32,
}

pub(super) const INSTANCES: VertexBufferLayout = VertexBufferLayout {
    array_stride: size_of::<Instance>() as u64,
    step_mode: VertexStepMode::Instance,
    attributes: &vertex_attr_array![6 => Float32x4, 7 => Float32x4, 8 => Float32x4, 9 => Float32x3, 10 => Uint32],
};

impl Instance {
    pub fn new(transform: Affine3A, lamps_or_face: u32) -> Self {
        let [x, y, z, _] = Mat4::from(transform).transpose().to_cols_array_2d();
        Self { rows: [x, y, z], lift: 0.0, share: 1.0, luck: 0.0, lamps_or_face }
    }
}

/// What instances must share to share a draw.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Bucket {
    /// The caller's own, under 256.
    pub group: u32,
    pub mesh: u32,
    pub is_mirrored: bool,
}

impl Bucket {
    fn bits(self) -> u32 {
        self.group << 24 | self.mesh << 1 | u32::from(self.is_mirrored)
    }

    fn from_bits(bits: u32) -> Self {
        Self { group: bits >> 24, mesh: bits << 8 >> 9, is_mirrored: bits & 1 > 0 }
    }
}

/// Gathers instances in any order.
#[derive(Default)]
pub(super) struct Sorter {
    /// A bucket, a rank within it, and an index into `added`.
    keys: Vec<u128>,
    added: Vec<Instance>,
    sorted: Vec<Instance>,
    buckets: Vec<(Bucket, Range<u32>)>,
    commands: Vec<Command>,
    buffers: [Option<wgpu::Buffer>; 2],
}

impl Sorter {
    pub fn clear(&mut self) {
        self.keys.clear();
        self.added.clear();
        self.commands.clear();
    }

    #[inline]
    pub fn add(&mut self, bucket: Bucket, rank: u64, instance: Instance) {
        self.keys.push(u128::from(bucket.bits()) << 96 | u128::from(rank) << 32 | self.added.len() as u128);
        self.added.push(instance);
    }

    /// Whatever does not fit the device's largest buffer goes undrawn.
    pub fn sort(&mut self, device: &wgpu::Device) {
        self.keys.sort_unstable();
        self.keys.truncate(device.limits().max_buffer_size.min(u32::MAX.into()) as usize / size_of::<Instance>());
        self.sorted.clear();
        self.buckets.clear();
        for run in self.keys.chunk_by(|a, b| a >> 96 == b >> 96) {
            let first = self.sorted.len() as u32;
            self.sorted.extend(run.iter().map(|&key| self.added[key as u32 as usize]));
            self.buckets.push((Bucket::from_bits((run[0] >> 96) as u32), first..self.sorted.len() as u32));
        }
    }

    /// Lists a draw for each bucket, of whichever `finishes` it gives for the bucket's group.
    pub fn list(&mut self, meshes: &Meshes, finishes: impl Fn(u32) -> Option<[Finish; 2]>) -> Range<usize> {
        let first = self.commands.len();
        let command = |(bucket, instances): &(Bucket, Range<u32>)| {
            let indices = meshes.indices(bucket.mesh, finishes(bucket.group)?, bucket.is_mirrored);
            (!indices.is_empty()).then(|| Command {
                index_count: indices.len() as u32,
                instance_count: instances.len() as u32,
                first_index: indices.start,
                base_vertex: 0,
                first_instance: instances.start,
            })
        };
        self.commands.extend(self.buckets.iter().filter_map(command));
        first..self.commands.len()
    }

    pub fn upload(&mut self, Shared { device, queue, .. }: &Shared, meshes: &Meshes, multi_draw: bool) -> Calls {
        let write = |slot: &mut Option<wgpu::Buffer>, label, bytes: &[u8], usage| {
            slot.take_if(|buffer| buffer.size() < bytes.len() as u64);
            let size = bytes.len().max(4096).next_power_of_two().min(device.limits().max_buffer_size as usize);
            let buffer = slot.get_or_insert_with(|| pipeline::buffer(device, label, size, usage));
            queue.write_buffer(buffer, 0, bytes);
            buffer.clone()
        };
        let [instances, indirect] = &mut self.buffers;
        let is_indirect = multi_draw && device.features().contains(MULTI_DRAW);
        Calls {
            meshes: [meshes.vertices.clone(), meshes.indices.clone()],
            instances: write(
                instances,
                "escarp prop instances",
                bytemuck::cast_slice(&self.sorted),
                BufferUsages::VERTEX,
            ),
            indirect: is_indirect.then(|| {
                write(indirect, "escarp prop draws", bytemuck::cast_slice(&self.commands), BufferUsages::INDIRECT)
            }),
            commands: self.commands.clone(),
        }
    }
}

/// Draws that share a pipeline.
#[derive(Clone, Debug)]
pub(super) struct Run {
    pub label: &'static str,
    pub pipeline: wgpu::RenderPipeline,
    /// From [`Sorter::list`].
    pub list: Range<usize>,
}

/// Draws that are ready to record.
#[derive(Clone, Debug)]
pub(super) struct Calls {
    /// Vertices and indices.
    meshes: [wgpu::Buffer; 2],
    instances: wgpu::Buffer,
    indirect: Option<wgpu::Buffer>,
    commands: Vec<Command>,
}

impl Calls {
    /// Adds the calls and the triangles of a `run` to `counters`.
    pub fn count(&self, Run { list, .. }: &Run, counters: &mut DrawCounters) {
        counters.draw_calls += list.len().min(if self.indirect.is_some() { 1 } else { usize::MAX }) as u32;
        counters.object_triangles += triangles(&self.commands[list.clone()]);
    }

    pub fn record(&self, pass: &mut Pass, Run { label, pipeline, list }: &Run) {
        if list.is_empty() {
            return;
        }
        pass.set_pipeline(pipeline);
        pass.set_vertex_buffer(0, self.instances.slice(..));
        pass.set_vertex_buffer(1, self.meshes[0].slice(..));
        pass.set_index_buffer(self.meshes[1].slice(..), wgpu::IndexFormat::Uint32);
        let commands = &self.commands[list.clone()];
        if let Some(indirect) = &self.indirect {
            if pass.admits(|| describe(label, commands)) {
                let offset = list.start * size_of::<Command>();
                pass.multi_draw_indexed_indirect(indirect, offset as u64, list.len() as u32);
            }
            return;
        }
        for &command @ Command { first_index, index_count, first_instance, instance_count, .. } in commands {
            if pass.admits(|| describe(label, &[command])) {
                let instances = first_instance..first_instance + instance_count;
                pass.draw_indexed(first_index..first_index + index_count, 0, instances);
            }
        }
    }
}

fn describe(label: &str, commands: &[Command]) -> DrawInfo {
    DrawInfo {
        label: label.into(),
        meshes: commands.len() as u32,
        instances: commands.iter().map(|it| it.instance_count).sum(),
        triangles: triangles(commands),
    }
}

fn triangles(commands: &[Command]) -> u64 {
    commands.iter().map(|it| u64::from(it.instance_count) * u64::from(it.index_count / 3)).sum()
}
