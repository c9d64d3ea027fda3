//! Uncompressed rows at a fixed stride, as in RAW, HGT, BIL and FLT.

use std::io::{Read, Seek, SeekFrom};

use rayon::prelude::*;

use crate::files::pixels::{Convert, Pixel, SAMPLES_PER_TASK};
use crate::files::raster::Raster;
use crate::files::source::Source;
use crate::{Problem, SampleType};

/// How much is read at each of the places where the byte order is judged.
const PATCH_BYTES: u64 = 1024;

/// Where the rows lie in the file.
pub(crate) struct Layout {
    pub start: u64,
    /// Bytes from one row to the next.
    pub stride: usize,
    pub big_endian: bool,
}

impl Layout {
    /// Decodes `rows`, which start at the file's row `first`.
    pub fn decode<P: Pixel>(
        &self,
        source: &Source,
        raster: &Raster,
        first: usize,
        rows: &mut [&mut [P]],
        convert: Convert<P>,
    ) -> Result<(), Problem> {
        let row_bytes = raster.width * raster.pixel_bytes();
        let band_rows = (SAMPLES_PER_TASK * raster.sample.bytes()).div_ceil(self.stride);
        let open = || (source.reader(), Vec::new());
        rows.par_chunks_mut(band_rows).enumerate().try_for_each_init(open, |(reader, stored), (band, rows)| {
            let reader = reader.as_mut().map_err(|error| Problem::Io(error.kind().into()))?;
            stored.resize((rows.len() - 1) * self.stride + row_bytes, 0);
            reader.seek(SeekFrom::Start(self.start + (first + band * band_rows) as u64 * self.stride as u64))?;
            reader.read_exact(stored)?;
            for (stored, row) in stored.chunks_mut(self.stride).zip(rows) {
                raster.sample.make_native(&mut stored[..row_bytes], self.big_endian);
                convert(&stored[..row_bytes], row);
            }
            Ok(())
        })
    }
}

/// Whether samples with no stated byte order make sense only with the high byte first.
pub(super) fn looks_big_endian(source: &Source, start: u64, sample: SampleType) -> Result<bool, Problem> {
    // Patches from all through the file, since any one part may be flat sea.
    let (mut reader, mut bytes) = (source.reader()?.into_inner(), Vec::new());
    let patch_stride = (source.len.saturating_sub(start) / 16).max(PATCH_BYTES) & !7;
    for offset in (start..source.len).step_by(patch_stride as usize) {
        reader.seek(SeekFrom::Start(offset))?;
        let filled = bytes.len();
        bytes.resize(filled + PATCH_BYTES.min(source.len - offset) as usize, 0);
        reader.read_exact(&mut bytes[filled..])?;
    }
    Ok(match sample.bytes() {
        2 => {
            // The high byte of a surface moves in small steps, and far less than the low byte does.
            let samples = bytes.as_chunks::<2>().0;
            let steps = |byte: usize| samples.windows(2).map(move |it| usize::from(it[0][byte].abs_diff(it[1][byte])));
            let (first, second) = (steps(0).sum::<usize>(), steps(1).sum::<usize>());
            let moves = steps(0).filter(|&step| step > 0).count();
            moves >= 16 && first < 32 * moves && 4 * first < second
        }
        4 if sample.is_float() => {
            // Runs count once, so that a sea of some void marker cannot outvote the land.
            let mut samples = bytes.as_chunks::<4>().0.to_vec();
            samples.dedup();
            let wild = |read: fn([u8; 4]) -> f32| {
                let sizes = samples.iter().map(|bytes| read(*bytes).abs());
                sizes.filter(|&size| size != 0.0 && !(1e-12..1e9).contains(&size)).count()
            };
            let (little, big) = (wild(f32::from_le_bytes), wild(f32::from_be_bytes));
            little >= 16 && 4 * big < little
        }
        _ => false,
    })
}
