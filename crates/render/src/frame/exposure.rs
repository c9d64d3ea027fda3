//! Eye adaptation. The exposure lives in one texel, which each frame blends toward what it meters, so nothing is read back.

use escarp_shaders::Program;
use glam::UVec2;
use wgpu::BindingResource::{Sampler, TextureView};
use wgpu::{BlendComponent, BlendFactor, BlendOperation, BlendState, Color};

use crate::Post;
use crate::gpu::attachments::{Attachments, Holds};
use crate::gpu::bind_group::KeptGroup;
use crate::gpu::pipeline::{self, Recipe, Slot, Targets};
use crate::gpu::recorder::Recorder;
use crate::gpu::texture;

/// Seconds in which the eye gets all but 1/e of the way.
const ADAPTATION_TIME: f32 = 0.6;
const LABEL: &str = "exposure";

pub(super) struct Exposure {
    /// Holds the stops.
    pub texel: wgpu::TextureView,
    /// `None` adapts.
    wanted: Option<f32>,
    /// Since the frame before.
    seconds: f32,
    held: Held,
    layout: wgpu::BindGroupLayout,
    pipeline: wgpu::RenderPipeline,
    group: KeptGroup,
}

/// What the texel holds.
#[derive(Clone, Copy, PartialEq)]
enum Held {
    Fixed(f32),
    Metered,
}

impl Exposure {
    pub fn new(device: &wgpu::Device) -> Self {
        let (src_factor, dst_factor) = (BlendFactor::Constant, BlendFactor::OneMinusConstant);
        let toward = BlendComponent { src_factor, dst_factor, operation: BlendOperation::Add };
        let layout = pipeline::layout(device, "escarp exposure", &[Slot::Sampler, Slot::Texture]);
        let pipeline = Recipe::new(Program::Exposure, &[&layout], Some(Targets::new(Post::HDR_FORMAT)))
            .blended(Some(BlendState { color: toward, alpha: toward }))
            .build(device);
        let texel = texture::flat(device, "escarp exposure", UVec2::ONE, Post::HDR_FORMAT, texture::DRAWN);
        let (wanted, held) = (Some(0.0), Held::Fixed(0.0));
        Self { texel, wanted, seconds: 0.0, held, layout, pipeline, group: KeptGroup::default() }
    }

    pub fn set(&mut self, stops: Option<f32>, seconds: f32) {
        (self.wanted, self.seconds) = (stops, seconds);
    }

    /// Brings the texel up to date, from the logarithms in the alpha of `metered`. Returns how many draws that takes.
    pub fn record(
        &mut self,
        device: &wgpu::Device,
        recorder: &mut Recorder,
        sampler: &wgpu::Sampler,
        metered: &wgpu::TextureView,
    ) -> u32 {
        let held = std::mem::replace(&mut self.held, self.wanted.map_or(Held::Metered, Held::Fixed));
        let cleared = |stops: f32| Attachments::cleared(&self.texel, Holds::Light, grey(stops));
        if let Some(stops) = self.wanted {
            if held != self.held {
                recorder.pass(LABEL, cleared(stops), |_| ());
            }
            return 0;
        }
        let share = if held == Held::Metered { 1.0 - (-self.seconds.max(0.0) / ADAPTATION_TIME).exp() } else { 1.0 };
        let group = self.group.bind(device, LABEL, &self.layout, [Sampler(sampler), TextureView(metered)]);
        recorder.pass(LABEL, cleared(0.0).split(share == 1.0, true), |pass| {
            pass.set_pipeline(&self.pipeline);
            pass.set_bind_group(0, &group, &[]);
            pass.set_blend_constant(grey(share));
            pass.cover(0);
        });
        1
    }
}

fn grey(value: f32) -> Color {
    let value = value.into();
    Color { r: value, g: value, b: value, a: value }
}
