//! Casts the terrain's sun shadows on the GPU. `shaders/lighting/shadow_heights.wesl` has the method.

use escarp_shaders::{Program, ShadowPass};
use glam::UVec2;
use wgpu::BindingResource::{Sampler, TextureView};
use wgpu::TextureFormat;

use crate::Targets;
use crate::gpu::pipeline::{self, Recipe, Slot};
use crate::gpu::recorder::{Attachments, Holds, Recorder};
use crate::gpu::texture;
use crate::lighting::pages::PageMaps;
use crate::lighting::shape::LightShape;
use crate::lighting::sweep::{self, Sweep, SweepUniform};
use crate::lighting::window::CascadeWindow;

const LIGHT: TextureFormat = TextureFormat::Rgba8Unorm;
/// The bits of two floats, since WebGL 2 need not draw into a float format.
const BLOCKS: TextureFormat = TextureFormat::Rg32Uint;

/// What all views cast with.
pub(crate) struct ShadowPipelines {
    pub device: wgpu::Device,
    layout: wgpu::BindGroupLayout,
    sampler: wgpu::Sampler,
    /// Stands in for what a pass does not read.
    nothing: wgpu::TextureView,
    reduce: wgpu::RenderPipeline,
    scan: wgpu::RenderPipeline,
    resolve: wgpu::RenderPipeline,
}

impl ShadowPipelines {
    pub fn new(device: &wgpu::Device) -> Self {
        use Slot::{Array, IntegerTexture, Sampler, UnfilteredArray, Uniform};
        let slots = [Uniform, UnfilteredArray, Sampler, Array, IntegerTexture, IntegerTexture];
        let layout = pipeline::layout(device, "escarp shadow heights", &slots);
        let build = |pass, format| {
            Recipe::new(Program::ShadowHeights(pass), &[&layout], Some(Targets::new(format))).build(device)
        };
        Self {
            device: device.clone(),
            sampler: texture::bilinear_sampler(device, wgpu::AddressMode::Repeat),
            nothing: texture::flat(device, "escarp no shadows", UVec2::ONE, BLOCKS, texture::SAMPLED),
            reduce: build(ShadowPass::Reduce, BLOCKS),
            scan: build(ShadowPass::Scan, BLOCKS),
            resolve: build(ShadowPass::Resolve, LIGHT),
            layout,
        }
    }
}

/// One pass over one cascade.
struct Stage {
    label: &'static str,
    pipeline: wgpu::RenderPipeline,
    group: wgpu::BindGroup,
    target: wgpu::TextureView,
    holds: Holds,
}

impl Stage {
    /// Draws the target's north-west corner, up to `size`.
    fn record(&self, recorder: &mut Recorder, size: UVec2) {
        recorder.pass(self.label, Attachments::cleared(&self.target, self.holds, wgpu::Color::TRANSPARENT), |pass| {
            pass.set_scissor_rect(0, 0, size.x, size.y);
            pass.set_pipeline(&self.pipeline);
            pass.set_bind_group(0, &self.group, &[]);
            pass.cover(0);
        });
    }
}

struct CascadePasses {
    uniform: wgpu::Buffer,
    reduce: Stage,
    scan: Stage,
    resolve: Stage,
    /// What it was last cast by.
    sweep: Option<Sweep>,
}

pub(crate) struct ShadowHeights {
    /// The light map, with a layer for each cascade.
    pub map: wgpu::TextureView,
    shape: LightShape,
    layers: Vec<CascadePasses>,
}

impl ShadowHeights {
    pub const PASSES_A_CAST: u32 = 3;

    pub fn new(pipelines: &ShadowPipelines, shape: LightShape, pages: &PageMaps) -> Self {
        let ShadowPipelines { device, layout, sampler, nothing, .. } = pipelines;
        let map = texture::drawn_array(device, "escarp light", LIGHT, UVec2::splat(shape.side), shape.count);
        let blocks = |label| texture::flat(device, label, sweep::most_blocks(shape.side), BLOCKS, texture::DRAWN);
        let reduced = blocks("escarp shadow blocks");
        let scans: Vec<_> = (0..shape.count).map(|_| blocks("escarp shadow scan")).collect();
        let layer = |layer: u32| {
            let uniform =
                pipeline::buffer(device, "escarp sweep", size_of::<SweepUniform>(), wgpu::BufferUsages::UNIFORM);
            let scanned = &scans[layer as usize];
            let coarser = scans.get(layer as usize + 1).unwrap_or(nothing);
            let stage = |label, pipeline: &wgpu::RenderPipeline, earlier, target: &wgpu::TextureView, holds| {
                let bound = [
                    uniform.as_entire_binding(),
                    TextureView(&pages.heights),
                    Sampler(sampler),
                    TextureView(&pages.sky),
                    TextureView(earlier),
                    TextureView(coarser),
                ];
                let group = pipeline::bind(device, "escarp shadow heights", layout, bound);
                Stage { label, pipeline: pipeline.clone(), group, target: target.clone(), holds }
            };
            let light = &texture::one_layer(&map, layer);
            CascadePasses {
                reduce: stage("shadow blocks", &pipelines.reduce, nothing, &reduced, Holds::ShadowBlocks),
                scan: stage("shadow scan", &pipelines.scan, &reduced, scanned, Holds::ShadowBlocks),
                resolve: stage("shadow heights", &pipelines.resolve, scanned, light, Holds::LightMap { layer }),
                uniform,
                sweep: None,
            }
        };
        Self { layers: (0..shape.count).map(layer).collect(), map, shape }
    }

    pub fn bytes(device: &wgpu::Device, shape: LightShape) -> u64 {
        let blocks = BLOCKS.theoretical_memory_footprint(texture::extent(sweep::most_blocks(shape.side)));
        texture::array_bytes(device, LIGHT, shape.side, [shape.count, 1]) + blocks * u64::from(shape.count + 1)
    }

    /// Where a cascade has been cast.
    pub fn window(&self, index: usize) -> Option<CascadeWindow> {
        self.layers[index].sweep.map(|sweep| sweep.window)
    }

    /// Of the cascade at `index` and all finer ones.
    pub fn forget(&mut self, index: usize) {
        self.layers[..=index].iter_mut().for_each(|layer| layer.sweep = None);
    }

    /// The next coarser cascade must have been cast for the same sun.
    pub fn cast(&mut self, recorder: &mut Recorder, queue: &wgpu::Queue, index: usize, sweep: Sweep) {
        profiling::scope!("cast shadow heights");
        let coarser = self.layers.get(index + 1).and_then(|coarser| coarser.sweep);
        let layer = &mut self.layers[index];
        layer.sweep = Some(sweep);
        queue.write_buffer(&layer.uniform, 0, bytemuck::bytes_of(&sweep.uniform(self.shape, coarser)));
        layer.reduce.record(recorder, sweep.blocks());
        layer.scan.record(recorder, sweep.blocks());
        // One more texel, for filtering at the map's edge.
        let side = self.shape.side;
        layer.resolve.record(recorder, (sweep.window.origin % side + sweep.window.size + 1).min(UVec2::splat(side)));
    }
}
