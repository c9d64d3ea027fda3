//! BIL and FLT: bare rows, described by the `.hdr` beside them. Heights are the first band.

use super::header::Header;
use crate::files::foreign::convert_with_gdal;
use crate::files::format::{Format, extension};
use crate::files::formats::flat::{Layout, looks_big_endian};
use crate::files::pixels::checked_size;
use crate::files::raster::Raster;
use crate::files::source::Source;
use crate::{Assumption, ImportOptions, Problem, SampleType};

pub(crate) fn read_header(source: &Source, options: &ImportOptions) -> Result<(Raster, Layout), Problem> {
    let missing = || Problem::Broken("its .hdr file, which gives its size, is not beside it".into());
    let text = source.sidecar("hdr")?.ok_or_else(missing)?;
    if text.starts_with("ENVI") {
        return Err(Problem::Unsupported(format!(
            "its .hdr is ENVI's, which is not read; {}",
            convert_with_gdal(&source.path)
        )));
    }
    let header = Header::parse(text.as_bytes());
    let size @ [width, height] = header.size()?;
    checked_size(size)?;
    let bands = header.count("nbands")?.unwrap_or(1).clamp(1, 1 << 16);
    let start = header.count("skipbytes")?.unwrap_or(0);
    let is_flt = extension(&source.path) == "flt";
    let nodata = header.nodata()?;

    let bits_that_fit = (source.len.saturating_sub(start) / (width * height * bands)).saturating_mul(8);
    let bits = header.count("nbits")?.unwrap_or(if is_flt { 32 } else { bits_that_fit });
    let sample = sample_type(&header, bits, is_flt, nodata)?;
    let row_bytes = width * sample.bytes() as u64;
    let stride = match header.word(&["layout"]) {
        Some("bip") if bands > 1 => return Err(Problem::Unsupported("BIP with several bands is not supported".into())),
        Some("bsq") => row_bytes,
        _ => header.count("totalrowbytes")?.unwrap_or(0).max(row_bytes * bands),
    };
    source.must_hold(start.saturating_add(stride.saturating_mul(height - 1)).saturating_add(row_bytes), 1)?;
    if bands == 1 && source.len - start >= 2 * stride.saturating_mul(height) {
        return Err(Problem::Broken(format!("the file is far longer than the {width}x{height} {sample} of its .hdr")));
    }

    let stated = header.word(&["byteorder"]).map(|order| order.starts_with('m'));
    let guessed = stated.is_none() && !options.big_endian && looks_big_endian(source, start, sample)?;
    let layout = Layout { start, stride: stride as usize, big_endian: stated.unwrap_or(options.big_endian || guessed) };
    let raster = Raster::new(Format::EsriBinary, size, sample)?;
    let mut assumptions = Vec::from_iter(guessed.then_some(Assumption::BigEndian));
    let may_be_signed = header.word(&["pixeltype"]).is_none() && matches!(sample, SampleType::U16 | SampleType::U32);
    assumptions.extend(may_be_signed.then_some(Assumption::Unsigned));
    assumptions.extend((bands > 1).then(|| Assumption::Band("the first".into())));
    Ok((Raster { nodata, placement: header.placement(height)?, assumptions, ..raster }, layout))
}

fn sample_type(header: &Header, bits: u64, is_flt: bool, nodata: Option<f64>) -> Result<SampleType, Problem> {
    // Older sets, GTOPO30 among them, show that they are signed only by their nodata value.
    let implied = if nodata.is_some_and(|value| value < 0.0) { 's' } else { 'u' };
    let stated = header.word(&["pixeltype"]).and_then(|word| word.chars().next());
    Ok(match (stated.unwrap_or(if is_flt { 'f' } else { implied }), bits) {
        ('u', 8) => SampleType::U8,
        ('s', 8) => SampleType::I8,
        ('u', 16) => SampleType::U16,
        ('s', 16) => SampleType::I16,
        ('u', 32) => SampleType::U32,
        ('s', 32) => SampleType::I32,
        ('f', 32) => SampleType::F32,
        ('f', 64) => SampleType::F64,
        _ => return Err(Problem::Unsupported(format!("{bits}-bit samples of this pixel type are not supported"))),
    })
}
