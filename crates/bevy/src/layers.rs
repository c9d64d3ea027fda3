//! Bevy images as the textures of layers.

use std::sync::Arc;

use bevy::prelude::*;
use bevy::render::render_resource::{TextureDimension, TextureFormat};
use dds::header::{Dx10Header, DxgiFormat, Header};
use escarp::archive::Memory;
use escarp::material::{Surface, TextureFiles};
use escarp_files::Mounts;

/// Gives some of a terrain's layers Bevy images for textures. The world's rules still place them.
///
/// The terrain is drawn once all the images have loaded, and again whenever one changes. They must be 2D, and keep their
/// data in the main world, as images do by default.
#[derive(Component, Clone, Debug, Default)]
pub struct LayerImages(pub Vec<LayerImage>);

/// The textures of one layer. Only its colour is needed.
#[derive(Clone, Debug, Default)]
pub struct LayerImage {
    /// Which of the world's layers, from 0.
    pub layer: usize,
    /// sRGB colour. Its alpha is the height by which it blends with other layers, unless it is opaque.
    pub base_color: Handle<Image>,
    /// Tangent-space normals, with green up the image.
    pub normal_map: Option<Handle<Image>>,
    /// Grey, or the green channel as in glTF.
    pub roughness: Option<Handle<Image>>,
    /// Grey, or the red channel as in glTF.
    pub occlusion: Option<Handle<Image>>,
}

impl LayerImage {
    fn handles(&self) -> [Option<&Handle<Image>>; 4] {
        [Some(&self.base_color), self.normal_map.as_ref(), self.roughness.as_ref(), self.occlusion.as_ref()]
    }
}

/// The images that a terrain is to be drawn with, as they were when one last changed. `None` while any is loading.
#[derive(Component, Clone)]
pub(crate) struct Textures(pub Option<Arc<[LayerTextures]>>);

impl Default for Textures {
    fn default() -> Self {
        Self(Some(default()))
    }
}

pub(crate) struct LayerTextures {
    layer: usize,
    /// As [`LayerImage::handles`].
    images: [Option<Image>; 4],
}

/// Why images cannot texture a layer.
#[derive(Debug, thiserror::Error)]
pub(crate) enum ImageError {
    #[error("`LayerImages` names layer {0}, and the terrain has only {1}")]
    NoSuchLayer(usize, usize),
    #[error("an image of layer {0} has no data: its `asset_usage` must include `MAIN_WORLD`")]
    NoData(usize),
    #[error("an image of layer {0} is an array, a cube map or a volume")]
    NotFlat(usize),
    #[error("an image of layer {0} is {1:?}, which cannot be read: use 8-bit RGBA or a BC format")]
    Format(usize, TextureFormat),
}

pub(crate) fn copy_images(
    mut terrains: Query<(Option<Ref<LayerImages>>, &mut Textures)>,
    mut events: MessageReader<AssetEvent<Image>>,
    images: Res<Assets<Image>>,
    server: Res<AssetServer>,
) {
    let events = Vec::from_iter(events.read());
    for (layers, mut textures) in &mut terrains {
        let Some(layers) = layers else {
            if textures.0.as_ref().is_none_or(|layers| !layers.is_empty()) {
                *textures = default();
            }
            continue;
        };
        let handles = || layers.0.iter().flat_map(LayerImage::handles).flatten();
        let is_new = |image: &Handle<Image>| events.iter().any(|it| it.is_added(image) || it.is_modified(image));
        if !(layers.is_changed() || textures.0.is_none() || handles().any(is_new)) {
            continue;
        }
        // The asset server reports an image that fails, and the layer does without it.
        let has_arrived = |image: &Handle<Image>| images.contains(image) || server.load_state(image).is_failed();
        let copy = |layer: &LayerImage| LayerTextures {
            layer: layer.layer,
            images: layer.handles().map(|handle| images.get(handle?).cloned()),
        };
        textures.0 = handles().all(has_arrived).then(|| layers.0.iter().map(copy).collect());
    }
}

/// A surface with other textures, which a renderer can be made for.
pub(crate) struct Retextured(Surface);

impl AsRef<Surface> for Retextured {
    fn as_ref(&self) -> &Surface {
        &self.0
    }
}

impl Retextured {
    /// Escarp reads textures from files, so each image becomes a DDS file in memory.
    pub fn new(mut surface: Surface, textures: &[LayerTextures]) -> Result<Self, ImageError> {
        for &LayerTextures { layer, ref images } in textures.iter().filter(|it| it.images[0].is_some()) {
            let name = |map: usize| format!("layer-{layer}-map-{map}.dds");
            let file = |(map, image): (usize, &Option<Image>)| {
                image.as_ref().map(|image| Ok((name(map), to_dds(image, layer)?)))
            };
            let files: Memory = images.iter().enumerate().filter_map(file).collect::<Result<_, _>>()?;
            let [albedo, normal, roughness, occlusion] =
                std::array::from_fn(|map| images[map].is_some().then(|| Mounts::path(Mounts::ARCHIVE, &name(map))));
            let mounts = Mounts::with_archive(files, "").0;
            let count = surface.layers.len();
            surface.layers.get_mut(layer).ok_or(ImageError::NoSuchLayer(layer, count))?.texture =
                Some(TextureFiles { albedo, normal, roughness, occlusion, mounts, ..default() }.into());
        }
        Ok(Self(surface))
    }
}

fn to_dds(image: &Image, layer: usize) -> Result<Vec<u8>, ImageError> {
    let descriptor = &image.texture_descriptor;
    let data = image.data.as_ref().ok_or(ImageError::NoData(layer))?;
    if descriptor.dimension != TextureDimension::D2 || descriptor.size.depth_or_array_layers != 1 {
        return Err(ImageError::NotFlat(layer));
    }
    let format = dxgi_format(descriptor.format).ok_or(ImageError::Format(layer, descriptor.format))?;
    let header = Dx10Header::new_image(image.width(), image.height(), format);
    let mut file = Vec::new();
    let header = Header::from(header).with_mipmap_count(descriptor.mip_level_count.max(1));
    header.write(&mut file).expect("a vector takes any bytes");
    file.extend_from_slice(data);
    Ok(file)
}

/// A map's role decides whether it is sRGB.
fn dxgi_format(format: TextureFormat) -> Option<DxgiFormat> {
    Some(match format.remove_srgb_suffix() {
        TextureFormat::R8Unorm => DxgiFormat::R8_UNORM,
        TextureFormat::Rg8Unorm => DxgiFormat::R8G8_UNORM,
        TextureFormat::Rgba8Unorm => DxgiFormat::R8G8B8A8_UNORM,
        TextureFormat::Bgra8Unorm => DxgiFormat::B8G8R8A8_UNORM,
        // Bevy loads a 16-bit grey PNG as integers.
        TextureFormat::R16Unorm | TextureFormat::R16Uint => DxgiFormat::R16_UNORM,
        TextureFormat::Rgba16Unorm => DxgiFormat::R16G16B16A16_UNORM,
        TextureFormat::Bc1RgbaUnorm => DxgiFormat::BC1_UNORM,
        TextureFormat::Bc2RgbaUnorm => DxgiFormat::BC2_UNORM,
        TextureFormat::Bc3RgbaUnorm => DxgiFormat::BC3_UNORM,
        TextureFormat::Bc4RUnorm => DxgiFormat::BC4_UNORM,
        TextureFormat::Bc5RgUnorm => DxgiFormat::BC5_UNORM,
        TextureFormat::Bc7RgbaUnorm => DxgiFormat::BC7_UNORM,
        _ => return None,
    })
}
