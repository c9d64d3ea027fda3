//! Makes a picture of a render target, whatever it holds.

use std::collections::HashMap;

use escarp_shaders::Program;
use glam::UVec2;
use wgpu::BindingResource::{Sampler, TextureView};

use crate::gpu::pipeline::{self, Recipe, Slot};
use crate::gpu::recorder::{Attachments, Holds, Recorder};
use crate::gpu::texture::{self, Region};
use crate::{DebugView, Gpu, Targets};

impl Holds {
    /// Its fragment shader in `shaders/preview.wgsl`, and its layer if it is depth.
    fn shader(self) -> (&'static str, Option<u32>) {
        match self {
            Self::Encoded => ("encoded", None),
            Self::Light => ("light", None),
            Self::Counts => ("counts", None),
            Self::Depth { is_reversed: true } => ("reversed_depth", Some(0)),
            Self::Depth { is_reversed: false } => ("standard_depth", Some(0)),
            Self::SunShadows { layer } => ("sun_depth", Some(layer)),
            Self::LampShadows { layer } => ("lamp_depth", Some(layer)),
        }
    }
}

pub(crate) struct Preview {
    device: wgpu::Device,
    layout: wgpu::BindGroupLayout,
    count_colours: wgpu::TextureView,
    depth_sampler: wgpu::Sampler,
    no_depths: wgpu::TextureView,
    /// By fragment shader. The output's format never changes.
    pipelines: HashMap<&'static str, wgpu::RenderPipeline>,
}

impl Preview {
    pub fn new(Gpu { device, queue, .. }: &Gpu) -> Self {
        let colours = DebugView::OVERDRAW_COLOURS.map(|[red, green, blue]| [red, green, blue, 255]);
        let (size, format) = (UVec2::new(colours.len() as u32, 1), wgpu::TextureFormat::Rgba8Unorm);
        let count_colours = texture::flat(device, "escarp overdraw colours", size, format, texture::SAMPLED);
        texture::write(queue, &count_colours, Region::whole(size), &colours);
        let (label, compare) = ("escarp preview", Some(wgpu::CompareFunction::LessEqual));
        let depth_sampler = wgpu::SamplerDescriptor { label: Some(label), compare, ..Default::default() };
        let slots = [Slot::UnfilteredTexture, Slot::UnfilteredTexture, Slot::Comparison, Slot::DepthArray];
        Self {
            device: device.clone(),
            layout: pipeline::layout(device, label, &slots),
            count_colours,
            depth_sampler: device.create_sampler(&depth_sampler),
            no_depths: texture::depth_array(device, "escarp no depths", UVec2::ONE, 1),
            pipelines: HashMap::new(),
        }
    }

    /// Records a pass that draws all of `source` in the middle of `target`, as large as fits.
    pub fn record(
        &mut self,
        (recorder, label): (&mut Recorder, &'static str),
        (source, holds): (&wgpu::TextureView, Holds),
        target: &wgpu::TextureView,
    ) {
        let ((fragment, layer), format) = (holds.shader(), target.texture().format());
        let pipeline = self.pipelines.entry(fragment).or_insert_with(|| {
            let (groups, colours) = ([&self.layout], [Some(format.into())]);
            let recipe = Recipe::new(Program::Preview(Targets::new(format).output()), fragment, &groups, &colours);
            Recipe { vertex: "layered".into(), ..recipe }.build(&self.device)
        });
        let (colours, depths) = match layer {
            Some(_) => (&self.count_colours, &texture::all_layers(source.texture())),
            None => (source, &self.no_depths),
        };
        let bound =
            [TextureView(colours), TextureView(&self.count_colours), Sampler(&self.depth_sampler), TextureView(depths)];
        let group = pipeline::bind(&self.device, "escarp preview", &self.layout, bound);
        let [from, room] = [source, target].map(|view| texture::size(view).as_vec2());
        let size = (from * (room / from).min_element()).round().clamp(glam::Vec2::ONE, room);
        let corner = ((room - size) / 2.0).floor();
        recorder.pass(label, Attachments::cleared(target, Holds::Encoded, wgpu::Color::BLACK), |pass| {
            pass.set_viewport(corner.x, corner.y, size.x, size.y, 0.0, 1.0);
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &group, &[]);
            pass.cover(layer.unwrap_or(0));
        });
    }
}
