//! The bind group that terrain, sky and water share: the frame's uniform, the light map and some noise.

use escarp_material::{Noise, Surface};
use glam::{UVec2, Vec3};
use wgpu::BindingResource::{Sampler, TextureView};
use wgpu::TextureFormat;

use crate::frame::{Frame, FrameUniform};
use crate::light_map::Lattice;
use crate::pipeline::{self, Slot};
use crate::texture::{self, Region};
use crate::{LightMap, Sun, water};

pub(crate) struct Environment {
    pub group: wgpu::BindGroup,
    pub light_texture: wgpu::TextureView,
    uniform: wgpu::Buffer,
    lattice: Lattice,
    ocean: bool,
    light: Option<(LightMap, Sun)>,
}

impl Environment {
    pub fn layout(device: &wgpu::Device) -> wgpu::BindGroupLayout {
        pipeline::layout(device, &[Slot::Uniform, Slot::Sampler, Slot::Texture, Slot::Sampler, Slot::Texture])
    }

    /// With no `sun`, it casts no shadows and takes no memory for them.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, surface: &Surface, sun: Option<Sun>) -> Self {
        let largest = device.limits().max_texture_dimension_2d;
        let lattice = Lattice::for_light(&surface.pyramid, largest);
        let size = if sun.is_some() { lattice.size } else { UVec2::ONE };
        let light_texture = texture::flat(device, "escarp light map", size, TextureFormat::Rg8Unorm, texture::SAMPLED);
        let uniform = pipeline::buffer(device, "escarp frame", size_of::<FrameUniform>(), wgpu::BufferUsages::UNIFORM);
        let (clamping, tiling) = (texture::clamping_sampler(device), texture::tiling_sampler(device, 1));
        let noise = noise_texture(device, queue);
        let bound = [
            uniform.as_entire_binding(),
            Sampler(&clamping),
            TextureView(&light_texture),
            Sampler(&tiling),
            TextureView(&noise),
        ];
        let group = pipeline::bind(device, &Self::layout(device), bound);
        let light = sun.map(|sun| (LightMap::new(surface, sun, largest), sun));
        if let Some((map, _)) = &light {
            texture::write(queue, &light_texture, Region::whole(size), &map.texels);
        }
        Self { group, light_texture, uniform, lattice, ocean: water::surrounds(surface), light }
    }

    pub fn has_shadows(&self) -> bool {
        self.light.is_some()
    }

    pub fn update(&mut self, queue: &wgpu::Queue, frame: &Frame) {
        if let Some((map, sun)) = self.light.as_mut().filter(|(_, sun)| *sun != frame.look.sun) {
            *sun = frame.look.sun;
            map.move_sun(frame.surface, *sun);
            texture::write(queue, &self.light_texture, Region::whole(self.lattice.size), &map.texels);
        }
        queue.write_buffer(&self.uniform, 0, bytemuck::bytes_of(&frame.uniform(self.lattice, self.ocean)));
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
