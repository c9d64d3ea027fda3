//! OpenEXR, a block at a time on all cores.

use std::sync::{Mutex, PoisonError};

use exr::block::UncompressedBlock;
use exr::meta::attribute::{ChannelDescription, SampleType as ExrSample};
use exr::meta::header::Header;
use exr::prelude::{Compression, Vec2};
use rayon::prelude::*;

use crate::files::format::{DEFLATE_RATIO, Format};
use crate::files::pixels::{Convert, Pixel};
use crate::files::raster::{Channels, Purpose, Raster};
use crate::files::source::Source;
use crate::{Assumption, Problem, SampleType};

/// Names that heights go by, the likeliest first.
const HEIGHT_CHANNELS: [&str; 6] = ["height", "y", "r", "v", "z", "x"];

impl From<exr::error::Error> for Problem {
    fn from(error: exr::error::Error) -> Self {
        match error {
            exr::error::Error::Io(error) => error.into(),
            exr::error::Error::NotSupported(what) => Self::Unsupported(format!("this EXR is not supported: {what}")),
            error => Self::damaged("EXR", error),
        }
    }
}

/// The channels of the first layer that make up a pixel.
pub(crate) struct Selection {
    channels: Vec<usize>,
    sample_bytes: usize,
}

pub(super) fn read_header(source: &Source, purpose: Purpose) -> Result<(Raster, Selection), Problem> {
    let reader = exr::block::read(source.reader()?, false)?;
    let header = reader.headers().first().ok_or(Problem::NoHeights)?;
    let channels = select(header, purpose);
    let sample = match header.channels.list.get(channels[0]).ok_or(Problem::NoHeights)?.sample_type {
        ExrSample::F16 => SampleType::F16,
        ExrSample::F32 => SampleType::F32,
        ExrSample::U32 => SampleType::U32,
    };
    let count = channels.len();
    // Red stands for grey, and alpha is no rival.
    let name = |channel: &ChannelDescription| channel.name.to_string();
    let rivals = header.channels.list.iter().map(name).filter(|it| !["G", "B", "A"].contains(&&**it)).count();
    let assumptions = Vec::from_iter((rivals > 1).then(|| Assumption::Band(name(&header.channels.list[channels[0]]))));
    let selection = Selection { channels, sample_bytes: sample.bytes() };
    let Vec2(width, height) = header.layer_size;
    let raster = Raster::new(Format::Exr, [width as u64, height as u64], sample)?;
    let best_ratio = match header.compression {
        Compression::Uncompressed => 1,
        Compression::DWAA(_) | Compression::DWAB(_) => 64 * DEFLATE_RATIO,
        _ => 2 * DEFLATE_RATIO,
    };
    source.must_hold((width * height) as u64 * header.channels.bytes_per_pixel as u64, best_ratio)?;
    Ok((Raster { channels: Channels::of_image(count), assumptions, ..raster }, selection))
}

fn select(header: &Header, purpose: Purpose) -> Vec<usize> {
    let list = &header.channels.list;
    let named = |wanted: &str| {
        let names = list.iter().map(|channel| channel.name.to_string().to_lowercase());
        names.into_iter().position(|name| name.rsplit('.').next() == Some(wanted))
    };
    let rgba: Vec<usize> = ["r", "g", "b", "a"].into_iter().map_while(named).collect();
    let uniform = rgba.iter().all(|&channel| list[channel].sample_type == list[rgba[0]].sample_type);
    if purpose == Purpose::Picture && rgba.len() >= 3 && uniform {
        return rgba;
    }
    vec![HEIGHT_CHANNELS.into_iter().find_map(named).unwrap_or(0)]
}

impl Selection {
    pub fn decode<P: Pixel>(&self, source: &Source, rows: &mut [&mut [P]], convert: Convert<P>) -> Result<(), Problem> {
        let reader = exr::block::read(source.reader()?, false)?;
        let meta = reader.meta_data().clone();
        let chunks = reader.filter_chunks(false, |_, _, block| block.layer == 0 && block.level == Vec2(0, 0))?;
        // Blocks come in any order, and tiles share rows.
        let rows: Vec<_> = rows.iter_mut().map(Mutex::new).collect();
        let misplaced = || Problem::damaged("EXR", "its blocks do not cover the image");

        let placed = chunks.par_bridge().map(|chunk| {
            let block = UncompressedBlock::decompress_chunk(chunk?, &meta, false)?;
            if block.index.layer != 0 || block.index.level != Vec2(0, 0) {
                return Err(misplaced());
            }
            let (Vec2(left, top), Vec2(width, height)) = (block.index.pixel_position, block.index.pixel_size);
            let channels = &meta.headers[0].channels;
            let lines: Vec<&[u8]> = block.lines(channels).map(|line| line.value).collect();
            let mut pixels = Vec::new();
            for (y, lines) in lines.chunks_exact(channels.list.len()).enumerate() {
                let mut row = rows.get(top + y).ok_or_else(misplaced)?.lock().unwrap_or_else(PoisonError::into_inner);
                convert(self.interleave(lines, &mut pixels), row.get_mut(left..left + width).ok_or_else(misplaced)?);
            }
            Ok(vec![([top, left], width * height)])
        });
        let mut placed = placed.try_reduce(Vec::new, |mut all, more| {
            all.extend(more);
            Ok(all)
        })?;
        placed.sort_unstable();
        placed.dedup();
        let covered = placed.iter().map(|(_, samples)| samples).sum::<usize>();
        if covered == meta.headers[0].layer_size.area() { Ok(()) } else { Err(misplaced()) }
    }

    /// One row's pixels, from its line of each channel.
    fn interleave<'a>(&self, lines: &[&'a [u8]], pixels: &'a mut Vec<u8>) -> &'a [u8] {
        if let [only] = self.channels[..] {
            return lines[only];
        }
        pixels.clear();
        for start in (0..lines[self.channels[0]].len()).step_by(self.sample_bytes) {
            for &channel in &self.channels {
                pixels.extend_from_slice(&lines[channel][start..][..self.sample_bytes]);
            }
        }
        pixels
    }
}
