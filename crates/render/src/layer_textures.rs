//! The layers' textures and constants on the GPU.

use bytemuck::{Pod, Zeroable};
use escarp_material::{Layer, Swatch, TextureArray, TextureFormat, TextureSet, TextureSource};
use glam::{UVec2, Vec3};

use crate::frame::TEXTURE_PERIOD;
use crate::texture::{self, Region};
use crate::{Error, pipeline};

/// `Layer` in `shaders/material_splat.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct LayerUniform {
    colour: Vec3,
    height: f32,
    tint: Vec3,
    repeats_per_metre: f32,
    slot: f32,
    normal_y: f32,
    height_scale: f32,
    roughness_scale: f32,
}

pub(crate) struct LayerTextures {
    pub albedo: wgpu::TextureView,
    pub surface: wgpu::TextureView,
    pub constants: wgpu::Buffer,
    pub swatches: Vec<Swatch>,
}

impl LayerTextures {
    /// Placeholders, for shading that has no layers.
    pub fn empty(device: &wgpu::Device) -> Self {
        let nothing = || texture::array(device, "escarp no layers", wgpu::TextureFormat::Rgba8Unorm, 1, [1, 1]);
        let size = size_of::<[LayerUniform; TextureSet::MAX_LAYERS]>();
        let constants = pipeline::buffer(device, "escarp layers", size, wgpu::BufferUsages::UNIFORM);
        Self { albedo: nothing(), surface: nothing(), constants, swatches: Vec::new() }
    }

    /// Layers that name the same textures share them.
    pub fn load(device: &wgpu::Device, queue: &wgpu::Queue, layers: &[Layer]) -> Result<Self, Error> {
        if !(1..=TextureSet::MAX_LAYERS).contains(&layers.len()) {
            return Err(escarp_material::TextureError::LayerCount(layers.len()).into());
        }
        let mut sources: Vec<TextureSource> = Vec::new();
        let mut slot_of = |source: &TextureSource| {
            sources.iter().position(|known| known == source).unwrap_or_else(|| {
                sources.push(source.clone());
                sources.len() - 1
            })
        };
        let slots: Vec<_> = layers.iter().map(|layer| layer.texture.as_ref().map(&mut slot_of)).collect();
        let mut loaded = Self::empty(device);
        loaded.swatches = layers.iter().map(|layer| Swatch::new(layer, None)).collect();
        if sources.is_empty() {
            return Ok(loaded);
        }

        let set = TextureSet::load(&sources, device.features().contains(wgpu::Features::TEXTURE_COMPRESSION_BC))?;
        let mut constants = vec![LayerUniform::zeroed(); layers.len()];
        for (index, slot) in slots.into_iter().enumerate().filter_map(|(index, slot)| Some((index, slot?))) {
            let (average, scales) = (&set.averages[slot], set.scales[slot]);
            let swatch = Swatch::new(&layers[index], Some(average));
            loaded.swatches[index] = swatch;
            constants[index] = LayerUniform {
                colour: swatch.colour.max(Vec3::splat(1e-4)),
                height: average.height,
                tint: swatch.tint,
                // A whole number of repeats fills the period, so nothing jumps when the eye wraps round it.
                repeats_per_metre: (TEXTURE_PERIOD / layers[index].repeat()).round() / TEXTURE_PERIOD,
                slot: slot as f32,
                normal_y: scales.normal_y,
                height_scale: scales.height,
                roughness_scale: scales.roughness * if set.surface.format().is_compressed() { -1.0 } else { 1.0 },
            };
        }
        queue.write_buffer(&loaded.constants, 0, bytemuck::cast_slice(&constants));
        let upload = |label, array: &TextureArray, format| {
            let view = texture::array(device, label, format, set.size, [sources.len() as u32, set.mip_count()]);
            for (layer, mip) in (0..sources.len()).flat_map(|layer| (0..set.mip_count()).map(move |mip| (layer, mip))) {
                let region = Region { layer: layer as u32, mip, ..Region::whole(UVec2::splat(set.size >> mip)) };
                texture::write(queue, &view, region, array.bytes(layer, mip));
            }
            view
        };
        loaded.albedo = upload("escarp layer albedo", &set.albedo, gpu_format(&set.albedo).add_srgb_suffix());
        loaded.surface = upload("escarp layer surface", &set.surface, gpu_format(&set.surface));
        Ok(loaded)
    }
}

fn gpu_format(array: &TextureArray) -> wgpu::TextureFormat {
    match array.format() {
        TextureFormat::Rgba8 => wgpu::TextureFormat::Rgba8Unorm,
        TextureFormat::Bc1 => wgpu::TextureFormat::Bc1RgbaUnorm,
        TextureFormat::Bc3 => wgpu::TextureFormat::Bc3RgbaUnorm,
        TextureFormat::Bc5 => wgpu::TextureFormat::Bc5RgUnorm,
        TextureFormat::Bc7 => wgpu::TextureFormat::Bc7RgbaUnorm,
    }
}
