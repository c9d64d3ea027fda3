//! What water mirrors: the scene so far at half its size, with how near each texel is, for screen-space reflections.

use escarp_shaders::Program;
use glam::Vec2;
use wgpu::BindingResource::{Sampler, TextureView};

use crate::gpu::attachments::{Attachments, Holds};
use crate::gpu::bind_group::KeptGroup;
use crate::gpu::pipeline::{self, Recipe, Slot, Targets};
use crate::gpu::recorder::Recorder;
use crate::gpu::texture;
use crate::lighting::layouts;

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Float;
const LABEL: &str = "reflections";

/// What `shaders/environment/reflection.wesl` binds.
pub(crate) fn layout(device: &wgpu::Device) -> wgpu::BindGroupLayout {
    pipeline::layout(device, "escarp mirror", &[Slot::Sampler, Slot::Texture, Slot::Uniform])
}

pub(crate) struct Mirror {
    device: wgpu::Device,
    pipeline: wgpu::RenderPipeline,
    sampler: wgpu::Sampler,
    picture: Option<wgpu::TextureView>,
    /// The scene's, as an array.
    depths: Option<wgpu::TextureView>,
    scene_layout: wgpu::BindGroupLayout,
    scene_group: KeptGroup,
    layout: wgpu::BindGroupLayout,
    /// The placement of a frame that is all of the picture.
    whole: wgpu::Buffer,
    group: KeptGroup,
}

impl Mirror {
    pub fn new(device: &wgpu::Device) -> Self {
        let slots = [Slot::Sampler, Slot::Texture, Slot::UnfilteredArray];
        let scene_layout = pipeline::layout(device, "escarp mirrored scene", &slots);
        let groups = [&layouts::environment(device), &scene_layout];
        Self {
            device: device.clone(),
            pipeline: Recipe::new(Program::Mirror, &groups, Some(Targets::new(FORMAT))).build(device),
            sampler: texture::bilinear_sampler(device, wgpu::AddressMode::ClampToEdge),
            picture: None,
            depths: None,
            scene_layout,
            scene_group: KeptGroup::default(),
            layout: layout(device),
            whole: placement(device, Vec2::ZERO, Vec2::ONE),
            group: KeptGroup::default(),
        }
    }

    /// Takes its picture from the scene's `colour` and `depth`, and returns the group that water reads it through.
    pub fn record(
        &mut self,
        recorder: &mut Recorder,
        environment: &wgpu::BindGroup,
        colour: &wgpu::TextureView,
        depth: &wgpu::TextureView,
    ) -> wgpu::BindGroup {
        let (device, size) = (&self.device, (texture::size(colour) + 1) / 2);
        self.picture.take_if(|picture| texture::size(picture) != size);
        let picture =
            &*self.picture.get_or_insert_with(|| texture::flat(device, "escarp mirror", size, FORMAT, texture::DRAWN));
        self.depths.take_if(|depths| depths.texture() != depth.texture());
        let depths = self.depths.get_or_insert_with(|| texture::all_layers(depth.texture()));
        let scene = [Sampler(&self.sampler), TextureView(colour), TextureView(depths)];
        let scene = self.scene_group.bind(device, LABEL, &self.scene_layout, scene);
        recorder.pass(LABEL, Attachments::cleared(picture, Holds::Light, wgpu::Color::BLACK), |pass| {
            pass.set_pipeline(&self.pipeline);
            pass.set_bind_group(0, environment, &[]);
            pass.set_bind_group(1, &scene, &[]);
            pass.cover(0);
        });
        let bound = [Sampler(&self.sampler), TextureView(picture), self.whole.as_entire_binding()];
        self.group.bind(device, LABEL, &self.layout, bound)
    }

    /// The same group for any picture that it last took, and a frame that is a tile of that, at these texture coordinates.
    pub fn last_for_tile(&self, corner: Vec2, extent: Vec2) -> Option<wgpu::BindGroup> {
        let (picture, tile) = (self.picture.as_ref()?, placement(&self.device, corner, extent));
        let bound = [Sampler(&self.sampler), TextureView(picture), tile.as_entire_binding()];
        Some(pipeline::bind(&self.device, LABEL, &self.layout, bound))
    }
}

/// As in the shader.
fn placement(device: &wgpu::Device, corner: Vec2, extent: Vec2) -> wgpu::Buffer {
    let scale_and_offset = [extent * Vec2::new(0.5, -0.5), corner + extent / 2.0];
    pipeline::filled(device, "escarp mirror placement", &scale_and_offset, wgpu::BufferUsages::UNIFORM)
}
