//! Writes heightmaps as GeoTIFF, 16-bit PNG, R16 or R32.

mod bands;
mod geotiff;
mod signature;

use std::io::{self, Seek, Write};
use std::path::Path;

pub use bands::save_bands;
use escarp_files::replace;
pub use signature::is_own_export;

use crate::files::format::{extension, is_gzipped};
use crate::files::pixels::checked_size;
use crate::files::survey::Survey;
use crate::{Error, Georeference, Heightmap, Problem};

/// A file format that can be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ExportFormat {
    /// Float metres with NaN for holes, the cell size and the georeference.
    GeoTiff,
    /// 16-bit grey levels from the lowest height to the highest.
    Png,
    /// The same levels, little-endian, with no header.
    R16,
    /// Little-endian float metres with NaN for holes, and no header.
    R32,
}

/// What was written.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Export {
    /// The format.
    pub format: ExportFormat,
    /// The lowest and highest height. In 16 bits, these are levels 0 and 65535, and they differ.
    pub range: [f32; 2],
    /// How many samples are holes. 16 bits cannot mark them, so there they are level 0.
    pub holes: usize,
    /// Whether the file keeps the georeference. Only a GeoTIFF with the cell size that its coordinates give does.
    pub georeferenced: bool,
}

impl ExportFormat {
    /// The format that a file's extension asks for.
    ///
    /// # Errors
    ///
    /// If it is none of `.tif`, `.tiff`, `.png`, `.r16`, `.raw` and `.r32`.
    pub fn of(path: impl AsRef<Path>) -> Result<Self, Error> {
        let why = "the name must end in .tif, .png, .r16 or .r32, to say which format to write";
        match extension(path.as_ref()).as_str() {
            _ if is_gzipped(path.as_ref()) => Err(Problem::Unsupported(why.into()).in_file(path.as_ref())),
            "tif" | "tiff" => Ok(Self::GeoTiff),
            "png" => Ok(Self::Png),
            "r16" | "raw" => Ok(Self::R16),
            "r32" => Ok(Self::R32),
            _ => Err(Problem::Unsupported(why.into()).in_file(path.as_ref())),
        }
    }

    /// Whether heights are stored as 16-bit levels, rather than as metres.
    #[doc(hidden)]
    pub fn has_levels(self) -> bool {
        matches!(self, Self::Png | Self::R16)
    }

    /// Writes `map` in this format to `out`, which may be a cursor over bytes in memory.
    ///
    /// # Errors
    ///
    /// If `out` fails, or the map has no heights or not as many as its size says.
    pub fn write(
        self,
        mut out: impl Write + Seek,
        map: &Heightmap,
        georeference: Option<&Georeference>,
    ) -> Result<Export, Problem> {
        let [width, height] = checked_size([map.width.into(), map.height.into()])?;
        if map.heights.len() != width * height {
            return Err(geotiff::wrong_count([map.width, map.height], map.heights.len() as u64));
        }
        let survey = Survey::of(&map.heights);
        let [low, high] = survey.range().ok_or(Problem::NoHeights)?;
        let high = if self.has_levels() && low == high { (low + 1.0).max(low.next_up()) } else { high };
        let levels_per_metre = 65535.0 / (f64::from(high) - f64::from(low));
        let level = |height: f32| ((f64::from(height) - f64::from(low)) * levels_per_metre + 0.5) as u16;
        match self {
            Self::GeoTiff => geotiff::write(out, [map.width, map.height], map.cell, georeference, [&map.heights])?,
            Self::R32 => write_samples(&mut out, &map.heights, f32::to_le_bytes)?,
            Self::R16 => write_samples(&mut out, &map.heights, |height| level(height).to_le_bytes())?,
            Self::Png => write_png(out, map, level).map_err(io::Error::from)?,
        }
        Ok(Export {
            format: self,
            range: [low, high],
            holes: survey.holes,
            georeferenced: self.keeps(georeference, map.cell),
        })
    }

    fn keeps(self, georeference: Option<&Georeference>, cell: [f64; 2]) -> bool {
        self == Self::GeoTiff && georeference.is_some_and(|it| it.implies(cell))
    }
}

/// Writes `map` in the format of the path's extension. A file already there is replaced only once the
/// new one is whole.
///
/// # Errors
///
/// As for [`ExportFormat::of`] and [`ExportFormat::write`].
pub fn save(path: impl AsRef<Path>, map: &Heightmap, georeference: Option<&Georeference>) -> Result<Export, Error> {
    let (path, format) = (path.as_ref(), ExportFormat::of(&path)?);
    replace(path, |file| format.write(file, map, georeference)).map_err(|problem| problem.in_file(path))
}

/// Writes a GeoTIFF of `size` samples, `cell` metres apart, that need not fit in memory. `bands` yields
/// the heights in order from the north-west, any number at a time. Past 4 GB the file is a BigTIFF. A
/// file already there is replaced only once the new one is whole.
///
/// ```no_run
/// let bands = (0..64).map(|band| vec![band as f32; 4096 * 64]);
/// escarp_heightmap::write_geotiff("steps.tif", [4096, 4096], [2.0, 2.0], None, bands)?;
/// # Ok::<(), escarp_heightmap::Error>(())
/// ```
///
/// # Errors
///
/// If the file cannot be written, or the bands do not add up to `size`.
pub fn write_geotiff(
    path: impl AsRef<Path>,
    size: [u32; 2],
    cell: [f64; 2],
    georeference: Option<&Georeference>,
    bands: impl IntoIterator<Item = impl AsRef<[f32]>>,
) -> Result<(), Error> {
    let path = path.as_ref();
    replace(path, |file| geotiff::write(file, size, cell, georeference, bands)).map_err(|problem| problem.in_file(path))
}

fn write_samples<const N: usize>(
    out: &mut impl Write,
    heights: &[f32],
    store: impl Fn(f32) -> [u8; N],
) -> io::Result<()> {
    let mut stored = Vec::new();
    heights.chunks(1 << 16).try_for_each(|heights| {
        stored.clear();
        stored.extend(heights.iter().map(|&height| store(height)));
        out.write_all(stored.as_flattened())
    })
}

fn write_png(out: impl Write, map: &Heightmap, level: impl Fn(f32) -> u16) -> Result<(), png::EncodingError> {
    let mut encoder = png::Encoder::new(out, map.width, map.height);
    encoder.set_color(png::ColorType::Grayscale);
    encoder.set_depth(png::BitDepth::Sixteen);
    encoder.set_compression(png::Compression::Fast);
    encoder.add_text_chunk(signature::PNG_KEYWORD.into(), signature::SOFTWARE.into())?;
    let mut writer = encoder.write_header()?;
    let levels: Vec<[u8; 2]> = map.heights.iter().map(|&height| level(height).to_be_bytes()).collect();
    writer.write_image_data(levels.as_flattened())?;
    writer.finish()
}
