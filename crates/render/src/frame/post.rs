//! Bloom, tone mapping and anti-aliasing.

use escarp_shaders::Program;
use glam::UVec2;
use wgpu::BindingResource::{Sampler, TextureView};
use wgpu::{TextureFormat, TextureUsages};

use crate::gpu::pipeline::{self, Recipe, Slot, Targets};
use crate::gpu::recorder::Holds;
use crate::gpu::recorder::{Attachments, Recorder};
use crate::gpu::texture;

/// Pixels along the side of one texel of bloom, as `shaders/frame/bloom.wesl` assumes.
const BLOOM_SHRINK: u32 = 8;

/// Turns a picture in high dynamic range into one for the display.
pub struct Post {
    layout: wgpu::BindGroupLayout,
    sampler: wgpu::Sampler,
    /// Extract, blur across, blur down, tone map and anti-alias.
    steps: [(&'static str, wgpu::RenderPipeline); 5],
    /// What each step but the last draws into.
    scratch: Option<[wgpu::TextureView; 4]>,
}

impl Post {
    /// A format for the picture that goes in.
    pub const HDR_FORMAT: TextureFormat = TextureFormat::Rgba16Float;
    const SCRATCH: [TextureFormat; 4] =
        [Self::HDR_FORMAT, Self::HDR_FORMAT, TextureFormat::Rgba8Unorm, TextureFormat::Rgba8Unorm];

    /// For an output of this format, which may be sRGB or not.
    pub fn new(device: &wgpu::Device, output: TextureFormat) -> Self {
        let layout = pipeline::layout(device, "escarp post", &[Slot::Sampler, Slot::Texture, Slot::Texture]);
        let step = |label, program, format| {
            (label, Recipe::new(program, &[&layout], Some(Targets::new(format))).build(device))
        };
        let steps = [
            step("bloom extract", Program::BloomExtract, Self::SCRATCH[0]),
            step("bloom across", Program::BloomAcross, Self::SCRATCH[1]),
            step("bloom down", Program::BloomDown, Self::SCRATCH[2]),
            step("tone mapping", Program::ToneMap, Self::SCRATCH[3]),
            step("anti-aliasing", Program::AntiAlias, output),
        ];
        Self {
            layout,
            sampler: texture::bilinear_sampler(device, wgpu::AddressMode::ClampToEdge),
            steps,
            scratch: None,
        }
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
        self.scratch.take_if(|scratch| texture::size(&scratch[3]) != size);
        let [bright, streaked, bloom, mapped] = &*self.scratch.get_or_insert_with(|| scratch(device, size));
        let flows = [
            (hdr, hdr, bright),
            (bright, hdr, streaked),
            (streaked, hdr, bloom),
            (hdr, bloom, mapped),
            (mapped, hdr, output),
        ];
        for ((label, pipeline), (source, second, target)) in self.steps.iter().zip(flows) {
            let group = pipeline::bind(
                device,
                label,
                &self.layout,
                [Sampler(&self.sampler), TextureView(source), TextureView(second)],
            );
            let holds = if target.texture().format() == Self::HDR_FORMAT { Holds::Light } else { Holds::Encoded };
            recorder.pass(label, Attachments::cleared(target, holds, wgpu::Color::BLACK), |pass| {
                pass.set_pipeline(pipeline);
                pass.set_bind_group(0, &group, &[]);
                pass.cover(0);
            });
        }
        self.steps.len() as u32
    }
}

fn scratch(device: &wgpu::Device, size: UVec2) -> [wgpu::TextureView; 4] {
    let small = size.map(|side| side.div_ceil(BLOOM_SHRINK));
    let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING;
    let labels = ["escarp brightest", "escarp bloom across", "escarp bloom", "escarp tone mapped"];
    std::array::from_fn(|step| {
        texture::flat(device, labels[step], [small, small, small, size][step], Post::SCRATCH[step], usage)
    })
}
