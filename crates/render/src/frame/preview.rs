//! Makes a picture of a render target, whatever it holds.

use std::convert::Infallible;

use escarp_shaders::{Previewed, Program};
use glam::UVec2;
use wgpu::BindingResource::{Sampler, TextureView};

use crate::gpu::attachments::{Attachments, Holds};
use crate::gpu::pipeline::{self, PipelineCache, Recipe, Slot};
use crate::gpu::recorder::Recorder;
use crate::gpu::texture::{self, Region};
use crate::{DebugView, Gpu, Targets};

impl Holds {
    /// Its shader, and its layer if it is in an array.
    fn shader(self) -> (Previewed, Option<u32>) {
        match self {
            Self::Encoded => (Previewed::Encoded, None),
            Self::Light => (Previewed::Light, None),
            Self::Counts => (Previewed::Counts, None),
            Self::ShadowBlocks => (Previewed::ShadowBlocks, None),
            Self::LightMap { layer } => (Previewed::LightMap, Some(layer)),
            Self::Depth { is_reversed: true } => (Previewed::ReversedDepth, Some(0)),
            Self::Depth { is_reversed: false } => (Previewed::StandardDepth, Some(0)),
            Self::SunShadows { layer } => (Previewed::SunDepth, Some(layer)),
            Self::LampShadows { layer } => (Previewed::LampDepth, Some(layer)),
        }
    }
}

pub(crate) struct Preview {
    device: wgpu::Device,
    layout: wgpu::BindGroupLayout,
    count_colours: wgpu::TextureView,
    depth_sampler: wgpu::Sampler,
    /// These stand in for the kinds of texture that are not shown.
    no_depths: wgpu::TextureView,
    no_blocks: wgpu::TextureView,
    no_layers: wgpu::TextureView,
    /// The output's format never changes.
    pipelines: PipelineCache<Previewed>,
}

impl Preview {
    pub fn new(Gpu { device, queue, .. }: &Gpu) -> Self {
        let colours = DebugView::OVERDRAW_COLOURS.map(|[red, green, blue]| [red, green, blue, 255]);
        let size = UVec2::new(colours.len() as u32, 1);
        let format = wgpu::TextureFormat::Rgba8Unorm;
        let count_colours = texture::flat(device, "escarp overdraw colours", size, format, texture::SAMPLED);
        texture::write(queue, &count_colours, Region::whole(size), &colours);
        let (label, compare) = ("escarp preview", Some(wgpu::CompareFunction::LessEqual));
        let depth_sampler = wgpu::SamplerDescriptor { label: Some(label), compare, ..Default::default() };
        let slots = [
            Slot::UnfilteredTexture,
            Slot::UnfilteredTexture,
            Slot::Comparison,
            Slot::DepthArray,
            Slot::IntegerTexture,
            Slot::Array,
        ];
        Self {
            device: device.clone(),
            layout: pipeline::layout(device, label, &slots),
            count_colours,
            depth_sampler: device.create_sampler(&depth_sampler),
            no_depths: texture::depth_array(device, "escarp no depths", UVec2::ONE, 1),
            no_blocks: texture::flat(device, label, UVec2::ONE, wgpu::TextureFormat::Rg32Uint, texture::SAMPLED),
            no_layers: texture::array(device, label, format, 1, [1, 1]),
            pipelines: PipelineCache::default(),
        }
    }

    /// Records a pass that draws all of `source` in the middle of `target`, as large as fits.
    pub fn record(
        &self,
        recorder: &mut Recorder,
        label: &'static str,
        source: &wgpu::TextureView,
        holds: Holds,
        target: &wgpu::TextureView,
    ) {
        let (previewed, layer) = holds.shader();
        let Ok(pipeline) = self.pipelines.get(previewed, || {
            let targets = Targets::new(target.texture().format());
            Ok::<_, Infallible>(
                Recipe::new(Program::Preview(previewed), &[&self.layout], Some(targets)).build(&self.device),
            )
        });
        let source = &if layer.is_some() { texture::all_layers(source.texture()) } else { source.clone() };
        let [mut colours, mut depths, mut blocks, mut layers] =
            [&self.count_colours, &self.no_depths, &self.no_blocks, &self.no_layers];
        match holds {
            Holds::Encoded | Holds::Light | Holds::Counts => colours = source,
            Holds::Depth { .. } | Holds::SunShadows { .. } | Holds::LampShadows { .. } => depths = source,
            Holds::ShadowBlocks => blocks = source,
            Holds::LightMap { .. } => layers = source,
        }
        let bound = [
            TextureView(colours),
            TextureView(&self.count_colours),
            Sampler(&self.depth_sampler),
            TextureView(depths),
            TextureView(blocks),
            TextureView(layers),
        ];
        let group = pipeline::bind(&self.device, "escarp preview", &self.layout, bound);
        let [from, room] = [source, target].map(|view| texture::size(view).as_vec2());
        let size = (from * (room / from).min_element()).round().clamp(glam::Vec2::ONE, room);
        let corner = ((room - size) / 2.0).floor();
        recorder.pass(label, Attachments::cleared(target, Holds::Encoded, wgpu::Color::BLACK), |pass| {
            pass.set_viewport(corner.x, corner.y, size.x, size.y, 0.0, 1.0);
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &group, &[]);
            pass.cover(layer.unwrap_or(0));
        });
    }
}
