//! Tells each file's format, and reads its header.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::PathBuf;

use rayon::prelude::*;

use super::mask::Mask;
use super::{esri, exr, extras, flat, hgt, pam, photo, png, prj, raw, text, tiff, vrt, web, webp, xyz};
use crate::files::foreign;
use crate::files::format::{Format, extension, has_point_cloud_extension};
use crate::files::raster::{Channels, Purpose, Raster};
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
pub(super) enum Decoder<'a> {
    Tiff(Box<tiff::Image>),
    Png(png::Order),
    Photo,
    Exr(exr::Selection),
    Flat(flat::Layout),
    EsriAscii(esri::Body),
    /// Already read, since a list of points has no header to give its size.
    Points(Vec<f32>),
    Vrt(vrt::Canvas<'a>),
}

/// A file and its header.
pub(crate) struct Input<'a> {
    pub source: Source<'a>,
    pub raster: Raster,
    pub(super) decoder: Decoder<'a>,
    pub(super) mask: Option<Mask<'a>>,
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
    let read = |source: Source<'a>| {
        let path = source.path.clone();
        let input = read_input(source, purpose, options).map_err(|problem| (problem.in_file(&path), path))?;
        if release {
            input.source.release();
        }
        Ok(input)
    };
    let (mut inputs, mut unread) = (Vec::new(), Vec::new());
    for result in sources.into_par_iter().map(read).collect::<Vec<_>>() {
        match result {
            Ok(input) => inputs.push(input),
            Err((error, path)) if purpose == Purpose::Heights && extras::is_named_as_extra(&path) => {
                unread.push((path, error));
            }
            Err((error, _)) => return Err(error),
        }
    }
    drop_sources_of_vrts(&mut inputs);
    if web_tiles {
        web::place_tiles(&mut inputs, options)?;
    }
    if purpose == Purpose::Heights {
        assumptions.extend(extras::pass_over(&mut inputs, unread, options)?);
    }
    inputs.iter().flat_map(|input| &input.raster.assumptions).for_each(|it| it.clone().add_to(assumptions));
    Ok(inputs)
}

/// A shell's `*`, or a list of files in memory, names them along with their VRT.
fn drop_sources_of_vrts(inputs: &mut Vec<Input>) {
    let canvases =
        inputs.iter().filter_map(|it| if let Decoder::Vrt(canvas) = &it.decoder { Some(canvas) } else { None });
    let taken: BTreeSet<PathBuf> = canvases.flat_map(|canvas| canvas.files().map(PathBuf::from)).collect();
    inputs.retain(|input| !taken.contains(&input.source.path));
}

pub(super) fn read_input<'a>(
    source: Source<'a>,
    purpose: Purpose,
    options: &ImportOptions,
) -> Result<Input<'a>, Problem> {
    let (mut raster, decoder) = read_header(&source, purpose, options)?;
    let Channels { extra, colour, alpha, .. } = raster.channels;
    if !colour && extra > usize::from(alpha.is_some()) {
        raster.assumptions.push(Assumption::Band("the first".into()));
    }
    raster.assumptions.retain(|it| purpose == Purpose::Heights || !matches!(it, Assumption::Band(_)));
    raster.lossy |= raster.format == Format::Jpeg || raster.format == Format::WebP && webp::is_lossy(&source)?;
    let mask = Mask::beside(&source, &raster)?;
    Ok(Input { source, raster, decoder, mask })
}

fn read_header<'a>(
    source: &Source<'a>,
    purpose: Purpose,
    options: &ImportOptions,
) -> Result<(Raster, Decoder<'a>), Problem> {
    fn with<'a, T>(decoder: impl Fn(T) -> Decoder<'a>, (raster, layout): (Raster, T)) -> (Raster, Decoder<'a>) {
        (raster, decoder(layout))
    }
    let format = format_of(source, purpose)?;
    let (mut raster, decoder) = match format {
        Format::Tiff => with(Decoder::Tiff, tiff::read_header(source)?),
        Format::Png => with(Decoder::Png, png::read_header(source)?),
        Format::Jpeg | Format::WebP => (photo::read_header(source, format)?, Decoder::Photo),
        Format::Exr => with(Decoder::Exr, exr::read_header(source, purpose)?),
        Format::Raw => with(Decoder::Flat, raw::read_header(source, options)?),
        Format::Hgt => with(Decoder::Flat, hgt::read_header(source)?),
        Format::EsriAscii => with(Decoder::EsriAscii, esri::read_ascii_header(source)?),
        Format::EsriBinary => with(Decoder::Flat, esri::read_binary_header(source, options)?),
        Format::Xyz => with(Decoder::Points, xyz::read(source, options)?),
        Format::Vrt => with(Decoder::Vrt, vrt::read_header(source, purpose, options)?),
    };
    for extension in format.world_file_extensions() {
        if raster.placement.is_none() {
            raster.placement = source.sidecar(extension)?.as_deref().map(parse_world_file).transpose()?;
        }
    }
    pam::read(source, &mut raster)?;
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
fn format_of(source: &Source, purpose: Purpose) -> Result<Format, Problem> {
    let extension = extension(&source.path);
    let named = Format::from_extension(&extension);
    if source.len == 0 {
        return Err(Problem::Broken("the file is empty".into()));
    }
    if let Some(by_name @ (Format::Raw | Format::Hgt | Format::EsriBinary | Format::Vrt)) = named {
        return Ok(by_name);
    }
    let mut start = Vec::new();
    source.reader()?.take(foreign::SIGNATURE_BYTES).read_to_end(&mut start)?;
    Ok(match (named, start.as_slice()) {
        (_, [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..]) => Format::Tiff,
        (_, [0x89, b'P', b'N', b'G', ..]) => Format::Png,
        (_, [0xff, 0xd8, 0xff, ..]) => Format::Jpeg,
        (_, [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..]) => Format::WebP,
        (_, [0x76, 0x2f, 0x31, 0x01, ..]) => Format::Exr,
        _ if start.starts_with(b"LASF") || has_point_cloud_extension(&source.path) => {
            return Err(Problem::PointCloud);
        }
        _ if esri::starts_with_header(source)? => Format::EsriAscii,
        (Some(Format::EsriAscii | Format::Xyz), _) => Format::Xyz,
        (None, _) if ["csv", "tsv", "txt"].contains(&&*extension) => Format::Xyz,
        (None, _) if source.sidecar("hdr")?.is_some() => Format::EsriBinary,
        _ if let Some(problem) = foreign::recognise(&source.path, &start, purpose) => return Err(problem),
        (Some(format), _) => return Err(Problem::Broken(format!("this is not a {format} file, despite its name"))),
        (None, _) => return Err(foreign::unknown(purpose)),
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
