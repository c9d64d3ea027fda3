//! DDS and KTX2 files: mip levels as a GPU stores them.

use super::{
    TextureFormat,
    error::{CUT_OFF, Cause},
    map::LARGEST_SIDE,
    texels::Texels,
};
use dds::{ColorFormat, Format, ImageViewMut, PixelInfo, Size, header::ParseOptions};
use ktx2::{LevelIndex, SupercompressionScheme};
use std::io::Read;

const NOT_FLAT: &str = "it is an array, cube map or volume, not a single image";
const MOST_LEVELS: u32 = LARGEST_SIDE.ilog2() + 1;

/// One image and whatever mips came with it.
pub(super) struct Container {
    pub size: Size,
    format: Format,
    levels: Vec<StoredLevel>,
}

enum StoredLevel {
    Plain(Vec<u8>),
    Zstandard(Vec<u8>),
}

impl Container {
    pub fn dds(mut bytes: &[u8]) -> Result<Self, Cause> {
        let options = ParseOptions::new_permissive(Some(bytes.len() as u64));
        let decoder = dds::Decoder::new_with_options(&mut bytes, &options)?;
        let (format, texture) = (decoder.format(), decoder.layout().texture().ok_or(NOT_FLAT)?);
        let level = |mip: dds::SurfaceDescriptor| {
            let length = usize::try_from(dds::DataRegion::data_len(&mip)).ok()?;
            Some(StoredLevel::Plain(bytes.split_off(..length)?.to_vec()))
        };
        let levels = texture.iter_mips().map(level).collect::<Option<_>>().ok_or(CUT_OFF)?;
        Ok(Self { size: texture.main().size(), format, levels })
    }

    /// Reads only the header and the level index: `ktx2::Reader` can panic on a damaged format descriptor.
    pub fn ktx2(bytes: &[u8]) -> Result<Self, Cause> {
        let (header, index) = bytes.split_first_chunk().ok_or(CUT_OFF)?;
        let header = ktx2::Header::from_bytes(header)?;
        if header.layer_count > 1 || header.face_count > 1 || header.pixel_depth > 1 {
            return Err(NOT_FLAT.into());
        }
        let format = header.format.ok_or("Basis Universal is not supported: transcode it to BC7")?;
        let format = block_format(format).ok_or_else(|| format!("{format:?} is not supported: save it as BC7"))?;
        let stored = match header.supercompression_scheme {
            None => StoredLevel::Plain,
            Some(SupercompressionScheme::Zstandard) => StoredLevel::Zstandard,
            Some(other) => return Err(format!("{other:?} supercompression is not supported: use Zstandard").into()),
        };
        let index = index.as_chunks().0.get(..header.level_count.clamp(1, MOST_LEVELS) as usize).ok_or(CUT_OFF)?;
        let level = |entry| {
            let LevelIndex { byte_offset, byte_length, .. } = LevelIndex::from_bytes(entry);
            Some(stored(bytes.get(byte_offset.try_into().ok()?..)?.get(..byte_length.try_into().ok()?)?.to_vec()))
        };
        let levels = index.iter().map(level).collect::<Option<_>>().ok_or(CUT_OFF)?;
        Ok(Self { size: Size::new(header.pixel_width, header.pixel_height), format, levels })
    }

    pub fn decode(&self) -> Result<Texels, Cause> {
        let blocks = self.level(0)?;
        let mut rgba = vec![[0; 4]; self.size.pixels() as usize];
        let view = ImageViewMut::new(rgba.as_flattened_mut(), self.size, ColorFormat::RGBA_U8);
        dds::decode(&mut &blocks[..], view.expect("four bytes a texel"), self.format, &Default::default())?;
        Ok(Texels { size: [self.size.width as usize, self.size.height as usize], rgba })
    }

    /// The format in which a GPU can take this image as it is, if it has every mip from `side` down.
    pub fn gpu_format(&self, side: u32) -> Option<TextureFormat> {
        let Size { width, height } = self.size;
        let fits = width == height && width.is_power_of_two() && width >= side;
        let format = match self.format {
            Format::BC1_UNORM => TextureFormat::Bc1,
            Format::BC3_UNORM => TextureFormat::Bc3,
            Format::BC5_UNORM => TextureFormat::Bc5,
            Format::BC7_UNORM => TextureFormat::Bc7,
            _ => return None,
        };
        (fits && self.levels.len() > width.ilog2() as usize).then_some(format)
    }

    /// The mips from `side` down, of an image that has a [`gpu_format`](Self::gpu_format).
    pub fn mips(&self, side: u32) -> Result<Vec<Vec<u8>>, Cause> {
        let (first, last) = ((self.size.width / side).ilog2(), self.size.width.ilog2());
        (first..=last).map(|level| self.level(level as u8)).collect()
    }

    fn level(&self, level: u8) -> Result<Vec<u8>, Cause> {
        let length = PixelInfo::from(self.format).surface_bytes(self.size.get_mipmap(level)).ok_or(CUT_OFF)?;
        let mut bytes = Vec::new();
        match &self.levels[usize::from(level)] {
            StoredLevel::Plain(stored) => bytes.clone_from(stored),
            StoredLevel::Zstandard(stored) => {
                _ = zstd::Decoder::new(&stored[..])?.take(length + 1).read_to_end(&mut bytes)?
            }
        }
        if bytes.len() as u64 != length {
            return Err(format!("mip level {level} does not hold the {length} bytes that its size needs").into());
        }
        Ok(bytes)
    }
}

/// A map's role decides whether it is sRGB, because exporters often mark it wrongly.
fn block_format(format: ktx2::Format) -> Option<Format> {
    use ktx2::Format as Vk;
    Some(match format {
        Vk::BC1_RGB_UNORM_BLOCK | Vk::BC1_RGB_SRGB_BLOCK => Format::BC1_UNORM,
        Vk::BC1_RGBA_UNORM_BLOCK | Vk::BC1_RGBA_SRGB_BLOCK => Format::BC1_UNORM,
        Vk::BC2_UNORM_BLOCK | Vk::BC2_SRGB_BLOCK => Format::BC2_UNORM,
        Vk::BC3_UNORM_BLOCK | Vk::BC3_SRGB_BLOCK => Format::BC3_UNORM,
        Vk::BC4_UNORM_BLOCK => Format::BC4_UNORM,
        Vk::BC5_UNORM_BLOCK => Format::BC5_UNORM,
        Vk::BC5_SNORM_BLOCK => Format::BC5_SNORM,
        Vk::BC7_UNORM_BLOCK | Vk::BC7_SRGB_BLOCK => Format::BC7_UNORM,
        Vk::R8_UNORM => Format::R8_UNORM,
        Vk::R8G8B8_UNORM | Vk::R8G8B8_SRGB => Format::R8G8B8_UNORM,
        Vk::R8G8B8A8_UNORM | Vk::R8G8B8A8_SRGB => Format::R8G8B8A8_UNORM,
        _ => return None,
    })
}
