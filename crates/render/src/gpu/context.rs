//! The caller's device and queue, and the few things on them that every part of a renderer uses.

use glam::UVec2;
use wgpu::TextureFormat;

use crate::gpu::texture::{self, Region};
use crate::gpu::upload::{Flush, Uploads};

pub(crate) struct GpuContext {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub adapter: wgpu::AdapterInfo,
    pub flush: Option<Flush>,
    /// Both repeat. The first blends mips too.
    pub trilinear: wgpu::Sampler,
    pub bilinear: wgpu::Sampler,
    /// These stand in for arrays that a view does without: of colours, and of integers.
    pub white: wgpu::TextureView,
    pub zero: wgpu::TextureView,
}

impl GpuContext {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let placeholder = |format| texture::array(device, "escarp placeholder", format, 1, [1, 1]);
        let white = placeholder(TextureFormat::Rgba8Unorm);
        texture::write(queue, &white, Region::whole(UVec2::ONE), &[u32::MAX]);
        Self {
            device: device.clone(),
            queue: queue.clone(),
            adapter: device.adapter_info(),
            flush: None,
            trilinear: texture::tiling_sampler(device, 1),
            bilinear: texture::bilinear_sampler(device, wgpu::AddressMode::Repeat),
            white,
            zero: placeholder(TextureFormat::R32Uint),
        }
    }

    pub fn uploads<'a>(&'a self, encoder: &'a mut wgpu::CommandEncoder) -> Uploads<'a> {
        Uploads::new(&self.device, &self.queue, encoder).flushed_by(self.flush.as_ref())
    }
}
