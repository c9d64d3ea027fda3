//! TIFF, BigTIFF, GeoTIFF and COG.
//!
//! The `tiff` crate reads the tags. Strips and tiles are decoded here: on all cores, straight into the
//! map, and with the codecs and sparse files that it lacks.

mod chunks;
mod codec;
pub(crate) mod geotags;
mod predictor;
mod shape;
mod tags;

use tiff::TiffError;
use tiff::decoder::ChunkType;
use tiff::tags::{ByteOrder, Tag};

use crate::files::format::Format;
use crate::files::pixels::{Convert, Pixel, checked_banded_size, zeroed};
use crate::files::raster::{Channels, Raster};
use crate::files::source::Source;
use crate::{Problem, SampleType};
use chunks::Chunks;
use codec::Codec;
use predictor::Predictor;
use shape::Shape;
use tags::{Tags, first_value};

const MAX_BANDS: usize = 64;
/// The subfile type of a mask at full resolution.
const MASK: u16 = 4;
/// A mask follows its image, or that image's overviews.
const MAX_IMAGES_BEFORE_MASK: usize = 32;

/// The first image of a file.
pub(crate) struct Image {
    samples: Chunks,
    /// One bit for each pixel, clear where it is void, read as bytes.
    mask: Option<Chunks>,
}

impl Image {
    /// The rows of one strip or tile, which are decompressed together.
    pub fn chunk_rows(&self) -> usize {
        self.samples.shape.height
    }

    /// Decodes `rows`, which start at the file's row `first`.
    pub fn decode<P: Pixel>(
        &self,
        source: &Source,
        first: usize,
        rows: &mut [&mut [P]],
        convert: Convert<P>,
    ) -> Result<(), Problem> {
        self.samples.decode(source, first, rows, convert)?;
        let Some(mask) = &self.mask else { return Ok(()) };
        let row_bytes = rows[0].len().div_ceil(8);
        let mut bits = zeroed::<u8>(row_bytes * rows.len())?;
        let mut bit_rows: Vec<_> = bits.chunks_exact_mut(row_bytes).collect();
        mask.decode(source, first, &mut bit_rows, &|stored, bits| bits.copy_from_slice(stored))?;
        for (row, bits) in rows.iter_mut().zip(bit_rows) {
            for (pixels, &byte) in row.chunks_mut(8).zip(&*bits).filter(|(_, byte)| **byte != 0xff) {
                let clear = pixels.iter_mut().enumerate().filter(|(bit, _)| byte << bit < 0x80);
                clear.for_each(|(_, pixel)| *pixel = P::VOID);
            }
        }
        Ok(())
    }
}

impl From<TiffError> for Problem {
    fn from(error: TiffError) -> Self {
        match error {
            TiffError::IoError(error) => error.into(),
            TiffError::UnsupportedError(what) => Self::Unsupported(format!("this TIFF is not supported: {what}")),
            TiffError::FormatError(cause) => Self::damaged("TIFF", cause),
            error => Self::damaged("TIFF", error),
        }
    }
}

pub(super) fn read_header(source: &Source) -> Result<(Raster, Box<Image>), Problem> {
    let mut tags = Tags::new(source.reader()?)?;
    let (width, height) = tags.dimensions()?;
    let size = [width.into(), height.into()];
    checked_banded_size(size)?;
    let sample = sample_type(&mut tags)?;
    let codec = Codec::from_tags(&mut tags)?;
    let channels = channels(&mut tags, &codec)?;
    let lossy = matches!(codec, Codec::Jpeg { .. });
    let samples = chunks(source, &mut tags, codec, sample, channels.count(), 1)?;

    let mask = if tags.more_images() { mask(source)? } else { None };
    let mut raster = Raster { channels, lossy, ..Raster::new(Format::Tiff, size, sample)? };
    geotags::read(&mut tags, &mut raster)?;
    Ok((raster, Box::new(Image { samples, mask })))
}

fn mask(source: &Source) -> Result<Option<Chunks>, Problem> {
    let tags = &mut Tags::new(source.reader()?)?;
    let size = tags.dimensions()?;
    for _ in 0..MAX_IMAGES_BEFORE_MASK {
        // Thumbnails and overviews are not needed, so a fault in one does no harm.
        if !tags.more_images() || tags.next_image().is_err() {
            break;
        }
        if first_value(tags, Tag::NewSubfileType)? == Some(MASK) && tags.dimensions()? == size {
            let codec = Codec::from_tags(tags)?;
            return chunks(source, tags, codec, SampleType::U8, 1, 8).map(Some);
        }
    }
    Ok(None)
}

fn sample_type(tags: &mut Tags) -> Result<SampleType, Problem> {
    let bits = first_value(tags, Tag::BitsPerSample)?.unwrap_or(1);
    Ok(match (first_value(tags, Tag::SampleFormat)?.unwrap_or(1), bits) {
        (1 | 4, 8) => SampleType::U8,
        (1 | 4, 16) => SampleType::U16,
        (1 | 4, 32) => SampleType::U32,
        (1 | 4, 64) => SampleType::U64,
        (2, 8) => SampleType::I8,
        (2, 16) => SampleType::I16,
        (2, 32) => SampleType::I32,
        (2, 64) => SampleType::I64,
        (3, 16) => SampleType::F16,
        (3, 32) => SampleType::F32,
        (3, 64) => SampleType::F64,
        (5 | 6, _) => return Err(Problem::Unsupported("its samples are complex numbers, not heights".into())),
        _ => return Err(Problem::Unsupported(format!("TIFF with {bits}-bit samples is not supported"))),
    })
}

fn channels(tags: &mut Tags, codec: &Codec) -> Result<Channels, Problem> {
    let count = usize::from(first_value(tags, Tag::SamplesPerPixel)?.unwrap_or(1));
    let (colour, palette) = match (first_value(tags, Tag::PhotometricInterpretation)?, count) {
        (_, 0 | MAX_BANDS..) => return Err(Problem::Unsupported(format!("TIFF with {count} bands is not supported"))),
        (Some(0 | 1), _) => (false, None),
        (Some(2), 3..) => (true, None),
        (Some(3), _) => (false, tags.find_tag_unsigned_vec::<u16>(Tag::ColorMap)?),
        (Some(6), 3) if matches!(codec, Codec::Jpeg { .. }) => (true, None),
        _ => return Err(Problem::Unsupported("the TIFF's colours are neither grey, RGB nor a palette".into())),
    };
    // A colour map lists every red, then every green, then every blue, in 16 bits.
    let palette = palette.map(|map| {
        let len = map.len() / 3;
        let byte = |index: usize| map[index].to_be_bytes()[0];
        (0..len).map(|entry| [byte(entry), byte(len + entry), byte(2 * len + entry), 255]).collect()
    });
    let extras = tags.find_tag_unsigned_vec::<u16>(Tag::ExtraSamples)?.unwrap_or_default();
    let alpha = extras.iter().rev().zip((1..count).rev()).find(|(kind, _)| matches!(kind, 1 | 2)).map(|(_, band)| band);
    Ok(Channels { extra: count - 1, colour, alpha, palette })
}

/// The current image's chunks, taking `packed` pixels of a row at a time as one sample.
fn chunks(
    source: &Source,
    tags: &mut Tags,
    codec: Codec,
    sample: SampleType,
    bands: usize,
    packed: usize,
) -> Result<Chunks, Problem> {
    let (width, height) = tags.dimensions()?;
    let (chunk_width, chunk_height) = tags.chunk_dimensions();
    let is_strip = tags.get_chunk_type() == ChunkType::Strip;
    let (offsets, lens, chunk_height) = if is_strip {
        (Tag::StripOffsets, Tag::StripByteCounts, chunk_height.min(height))
    } else {
        (Tag::TileOffsets, Tag::TileByteCounts, chunk_height)
    };
    let [chunk_width, chunk_height] = checked_banded_size([chunk_width.into(), chunk_height.into()])?;
    let planes = if first_value(tags, Tag::PlanarConfiguration)? == Some(2) { bands } else { 1 };
    let mut chunks = Chunks {
        shape: Shape {
            width: chunk_width.div_ceil(packed),
            height: chunk_height,
            bands_per_plane: bands / planes,
            sample,
            big_endian: tags.byte_order() == ByteOrder::BigEndian,
        },
        across: (width as usize).div_ceil(chunk_width),
        planes,
        predictor: Predictor::from_tag(first_value(tags, Tag::Predictor)?.filter(|_| codec.takes_predictor())),
        codec,
        sparse_is_void: tags.image_ifd().find_entry(Tag::GdalNodata).is_some(),
        extents: tags.get_tag_u64_vec(offsets)?.into_iter().zip(tags.get_tag_u64_vec(lens)?).collect(),
    };
    if is_strip {
        chunks.split_plain_strips(height as usize);
    } else if !chunk_width.is_multiple_of(packed) {
        return Err(Problem::damaged("TIFF", "the tiles of its mask do not end on whole bytes"));
    }
    chunks.check_against(source)?;
    Ok(chunks)
}
