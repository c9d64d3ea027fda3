//! Post-processing: bloom, filmic tone mapping and FXAA.

use escarp_shaders::Program;
use glam::UVec2;
use wgpu::BindingResource::{Sampler, TextureView};
use wgpu::TextureFormat;

use crate::gpu::attachments::{Attachments, Holds};
use crate::gpu::bind_group::KeptGroup;
use crate::gpu::pipeline::{self, Recipe, Slot, Targets};
use crate::gpu::recorder::Recorder;
use crate::gpu::texture;

/// Pixels along the side of one texel of bloom, as `shaders/frame/bloom.wesl` assumes.
const BLOOM_SHRINK: u32 = 8;
const BLOOM_FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;
/// FXAA finds and blends edges in encoded values, so this format must not decode them.
const MAPPED_FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;

/// Turns a picture in high dynamic range into one for the display.
pub struct Post {
    layout: wgpu::BindGroupLayout,
    sampler: wgpu::Sampler,
    steps: [PostPass; 5],
    scratch: Option<Scratch>,
}

struct PostPass {
    label: &'static str,
    pipeline: wgpu::RenderPipeline,
    group: KeptGroup,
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
        let layout = pipeline::layout(device, "escarp post", &[Slot::Sampler, Slot::Texture, Slot::Texture]);
        let step = |label, program, format| PostPass {
            label,
            pipeline: Recipe::new(program, &[&layout], Some(Targets::new(format))).build(device),
            group: KeptGroup::default(),
        };
        let steps = [
            step("bloom extract", Program::BloomExtract, Self::HDR_FORMAT),
            step("bloom across", Program::BloomAcross, Self::HDR_FORMAT),
            step("bloom down", Program::BloomDown, BLOOM_FORMAT),
            step("tone mapping", Program::ToneMap, MAPPED_FORMAT),
            step("anti-aliasing", Program::AntiAlias, output),
        ];
        let sampler = texture::bilinear_sampler(device, wgpu::AddressMode::ClampToEdge);
        Self { layout, sampler, steps, scratch: None }
    }

    /// Records the passes that take `hdr` to an `output` of the same size, and returns how many draws they make.
    pub fn render(
        &mut self,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        hdr: &wgpu::TextureView,
        output: &wgpu::TextureView,
    ) -> u32 {
        self.record(device, &mut Recorder::new(encoder), hdr, output)
    }

    pub(crate) fn record(
        &mut self,
        device: &wgpu::Device,
        recorder: &mut Recorder,
        hdr: &wgpu::TextureView,
        output: &wgpu::TextureView,
    ) -> u32 {
        let size = texture::size(hdr);
        self.scratch.take_if(|scratch| texture::size(&scratch.mapped) != size);
        let Scratch { brightest, streaked, bloom, mapped } =
            &*self.scratch.get_or_insert_with(|| Scratch::new(device, size));
        // What each step reads, then the second texture that only tone mapping does, and what it draws into.
        let flows = [
            [hdr, hdr, brightest],
            [brightest, hdr, streaked],
            [streaked, hdr, bloom],
            [hdr, bloom, mapped],
            [mapped, hdr, output],
        ];
        for (step, [source, second, target]) in self.steps.iter_mut().zip(flows) {
            let bound = [Sampler(&self.sampler), TextureView(source), TextureView(second)];
            let group = step.group.bind(device, step.label, &self.layout, bound);
            let is_light = target.texture().format() == Self::HDR_FORMAT;
            let holds = if is_light { Holds::Light } else { Holds::Encoded };
            recorder.pass(step.label, Attachments::cleared(target, holds, wgpu::Color::BLACK), |pass| {
                pass.set_pipeline(&step.pipeline);
                pass.set_bind_group(0, &group, &[]);
                pass.cover(0);
            });
        }
        self.steps.len() as u32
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
