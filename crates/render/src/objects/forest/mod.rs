//! The far forest: scattered trees past where their triangles are drawn, as impostors, with no object for each.
//!
//! [`stands`] of them are packed into pages of [`records`] in a texture. A frame culls stands, and draws the pages that
//! are left as the instances of one call. The vertex shader does the rest from the eye's position alone.

mod impostors;
mod records;
mod stands;

use std::sync::Arc;

use escarp_material::Swatch;
use escarp_population::Woods;
use escarp_quadtree::PatchGrain;
use escarp_scene::Box3;
use wgpu::BindingResource::{Sampler, TextureView};
use wgpu::{BufferUsages, VertexBufferLayout, VertexStepMode, vertex_attr_array};

pub(super) use impostors::Impostors;
use records::PAGE_TREES;
use stands::{Season, Stands};

use super::frame::PropFrame;
use super::instances::{InstanceTexture, Slots};
use super::lod::Handover;
use crate::gpu::bind_group::KeptGroup;
use crate::gpu::context::GpuContext;
use crate::gpu::pipeline;
use crate::gpu::recorder::Pass;
use crate::gpu::texture;
use crate::terrain::advice;
use crate::{DrawCounters, DrawInfo};

pub(super) const PAGES: VertexBufferLayout = VertexBufferLayout {
    array_stride: size_of::<u32>() as u64,
    step_mode: VertexStepMode::Instance,
    attributes: &vertex_attr_array![0 => Uint32],
};

/// A forest ends where the radius of its largest trees spans this many pixels.
const LEAST_PIXELS: f64 = 4.0;
/// In metres.
const FARTHEST: f64 = 5000.0;

/// Metres from the eye at which the last of `woods` has merged into the ground.
pub(super) fn reach(woods: &Woods, frame: &PropFrame) -> f64 {
    let detail = &frame.selection.detail;
    let in_sight = woods.radius * f64::from(detail.focal_length()) / LEAST_PIXELS;
    let reach = if detail.is_orthographic() { FARTHEST } else { in_sight.min(FARTHEST) };
    (reach * f64::from(frame.plant_detail())).min(woods.reach).max(2.0 * f64::from(Handover::of(frame).distance))
}

/// What one view keeps of the far forest.
pub(super) struct Forest {
    impostors: Arc<Impostors>,
    /// What its trees take the ground's colour from.
    swatches: Arc<[Swatch]>,
    texture: InstanceTexture,
    group: KeptGroup,
    /// The texture starts with the kinds.
    _kinds: Option<Slots>,
    stands: Stands,
    /// The pages that this frame draws, and those in the buffer.
    seen: Vec<u32>,
    uploaded: Vec<u32>,
    buffer: Option<wgpu::Buffer>,
}

impl Forest {
    pub fn new(device: &wgpu::Device, impostors: &Arc<Impostors>, frame: &PropFrame) -> Self {
        let mut texture = InstanceTexture::new(device);
        let (group, stands, seen, uploaded, buffer) = Default::default();
        let _kinds = texture.add(impostors.kinds.iter().copied());
        let (impostors, swatches) = (impostors.clone(), frame.palette.swatches.clone());
        Self { impostors, swatches, texture, group, _kinds, stands, seen, uploaded, buffer }
    }

    pub fn suits(&self, impostors: &Arc<Impostors>, frame: &PropFrame) -> bool {
        Arc::ptr_eq(&self.impostors, impostors) && Arc::ptr_eq(&self.swatches, &frame.palette.swatches)
    }

    /// Adds what it holds, and what it still waits for.
    pub fn count(&self, counters: &mut DrawCounters) {
        counters.pending += self.stands.pending() as u32;
        counters.model_bytes += texture::bytes(&self.texture.view) + texture::bytes(&self.impostors.maps);
    }

    /// Brings the stands up to date, and uploads the list of pages that may be seen.
    pub fn update(&mut self, gpu: &GpuContext, encoder: &mut wgpu::CommandEncoder, frame: &PropFrame) {
        profiling::scope!("prepare the far forest");
        let (woods, swatches) = (&self.impostors.woods, &self.swatches);
        let (eye, reach) = (frame.selection.origin, reach(woods, frame));
        let may_see = |bounds: Box3| {
            eye.clamp(bounds.min, bounds.max).distance_squared(eye) < reach * reach
                && frame.seen.visible.may_see(bounds, frame.selection)
        };
        let &PropFrame { seen, selection, .. } = frame;
        let season = Season { woods, census: seen.population.census(), swatches, selection, reach };
        match selection.settled || self.stands.is_new() && selection.pyramid.is_whole() {
            true => self.stands.grow_fully(&mut self.texture, &season, may_see),
            false => self.stands.grow(&mut self.texture, &season),
        }
        self.texture.upload(&gpu.device, encoder);

        // A GPU draws a page sooner than a CPU could cull it.
        let tests_pages = advice::grain_for(&gpu.adapter) == PatchGrain::Patches;
        self.seen.clear();
        for stand in self.stands.kept.iter().filter(|stand| stand.bounds.is_some_and(may_see)) {
            let pages = stand.slots.pages().iter().zip(&stand.page_bounds);
            self.seen.extend(pages.filter(|&(_, &bounds)| !tests_pages || may_see(bounds)).map(|(page, _)| page));
        }
        if self.seen != self.uploaded && !self.seen.is_empty() {
            let bytes = bytemuck::cast_slice(&self.seen);
            self.buffer.take_if(|buffer| buffer.size() < bytes.len() as u64);
            let make = || pipeline::buffer(&gpu.device, "escarp forest pages", 2 * bytes.len(), BufferUsages::VERTEX);
            gpu.queue.write_buffer(self.buffer.get_or_insert_with(make), 0, bytes);
            self.uploaded.clone_from(&self.seen);
        }
    }

    /// `None` if no page is seen. Its group has the models' `layout`, and the picture's `viewpoint`.
    pub fn draw(
        &mut self,
        gpu: &GpuContext,
        layout: &wgpu::BindGroupLayout,
        viewpoint: wgpu::BindingResource,
    ) -> Option<ForestDraw> {
        let pages = self.buffer.clone().filter(|_| !self.seen.is_empty())?;
        let bound =
            [Sampler(&gpu.trilinear), TextureView(&self.impostors.maps), viewpoint, TextureView(&self.texture.view)];
        let group = self.group.bind(&gpu.device, "escarp far forest", layout, bound);
        Some(ForestDraw { group, indices: self.impostors.indices.clone(), pages, count: self.seen.len() as u32 })
    }
}

/// A frame of the far forest that is ready to draw.
#[derive(Clone, Debug)]
pub(super) struct ForestDraw {
    group: wgpu::BindGroup,
    indices: wgpu::Buffer,
    pages: wgpu::Buffer,
    count: u32,
}

impl ForestDraw {
    pub fn triangles(&self) -> u64 {
        2 * PAGE_TREES as u64 * u64::from(self.count)
    }

    /// Its bind group takes the place of the models', at the index `group`.
    pub fn record(&self, pass: &mut Pass, pipeline: &wgpu::RenderPipeline, group: u32) {
        if pass.admits(|| DrawInfo::new("impostors", self.count, 2 * PAGE_TREES as u32)) {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(group, &self.group, &[]);
            pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint16);
            pass.set_vertex_buffer(0, self.pages.slice(..));
            pass.draw_indexed(0..6 * PAGE_TREES as u32, 0, 0..self.count);
        }
    }
}
