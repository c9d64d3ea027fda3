//! Draws that are ready to record.

use std::ops::Range;

use wgpu::util::DrawIndexedIndirectArgs as Command;

use crate::gpu::recorder::Pass;
use crate::{DrawCounters, DrawInfo};

/// Draws that share a pipeline.
#[derive(Clone, Debug)]
pub(super) struct PropPass {
    pub label: &'static str,
    pub pipeline: wgpu::RenderPipeline,
    /// From [`DrawList::list`](super::draw_list::DrawList::list).
    pub list: Range<usize>,
}

/// All of a frame's draws.
#[derive(Clone, Debug)]
pub(super) struct Calls {
    pub vertices: wgpu::Buffer,
    pub indices: wgpu::Buffer,
    pub instances: wgpu::Buffer,
    pub indirect: Option<wgpu::Buffer>,
    pub commands: Vec<Command>,
}

impl Calls {
    /// Adds the calls and the triangles of a `step` to `counters`.
    pub fn count(&self, PropPass { list, .. }: &PropPass, counters: &mut DrawCounters) {
        counters.draw_calls += list.len().min(if self.indirect.is_some() { 1 } else { usize::MAX }) as u32;
        counters.object_triangles += triangles(&self.commands[list.clone()]);
    }

    pub fn record(&self, pass: &mut Pass, PropPass { label, pipeline, list }: &PropPass) {
        if list.is_empty() {
            return;
        }
        pass.set_pipeline(pipeline);
        pass.set_vertex_buffer(0, self.instances.slice(..));
        pass.set_vertex_buffer(1, self.vertices.slice(..));
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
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
