//! PNG, a row at a time. Gamma and colour profiles are ignored: the samples are data.

use png::{BitDepth, DecodingError, Transformations};

use crate::files::format::{DEFLATE_RATIO, Format};
use crate::files::pixels::{Convert, Pixel, SAMPLES_PER_TASK, convert_all, zeroed};
use crate::files::raster::{Channels, Raster};
use crate::files::source::{Reader, Source};
use crate::{Problem, SampleType};

impl From<DecodingError> for Problem {
    fn from(error: DecodingError) -> Self {
        match error {
            DecodingError::IoError(error) => error.into(),
            error => Self::damaged("PNG", error),
        }
    }
}

fn open<'a>(source: &Source<'a>) -> Result<png::Reader<Reader<'a>>, Problem> {
    let mut decoder = png::Decoder::new(source.reader()?);
    decoder.set_transformations(Transformations::EXPAND);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    Ok(decoder.read_info()?)
}

/// How the pixels are stored.
pub(super) enum Order {
    ByRow,
    Interlaced,
}

pub(super) fn read_header(source: &Source) -> Result<(Raster, Order), Problem> {
    let reader = open(source)?;
    let (info, (colour, depth)) = (reader.info(), reader.output_color_type());
    let sample = if depth == BitDepth::Sixteen { SampleType::U16 } else { SampleType::U8 };
    let raster = Raster::new(Format::Png, [info.width.into(), info.height.into()], sample)?;
    source.must_hold(info.raw_row_length() as u64 * u64::from(info.height), DEFLATE_RATIO)?;
    let order = if info.interlaced { Order::Interlaced } else { Order::ByRow };
    Ok((Raster { channels: Channels::of_image(colour.samples()), ..raster }, order))
}

/// A file that is being read from its first row to its last.
pub(super) struct Rows<'a>(png::Reader<Reader<'a>>);

impl<'a> Rows<'a> {
    pub fn open(source: &Source<'a>) -> Result<Self, Problem> {
        open(source).map(Self)
    }

    /// Decodes the next `rows`, which start at row `first`. If the file is interlaced, they must be all that it has.
    pub fn decode<P: Pixel>(
        &mut self,
        raster: &Raster,
        first: usize,
        rows: &mut [&mut [P]],
        convert: Convert<P>,
    ) -> Result<(), Problem> {
        let (reader, count) = (&mut self.0, rows.len());
        if reader.info().interlaced {
            let mut image = zeroed(raster.bytes() as usize)?;
            reader.next_frame(&mut image)?;
            raster.sample.make_native(&mut image, true);
            convert_all(&image, rows, convert);
            return Ok(());
        }
        // Decompression cannot be shared out, but another thread can convert one band while the next is read.
        let (row_bytes, band_rows) =
            (raster.width * raster.pixel_bytes(), SAMPLES_PER_TASK.div_ceil(raster.width).min(count));
        let mut rows_left = count;
        let mut read_band = |band: &mut Vec<u8>| {
            band.resize(band_rows.min(rows_left) * row_bytes, 0);
            rows_left -= band.len() / row_bytes;
            band.chunks_exact_mut(row_bytes).try_for_each(|row| reader.read_row(row)?.map(drop).ok_or(Problem::CutOff))
        };
        let convert_band = |band: &mut [u8], rows: &mut [&mut [P]]| {
            raster.sample.make_native(band, true);
            band.chunks_exact(row_bytes).zip(rows).for_each(|(stored, row)| convert(stored, row));
        };
        let (mut band, mut next) = (Vec::new(), Vec::new());
        read_band(&mut band)?;
        let (rows, last_rows) = rows.split_at_mut((count - 1) / band_rows * band_rows);
        if !rows.is_empty() {
            // Inside the pool, a join costs no thread switch.
            rayon::scope(|_| {
                rows.chunks_mut(band_rows).try_for_each(|rows| {
                    let (read, ()) = rayon::join(|| read_band(&mut next), || convert_band(&mut band, rows));
                    std::mem::swap(&mut band, &mut next);
                    read
                })
            })?;
        }
        convert_band(&mut band, last_rows);
        // The last chunk's checksum is only compared on reading past the last row.
        if first + count == raster.height {
            reader.read_row(&mut band)?;
        }
        Ok(())
    }
}
