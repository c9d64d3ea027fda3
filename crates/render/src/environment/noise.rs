//! The noise that clouds and waves are made of.

use escarp_material::Noise;
use glam::{UVec2, Vec3};
use wgpu::TextureFormat;

use crate::gpu::texture::{self, Region};

/// The noise's slopes in red and green and its value in blue, with mips.
pub(crate) fn noise_texture(device: &wgpu::Device, queue: &wgpu::Queue) -> wgpu::TextureView {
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
