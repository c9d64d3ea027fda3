//! The layers' textures and constants on the GPU.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use escarp_material::{Generated, Layer, Swatch, TextureArray, TextureFormat, TextureSet, TextureSource};
use glam::{U8Vec2, U8Vec3, U8Vec4, UVec2, Vec2, Vec3};

use crate::Error;
use crate::gpu::pipeline;
use crate::gpu::texture::{self, Region};

/// Every layer repeats a whole number of times in this many metres, so that texture coordinates can wrap.
pub(crate) const TEXTURE_PERIOD: f32 = 4096.0;

/// What `layer_at` in `shaders/terrain/layers.wesl` unpacks.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct LayerUniform {
    average_and_height: U8Vec4,
    tint: U8Vec3,
    slot_and_flags: u8,
    repeats_per_period: u16,
    height_and_roughness_scales: U8Vec2,
    padding: u32,
}

impl LayerUniform {
    fn new(layer: &Layer, swatch: Swatch, set: &TextureSet, slot: usize) -> Self {
        let (average, scales) = (set.averages[slot], set.scales[slot]);
        // The shader squares sRGB bytes in place of decoding them, and the tint makes up for the difference.
        let stored =
            Vec3::from(average.colour.map(|linear| f32::from(fast_srgb8::f32_to_srgb8(linear)).max(1.0) / 255.0));
        let tint = (swatch.colour.sqrt() / stored * 64.0).round().clamp(Vec3::ONE, Vec3::splat(255.0));
        let flags = u8::from(is_wooded(layer)) << 5
            | u8::from(scales.normal_y < 0.0) << 6
            | u8::from(set.surface.format().is_compressed()) << 7;
        Self {
            average_and_height: ((stored * tint / 64.0).extend(average.height) * 255.0)
                .round()
                .as_u8vec4()
                .max(U8Vec4::ONE),
            tint: tint.as_u8vec3(),
            slot_and_flags: slot as u8 | flags,
            // A whole number of repeats fills the period, so nothing jumps when the eye wraps round it.
            repeats_per_period: (TEXTURE_PERIOD / layer.repeat()).round() as u16,
            height_and_roughness_scales: (Vec2::new(scales.height, scales.roughness) * 255.0).round().as_u8vec2(),
            padding: 0,
        }
    }
}

pub(crate) struct LayerTextures {
    pub albedo: wgpu::TextureView,
    pub surface: wgpu::TextureView,
    /// Where trees are drawn, and where a wood is only the picture of its treetops.
    pub under_trees: wgpu::Buffer,
    pub treeless: wgpu::Buffer,
    pub swatches: Arc<[Swatch]>,
}

impl LayerTextures {
    /// Placeholders, for shading that has no layers.
    pub fn empty(device: &wgpu::Device) -> Self {
        let nothing = || texture::array(device, "escarp no layers", wgpu::TextureFormat::Rgba8Unorm, 1, [1, 1]);
        let size = size_of::<[LayerUniform; TextureSet::MAX_LAYERS]>();
        let [under_trees, treeless] =
            [(); 2].map(|()| pipeline::buffer(device, "escarp layers", size, wgpu::BufferUsages::UNIFORM));
        Self { albedo: nothing(), surface: nothing(), under_trees, treeless, swatches: Arc::default() }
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
        let treetops = TextureSource::Generated(Generated::Forest);
        let has_room = slots.iter().flatten().all(|&slot| slot + 1 < TextureSet::MAX_LAYERS);
        let treetops_slot = (has_room && layers.iter().any(is_wooded)).then(|| slot_of(&treetops));
        let mut loaded = Self::empty(device);
        let mut swatches: Vec<_> = layers.iter().map(|layer| Swatch::new(layer, None)).collect();
        if sources.is_empty() {
            return Ok(Self { swatches: swatches.into(), ..loaded });
        }

        let set = TextureSet::load(&sources, device.features().contains(wgpu::Features::TEXTURE_COMPRESSION_BC))?;
        let mut constants = vec![LayerUniform::zeroed(); layers.len()];
        for (index, slot) in slots.into_iter().enumerate().filter_map(|(index, slot)| Some((index, slot?))) {
            swatches[index] = Swatch::new(&layers[index], Some(&set.averages[slot]));
            constants[index] = LayerUniform::new(&layers[index], swatches[index], &set, slot);
        }
        queue.write_buffer(&loaded.under_trees, 0, bytemuck::cast_slice(&constants));
        let canopy = Layer { texture: Some(treetops), ..Layer::default() };
        for (index, slot) in
            (0..layers.len()).filter(|&index| is_wooded(&layers[index])).zip(treetops_slot.into_iter().cycle())
        {
            constants[index] = LayerUniform::new(&canopy, swatches[index], &set, slot);
        }
        queue.write_buffer(&loaded.treeless, 0, bytemuck::cast_slice(&constants));
        let upload = |label, array: &TextureArray, format| {
            let view = texture::array(device, label, format, set.size, [sources.len() as u32, set.mip_count()]);
            for (layer, mip) in (0..sources.len()).flat_map(|layer| (0..set.mip_count()).map(move |mip| (layer, mip))) {
                let region = Region { layer: layer as u32, mip, ..Region::whole(UVec2::splat(set.size >> mip)) };
                texture::write(queue, &view, region, array.bytes(layer, mip));
            }
            view
        };
        loaded.albedo = upload("escarp layer albedo", &set.albedo, gpu_format(&set.albedo));
        loaded.surface = upload("escarp layer surface", &set.surface, gpu_format(&set.surface));
        Ok(Self { swatches: swatches.into(), ..loaded })
    }
}

fn is_wooded(layer: &Layer) -> bool {
    layer.texture == Some(TextureSource::Generated(Generated::Woodland))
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

#[test]
fn the_uniform_is_laid_out_as_in_the_shader() {
    use escarp_shaders::{Cut, Light, Material, Program, Reach};
    let wgsl = Program::Terrain(Material::Splat, Light::Sun, Reach::Any, Cut::Nothing).shader(Default::default()).wgsl;
    // The shader unpacks each layer from plain words, so only the size can be compared.
    let size = crate::gpu::layout_check::uniform_size(&wgsl, "packed_layers");
    assert_eq!(size, size_of::<[LayerUniform; TextureSet::MAX_LAYERS]>());
}
