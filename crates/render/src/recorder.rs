//! Begins Escarp's own passes, so that each has a label and can be timed.

use escarp_quadtree::View;
use wgpu::{LoadOp, Operations, StoreOp};

use crate::timer::Timer;

/// What a pass draws into.
#[derive(Clone, Copy, Default)]
pub(crate) struct Attachments<'a> {
    pub colour: Option<(&'a wgpu::TextureView, LoadOp<wgpu::Color>)>,
    pub depth: Option<(&'a wgpu::TextureView, Operations<f32>)>,
}

impl<'a> Attachments<'a> {
    pub fn cleared(colour: &'a wgpu::TextureView, background: wgpu::Color) -> Self {
        Self { colour: Some((colour, LoadOp::Clear(background))), depth: None }
    }

    /// Clears `depth` to the far plane of `view`, and does not keep it.
    pub fn with_depth(self, depth: &'a wgpu::TextureView, view: &View) -> Self {
        let load = LoadOp::Clear((!view.is_reversed()).into());
        Self { depth: Some((depth, Operations { load, store: StoreOp::Discard })), ..self }
    }

    /// For one of several passes that together do the work of this one.
    pub fn split(mut self, is_first: bool, is_last: bool) -> Self {
        if let Some((_, load)) = self.colour.as_mut().filter(|_| !is_first) {
            *load = LoadOp::Load;
        }
        if let Some((_, Operations { load, store })) = &mut self.depth {
            *load = if is_first { *load } else { LoadOp::Load };
            *store = if is_last { *store } else { StoreOp::Store };
        }
        self
    }
}

/// An encoder, and whatever watches what goes into it.
pub(crate) struct Recorder<'a> {
    pub encoder: &'a mut wgpu::CommandEncoder,
    pub timer: Option<&'a mut Timer>,
}

impl<'a> Recorder<'a> {
    pub fn new(encoder: &'a mut wgpu::CommandEncoder) -> Self {
        Self { encoder, timer: None }
    }

    pub fn is_watched(&self) -> bool {
        self.timer.is_some()
    }

    pub fn begin(&mut self, label: &'static str, Attachments { colour, depth }: Attachments) -> wgpu::RenderPass<'_> {
        let colour = colour.map(|(view, load)| {
            let ops = Operations { load, store: StoreOp::Store };
            Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops })
        });
        self.encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some(&["escarp ", label].concat()),
            color_attachments: colour.as_slice(),
            depth_stencil_attachment: depth.map(|(view, ops)| wgpu::RenderPassDepthStencilAttachment {
                view,
                depth_ops: Some(ops),
                stencil_ops: None,
            }),
            timestamp_writes: self.timer.as_mut().and_then(|timer| timer.writes(label)),
            ..Default::default()
        })
    }
}
