//! The far forest: scattered trees past where their triangles are drawn, as impostors, with no object for each.
//!
//! [`stands`] of them are packed into pages of [`records`] in a texture. A frame culls stands, and draws the pages that
//! are left as instances, with a call for each step of their [`thinning`]. The vertex shader does the rest.

mod impostors;
mod records;
mod stands;
mod thinning;

use std::ops::Range;
use std::sync::Arc;

use escarp_material::Swatch;
use escarp_quadtree::PatchGrain;
use escarp_scene::Box3;
use wgpu::BindingResource::{Sampler, TextureView};
use wgpu::{BufferUsages, VertexBufferLayout, VertexStepMode, vertex_attr_array};

pub(super) use impostors::Impostors;
use stands::{Season, Stands};
pub(super) use thinning::Thinning;
use thinning::{MOST_HALVINGS, places_left};

use super::frame::PropFrame;
use super::instances::{InstanceTexture, Slots};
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
    /// The pages that this frame draws, by how many times their trees are halved; and all those in the buffer.
    seen: [Vec<u32>; MOST_HALVINGS + 1],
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
        let &PropFrame { seen, selection, .. } = frame;
        let thinning @ Thinning { reach, .. } = Thinning::of(woods, frame);
        let distance = |bounds: Box3| selection.origin.clamp(bounds.min, bounds.max).distance(selection.origin);
        let may_see = |bounds: Box3| distance(bounds) < reach && seen.visible.may_see(bounds, selection);
        let season = Season { woods, census: seen.population.census(), swatches, selection, reach };
        match selection.settled || self.stands.is_new() && selection.pyramid.is_whole() {
            true => self.stands.grow_fully(&mut self.texture, &season, may_see),
            false => self.stands.grow(&mut self.texture, &season),
        }
        self.texture.upload(&gpu.device, encoder);

        // A GPU draws a page sooner than a CPU could cull it.
        let tests_pages = advice::grain_for(&gpu.adapter) == PatchGrain::Patches;
        self.seen.iter_mut().for_each(Vec::clear);
        let mut add = |bounds: Box3, pages: &[u32]| self.seen[thinning.halvings_at(distance(bounds))].extend(pages);
        for stand in &self.stands.kept {
            let Some(bounds) = stand.bounds.filter(|&bounds| may_see(bounds)) else { continue };
            if tests_pages {
                let pages = stand.slots.pages().iter().zip(&stand.page_bounds);
                pages.filter(|&(_, &bounds)| may_see(bounds)).for_each(|(&page, &bounds)| add(bounds, &[page]));
            } else {
                add(bounds, stand.slots.pages());
            }
        }
        self.upload_pages(gpu);
    }

    fn upload_pages(&mut self, gpu: &GpuContext) {
        let pages = self.seen.concat();
        if pages != self.uploaded && !pages.is_empty() {
            let bytes = bytemuck::cast_slice(&pages);
            self.buffer.take_if(|buffer| buffer.size() < bytes.len() as u64);
            let make = || pipeline::buffer(&gpu.device, "escarp forest pages", 2 * bytes.len(), BufferUsages::VERTEX);
            gpu.queue.write_buffer(self.buffer.get_or_insert_with(make), 0, bytes);
            self.uploaded = pages;
        }
    }

    /// `None` if no page is seen. Its group has the models' `layout`, and the picture's `viewpoint`.
    pub fn draw(
        &mut self,
        gpu: &GpuContext,
        layout: &wgpu::BindGroupLayout,
        viewpoint: wgpu::BindingResource,
    ) -> Option<ForestDraw> {
        let counts = self.seen.each_ref().map(|pages| pages.len() as u32);
        let pages = self.buffer.clone().filter(|_| counts.iter().any(|&count| count > 0))?;
        let bound =
            [Sampler(&gpu.trilinear), TextureView(&self.impostors.maps), viewpoint, TextureView(&self.texture.view)];
        let group = self.group.bind(&gpu.device, "escarp far forest", layout, bound);
        Some(ForestDraw { group, indices: self.impostors.indices.clone(), pages, counts })
    }
}

/// A frame of the far forest that is ready to draw.
#[derive(Clone, Debug)]
pub(super) struct ForestDraw {
    group: wgpu::BindGroup,
    indices: wgpu::Buffer,
    pages: wgpu::Buffer,
    /// Of the pages whose trees are halved no times, once, and so on.
    counts: [u32; MOST_HALVINGS + 1],
}

impl ForestDraw {
    pub fn triangles(&self) -> u64 {
        self.calls().map(|(cards, pages)| 2 * u64::from(cards) * pages.len() as u64).sum()
    }

    /// For each, the cards of a page, and the pages.
    pub fn calls(&self) -> impl Iterator<Item = (u32, Range<u32>)> {
        let pages = self.counts.iter().scan(0, |end, count| Some(std::mem::replace(end, *end + count)..*end));
        (0..).map(places_left).zip(pages).filter(|(_, pages)| !pages.is_empty())
    }

    /// Its bind group takes the place of the models', at the index `group`.
    pub fn record(&self, pass: &mut Pass, pipeline: &wgpu::RenderPipeline, group: u32) {
        pass.set_pipeline(pipeline);
        pass.set_bind_group(group, &self.group, &[]);
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint16);
        pass.set_vertex_buffer(0, self.pages.slice(..));
        for (cards, pages) in self.calls() {
            if pass.admits(|| DrawInfo::new("impostors", pages.len() as u32, 2 * cards)) {
                pass.draw_indexed(0..6 * cards, 0, pages);
            }
        }
    }
}
