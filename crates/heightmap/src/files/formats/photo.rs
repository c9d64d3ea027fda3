//! JPEG and WebP, which are decoded whole.

use std::io::Read;

use image::{ImageDecoder, ImageError, ImageFormat, ImageReader};

use crate::files::format::Format;
use crate::files::pixels::{Convert, Pixel, convert_all, zeroed};
use crate::files::raster::{Channels, Raster};
use crate::files::source::Source;
use crate::{Problem, SampleType};

/// JPEG spends at least a bit on 8×8 samples, and may thin its colour out sixteenfold besides.
const JPEG_RATIO: u64 = 2048;

fn damaged(error: ImageError) -> Problem {
    match error {
        ImageError::IoError(error) => error.into(),
        error => Problem::damaged("image", error),
    }
}

fn open<'a>(source: &'a Source, format: Format) -> Result<impl ImageDecoder + 'a, Problem> {
    let format = if format == Format::Jpeg { ImageFormat::Jpeg } else { ImageFormat::WebP };
    let mut reader = ImageReader::with_format(source.reader()?, format);
    reader.no_limits();
    reader.into_decoder().map_err(damaged)
}

pub(super) fn read_header(source: &Source, format: Format) -> Result<Raster, Problem> {
    let decoder = open(source, format)?;
    let (width, height) = decoder.dimensions();
    let mut raster = Raster::new(format, [width.into(), height.into()], SampleType::U8)?;
    raster.channels = Channels::of_image(decoder.color_type().channel_count().into());
    if format == Format::Jpeg {
        source.must_hold(raster.bytes(), JPEG_RATIO)?;
        let mut jpeg = Vec::new();
        source.reader()?.read_to_end(&mut jpeg)?;
        if !has_end(&jpeg) {
            return Err(Problem::CutOff);
        }
    }
    Ok(raster)
}

/// Whether an end marker follows the first scan. The decoder would paint the rest of a cut-off file grey.
fn has_end(jpeg: &[u8]) -> bool {
    // Segments are skipped whole, as one may hold a thumbnail with an end of its own.
    let mut rest = jpeg.get(2..).unwrap_or_default();
    while let [0xff, 0xc0..=0xd9 | 0xdb..=0xfe, high, low, ..] = *rest {
        rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
    }
    rest.windows(2).any(|pair| pair == [0xff, 0xd9])
}

pub(super) fn decode<P: Pixel>(
    source: &Source,
    format: Format,
    rows: &mut [&mut [P]],
    convert: Convert<P>,
) -> Result<(), Problem> {
    let decoder = open(source, format)?;
    let mut image = zeroed(decoder.total_bytes() as usize)?;
    decoder.read_image(&mut image).map_err(damaged)?;
    convert_all(&image, rows, convert);
    Ok(())
}
