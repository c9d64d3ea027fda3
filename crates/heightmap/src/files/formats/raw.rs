//! The headerless exports of Unity, Unreal, Gaea and World Machine.

use super::flat::{Layout, looks_big_endian};
use super::stride::find_width;
use crate::files::format::{Format, extension};
use crate::files::raster::Raster;
use crate::files::source::Source;
use crate::{Assumption, ImportOptions, Problem, SampleType};

pub(super) fn read_header(source: &Source, options: &ImportOptions) -> Result<(Raster, Layout), Problem> {
    let candidates: &[SampleType] = match extension(&source.path).as_str() {
        "r8" => &[SampleType::U8],
        "r16" => &[SampleType::U16],
        "r32" => &[SampleType::F32],
        _ => &[SampleType::U16, SampleType::F32, SampleType::U8],
    };
    let fit = |&sample: &SampleType| {
        let samples = source.len / sample.bytes() as u64;
        let size = options.raw_size.map_or([samples.isqrt(); 2], |size| size.map(u64::from));
        (size[0] * size[1] == samples && source.len.is_multiple_of(sample.bytes() as u64)).then_some((size, sample))
    };
    let len = source.len;
    let (size, sample) = match (candidates.iter().filter_map(fit).collect::<Vec<_>>().as_slice(), options.raw_size) {
        (&[only], _) => only,
        // A square of floats is also one of bytes, twice as wide. An odd side such as 513 was meant.
        (&[floats @ ([side, _], _), _], _) if side % 2 == 1 => floats,
        (&[([floats, _], _), ([bytes, _], _), ..], _) => {
            return Err(Problem::Ambiguous(format!(
                "{len} bytes could be floats (--raw-size {floats}x{floats}), 8-bit (--raw-size {bytes}x{bytes}) \
                 or 16-bit and not square (such as --raw-size {bytes}x{floats})"
            )));
        }
        ([], Some([width, height])) => {
            return Err(Problem::Ambiguous(format!("--raw-size {width}x{height} does not fit the file's {len} bytes")));
        }
        ([], None) => {
            let why = format!("{len} bytes is no square of samples; give its size with --raw-size WxH");
            return Err(Problem::Ambiguous(why));
        }
    };
    let mut raster = Raster::new(Format::Raw, size, sample)?;
    let guessed = !options.big_endian && looks_big_endian(source, 0, sample)?;
    let big_endian = options.big_endian || guessed;
    if options.raw_size.is_none() {
        let width = find_width(source, raster.width, sample, big_endian)? as u64;
        let size = [width, size[0] * size[1] / width];
        raster = Raster::new(Format::Raw, size, sample)?;
        raster.assumptions.push(Assumption::RawSize(size.map(|side| side as u32), 8 * sample.bytes() as u32));
    }
    raster.assumptions.extend(guessed.then_some(Assumption::BigEndian));
    let layout = Layout { start: 0, stride: raster.width * sample.bytes(), big_endian };
    Ok((raster, layout))
}
