//! Formats that are not read, named for what they are, with the way to convert them.

use std::path::{Path, PathBuf};

use crate::Problem;
use crate::files::format::{extension, has_point_cloud_extension};
use crate::files::raster::Purpose;

/// How many of a file's first bytes are enough to recognise it.
pub(crate) const SIGNATURE_BYTES: u64 = 32;

struct Foreign {
    name: &'static str,
    extensions: &'static [&'static str],
    signatures: &'static [&'static [u8]],
    cure: Cure,
}

#[derive(Clone, Copy)]
enum Cure {
    Gdal,
    SaveAs,
    Unpack,
}

const fn foreign(
    cure: Cure,
    name: &'static str,
    extensions: &'static [&'static str],
    signatures: &'static [&'static [u8]],
) -> Foreign {
    Foreign { name, extensions, signatures, cure }
}

const KNOWN: &[Foreign] = &[
    foreign(Cure::Gdal, "DTED", &["dt0", "dt1", "dt2"], &[b"UHL1"]),
    foreign(Cure::Gdal, "ERDAS Imagine", &["img"], &[b"EHFA_HEADER_TAG"]),
    foreign(Cure::Gdal, "netCDF", &["nc", "nc4"], &[b"CDF\x01", b"CDF\x02", b"CDF\x05"]),
    foreign(Cure::Gdal, "HDF5 (as netCDF-4 and BAG are)", &["h5", "bag"], &[b"\x89HDF"]),
    foreign(Cure::Gdal, "HDF4", &["hdf"], &[b"\x0e\x03\x13\x01"]),
    foreign(Cure::Gdal, "Terragen", &["ter"], &[b"TERRAGENTERRAIN"]),
    foreign(Cure::Gdal, "JPEG 2000", &["jp2", "j2k", "jpx"], &[b"\0\0\0\x0cjP  ", b"\xff\x4f\xff\x51"]),
    foreign(Cure::Gdal, "GeoPackage or MBTiles", &["gpkg", "mbtiles"], &[b"SQLite format 3"]),
    foreign(Cure::Gdal, "Surfer grid", &["grd"], &[b"DSAA", b"DSBB", b"DSRB"]),
    foreign(Cure::Gdal, "VTP Binary Terrain", &["bt"], &[b"binterr"]),
    foreign(Cure::Gdal, "Leveller", &[], &[b"trrn"]),
    foreign(Cure::Gdal, "L3DT heightfield", &["hf2", "hfz"], &[b"HF2\0"]),
    foreign(Cure::Gdal, "USGS DEM", &["dem"], &[]),
    foreign(Cure::Gdal, "ArcInfo binary grid", &["adf"], &[]),
    foreign(Cure::Gdal, "SAGA grid", &["sdat"], &[]),
    foreign(Cure::Gdal, "Idrisi raster", &["rst"], &[]),
    foreign(Cure::Gdal, "ER Mapper", &["ers", "ecw"], &[]),
    foreign(Cure::Gdal, "MrSID", &["sid"], &[b"msid"]),
    foreign(Cure::Gdal, "NITF", &["ntf"], &[b"NITF"]),
    foreign(Cure::Gdal, "GRIB", &["grb", "grb2", "grib2"], &[b"GRIB"]),
    foreign(Cure::Gdal, "PDS or ISIS", &["lbl", "cub"], &[b"PDS_VERSION_ID", b"Object = IsisCube"]),
    foreign(Cure::Gdal, "BMP", &["bmp"], &[]),
    foreign(Cure::Gdal, "GIF", &["gif"], &[b"GIF8"]),
    foreign(Cure::Gdal, "Netpbm", &["pgm", "ppm", "pnm"], &[]),
    foreign(Cure::Gdal, "TGA", &["tga"], &[]),
    foreign(Cure::SaveAs, "Photoshop", &["psd"], &[b"8BPS"]),
    foreign(Cure::SaveAs, "AVIF or HEIF", &["avif", "heic", "heif"], &[]),
    foreign(Cure::SaveAs, "JPEG XL", &["jxl"], &[b"\0\0\0\x0cJXL "]),
    foreign(Cure::SaveAs, "DDS or KTX", &["dds", "ktx", "ktx2"], &[b"DDS ", b"\xabKTX"]),
    foreign(Cure::Unpack, "tar", &["tar", "tgz"], &[]),
    foreign(Cure::Unpack, "7-Zip", &["7z"], &[b"7z\xbc\xaf"]),
    foreign(Cure::Unpack, "RAR", &["rar"], &[b"Rar!"]),
    foreign(Cure::Unpack, "bzip2", &["bz2"], &[b"BZh"]),
    foreign(Cure::Unpack, "xz", &["xz"], &[b"\xfd7zXZ"]),
    foreign(Cure::Unpack, "gzip", &[], &[b"\x1f\x8b"]),
    foreign(Cure::Unpack, "zip", &[], &[b"PK\x03\x04"]),
];

impl Foreign {
    fn refusal(&self, subject: &str, path: &Path) -> String {
        let cure = match self.cure {
            Cure::Gdal => convert_with_gdal(path),
            Cure::SaveAs => "save it as PNG or TIFF".into(),
            Cure::Unpack => "unpack it first".into(),
        };
        format!("{subject} is in the {} format, which is not read; {cure}", self.name)
    }
}

fn by_name(path: &Path) -> Option<&'static Foreign> {
    let extension = extension(path);
    KNOWN.iter().find(|it| it.extensions.contains(&&*extension))
}

/// The advice for a file that GDAL reads.
pub(crate) fn convert_with_gdal(path: &Path) -> String {
    let name = path.to_string_lossy().replace('\n', " ");
    let is_one_word = name.chars().all(|it| it.is_alphanumeric() || "._-/".contains(it));
    let quote = if is_one_word { "" } else { "\"" };
    format!("convert it with `gdal_translate {quote}{name}{quote} converted.tif`")
}

/// Why a file that begins with `start` is not read, if its format is known.
pub(crate) fn recognise(path: &Path, start: &[u8], purpose: Purpose) -> Option<Problem> {
    let signed = KNOWN.iter().find(|it| it.signatures.iter().any(|signature| start.starts_with(signature)));
    let refusal = signed.or_else(|| by_name(path))?.refusal("this file", path);
    Some(Problem::Unsupported(format!("{refusal}. {}", formats_read(purpose))))
}

/// Why none of the files in a folder or an archive is read.
pub(crate) fn no_raster_among(paths: &[PathBuf]) -> Problem {
    if paths.iter().any(|path| has_point_cloud_extension(path)) {
        return Problem::PointCloud;
    }
    let refusal = |path: &PathBuf| Some(by_name(path)?.refusal(&format!("{:?}", path.file_name()?), path));
    let unknown = || "it holds no heightmap in a known format; a table of points or a VRT has to be named".into();
    Problem::Unsupported(paths.iter().find_map(refusal).unwrap_or_else(unknown))
}

pub(crate) fn unknown(purpose: Purpose) -> Problem {
    let wanted = if purpose == Purpose::Heights { "heightmap" } else { "picture" };
    Problem::Unsupported(format!("this is not a {wanted} in a known format. {}", formats_read(purpose)))
}

fn formats_read(purpose: Purpose) -> &'static str {
    match purpose {
        Purpose::Heights => "Heights are read from GeoTIFF, PNG, EXR, RAW, R16, R32, HGT, ASC, BIL, FLT, XYZ and VRT",
        Purpose::Picture => "Pictures are read from PNG, JPEG, WebP, TIFF, EXR, RAW and VRT",
    }
}
