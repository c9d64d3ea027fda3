//! Shorthand for making and filling textures.

use bytemuck::Pod;
use glam::UVec2;
use wgpu::{TextureFormat, TextureUsages};

/// A texture that the CPU fills and shaders read.
pub(crate) const SAMPLED: TextureUsages = TextureUsages::TEXTURE_BINDING.union(TextureUsages::COPY_DST);

/// A texture that one pass draws into and another reads.
pub(crate) const DRAWN: TextureUsages = TextureUsages::TEXTURE_BINDING.union(TextureUsages::RENDER_ATTACHMENT);

/// Of Escarp's own depth buffers and shadow maps.
pub(crate) const DEPTH: TextureFormat = TextureFormat::Depth32Float;

pub(crate) fn describe(
    label: &'static str,
    size: UVec2,
    format: TextureFormat,
    usage: TextureUsages,
) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: Some(label),
        size: extent(size),
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    }
}

pub(crate) fn flat(
    device: &wgpu::Device,
    label: &'static str,
    size: UVec2,
    format: TextureFormat,
    usage: TextureUsages,
) -> wgpu::TextureView {
    device.create_texture(&describe(label, size, format, usage)).create_view(&Default::default())
}

/// A square array of at least `layers`.
pub(crate) fn array(
    device: &wgpu::Device,
    label: &'static str,
    format: TextureFormat,
    side: u32,
    [layers, mips]: [u32; 2],
) -> wgpu::TextureView {
    let mut descriptor = describe(label, UVec2::splat(side), format, SAMPLED);
    descriptor.size.depth_or_array_layers = padded(device, layers);
    descriptor.mip_level_count = mips;
    all_layers(&device.create_texture(&descriptor))
}

/// An array of at least `layers`, to draw into and then compare with.
pub(crate) fn depth_array(device: &wgpu::Device, label: &'static str, size: UVec2, layers: u32) -> wgpu::TextureView {
    drawn_array(device, label, DEPTH, size, layers)
}

/// An array of at least `layers`, to draw into and then read.
pub(crate) fn drawn_array(
    device: &wgpu::Device,
    label: &'static str,
    format: TextureFormat,
    size: UVec2,
    layers: u32,
) -> wgpu::TextureView {
    let mut descriptor = describe(label, size, format, DRAWN);
    descriptor.size.depth_or_array_layers = padded(device, layers);
    all_layers(&device.create_texture(&descriptor))
}

pub(crate) fn all_layers(texture: &wgpu::Texture) -> wgpu::TextureView {
    let dimension = Some(wgpu::TextureViewDimension::D2Array);
    texture.create_view(&wgpu::TextureViewDescriptor { dimension, ..Default::default() })
}

pub(crate) fn one_layer(array: &wgpu::TextureView, layer: u32) -> wgpu::TextureView {
    array.texture().create_view(&wgpu::TextureViewDescriptor {
        dimension: Some(wgpu::TextureViewDimension::D2),
        base_array_layer: layer,
        array_layer_count: Some(1),
        ..Default::default()
    })
}

/// What [`array`] takes.
pub(crate) fn array_bytes(device: &wgpu::Device, format: TextureFormat, side: u32, [layers, mips]: [u32; 2]) -> u64 {
    let layer = (0..mips).map(|mip| format.theoretical_memory_footprint(extent(UVec2::splat(side >> mip))));
    layer.sum::<u64>() * u64::from(padded(device, layers))
}

/// OpenGL would take one layer for a plain texture, and a multiple of six for cube maps.
pub(crate) fn padded(device: &wgpu::Device, layers: u32) -> u32 {
    layers + u32::from((layers == 1 || layers.is_multiple_of(6)) && device.adapter_info().backend == wgpu::Backend::Gl)
}

/// Where in a texture some texels go.
#[derive(Clone, Copy, Default)]
pub(crate) struct Region {
    pub origin: UVec2,
    pub size: UVec2,
    pub layer: u32,
    pub mip: u32,
}

impl Region {
    pub fn whole(size: UVec2) -> Self {
        Self { size, ..Self::default() }
    }

    pub fn in_texture(self, view: &wgpu::TextureView) -> wgpu::TexelCopyTextureInfo<'_> {
        let origin = wgpu::Origin3d { x: self.origin.x, y: self.origin.y, z: self.layer };
        wgpu::TexelCopyTextureInfo { mip_level: self.mip, origin, ..view.texture().as_image_copy() }
    }
}

pub(crate) fn write(queue: &wgpu::Queue, view: &wgpu::TextureView, region: Region, texels: &[impl Pod]) {
    let (texture, bytes) = (view.texture(), bytemuck::cast_slice::<_, u8>(texels));
    let size = extent(region.size).physical_size(texture.format());
    let rows = size.height / texture.format().block_dimensions().1;
    queue.write_texture(
        region.in_texture(view),
        bytes,
        wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(bytes.len() as u32 / rows), rows_per_image: None },
        size,
    );
}

/// What the texture takes on the GPU, padding aside.
pub(crate) fn bytes(view: &wgpu::TextureView) -> u64 {
    let texture = view.texture();
    let mip = |level| texture.size().mip_level_size(level, texture.dimension());
    (0..texture.mip_level_count()).map(|level| texture.format().theoretical_memory_footprint(mip(level))).sum()
}

pub(crate) fn size(view: &wgpu::TextureView) -> UVec2 {
    UVec2::new(view.texture().width(), view.texture().height())
}

pub(crate) fn extent(size: UVec2) -> wgpu::Extent3d {
    wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 }
}

/// For textures with no mips.
pub(crate) fn bilinear_sampler(device: &wgpu::Device, edges: wgpu::AddressMode) -> wgpu::Sampler {
    device.create_sampler(&wgpu::SamplerDescriptor {
        label: Some("escarp bilinear"),
        address_mode_u: edges,
        address_mode_v: edges,
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        ..Default::default()
    })
}

/// Trilinear and wrapping.
pub(crate) fn tiling_sampler(device: &wgpu::Device, anisotropy: u16) -> wgpu::Sampler {
    device.create_sampler(&wgpu::SamplerDescriptor {
        label: Some("escarp trilinear"),
        address_mode_u: wgpu::AddressMode::Repeat,
        address_mode_v: wgpu::AddressMode::Repeat,
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        mipmap_filter: wgpu::MipmapFilterMode::Linear,
        anisotropy_clamp: anisotropy,
        ..Default::default()
    })
}
