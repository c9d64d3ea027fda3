//! Lists a frame's passes and draws, and leaves out those that come after a chosen one.

use glam::UVec2;

use crate::gpu::attachments::{Attachments, Holds};
use crate::gpu::texture;

/// A place in a frame, for [`Compositor::inspect`](crate::Compositor::inspect) to stop at.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Step {
    /// An index into the frame's [passes](crate::Compositor::passes). Past their end, the frame is whole.
    pub pass: usize,
    /// The index of the last of that pass's draws to be made. Past their end, the pass is whole.
    pub draw: usize,
    /// Whether to show the pass's depth in place of its colour, if it has both.
    pub shows_depth: bool,
}

impl Step {
    /// After the last draw of any frame.
    pub const END: Self = Self { pass: usize::MAX, draw: usize::MAX, shows_depth: false };
}

/// One pass of a frame.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PassInfo {
    /// As in its [`PassTime`](crate::PassTime).
    pub label: &'static str,
    /// Of its targets, in pixels.
    pub size: UVec2,
    /// The format of its colour target. A shadow map has none.
    pub colour: Option<wgpu::TextureFormat>,
    /// The format of its depth target. Post-processing has none.
    pub depth: Option<wgpu::TextureFormat>,
    /// In order.
    pub draws: Vec<DrawInfo>,
}

/// One draw call.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DrawInfo {
    /// What it draws, for people to read.
    pub label: String,
    /// More than one if it is a multi-draw.
    pub meshes: u32,
    /// Of all its meshes.
    pub instances: u32,
    /// Of all its instances, before any is clipped or culled. Lines have none.
    pub triangles: u64,
}

impl DrawInfo {
    /// Of one mesh, which has so many `triangles`.
    pub(crate) fn new(label: impl Into<String>, instances: u32, triangles: u32) -> Self {
        Self { label: label.into(), meshes: 1, instances, triangles: u64::from(instances) * u64::from(triangles) }
    }
}

/// What is noted of a frame while it is recorded.
pub(crate) struct Inspection {
    pub step: Step,
    pub passes: Vec<PassInfo>,
    /// The target to show, once its pass has begun.
    pub shown: Option<(wgpu::TextureView, Holds)>,
}

impl Inspection {
    pub fn new(step: Step) -> Self {
        Self { step, passes: Vec::new(), shown: None }
    }

    pub fn begin_pass(&mut self, label: &'static str, Attachments { colour, depth, .. }: Attachments) {
        let (colour, depth) = (colour.map(|it| (it.view, it.holds)), depth.map(|it| (it.view, it.holds)));
        let shown = if self.step.shows_depth { depth.or(colour) } else { colour.or(depth) };
        if self.passes.len() == self.step.pass {
            self.shown = shown.map(|(view, holds)| (view.clone(), holds));
        }
        let size = shown.map_or(UVec2::ZERO, |(view, _)| texture::size(view));
        let [colour, depth] = [colour, depth].map(|target| target.map(|(view, _)| view.texture().format()));
        self.passes.push(PassInfo { label, size, colour, depth, draws: Vec::new() });
    }

    /// Lists a draw of the latest pass, and says whether to make it.
    pub fn admits(&mut self, draw: DrawInfo) -> bool {
        let pass = self.passes.len() - 1;
        let draws = &mut self.passes[pass].draws;
        draws.push(draw);
        (pass, draws.len() - 1) <= (self.step.pass, self.step.draw)
    }
}
