//! A frame of props that is ready to draw.

use std::ops::Range;

use super::calls::{Calls, Run};
use crate::gpu::recorder::Pass;
use crate::renderer::draw::Facing;
use crate::{DrawCounters, DrawInfo};

#[derive(Clone, Debug)]
pub(crate) struct PropDraw {
    pub counters: DrawCounters,
    /// The lamps and the shadow maps.
    pub nearby: wgpu::BindGroup,
    pub(super) maps: wgpu::BindGroup,
    pub(super) calls: Calls,
    pub(super) facing: Facing,
    /// The draws that never discard a pixel, and all the others.
    pub(super) lists: [Range<usize>; 2],
    /// What goes before the terrain, and what after it.
    pub(super) steps: [Vec<Run>; 2],
    pub(super) outlines: Option<(wgpu::RenderPipeline, wgpu::Buffer, u32)>,
}

impl PropDraw {
    pub(super) fn bind(&self, pass: &mut Pass) {
        pass.set_bind_group(1, &self.maps, &[]);
        pass.set_bind_group(2, &self.nearby, &[]);
    }

    pub fn has_near(&self) -> bool {
        !self.steps[0].is_empty()
    }

    pub fn has_distant(&self) -> bool {
        !self.steps[1].is_empty() || self.outlines.is_some()
    }

    pub fn record_near(&self, pass: &mut Pass, environment: &wgpu::BindGroup) {
        self.record(pass, environment, &self.steps[0]);
    }

    /// Any outlines go over them.
    pub fn record_distant(&self, pass: &mut Pass, environment: &wgpu::BindGroup) {
        self.record(pass, environment, &self.steps[1]);
        if let Some((pipeline, ends, count)) = &self.outlines
            && pass.admits(|| DrawInfo::new("outlines", 1, 0))
        {
            pass.set_pipeline(pipeline);
            pass.set_vertex_buffer(0, ends.slice(..));
            pass.draw(0..*count, 0..1);
        }
    }

    fn record(&self, pass: &mut Pass, environment: &wgpu::BindGroup, runs: &[Run]) {
        pass.set_bind_group(0, environment, &[]);
        self.bind(pass);
        runs.iter().for_each(|run| self.calls.record(pass, run));
    }
}
