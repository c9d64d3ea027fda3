//! Packs one layer's maps into its two images.

use super::{
    Generated, NormalConvention, TextureError, TextureFormat, TextureSource, folder, generated,
    map::Map,
    name::Name,
    texels::{Encoding, Texels},
};
use std::path::PathBuf;

const DEFAULT_HEIGHT: u8 = 128;
const DEFAULT_ROUGHNESS: u8 = 217;
const FLAT: [u8; 4] = [128, 128, 255, 255];

/// What a layer looks like from too far away to see its texture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LayerAverage {
    /// Linear RGB.
    pub colour: [f32; 3],
    /// From 0 to 1.
    pub height: f32,
    /// From 0 to 1.
    pub roughness: f32,
}

/// What a shader multiplies a layer's samples by. All are 1 unless compressed data, which cannot be rewritten, has
/// its normals the other way up or nothing in its alpha.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LayerScales {
    /// For the normal's Y, once it is in `-1..=1`.
    pub normal_y: f32,
    /// For the height.
    pub height: f32,
    /// For the roughness.
    pub roughness: f32,
}

/// A layer whose files have been opened but not decoded.
pub(super) enum Plan {
    Generated(Generated),
    Files(Box<Maps>),
}

pub(super) struct Maps {
    albedo: Map,
    normal: Option<Map>,
    height: Option<Map>,
    roughness: Option<Map>,
    occlusion: Option<Map>,
    convention: NormalConvention,
    /// Whether white is smooth in the roughness map.
    is_gloss: bool,
}

pub(super) struct Layer {
    /// The mips of the albedo image and of the surface image.
    pub mips: [Vec<Vec<u8>>; 2],
    pub average: LayerAverage,
    pub scales: LayerScales,
}

impl Plan {
    pub fn new(source: &TextureSource) -> Result<Self, TextureError> {
        let folder::Chosen { files, is_gloss, .. } = match source {
            TextureSource::Generated(kind) => return Ok(Self::Generated(*kind)),
            TextureSource::Files(files) => folder::complete(files)?,
        };
        let open = |path: &Option<PathBuf>| path.as_deref().map(|path| Map::open(&files.mounts, path)).transpose();
        let named = files.normal.as_deref().and_then(|path| Name::of(path).convention());
        Ok(Self::Files(Box::new(Maps {
            albedo: open(&files.albedo)?.ok_or(TextureError::NoAlbedo)?,
            normal: open(&files.normal)?,
            height: open(&files.height)?,
            roughness: open(&files.roughness)?,
            occlusion: open(&files.occlusion)?,
            convention: files.normal_convention.or(named).unwrap_or(NormalConvention::OpenGl),
            is_gloss,
        })))
    }

    /// The longest side of its colour and normal maps.
    pub fn side(&self) -> u32 {
        match self {
            Self::Generated(_) => generated::SIDE as u32,
            Self::Files(maps) => maps.albedo.side.max(maps.normal.as_ref().map_or(0, |map| map.side)),
        }
    }

    /// For the albedo image and the surface image, the file that holds all of it, if one does.
    pub fn whole_images(&self) -> [Option<&Map>; 2] {
        let Self::Files(maps) = self else { return [None; 2] };
        [
            Some(&maps.albedo).filter(|_| maps.height.is_none()),
            maps.normal.as_ref().filter(|_| maps.roughness.is_none() && maps.occlusion.is_none()),
        ]
    }

    /// Makes the albedo and surface images in these formats. A compressed one must be that of the image's file.
    pub fn build(&self, side: u32, formats: [TextureFormat; 2]) -> Result<Layer, TextureError> {
        let mut scales = LayerScales { normal_y: 1.0, height: 1.0, roughness: 1.0 };
        let (albedo, surface) = match self {
            Self::Generated(kind) => {
                let (albedo, surface) = kind.paint();
                (albedo.resized(side as usize, Encoding::Srgb), surface.resized(side as usize, Encoding::Linear))
            }
            Self::Files(maps) => {
                let (albedo, surface) = rayon::join(|| maps.albedo(side), || maps.surface(side));
                let ((albedo, height), (surface, roughness)) = (albedo?, surface?);
                if formats[0].is_compressed() {
                    scales.height = height;
                }
                if formats[1].is_compressed() {
                    scales.roughness = roughness;
                    scales.normal_y = if maps.convention == NormalConvention::OpenGl { -1.0 } else { 1.0 };
                }
                (albedo, surface)
            }
        };
        let ((albedo, colour), (surface, finish)) =
            rayon::join(|| albedo.into_mips(Encoding::Srgb), || surface.into_mips(Encoding::Linear));
        let mut mips = [albedo, surface];
        for ((mips, format), map) in mips.iter_mut().zip(formats).zip(self.whole_images()) {
            if let Some(stored) = map.filter(|_| format.is_compressed()).and_then(|map| map.mips(side)) {
                *mips = stored?;
            }
        }
        let average = LayerAverage { colour: colour.truncate().into(), height: colour.w, roughness: finish.z };
        Ok(Layer { mips, average, scales })
    }
}

impl Maps {
    /// The albedo image, and what its file's alpha was multiplied by.
    fn albedo(&self, side: u32) -> Result<(Texels, f32), TextureError> {
        let mut image = self.albedo.decode(side, Encoding::Srgb)?;
        let scale = replace_opaque_alpha(&mut image, DEFAULT_HEIGHT);
        copy_channel(self.height.as_ref(), 0, &mut image, 3)?;
        Ok((image, scale))
    }

    /// The surface image, and what its file's alpha was multiplied by.
    fn surface(&self, side: u32) -> Result<(Texels, f32), TextureError> {
        let decoded = self.normal.as_ref().map(|map| map.decode(side, Encoding::Linear)).transpose()?;
        let mut image = decoded.unwrap_or_else(|| Texels::filled(side as usize, FLAT));
        let scale = replace_opaque_alpha(&mut image, DEFAULT_ROUGHNESS);
        let flip = self.normal.is_some() && self.convention == NormalConvention::OpenGl;
        for texel in &mut image.rgba {
            let [x, y, _, roughness] = *texel;
            *texel = [x, if flip { 255 - y } else { y }, roughness, 255];
        }
        copy_channel(self.roughness.as_ref(), 1, &mut image, 2)?;
        if self.is_gloss {
            image.rgba.iter_mut().for_each(|texel| texel[2] = 255 - texel[2]);
        }
        copy_channel(self.occlusion.as_ref(), 0, &mut image, 3)?;
        Ok((image, scale))
    }
}

/// An opaque alpha channel is what editors save by default, not a map. Returns what alpha was multiplied by.
fn replace_opaque_alpha(image: &mut Texels, default: u8) -> f32 {
    if !image.is_opaque() {
        return 1.0;
    }
    image.rgba.iter_mut().for_each(|texel| texel[3] = default);
    f32::from(default) / 255.0
}

fn copy_channel(map: Option<&Map>, from: usize, image: &mut Texels, to: usize) -> Result<(), TextureError> {
    if let Some(map) = map {
        let source = map.decode(image.size[0] as u32, Encoding::Linear)?;
        image.rgba.iter_mut().zip(source.rgba).for_each(|(texel, source)| texel[to] = source[from]);
    }
    Ok(())
}
