//! Temporal anti-aliasing: the jitter, the history and the pass of `shaders/frame/temporal.wesl`.

use escarp_shaders::Program;
use glam::{UVec2, Vec2};
use wgpu::BindingResource::{Sampler, TextureView};
use wgpu::{Color, TextureFormat};

use crate::gpu::attachments::{Attachments, Holds};
use crate::gpu::bind_group::KeptGroup;
use crate::gpu::pipeline::{self, Recipe, Slot, Targets};
use crate::gpu::recorder::Recorder;
use crate::gpu::texture;

pub(super) const MOTION_FORMAT: TextureFormat = TextureFormat::Rg16Float;
/// With eight bits, a tenth of a small difference would round to nothing.
const HISTORY_FORMAT: TextureFormat = TextureFormat::Rgb10a2Unorm;
/// In sixteenths of a pixel. No two share a row or a column, and each four circle the centre. All are inside
/// the pixel, so they see nothing that was not selected for the view without them.
const JITTERS: [[i8; 2]; 8] = [[-1, -5], [5, -1], [1, 5], [-5, 1], [-7, -3], [-3, 7], [7, 3], [3, -7]];
/// As in the shader.
const IS_REPEAT: u32 = 16;
const LABEL: &str = "temporal anti-aliasing";

pub(super) struct Temporal {
    layout: wgpu::BindGroupLayout,
    pipeline: wgpu::RenderPipeline,
    sampler: wgpu::Sampler,
    pub motion: wgpu::TextureView,
    /// Frames read one and write the other, by turns.
    histories: [wgpu::TextureView; 2],
    groups: [KeptGroup; 2],
    /// How many pictures have gone into the history.
    pub pictures: usize,
    /// Whether some were repeats, which leave it as smooth as a long one.
    is_refined: bool,
}

impl Temporal {
    pub fn new(device: &wgpu::Device, output: TextureFormat, size: UVec2) -> Self {
        let layout = pipeline::layout(device, LABEL, &[Slot::Sampler, Slot::Texture, Slot::Texture, Slot::Texture]);
        let groups = [&layout];
        let mut recipe = Recipe::new(Program::Temporal, &groups, Some(Targets::new(output)));
        recipe.colours.push(Some(HISTORY_FORMAT.into()));
        let pipeline = recipe.build(device);
        let (motion, histories) = targets(device, size);
        let sampler = texture::bilinear_sampler(device, wgpu::AddressMode::ClampToEdge);
        Self {
            layout,
            pipeline,
            sampler,
            motion,
            histories,
            groups: Default::default(),
            pictures: 0,
            is_refined: false,
        }
    }

    /// Starts afresh, unless it has this `size` already.
    pub fn resize(&mut self, device: &wgpu::Device, size: UVec2) {
        if texture::size(&self.motion) != size {
            (self.motion, self.histories) = targets(device, size);
            self.restart();
        }
    }

    pub fn restart(&mut self) {
        (self.pictures, self.is_refined) = (0, false);
    }

    /// For the next picture, in pixels.
    pub fn jitter(&self) -> Vec2 {
        Vec2::from(JITTERS[self.pictures % JITTERS.len()].map(f32::from)) / 16.0
    }

    /// Blends a tone `mapped` picture into the history, and shows that in `output`. If it `is_repeat` of the last
    /// picture's moment, the history is trusted whole.
    pub fn record(
        &mut self,
        device: &wgpu::Device,
        recorder: &mut Recorder,
        mapped: &wgpu::TextureView,
        output: &wgpu::TextureView,
        is_repeat: bool,
    ) {
        let turn = self.pictures % 2;
        let bound = [
            Sampler(&self.sampler),
            TextureView(mapped),
            TextureView(&self.histories[turn]),
            TextureView(&self.motion),
        ];
        let group = self.groups[turn].bind(device, LABEL, &self.layout, bound);
        let into = Attachments::cleared(output, Holds::Encoded, Color::BLACK).with_second(&self.histories[1 - turn]);
        self.is_refined |= is_repeat;
        let (count, most) = (self.pictures as u32, IS_REPEAT - 1);
        let triangle = match is_repeat {
            true => count.min(most) | IS_REPEAT,
            false if self.is_refined => most,
            false => count.min(most),
        };
        recorder.pass(LABEL, into, |pass| {
            pass.set_pipeline(&self.pipeline);
            pass.set_bind_group(0, &group, &[]);
            pass.cover(triangle);
        });
        self.pictures += 1;
    }
}

fn targets(device: &wgpu::Device, size: UVec2) -> (wgpu::TextureView, [wgpu::TextureView; 2]) {
    let target = |label, format| texture::flat(device, label, size, format, texture::DRAWN);
    (target("escarp motion", MOTION_FORMAT), [(); 2].map(|()| target("escarp history", HISTORY_FORMAT)))
}
