//! Records Escarp's own passes, so that each has a label and can be timed and inspected.

use std::ops::{Deref, DerefMut};

use wgpu::StoreOp;

pub(crate) use crate::gpu::attachments::{Attachment, Attachments, Holds};
use crate::gpu::inspection::{DrawInfo, Inspection};
use crate::gpu::timer::Timer;

/// An encoder, and whatever watches what goes into it.
pub(crate) struct Recorder<'a> {
    pub encoder: &'a mut wgpu::CommandEncoder,
    pub timer: Option<&'a mut Timer>,
    pub inspection: Option<&'a mut Inspection>,
}

impl<'a> Recorder<'a> {
    pub fn new(encoder: &'a mut wgpu::CommandEncoder) -> Self {
        Self { encoder, timer: None, inspection: None }
    }

    pub fn is_watched(&self) -> bool {
        self.timer.is_some() || self.inspection.is_some()
    }

    /// Has `record` fill a pass.
    pub fn pass<T>(&mut self, label: &'static str, into: Attachments, record: impl FnOnce(&mut Pass) -> T) -> T {
        let colours = [into.colour, into.second].map(|target| {
            let Attachment { view, ops, .. } = target?;
            Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops })
        });
        let depth = into.depth.map(|Attachment { view, mut ops, .. }| {
            // It may be what is shown.
            ops.store = if self.inspection.is_some() { StoreOp::Store } else { ops.store };
            wgpu::RenderPassDepthStencilAttachment { view, depth_ops: Some(ops), stencil_ops: None }
        });
        self.inspection.iter_mut().for_each(|inspection| inspection.begin_pass(label, into));
        let raw = &mut self.encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some(&["escarp ", label].concat()),
            color_attachments: &colours[..colours.iter().flatten().count()],
            depth_stencil_attachment: depth,
            timestamp_writes: self.timer.as_mut().and_then(|timer| timer.writes(label)),
            ..Default::default()
        });
        record(&mut Pass { raw, inspection: self.inspection.as_deref_mut() })
    }
}

/// A pass of Escarp's or of the game's.
pub(crate) struct Pass<'a, 'encoder> {
    raw: &'a mut wgpu::RenderPass<'encoder>,
    inspection: Option<&'a mut Inspection>,
}

impl<'a, 'encoder> Pass<'a, 'encoder> {
    pub fn new(raw: &'a mut wgpu::RenderPass<'encoder>) -> Self {
        Self { raw, inspection: None }
    }

    /// Whether to make a draw. Every draw asks first, and is described only if the frame is being inspected.
    pub fn admits(&mut self, describe: impl FnOnce() -> DrawInfo) -> bool {
        self.inspection.as_mut().is_none_or(|inspection| inspection.admits(describe()))
    }

    /// Names what `record` draws, for a graphics debugger.
    pub fn group(&mut self, label: &str, record: impl FnOnce(&mut Self)) {
        self.push_debug_group(label);
        record(self);
        self.pop_debug_group();
    }

    /// Draws the one triangle of `shaders/gpu/screen.wesl`.
    pub fn cover(&mut self, layer: u32) {
        if self.admits(|| DrawInfo::new("full screen", 1, 1)) {
            self.draw(3 * layer..3 * layer + 3, 0..1);
        }
    }
}

impl<'encoder> Deref for Pass<'_, 'encoder> {
    type Target = wgpu::RenderPass<'encoder>;

    fn deref(&self) -> &Self::Target {
        self.raw
    }
}

impl DerefMut for Pass<'_, '_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.raw
    }
}
