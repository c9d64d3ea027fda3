//! Post-processing: bloom, exposure, filmic tone mapping and FXAA.

use escarp_shaders::Program;
use glam::UVec2;
use wgpu::BindingResource::{Sampler, TextureView};
use wgpu::TextureFormat;

use crate::frame::exposure::Exposure;
use crate::frame::temporal::Temporal;
use crate::gpu::attachments::{Attachments, Holds};
use crate::gpu::bind_group::KeptGroup;
use crate::gpu::pipeline::{self, Recipe, Slot, Targets};
use crate::gpu::recorder::Recorder;
use crate::gpu::texture;
use crate::look::usable_stops;

/// Pixels along the side of one texel of bloom, as `shaders/frame/bloom.wesl` assumes.
pub(super) const BLOOM_SHRINK: u32 = 8;
/// As in `shaders/frame/tone_map.wesl`.
const NIGHT_STEPS: f32 = 255.0;
const BLOOM_FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;
/// FXAA finds and blends edges in encoded values, so this format must not decode them.
const MAPPED_FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;

/// What smooths the edges of a picture once it is tone mapped.
pub(super) enum Smoothing<'a> {
    /// Nothing does. The output must have the format of a tone mapped picture.
    None,
    Fxaa,
    Temporal {
        pass: &'a mut Temporal,
        /// Whether the picture is of the same moment as its last.
        is_repeat: bool,
    },
}

/// Turns a picture in high dynamic range into one for the display.
pub struct Post {
    /// From 0 to 1: how far dim colours give way to the blue-grey that eyes see by moonlight.
    pub(super) night: f32,
    sampler: wgpu::Sampler,
    bloom: [PostPass; 3],
    exposure: Exposure,
    tone_map: PostPass,
    anti_alias: PostPass,
    scratch: Option<Scratch>,
}

struct PostPass {
    label: &'static str,
    layout: wgpu::BindGroupLayout,
    pipeline: wgpu::RenderPipeline,
    group: KeptGroup,
    /// The number of the triangle that covers the target, which tells its shader a little with no uniform.
    triangle: u32,
}

/// What each step but the last draws into.
struct Scratch {
    brightest: wgpu::TextureView,
    streaked: wgpu::TextureView,
    bloom: wgpu::TextureView,
    mapped: wgpu::TextureView,
}

impl Post {
    /// A format for the picture that goes in.
    pub const HDR_FORMAT: TextureFormat = TextureFormat::Rgba16Float;

    /// For an output of this format, which may be sRGB or not.
    pub fn new(device: &wgpu::Device, output: TextureFormat) -> Self {
        let step = |label, program, format, textures| PostPass::new(device, label, program, format, textures);
        Self {
            night: 0.0,
            sampler: texture::bilinear_sampler(device, wgpu::AddressMode::ClampToEdge),
            bloom: [
                step("bloom extract", Program::BloomExtract, Self::HDR_FORMAT, 1),
                step("bloom across", Program::BloomAcross, Self::HDR_FORMAT, 1),
                step("bloom down", Program::BloomDown, BLOOM_FORMAT, 1),
            ],
            exposure: Exposure::new(device),
            tone_map: step("tone mapping", Program::ToneMap, MAPPED_FORMAT, 3),
            anti_alias: step("anti-aliasing", Program::AntiAlias, output, 1),
            scratch: None,
        }
    }

    /// Sets the exposure as [`Look::exposure`](crate::Look::exposure) does; it starts at `Some(0.0)`. With `None`, each
    /// picture adapts by as much as an eye does in `seconds`, and so at once if they are infinite.
    pub fn set_exposure(&mut self, stops: Option<f32>, seconds: f32) {
        self.exposure.set(stops.map(usable_stops), seconds);
    }

    /// Records the passes that take `hdr` to an `output` of the same size, and returns how many draws they make.
    pub fn render(
        &mut self,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        hdr: &wgpu::TextureView,
        output: &wgpu::TextureView,
    ) -> u32 {
        self.record(device, &mut Recorder::new(encoder), hdr, output, Smoothing::Fxaa)
    }

    pub(super) fn record(
        &mut self,
        device: &wgpu::Device,
        recorder: &mut Recorder,
        hdr: &wgpu::TextureView,
        output: &wgpu::TextureView,
        smoothing: Smoothing,
    ) -> u32 {
        let size = texture::size(hdr);
        self.scratch.take_if(|scratch| texture::size(&scratch.mapped) != size);
        let Scratch { brightest, streaked, bloom, mapped } =
            &*self.scratch.get_or_insert_with(|| Scratch::new(device, size));
        let sampler = || Sampler(&self.sampler);
        let flows = [[hdr, brightest], [brightest, streaked], [streaked, bloom]];
        for (step, [source, target]) in self.bloom.iter_mut().zip(flows) {
            step.record(device, recorder, [sampler(), TextureView(source)], target);
        }
        let metering_draws = self.exposure.record(device, recorder, &self.sampler, brightest);
        let bound = [sampler(), TextureView(hdr), TextureView(bloom), TextureView(&self.exposure.texel)];
        let is_smoothed = !matches!(smoothing, Smoothing::None);
        self.tone_map.triangle = (self.night * NIGHT_STEPS).round() as u32;
        self.tone_map.record(device, recorder, bound, if is_smoothed { mapped } else { output });
        match smoothing {
            Smoothing::None => {}
            Smoothing::Fxaa => self.anti_alias.record(device, recorder, [sampler(), TextureView(mapped)], output),
            Smoothing::Temporal { pass, is_repeat } => pass.record(device, recorder, mapped, output, is_repeat),
        }
        self.bloom.len() as u32 + metering_draws + 1 + u32::from(is_smoothed)
    }
}

impl PostPass {
    /// For a `program` that binds a sampler and then so many `textures`.
    fn new(
        device: &wgpu::Device,
        label: &'static str,
        program: Program,
        format: TextureFormat,
        textures: usize,
    ) -> Self {
        let layout = pipeline::layout(device, label, &[vec![Slot::Sampler], vec![Slot::Texture; textures]].concat());
        let pipeline = Recipe::new(program, &[&layout], Some(Targets::new(format))).build(device);
        Self { label, layout, pipeline, group: KeptGroup::default(), triangle: 0 }
    }

    fn record<const N: usize>(
        &mut self,
        device: &wgpu::Device,
        recorder: &mut Recorder,
        bound: [wgpu::BindingResource; N],
        target: &wgpu::TextureView,
    ) {
        let group = self.group.bind(device, self.label, &self.layout, bound);
        let holds = if target.texture().format() == Post::HDR_FORMAT { Holds::Light } else { Holds::Encoded };
        recorder.pass(self.label, Attachments::cleared(target, holds, wgpu::Color::BLACK), |pass| {
            pass.set_pipeline(&self.pipeline);
            pass.set_bind_group(0, &group, &[]);
            pass.cover(self.triangle);
        });
    }
}

impl Scratch {
    fn new(device: &wgpu::Device, size: UVec2) -> Self {
        let small = size.map(|side| side.div_ceil(BLOOM_SHRINK));
        let target = |label, size, format| texture::flat(device, label, size, format, texture::DRAWN);
        Self {
            brightest: target("escarp brightest", small, Post::HDR_FORMAT),
            streaked: target("escarp bloom across", small, Post::HDR_FORMAT),
            bloom: target("escarp bloom", small, BLOOM_FORMAT),
            mapped: target("escarp tone mapped", size, MAPPED_FORMAT),
        }
    }
}
