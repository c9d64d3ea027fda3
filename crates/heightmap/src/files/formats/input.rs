//! Tells each file's format, and reads its header.

use std::io::Read;

use rayon::prelude::*;

use super::{esri, exr, flat, hgt, photo, png, prj, raw, text, tiff, web, xyz};
use crate::files::format::{Format, extension, has_point_cloud_extension};
use crate::files::raster::{Purpose, Raster};
use crate::files::source::Source;
use crate::geo::Placement;
use crate::{Assumption, Error, ImportOptions, Problem};

/// The most bytes in a set of files that [`Unpacked::Few`] takes for small.
const SMALL_SET_BYTES: u64 = 1 << 28;

/// Which of the zipped files that are unpacked for their headers stay so until they are decoded.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Unpacked {
    All,
    /// All of a small set, and none of a large one.
    Few,
}

/// How to get at a raster's pixels.
pub(super) enum Decoder {
    Tiff(Box<tiff::Image>),
    Png(png::Order),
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
    pub(super) decoder: Decoder,
}

impl Input<'_> {
    pub fn mismatch(&self, other: &Self, why: impl Into<String>) -> Error {
        Error::Mismatch { first: self.source.path.clone(), second: other.source.path.clone(), why: why.into() }
    }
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
    assumptions.extend(web::keep_deepest_zoom(&mut sources));
    let release = unpacked == Unpacked::Few
        && sources.len() > 1
        && sources.iter().map(|it| it.len).sum::<u64>() > SMALL_SET_BYTES;
    let read = |source: Source<'a>| match read_header(&source, purpose, options) {
        Ok((mut raster, decoder)) => {
            if web_tiles && raster.placement.is_none() {
                raster.placement = web::place_web_tile(&source.path, [raster.width, raster.height], options.flip_y);
            }
            if release {
                source.release();
            }
            Ok(Input { source, raster, decoder })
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

fn read_header(source: &Source, purpose: Purpose, options: &ImportOptions) -> Result<(Raster, Decoder), Problem> {
    fn with<T>(decoder: impl Fn(T) -> Decoder, (raster, layout): (Raster, T)) -> (Raster, Decoder) {
        (raster, decoder(layout))
    }
    let format = format_of(source)?;
    let (mut raster, decoder) = match format {
        Format::Tiff => with(Decoder::Tiff, tiff::read_header(source)?),
        Format::Png => with(Decoder::Png, png::read_header(source)?),
        Format::Jpeg | Format::WebP => (photo::read_header(source, format)?, Decoder::Photo),
        Format::Exr => with(Decoder::Exr, exr::read_header(source, purpose)?),
        Format::Raw => with(Decoder::Flat, raw::read_header(source, options)?),
        Format::Hgt => with(Decoder::Flat, hgt::read_header(source)?),
        Format::EsriAscii => with(Decoder::EsriAscii, esri::read_ascii_header(source)?),
        Format::EsriBinary => with(Decoder::Flat, esri::read_binary_header(source, options)?),
        Format::Xyz => with(Decoder::Points, xyz::read(source)?),
    };
    for extension in format.world_file_extensions() {
        if raster.placement.is_none() {
            raster.placement = source.sidecar(extension)?.as_deref().map(parse_world_file).transpose()?;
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
    Ok((raster, decoder))
}

/// By content where the format has a signature, since files get misnamed.
fn format_of(source: &Source) -> Result<Format, Problem> {
    let extension = extension(&source.path);
    let named = Format::from_extension(&extension);
    if source.len == 0 {
        return Err(Problem::Broken("the file is empty".into()));
    }
    if let Some(headerless @ (Format::Raw | Format::Hgt | Format::EsriBinary)) = named {
        return Ok(headerless);
    }
    let mut start = Vec::new();
    source.reader()?.take(12).read_to_end(&mut start)?;
    Ok(match (named, start.as_slice()) {
        (_, [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..]) => Format::Tiff,
        (_, [0x89, b'P', b'N', b'G', ..]) => Format::Png,
        (_, [0xff, 0xd8, 0xff, ..]) => Format::Jpeg,
        (_, [b'R', b'I', b'F', b'F', .., b'W', b'E', b'B', b'P']) => Format::WebP,
        (_, [0x76, 0x2f, 0x31, 0x01, ..]) => Format::Exr,
        _ if start.starts_with(b"LASF") || has_point_cloud_extension(&source.path) => {
            return Err(Problem::PointCloud);
        }
        _ if esri::starts_with_header(source)? => Format::EsriAscii,
        (Some(Format::EsriAscii | Format::Xyz), _) => Format::Xyz,
        (Some(format), _) => return Err(Problem::Broken(format!("this is not a {format} file, despite its name"))),
        (None, _) if ["csv", "tsv", "txt"].contains(&&*extension) => Format::Xyz,
        (None, _) if source.sidecar("hdr")?.is_some() => Format::EsriBinary,
        (None, _) => {
            let known = "GeoTIFF, PNG, EXR, RAW, R16, R32, HGT, ASC, BIL, FLT or XYZ";
            return Err(Problem::Unsupported(format!("this is not a heightmap in a known format: {known}")));
        }
    })
}

/// Reads the six numbers of a `.pgw`, `.jgw`, `.tfw` or `.wld` file.
fn parse_world_file(text: &str) -> Result<Placement, Problem> {
    let numbers: Option<Vec<f64>> = text.split_whitespace().map(|word| text::number(word.as_bytes())).collect();
    match numbers.as_deref() {
        Some(&[a, d, b, e, x, y]) => Placement::from_axes([x, y], [a, d], [b, e]),
        _ => Err(Problem::Broken("its world file should hold six numbers, one a line".into())),
    }
}
