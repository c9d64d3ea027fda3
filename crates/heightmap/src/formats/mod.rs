//! One module per file format. Each reads a header into a [`Raster`], and later decodes its rows.

mod cursor;
mod esri;
mod exr;
mod flat;
mod hgt;
mod photo;
mod png;
mod raw;
pub(crate) mod text;
pub(crate) mod tiff;
mod xyz;

use std::fmt;
use std::io::Read;
use std::path::Path;

pub(crate) use cursor::Cursor;
use rayon::prelude::*;

use crate::geo::{Placement, prj};
use crate::raster::{Convert, Pixel, Raster};
use crate::source::{Source, extension};
use crate::{Assumption, Error, ImportOptions, Problem, mosaic};

/// The most that Deflate can shrink anything: 258 bytes to two bits.
pub(crate) const DEFLATE_RATIO: u64 = 1032;

/// The most bytes in a set of files that [`Unpacked::Few`] takes for small.
const SMALL_SET_BYTES: u64 = 1 << 28;

/// A file format that can be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// TIFF, BigTIFF, GeoTIFF or COG.
    Tiff,
    /// PNG.
    Png,
    /// JPEG.
    Jpeg,
    /// WebP.
    WebP,
    /// OpenEXR.
    Exr,
    /// Samples with no header: RAW, R8, R16 or R32.
    Raw,
    /// An SRTM tile.
    Hgt,
    /// An ESRI ASCII grid.
    EsriAscii,
    /// BIL or FLT, with a `.hdr`.
    EsriBinary,
    /// One point of a grid on each line of text.
    Xyz,
}

impl Format {
    fn from_extension(extension: &str) -> Option<Self> {
        Some(match extension {
            "tif" | "tiff" => Self::Tiff,
            "png" | "pngraw" => Self::Png,
            "jpg" | "jpeg" => Self::Jpeg,
            "webp" => Self::WebP,
            "exr" => Self::Exr,
            "raw" | "r8" | "r16" | "r32" => Self::Raw,
            "hgt" => Self::Hgt,
            "asc" => Self::EsriAscii,
            "bil" | "flt" => Self::EsriBinary,
            "xyz" => Self::Xyz,
            _ => return None,
        })
    }

    /// By content where the format has a signature, since files get misnamed.
    fn of(source: &Source) -> Result<Self, Problem> {
        let extension = extension(&source.path);
        let named = Self::from_extension(&extension);
        if source.len == 0 {
            return Err(Problem::Broken("the file is empty".into()));
        }
        if let Some(headerless @ (Self::Raw | Self::Hgt | Self::EsriBinary)) = named {
            return Ok(headerless);
        }
        let mut start = Vec::new();
        source.reader()?.take(12).read_to_end(&mut start)?;
        Ok(match (named, start.as_slice()) {
            (_, [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..]) => Self::Tiff,
            (_, [0x89, b'P', b'N', b'G', ..]) => Self::Png,
            (_, [0xff, 0xd8, 0xff, ..]) => Self::Jpeg,
            (_, [b'R', b'I', b'F', b'F', .., b'W', b'E', b'B', b'P']) => Self::WebP,
            (_, [0x76, 0x2f, 0x31, 0x01, ..]) => Self::Exr,
            _ if start.starts_with(b"LASF") || has_point_cloud_extension(&source.path) => {
                return Err(Problem::PointCloud);
            }
            _ if esri::starts_with_header(source)? => Self::EsriAscii,
            (Some(Self::EsriAscii | Self::Xyz), _) => Self::Xyz,
            (Some(format), _) => return Err(Problem::Broken(format!("this is not a {format} file, despite its name"))),
            (None, _) if ["csv", "tsv", "txt"].contains(&&*extension) => Self::Xyz,
            (None, _) if source.sidecar("hdr")?.is_some() => Self::EsriBinary,
            (None, _) => {
                let known = "GeoTIFF, PNG, EXR, RAW, R16, R32, HGT, ASC, BIL, FLT or XYZ";
                return Err(Problem::Unsupported(format!("this is not a heightmap in a known format: {known}")));
            }
        })
    }

    fn world_file_extensions(self) -> &'static [&'static str] {
        match self {
            Self::Tiff => &["tfw", "wld"],
            Self::Png => &["pgw", "wld"],
            Self::Jpeg => &["jgw", "wld"],
            Self::EsriBinary => &["blw", "wld"],
            _ => &["wld"],
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Tiff => "TIFF",
            Self::Png => "PNG",
            Self::Jpeg => "JPEG",
            Self::WebP => "WebP",
            Self::Exr => "EXR",
            Self::Raw => "RAW",
            Self::Hgt => "SRTM HGT",
            Self::EsriAscii => "ESRI ASCII grid",
            Self::EsriBinary => "ESRI BIL or FLT",
            Self::Xyz => "XYZ",
        })
    }
}

/// Whether a file met in a folder or an archive should be read.
pub(crate) fn has_raster_extension(path: &Path) -> bool {
    Format::from_extension(&extension(path)).is_some()
}

pub(crate) fn has_point_cloud_extension(path: &Path) -> bool {
    matches!(extension(path).as_str(), "las" | "laz")
}

/// What the pixels are wanted for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    Heights,
    Picture,
}

/// Which of the zipped files that are unpacked for their headers stay so until they are decoded.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Unpacked {
    All,
    /// All of a small set, and none of a large one.
    Few,
}

/// How to get at a raster's pixels.
pub(crate) enum Decoder {
    Tiff(Box<tiff::Image>),
    Png {
        interlaced: bool,
    },
    Photo,
    Exr(exr::Selection),
    Flat(flat::Layout),
    EsriAscii(esri::Body),
    /// Already read, since a list of points has no header to give its size.
    Points(Vec<f32>),
}

/// A file and its header.
pub(crate) struct Input<'a> {
    pub source: Source<'a>,
    pub raster: Raster,
}

impl Input<'_> {
    pub fn mismatch(&self, other: &Self, why: impl Into<String>) -> Error {
        Error::Mismatch { first: self.source.path.clone(), second: other.source.path.clone(), why: why.into() }
    }
}

/// Converts an image that had to be decoded whole.
fn convert_all<P: Pixel>(stored: &[u8], rows: &mut [&mut [P]], convert: Convert<P>) {
    let stored = stored.par_chunks_exact(stored.len() / rows.len());
    stored.zip(rows).with_min_len(64).for_each(|(stored, row)| convert(stored, row));
}

/// Reads every header, so that a bad file is refused before any is decoded.
pub(crate) fn read_headers<'a>(
    mut sources: Vec<Source<'a>>,
    purpose: Purpose,
    options: &ImportOptions,
    unpacked: Unpacked,
    assumptions: &mut Vec<Assumption>,
) -> Result<Vec<Input<'a>>, Error> {
    // One grey file in a path of numbers is more likely filed by date than a web map's tile.
    let web_tiles = sources.len() > 1 || options.encoding.is_some();
    assumptions.extend(mosaic::keep_deepest_zoom(&mut sources));
    let release = unpacked == Unpacked::Few
        && sources.len() > 1
        && sources.iter().map(|it| it.len).sum::<u64>() > SMALL_SET_BYTES;
    let read = |source: Source<'a>| match read_header(&source, purpose, options) {
        Ok(mut raster) => {
            if web_tiles && raster.placement.is_none() {
                raster.placement = mosaic::place_web_tile(&source.path, [raster.width, raster.height], options.flip_y);
            }
            if release {
                source.release();
            }
            Ok(Input { source, raster })
        }
        Err(problem) => Err(problem.in_file(&source.path)),
    };
    let inputs: Vec<Input> =
        sources.into_par_iter().map(read).collect::<Vec<_>>().into_iter().collect::<Result<_, _>>()?;
    for assumption in inputs.iter().flat_map(|input| &input.raster.assumptions) {
        if !assumptions.contains(assumption) {
            assumptions.push(assumption.clone());
        }
    }
    Ok(inputs)
}

fn read_header(source: &Source, purpose: Purpose, options: &ImportOptions) -> Result<Raster, Problem> {
    let format = Format::of(source)?;
    let mut raster = match format {
        Format::Tiff => tiff::read_header(source),
        Format::Png => png::read_header(source),
        Format::Jpeg | Format::WebP => photo::read_header(source, format),
        Format::Exr => exr::read_header(source, purpose),
        Format::Raw => raw::read_header(source, options),
        Format::Hgt => hgt::read_header(source),
        Format::EsriAscii => esri::read_ascii_header(source),
        Format::EsriBinary => esri::read_binary_header(source, options),
        Format::Xyz => xyz::read(source),
    }?;
    for extension in format.world_file_extensions() {
        if raster.placement.is_none() {
            raster.placement = source.sidecar(extension)?.as_deref().map(Placement::from_world_file).transpose()?;
        }
    }
    if let Some(placement) = &mut raster.placement
        && placement.crs.units.is_none()
        && let Some(text) = source.sidecar("prj")?
    {
        let (crs, height_unit) = prj::parse(&text)?;
        placement.crs = crs;
        raster.height_unit = raster.height_unit.or(height_unit);
    }
    Ok(raster)
}
