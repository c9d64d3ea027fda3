//! PNG, a row at a time. Gamma and colour profiles are ignored: the samples are data.

use png::{BitDepth, DecodingError, Transformations};

use super::{DEFLATE_RATIO, Decoder, Format, Input, convert_all};
use crate::raster::{Channels, Convert, Pixel, Raster, zeroed};
use crate::source::{Reader, Source};
use crate::{Problem, SampleType};

impl From<DecodingError> for Problem {
    fn from(error: DecodingError) -> Self {
        match error {
            DecodingError::IoError(error) => error.into(),
            error => Self::damaged("PNG", error),
        }
    }
}

fn open<'a>(source: &'a Source) -> Result<png::Reader<Reader<'a>>, Problem> {
    let mut decoder = png::Decoder::new(source.reader()?);
    decoder.set_transformations(Transformations::EXPAND);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    Ok(decoder.read_info()?)
}

pub(super) fn read_header(source: &Source) -> Result<Raster, Problem> {
    let reader = open(source)?;
    let (info, (colour, depth)) = (reader.info(), reader.output_color_type());
    let sample = if depth == BitDepth::Sixteen { SampleType::U16 } else { SampleType::U8 };
    let raster = Raster::new(Format::Png, [info.width.into(), info.height.into()], sample, Decoder::Png)?;
    source.must_hold(info.raw_row_length() as u64 * u64::from(info.height), DEFLATE_RATIO)?;
    Ok(Raster { channels: Channels::of_image(colour.samples()), ..raster })
}

pub(super) fn decode<P: Pixel>(input: &Input, rows: &mut [&mut [P]], convert: Convert<P>) -> Result<(), Problem> {
    let (mut reader, raster) = (open(&input.source)?, &input.raster);
    if reader.info().interlaced {
        let mut image = zeroed(raster.bytes() as usize)?;
        reader.next_frame(&mut image)?;
        raster.sample.make_native(&mut image, true);
        convert_all(&image, rows, convert);
        return Ok(());
    }
    let mut stored = vec![0; raster.width * raster.pixel_bytes()];
    for row in rows {
        reader.read_row(&mut stored)?.ok_or(Problem::CutOff)?;
        raster.sample.make_native(&mut stored, true);
        convert(&stored, row);
    }
    // The last chunk's checksum is only compared on reading past the last row.
    reader.read_row(&mut stored)?;
    Ok(())
}
