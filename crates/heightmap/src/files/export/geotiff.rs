//! Streams heights into a GeoTIFF of uncompressed float strips, which any tool can read window by window.

use std::io::{Seek, Write};

use tiff::TiffResult;
use tiff::encoder::{DirectoryEncoder, TiffEncoder, TiffKind, TiffKindBig, TiffKindStandard};
use tiff::tags::Tag;

use super::signature::SOFTWARE;
use crate::files::formats::tiff::geotags::GDAL_METADATA;
use crate::geo::{Crs, GeoKeys, Units};
use crate::{Georeference, Problem};

const STRIP_BYTES: u64 = 1 << 18;
/// Leaves room for the tags below the 4 GiB that a classic TIFF can address.
const MAX_CLASSIC_BYTES: u64 = 4_200_000_000;
const IN_METRES: &str = r#"<GDALMetadata><Item name="UNITTYPE" sample="0" role="unittype">metre</Item></GDALMetadata>"#;

pub(super) fn write(
    out: impl Write + Seek,
    size: [u32; 2],
    cell: [f64; 2],
    georeference: Option<&Georeference>,
    bands: impl IntoIterator<Item = impl AsRef<[f32]>>,
) -> Result<(), Problem> {
    if size.contains(&0) || !cell.iter().all(|side| side.is_normal() && *side > 0.0) {
        return Err(Problem::Broken("a map's size and cell size must be above zero".into()));
    }
    // Coordinates that no longer match the cell size would bring the map back at another scale.
    let georeference = georeference.filter(|georeference| georeference.implies(cell));
    if u64::from(size[0]) * u64::from(size[1]) > MAX_CLASSIC_BYTES / 4 {
        write_as::<TiffKindBig>(out, size, cell, georeference, bands)
    } else {
        write_as::<TiffKindStandard>(out, size, cell, georeference, bands)
    }
}

fn write_as<K: TiffKind>(
    out: impl Write + Seek,
    size @ [width, height]: [u32; 2],
    cell: [f64; 2],
    georeference: Option<&Georeference>,
    bands: impl IntoIterator<Item = impl AsRef<[f32]>>,
) -> Result<(), Problem> {
    let mut encoder = TiffEncoder::<_, K>::new_generic(out)?;
    let mut directory = encoder.image_directory()?;
    let start = directory.write_data::<&[f32]>(&[])?;
    let (samples, mut written) = (u64::from(width) * u64::from(height), 0);
    for band in bands {
        written += band.as_ref().len() as u64;
        if written > samples {
            break;
        }
        directory.write_data(band.as_ref())?;
    }
    if written != samples {
        return Err(wrong_count(size, written));
    }
    write_layout(&mut directory, size, start)?;
    write_place(&mut directory, cell, georeference)?;
    Ok(directory.finish()?)
}

/// Describes the heights that lie from `start` on.
fn write_layout<K: TiffKind>(
    directory: &mut DirectoryEncoder<impl Write + Seek, K>,
    [width, height]: [u32; 2],
    start: u64,
) -> TiffResult<()> {
    let row_bytes = 4 * u64::from(width);
    let strip_rows = (STRIP_BYTES / row_bytes).clamp(1, height.into());
    let (mut offsets, mut lens) = (Vec::new(), Vec::new());
    for top in (0..u64::from(height)).step_by(strip_rows as usize) {
        offsets.push(K::convert_offset(start + top * row_bytes)?);
        lens.push(K::convert_offset(strip_rows.min(u64::from(height) - top) * row_bytes)?);
    }
    directory.write_tag(Tag::ImageWidth, width)?;
    directory.write_tag(Tag::ImageLength, height)?;
    directory.write_tag(Tag::RowsPerStrip, strip_rows as u32)?;
    directory.write_tag(Tag::StripOffsets, K::convert_slice(&offsets))?;
    directory.write_tag(Tag::StripByteCounts, K::convert_slice(&lens))?;
    let one_uncompressed_grey_float = [
        (Tag::SamplesPerPixel, 1u16),
        (Tag::Compression, 1),
        (Tag::PhotometricInterpretation, 1),
        (Tag::SampleFormat, 3),
        (Tag::BitsPerSample, 32),
    ];
    one_uncompressed_grey_float.into_iter().try_for_each(|(tag, value)| directory.write_tag(tag, value))?;
    directory.write_tag(Tag::Software, SOFTWARE)?;
    directory.write_tag(Tag::GdalNodata, "nan")?;
    directory.write_tag(GDAL_METADATA, IN_METRES)
}

fn write_place<K: TiffKind>(
    directory: &mut DirectoryEncoder<impl Write + Seek, K>,
    cell: [f64; 2],
    georeference: Option<&Georeference>,
) -> TiffResult<()> {
    let placement = georeference.map(Georeference::placement);
    let [dx, dy] = placement.map_or(cell, |placement| placement.step.map(f64::abs));
    let [west, north] = placement.map_or([0.0; 2], |placement| placement.locate([-0.5; 2]));
    directory.write_tag(Tag::ModelPixelScaleTag, &[dx, dy, 0.0][..])?;
    directory.write_tag(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, west, north, 0.0][..])?;
    let metres = Crs { units: Some(Units::METRES), ..Crs::default() };
    if let Some(keys) = GeoKeys::describing(placement.map_or(&metres, |placement| &placement.crs), dx) {
        directory.write_tag(Tag::GeoKeyDirectoryTag, keys.directory().as_slice())?;
        if !keys.doubles.is_empty() {
            directory.write_tag(Tag::GeoDoubleParamsTag, keys.doubles.as_slice())?;
        }
        if !keys.text.is_empty() {
            directory.write_tag(Tag::GeoAsciiParamsTag, keys.text.as_str())?;
        }
    }
    Ok(())
}

pub(super) fn wrong_count([width, height]: [u32; 2], count: u64) -> Problem {
    Problem::Broken(format!("{count} heights do not make a map of {width}x{height}"))
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use tiff::decoder::{Decoder, DecodingResult};

    use super::*;

    #[test]
    fn a_bigtiff_reads_back_in_another_decoder() {
        let heights: Vec<f32> = (0..300 * 500).map(|index| index as f32).collect();
        let mut file = Cursor::new(Vec::new());
        write_as::<TiffKindBig>(&mut file, [300, 500], [2.0; 2], None, heights.chunks(7001)).unwrap();
        assert!(file.get_ref()[2..4].contains(&43));
        file.set_position(0);
        let read = Decoder::new(file).unwrap().read_image().unwrap();
        assert!(matches!(read, DecodingResult::F32(read) if read == heights));
    }
}
