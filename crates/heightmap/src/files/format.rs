//! The formats that can be read, and what a file's name says of it.

use std::fmt;
use std::path::{Path, PathBuf};

/// The most that Deflate can shrink anything: 258 bytes to two bits.
pub(crate) const DEFLATE_RATIO: u64 = 1032;

/// Extensions of files that describe the raster beside them.
pub(crate) const SIDECARS: [&str; 11] = ["hdr", "prj", "wld", "tfw", "pgw", "jgw", "blw", "stx", "xml", "ovr", "msk"];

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
    /// GDAL's list of other files.
    Vrt,
}

impl Format {
    pub(crate) fn from_extension(extension: &str) -> Option<Self> {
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
            "vrt" => Self::Vrt,
            _ => return None,
        })
    }

    pub(crate) fn world_file_extensions(self) -> &'static [&'static str] {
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
            Self::Vrt => "VRT",
        })
    }
}

/// Whether a file met in a folder or an archive should be read. A VRT would only repeat those beside it.
pub(crate) fn has_raster_extension(path: &Path) -> bool {
    Format::from_extension(&extension(path)).is_some_and(|format| format != Format::Vrt)
}

pub(crate) fn has_point_cloud_extension(path: &Path) -> bool {
    matches!(extension(path).as_str(), "las" | "laz")
}

pub(crate) fn is_gzipped(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"))
}

/// The name that a file would have if it were not gzipped.
pub(crate) fn without_gz(path: &Path) -> PathBuf {
    if is_gzipped(path) { path.with_extension("") } else { path.into() }
}

/// The extension before any `.gz`, in lower case, or nothing.
pub(crate) fn extension(path: &Path) -> String {
    without_gz(path).extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub(crate) fn is_sidecar(path: &Path) -> bool {
    SIDECARS.contains(&extension(path).as_str())
}

/// Such as the `._name.tif` that macOS leaves beside `name.tif`.
pub(crate) fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}
