//! Sorts instances into instanced draws, which take one call where the adapter has multi-draw indirect.

use std::ops::Range;

use wgpu::util::DrawIndexedIndirectArgs as Command;
use wgpu::{BufferUsages, VertexBufferLayout, VertexStepMode, vertex_attr_array};

use super::calls::Calls;
use super::instances::Entry;
use super::meshes::{Finish, Meshes};
use crate::gpu::device::MULTI_DRAW;
use crate::gpu::pipeline;

pub(super) const ENTRIES: VertexBufferLayout = VertexBufferLayout {
    array_stride: size_of::<Entry>() as u64,
    step_mode: VertexStepMode::Instance,
    attributes: &vertex_attr_array![8 => Uint32],
};

/// Which shaders an instance needs. In this order, the groups that share a shader are side by side, and share a draw.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Group {
    /// Worth a depth prepass, and perhaps dithered into another level.
    LargeChanging,
    Large,
    Small,
    SmallChanging,
    /// Lit at its vertices.
    Distant,
}

impl Group {
    const ALL: [Self; 5] = [Self::LargeChanging, Self::Large, Self::Small, Self::SmallChanging, Self::Distant];
}

/// What instances must share to share a draw.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Bucket(u32);

impl Bucket {
    const GROUPS: u32 = Group::ALL.len() as u32;

    #[inline]
    pub fn new(mesh: u32, is_mirrored: bool, group: Group) -> Self {
        Self((mesh * 2 + u32::from(is_mirrored)) * Self::GROUPS + group as u32)
    }

    /// A shadow map draws both sides, and all of a mesh's instances alike.
    #[inline]
    pub fn of_casters(mesh: u32) -> Self {
        Self::new(mesh, false, Group::Large)
    }

    pub fn index(self) -> u32 {
        self.0
    }

    fn mesh(self) -> u32 {
        self.0 / Self::GROUPS / 2
    }

    fn is_mirrored(self) -> bool {
        self.0 / Self::GROUPS % 2 == 1
    }

    fn group(self) -> Group {
        Group::ALL[(self.0 % Self::GROUPS) as usize]
    }
}

/// One frame's draws, for its picture and its shadow maps. Each of those is a batch: its buckets are filled in any
/// order, it is closed, and then its draws are listed.
#[derive(Default)]
pub(super) struct DrawList {
    /// By their indices, and those that the open batch has asked for.
    buckets: Vec<Vec<Entry>>,
    used: Vec<Bucket>,
    /// Where the buckets of the last batch are among the entries.
    batch: Vec<(Bucket, Range<u32>)>,
    entries: Vec<Entry>,
    commands: Vec<Command>,
    /// What the instance buffer holds.
    uploaded: Vec<Entry>,
    instance_buffer: Option<wgpu::Buffer>,
    indirect_buffer: Option<wgpu::Buffer>,
}

impl DrawList {
    #[inline]
    pub fn bucket(&mut self, bucket: Bucket) -> &mut Vec<Entry> {
        let index = bucket.index() as usize;
        if index >= self.buckets.len() {
            self.buckets.resize_with(index + 1, Vec::new);
        }
        if self.buckets[index].is_empty() {
            self.used.push(bucket);
        }
        &mut self.buckets[index]
    }

    pub fn close_batch(&mut self) {
        self.used.sort_unstable();
        self.batch.clear();
        for bucket in self.used.drain(..) {
            let first = self.entries.len() as u32;
            self.entries.append(&mut self.buckets[bucket.index() as usize]);
            if first < self.entries.len() as u32 {
                self.batch.push((bucket, first..self.entries.len() as u32));
            }
        }
    }

    /// Lists the last batch's draws, of whichever `finishes` each group has.
    pub fn list(
        &mut self,
        meshes: &Meshes,
        is_view_mirrored: bool,
        finishes: impl Fn(Group) -> Option<[Finish; 2]>,
    ) -> Range<usize> {
        let first = self.commands.len();
        for (bucket, instances) in &self.batch {
            let Some(finishes) = finishes(bucket.group()) else { continue };
            let indices = meshes.indices(bucket.mesh(), finishes, bucket.is_mirrored() != is_view_mirrored);
            let (index_count, instance_count) = (indices.len() as u32, instances.len() as u32);
            let is_continued = |last: &Command| {
                (last.first_index, last.index_count) == (indices.start, index_count)
                    && last.first_instance + last.instance_count == instances.start
            };
            match self.commands[first..].last_mut() {
                _ if index_count == 0 => {}
                Some(last) if is_continued(last) => last.instance_count += instance_count,
                _ => {
                    let (first_index, first_instance) = (indices.start, instances.start);
                    self.commands.push(Command {
                        index_count,
                        instance_count,
                        first_index,
                        base_vertex: 0,
                        first_instance,
                    });
                }
            }
        }
        first..self.commands.len()
    }

    /// Ends the frame.
    pub fn upload(&mut self, device: &wgpu::Device, queue: &wgpu::Queue, meshes: &Meshes, multi_draw: bool) -> Calls {
        let write = |slot: &mut Option<wgpu::Buffer>, label, bytes: &[u8], usage| {
            slot.take_if(|buffer| buffer.size() < bytes.len() as u64);
            let buffer = slot.get_or_insert_with(|| pipeline::buffer(device, label, bytes.len().max(4096) * 2, usage));
            queue.write_buffer(buffer, 0, bytes);
            buffer.clone()
        };
        let instances = match self.instance_buffer.clone().filter(|_| self.entries == self.uploaded) {
            Some(unchanged) => unchanged,
            None => {
                let entries = bytemuck::cast_slice(&self.entries);
                write(&mut self.instance_buffer, "escarp prop entries", entries, BufferUsages::VERTEX)
            }
        };
        std::mem::swap(&mut self.entries, &mut self.uploaded);
        self.entries.clear();
        let commands = std::mem::take(&mut self.commands);
        let indirect = (multi_draw && device.features().contains(MULTI_DRAW)).then(|| {
            write(
                &mut self.indirect_buffer,
                "escarp prop draws",
                bytemuck::cast_slice(&commands),
                BufferUsages::INDIRECT,
            )
        });
        Calls { vertices: meshes.vertices.clone(), indices: meshes.indices.clone(), instances, indirect, commands }
    }
}
