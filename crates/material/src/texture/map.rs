//! One image file. Opening it gives its size, so that a set can be planned before anything is decoded.

use super::{
    TextureError, TextureFormat,
    container::Container,
    error::{CUT_OFF, Cause},
    texels::{Encoding, Texels},
};
use escarp_files::{Mounts, ReadAt, Reader, read_whole};
use image::{ImageFormat, ImageReader};
use std::{
    io::{BufRead, Cursor},
    path::{Path, PathBuf},
    sync::Arc,
};

pub(super) const LARGEST_SIDE: u32 = 16_384;

pub(super) struct Map {
    path: PathBuf,
    /// The longer of its width and height.
    pub side: u32,
    contents: Contents,
}

enum Contents {
    /// PNG or JPEG.
    Image(Arc<dyn ReadAt>),
    Container(Container),
}

impl Map {
    pub fn open(mounts: &Mounts, path: &Path) -> Result<Self, TextureError> {
        let (size, contents) =
            identify(mounts, path).map_err(|cause| TextureError::Read { path: path.into(), cause })?;
        if !size.iter().all(|side| (1..=LARGEST_SIDE).contains(side)) {
            return Err(TextureError::Size { path: path.into(), size });
        }
        Ok(Self { path: path.into(), side: size[0].max(size[1]), contents })
    }

    /// The image, resized to a square.
    pub fn decode(&self, side: u32, encoding: Encoding) -> Result<Texels, TextureError> {
        let texels = match &self.contents {
            Contents::Image(file) => decode_image(file),
            Contents::Container(container) => container.decode(),
        };
        Ok(texels.map_err(|cause| self.error(cause))?.resized(side as usize, encoding))
    }

    /// The format in which a GPU can take the file's own bytes as a texture of this size.
    pub fn gpu_format(&self, side: u32) -> Option<TextureFormat> {
        self.container()?.gpu_format(side)
    }

    /// The file's own mips, if it has a [`gpu_format`](Self::gpu_format).
    pub fn mips(&self, side: u32) -> Option<Result<Vec<Vec<u8>>, TextureError>> {
        Some(self.container()?.mips(side).map_err(|cause| self.error(cause)))
    }

    fn container(&self) -> Option<&Container> {
        if let Contents::Container(container) = &self.contents { Some(container) } else { None }
    }

    fn error(&self, cause: Cause) -> TextureError {
        TextureError::Read { path: self.path.clone(), cause }
    }
}

/// Goes by content, since downloads are often named `.png` whatever they hold.
fn identify(mounts: &Mounts, path: &Path) -> Result<([u32; 2], Contents), Cause> {
    let file = mounts.open(path)?;
    let mut reader = Reader::new(file.clone());
    let start = reader.fill_buf()?;
    let container = if start.starts_with(b"DDS ") {
        Container::dds(&read_whole(&file)?)?
    } else if start.starts_with(&ktx2::MAGIC) {
        Container::ktx2(&read_whole(&file)?)?
    } else if let Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg)) = image::guess_format(start) {
        return Ok((ImageReader::with_format(reader, format).into_dimensions()?.into(), Contents::Image(file)));
    } else {
        return Err("it is not a PNG, JPEG, DDS or KTX2 image".into());
    };
    Ok(([container.size.width, container.size.height], Contents::Container(container)))
}

fn decode_image(file: &dyn ReadAt) -> Result<Texels, Cause> {
    let bytes = read_whole(file)?;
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
