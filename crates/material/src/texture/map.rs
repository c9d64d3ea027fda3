//! One image file. Opening it gives its size, so that a set can be planned before anything is decoded.

use super::{
    TextureError, TextureFormat,
    container::Container,
    error::{CUT_OFF, Cause},
    texels::{Encoding, Texels},
};
use image::{ImageFormat, ImageReader};
use std::{
    fs::{self, File},
    io::{BufRead, BufReader, Cursor},
    path::{Path, PathBuf},
};

pub(super) const LARGEST_SIDE: u32 = 16_384;

pub(super) struct Map {
    path: PathBuf,
    /// The longer of its width and height.
    pub side: u32,
    /// `None` for PNG and JPEG.
    container: Option<Container>,
}

impl Map {
    pub fn open(path: &Path) -> Result<Self, TextureError> {
        let (size, container) = identify(path).map_err(|cause| TextureError::Read { path: path.into(), cause })?;
        if !size.iter().all(|side| (1..=LARGEST_SIDE).contains(side)) {
            return Err(TextureError::Size { path: path.into(), size });
        }
        Ok(Self { path: path.into(), side: size[0].max(size[1]), container })
    }

    /// The image, resized to a square.
    pub fn decode(&self, side: u32, encoding: Encoding) -> Result<Texels, TextureError> {
        let texels = self.container.as_ref().map_or_else(|| decode_image(&self.path), Container::decode);
        Ok(texels.map_err(|cause| self.error(cause))?.resized(side as usize, encoding))
    }

    /// The format in which a GPU can take the file's own bytes as a texture of this size.
    pub fn gpu_format(&self, side: u32) -> Option<TextureFormat> {
        self.container.as_ref()?.gpu_format(side)
    }

    /// The file's own mips, if it has a [`gpu_format`](Self::gpu_format).
    pub fn mips(&self, side: u32) -> Option<Result<Vec<Vec<u8>>, TextureError>> {
        Some(self.container.as_ref()?.mips(side).map_err(|cause| self.error(cause)))
    }

    fn error(&self, cause: Cause) -> TextureError {
        TextureError::Read { path: self.path.clone(), cause }
    }
}

/// Goes by content, since downloads are often named `.png` whatever they hold.
fn identify(path: &Path) -> Result<([u32; 2], Option<Container>), Cause> {
    if !fs::metadata(path)?.is_file() {
        return Err("it is not a file".into());
    }
    let mut file = BufReader::new(File::open(path)?);
    let start = file.fill_buf()?;
    let container = if start.starts_with(b"DDS ") {
        Container::dds(&fs::read(path)?)?
    } else if start.starts_with(&ktx2::MAGIC) {
        Container::ktx2(&fs::read(path)?)?
    } else if let Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg)) = image::guess_format(start) {
        return Ok((ImageReader::with_format(file, format).into_dimensions()?.into(), None));
    } else {
        return Err("it is not a PNG, JPEG, DDS or KTX2 image".into());
    };
    Ok(([container.size.width, container.size.height], Some(container)))
}

fn decode_image(path: &Path) -> Result<Texels, Cause> {
    let bytes = fs::read(path)?;
    let mut reader = ImageReader::new(Cursor::new(&bytes)).with_guessed_format()?;
    if reader.format() == Some(ImageFormat::Jpeg) && !jpeg_is_whole(&bytes) {
        return Err(CUT_OFF.into());
    }
    // The size has been checked, and an 8K 16-bit map is past the default limit.
    reader.no_limits();
    let image = reader.decode()?.into_rgba8();
    Ok(Texels { size: [image.width() as usize, image.height() as usize], rgba: image.as_chunks().0.to_vec() })
}

/// Whether an end-of-image marker follows the headers. The decoder would paint what is missing grey.
fn jpeg_is_whole(bytes: &[u8]) -> bool {
    // A header may hold a thumbnail, with an end marker of its own.
    let mut rest = &bytes[2..];
    while let [0xff, 0xc0..=0xfe, high, low, ..] = *rest {
        rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
    }
    rest.windows(2).rev().any(|marker| marker == [0xff, 0xd9])
}
