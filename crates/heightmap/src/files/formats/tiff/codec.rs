//! The ways that a TIFF strip or tile is compressed.

use std::fmt::Display;
use std::io::{Cursor, Read};

use image::ImageDecoder;
use image::codecs::jpeg::JpegDecoder;
use lerc::SampleData;
use lerc::bitmask::BitMask;
use tiff::tags::Tag;
use weezl::{BitOrder, LzwStatus};

use super::shape::Shape;
use super::tags::{Tags, first_value};
use crate::Problem;
use crate::files::format::DEFLATE_RATIO;
use crate::files::pixels::{Pixel, zeroed};

/// LERC's version, then what its output was compressed with.
const LERC_PARAMETERS: Tag = Tag::Unknown(50674);

pub(super) enum Codec {
    None,
    Lzw,
    Deflate,
    Zstandard,
    PackBits,
    /// The tables are a JPEG with no image, which all chunks share.
    Jpeg {
        tables: Vec<u8>,
    },
    Lerc {
        wrapper: Box<Codec>,
    },
}

impl Codec {
    pub fn from_tags(tags: &mut Tags) -> Result<Self, Problem> {
        Ok(match first_value(tags, Tag::Compression)?.unwrap_or(1) {
            1 => Self::None,
            5 => Self::Lzw,
            7 => Self::Jpeg { tables: tags.find_tag_unsigned_vec(Tag::JPEGTables)?.unwrap_or_default() },
            8 | 32946 => Self::Deflate,
            32773 => Self::PackBits,
            34887 => {
                let wrapper = match tags.find_tag_unsigned_vec::<u32>(LERC_PARAMETERS)?.as_deref() {
                    Some([_, 1, ..]) => Self::Deflate,
                    Some([_, 2, ..]) => Self::Zstandard,
                    _ => Self::None,
                };
                Self::Lerc { wrapper: Box::new(wrapper) }
            }
            50000 => Self::Zstandard,
            other => {
                let fix = "rewrite it with `gdal_translate -co COMPRESS=DEFLATE`";
                return Err(Problem::Unsupported(format!("TIFF compression {other} is not supported; {fix}")));
            }
        })
    }

    /// libtiff ignores the predictor tag with any other codec.
    pub fn takes_predictor(&self) -> bool {
        matches!(self, Self::Lzw | Self::Deflate | Self::Zstandard)
    }

    /// The most bytes that one stored byte can stand for.
    pub fn best_ratio(&self) -> u64 {
        match self {
            Self::None => 1,
            Self::PackBits => 64,
            Self::Deflate => DEFLATE_RATIO,
            Self::Lzw | Self::Jpeg { .. } => 4096,
            Self::Zstandard | Self::Lerc { .. } => 1 << 15,
        }
    }
}

fn damaged(cause: impl Display) -> Problem {
    Problem::damaged("TIFF", format_args!("a strip or tile does not decompress: {cause}"))
}

/// The codecs' state, which is costly to set up for each of thousands of small strips.
#[derive(Default)]
pub(super) struct Decompressor {
    lzw: Option<weezl::decode::Decoder>,
    deflate: Option<libdeflater::Decompressor>,
    zstandard: Option<zstd::bulk::Decompressor<'static>>,
    /// Which pixels of the last chunk hold data, where LERC left some out.
    mask: Option<BitMask>,
}

impl Decompressor {
    /// Decompresses one chunk into `out`, and returns how many bytes that gave.
    pub fn run(&mut self, codec: &Codec, shape: &Shape, input: &[u8], out: &mut [u8]) -> Result<usize, Problem> {
        match codec {
            Codec::Jpeg { tables } => jpeg(shape, tables, input, out),
            Codec::Lerc { wrapper } => {
                // At worst LERC stores the samples as they are, behind a header and a mask.
                let mut blob = zeroed(out.len() + out.len() / 2 + 1024)?;
                let len = self.unpack(wrapper, input, &mut blob)?;
                self.lerc(shape, &blob[..len], out)
            }
            codec => self.unpack(codec, input, out),
        }
    }

    pub fn forget_mask(&mut self) {
        self.mask = None;
    }

    /// Voids those of `pixels`, which start at the chunk's pixel `first`, that the last chunk masked out.
    pub fn hide_masked<P: Pixel>(&self, first: usize, pixels: &mut [P]) {
        if let Some(mask) = &self.mask {
            (first..).zip(pixels).filter(|(index, _)| !mask.is_valid(*index)).for_each(|(_, pixel)| *pixel = P::VOID);
        }
    }

    /// The codecs that know nothing of images.
    fn unpack(&mut self, codec: &Codec, mut input: &[u8], out: &mut [u8]) -> Result<usize, Problem> {
        match codec {
            Codec::Lzw => self.lzw(input, out),
            Codec::Deflate => self.deflate.get_or_insert_default().zlib_decompress(input, out).map_err(damaged),
            Codec::Zstandard => {
                self.zstandard.get_or_insert_default().decompress_to_buffer(input, out).map_err(damaged)
            }
            Codec::PackBits => Ok(unpack_bits(input, out)),
            _ => Ok(input.read(out)?),
        }
    }

    fn lzw(&mut self, mut input: &[u8], out: &mut [u8]) -> Result<usize, Problem> {
        let decoder = self.lzw.get_or_insert_with(|| {
            let configuration = weezl::decode::Configuration::with_tiff_size_switch(BitOrder::Msb, 8);
            configuration.with_yield_on_full_buffer(true).build()
        });
        decoder.reset();
        let mut filled = 0;
        while filled < out.len() {
            let step = decoder.decode_bytes(input, &mut out[filled..]);
            input = &input[step.consumed_in..];
            filled += step.consumed_out;
            if !matches!(step.status.map_err(damaged)?, LzwStatus::Ok) {
                break;
            }
        }
        Ok(filled)
    }

    fn lerc(&mut self, shape: &Shape, blob: &[u8], out: &mut [u8]) -> Result<usize, Problem> {
        let info = lerc::decode_info(blob).map_err(damaged)?;
        let stated = [info.width, info.depth, info.bands].map(|it| it as usize);
        if stated != [shape.width, shape.bands_per_plane, 1] || info.height as usize > shape.height {
            return Err(damaged("its LERC header gives another size"));
        }
        let image = lerc::decode(blob).map_err(damaged)?;
        let mut samples: &[u8] = match &image.data {
            SampleData::U8(samples) => samples,
            SampleData::I8(samples) => bytemuck::cast_slice(samples),
            SampleData::U16(samples) => bytemuck::cast_slice(samples),
            SampleData::I16(samples) => bytemuck::cast_slice(samples),
            SampleData::U32(samples) => bytemuck::cast_slice(samples),
            SampleData::I32(samples) => bytemuck::cast_slice(samples),
            SampleData::F32(samples) => bytemuck::cast_slice(samples),
            SampleData::F64(samples) => bytemuck::cast_slice(samples),
        };
        if samples.len() != info.height as usize * shape.row_bytes() {
            return Err(damaged("its LERC header gives another sample type"));
        }
        let len = samples.read(out)?;
        self.mask = image.valid_masks.into_iter().next().filter(|mask| !mask.is_all_valid());
        Ok(len)
    }
}

fn jpeg(shape: &Shape, tables: &[u8], input: &[u8], out: &mut [u8]) -> Result<usize, Problem> {
    // Splicing drops the end marker of the tables, and the start marker of the chunk.
    let stream = match (tables, input) {
        ([tables @ .., _, _], [_, _, scan @ ..]) => [tables, scan].concat(),
        _ => input.to_vec(),
    };
    let decoder = JpegDecoder::new(Cursor::new(stream)).map_err(damaged)?;
    let (width, height) = decoder.dimensions();
    let len = height as usize * shape.row_bytes();
    if width as usize != shape.width || decoder.total_bytes() != len as u64 || len > out.len() {
        return Err(damaged("its JPEG header gives another size or number of bands"));
    }
    decoder.read_image(&mut out[..len]).map_err(damaged)?;
    Ok(len)
}

fn unpack_bits(mut input: &[u8], out: &mut [u8]) -> usize {
    let mut filled = 0;
    while let [header, rest @ ..] = input {
        let room = &mut out[filled..];
        let (made, used) = match (usize::from(*header), rest) {
            (128, _) => (0, 0),
            (literals @ ..128, _) => {
                let len = (literals + 1).min(rest.len()).min(room.len());
                room[..len].copy_from_slice(&rest[..len]);
                (len, len)
            }
            (repeats, [byte, ..]) => {
                let len = (257 - repeats).min(room.len());
                room[..len].fill(*byte);
                (len, 1)
            }
            (_, []) => break,
        };
        filled += made;
        input = &rest[used..];
    }
    filled
}
