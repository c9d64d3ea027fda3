//! What every view of a renderer shares, and never changes.

use std::sync::OnceLock;

use escarp_material::Noise;
use glam::{UVec2, Vec3};
use wgpu::TextureFormat;

use crate::environment::environment_layout;
use crate::gpu::pipeline::{self, Slot};
use crate::gpu::texture::{self, Region};
use crate::gpu::upload::{Flush, Uploads};
use crate::lighting::shadow_heights::ShadowPipelines;
use crate::terrain::batch::PatchMesh;
use crate::terrain::clipmap::content::Content;

pub(crate) struct Shared {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub adapter: wgpu::AdapterInfo,
    pub flush: Option<Flush>,
    /// Of the group that terrain, sky and water all bind, and of the terrain's maps.
    pub layouts: [wgpu::BindGroupLayout; 2],
    pub ground_layout: wgpu::BindGroupLayout,
    /// Of the lamps and the shadow maps.
    pub nearby_layout: wgpu::BindGroupLayout,
    pub mesh: PatchMesh,
    pub map_sampler: wgpu::Sampler,
    pub light_sampler: wgpu::Sampler,
    /// Made for the first view that has shadows.
    pub shadow_pipelines: OnceLock<ShadowPipelines>,
    pub noise: wgpu::TextureView,
    /// These stand in for maps that a view does without.
    pub white: wgpu::TextureView,
    pub zero: wgpu::TextureView,
}

impl Shared {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        use Slot::{Array, Comparison, DepthArray, IntegerArray, IntegerTexture, Sampler, UnfilteredTexture, Uniform};
        let maps = [
            UnfilteredTexture,
            Sampler,
            Array,
            Array,
            IntegerArray,
            Sampler,
            Array,
            Array,
            Uniform,
            IntegerArray,
            IntegerTexture,
        ];
        let white = Content::Colours.placeholder(device);
        texture::write(queue, &white, Region::whole(UVec2::ONE), &[u32::MAX]);
        Self {
            device: device.clone(),
            queue: queue.clone(),
            adapter: device.adapter_info(),
            flush: None,
            layouts: [environment_layout(device), pipeline::layout(device, "escarp maps", &maps)],
            ground_layout: pipeline::layout(device, "escarp ground", &[Uniform, IntegerArray, Sampler, Array]),
            nearby_layout: pipeline::layout(
                device,
                "escarp lamps and shadows",
                &[IntegerTexture, Comparison, DepthArray, DepthArray],
            ),
            mesh: PatchMesh::new(device),
            map_sampler: texture::tiling_sampler(device, 1),
            light_sampler: texture::bilinear_sampler(device, wgpu::AddressMode::Repeat),
            shadow_pipelines: OnceLock::new(),
            noise: noise_texture(device, queue),
            white,
            zero: Content::Holes.placeholder(device),
        }
    }

    pub fn uploads<'a>(&'a self, encoder: &'a mut wgpu::CommandEncoder) -> Uploads<'a> {
        Uploads::new(&self.device, &self.queue, encoder).flushed_by(self.flush.as_ref())
    }
}

/// The noise's slopes in red and green and its value in blue, with mips.
fn noise_texture(device: &wgpu::Device, queue: &wgpu::Queue) -> wgpu::TextureView {
    let (noise, side) = (Noise::shared(), Noise::SIDE);
    let mut descriptor =
        texture::describe("escarp noise", UVec2::splat(side as u32), TextureFormat::Rgba8Unorm, texture::SAMPLED);
    descriptor.mip_level_count = side.ilog2() + 1;
    let view = device.create_texture(&descriptor).create_view(&Default::default());
    let at = |x, z| {
        let slopes = [noise.at(x + 2, z + 1) - noise.at(x, z + 1), noise.at(x + 1, z + 2) - noise.at(x + 1, z)];
        Vec3::new(slopes[0] * 0.4, slopes[1] * 0.4, noise.at(x + 1, z + 1) / 7.0)
    };
    for mip in 0..descriptor.mip_level_count {
        let (block, blocks) = (1 << mip, side >> mip);
        let mean = |index: usize| {
            let (x, z) = (index % blocks * block, index / blocks * block);
            (0..block * block).map(|i| at(x + i % block, z + i / block)).sum::<Vec3>() / (block * block) as f32
        };
        let texels: Vec<_> =
            (0..blocks * blocks).map(|index| (mean(index) * 255.0 + 128.5).extend(0.0).as_u8vec4()).collect();
        texture::write(queue, &view, Region { mip, ..Region::whole(UVec2::splat(blocks as u32)) }, &texels);
    }
    view
}
