//! GDAL's virtual rasters, where they only crop, join and label files on this machine.

mod canvas;
mod layout;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub(super) use canvas::Canvas;
use canvas::{Part, Transfer};
use layout::{Entry, not_plain};
use rayon::prelude::*;
use roxmltree::{Document, Node};

use super::input::read_input;
use super::pam::{self, children, text_of};
use crate::files::format::{Format, extension};
use crate::files::gzip::gunzip;
use crate::files::raster::{Purpose, Raster};
use crate::files::source::Source;
use crate::limits::MAX_SPARSENESS;
use crate::{Assumption, ImportOptions, Problem, SampleType};

/// Each use of a file decodes it again, so a small VRT could otherwise ask for any amount of work.
const MAX_USES_OF_A_FILE: usize = 16;

fn is_vrt(path: &Path) -> bool {
    Format::from_extension(&extension(path)) == Some(Format::Vrt)
}

/// The files that the VRT at `path` names, and none if there is no VRT there.
pub(crate) fn files_named_by(path: &Path) -> Vec<PathBuf> {
    let named = || {
        let vrt = gunzip(Source::on_disk(is_vrt(path).then_some(path)?).ok()?).ok()?;
        let xml = vrt.whole_text().ok()?;
        let document = Document::parse(xml.trim()).ok()?;
        let names = document.descendants().flat_map(|node| children(node, "SourceFilename"));
        Some(names.filter_map(|name| layout::local_path(&vrt, name)).collect())
    };
    named().unwrap_or_default()
}

pub(super) fn read_header<'a>(
    vrt: &Source<'a>,
    purpose: Purpose,
    options: &ImportOptions,
) -> Result<(Raster, Canvas<'a>), Problem> {
    let xml = vrt.whole_text()?;
    let document = Document::parse(xml.trim()).map_err(|error| Problem::damaged("VRT", error))?;
    let dataset = document.root_element();
    if dataset.has_attribute("subClass") || children(dataset, "GCPList").next().is_some() {
        return Err(not_plain(vrt, "warps or processes its source"));
    }
    let side = |key| dataset.attribute(key).and_then(|side| side.trim().parse().ok());
    let size = side("rasterXSize").zip(side("rasterYSize")).ok_or_else(|| Problem::damaged("VRT", "it has no size"))?;
    let mut raster = Raster::new(Format::Vrt, size.into(), SampleType::F32)?;
    // The sources' own alpha, and the gaps between them, say all that an added alpha band does.
    let is_alpha = |band: &Node| text_of(*band, "ColorInterp") == Some("Alpha");
    let bands: Vec<_> = children(dataset, "VRTRasterBand").filter(|band| !is_alpha(band)).collect();
    let first_band = *bands.first().ok_or(Problem::NoHeights)?;
    pam::describe(dataset, Some(first_band), &mut raster)?;

    let parts = open_parts(vrt, shared_entries(vrt, &bands)?, &raster, purpose, options)?;
    inherit(&parts, &mut raster)?;
    let transfer = if can_pass_as_stored(&parts, bands.len(), raster.nodata) {
        let Part { input, entry, .. } = &parts[0];
        (raster.sample, raster.channels) = (input.raster.sample, input.raster.channels.clone());
        raster.nodata = entry.nodata.or(raster.nodata);
        Transfer::AsStored
    } else if bands.len() == 1 && purpose == Purpose::Heights {
        Transfer::AsFloats(layout::integer_type(first_band))
    } else {
        return Err(not_plain(vrt, "rescales or mixes the bands of a picture"));
    };
    Ok((raster, Canvas { parts, transfer }))
}

/// The sources of the first band, whose next bands the others must take in order.
fn shared_entries(vrt: &Source, bands: &[Node]) -> Result<Vec<Entry>, Problem> {
    let entries = layout::entries(vrt, bands[0])?;
    for (index, &band) in bands.iter().enumerate().skip(1) {
        let expected = entries.iter().map(|entry| Entry { band: index, ..entry.clone() });
        if !layout::entries(vrt, band)?.into_iter().eq(expected) {
            return Err(not_plain(vrt, "stacks or reorders bands"));
        }
    }
    let mut uses = BTreeMap::new();
    for entry in &entries {
        if *uses.entry(&entry.path).and_modify(|count| *count += 1).or_insert(1) > MAX_USES_OF_A_FILE {
            return Err(not_plain(vrt, "repeats one file many times"));
        }
        // With no VRT inside another, there can be no cycle.
        if is_vrt(&entry.path) {
            return Err(not_plain(vrt, "refers to a VRT"));
        }
    }
    Ok(entries)
}

fn open_parts<'a>(
    vrt: &Source<'a>,
    entries: Vec<Entry>,
    raster: &Raster,
    purpose: Purpose,
    options: &ImportOptions,
) -> Result<Vec<Part<'a>>, Problem> {
    let open = |mut entry: Entry| {
        let source = vrt.neighbour(entry.path.clone()).and_then(gunzip);
        let input = source.and_then(|source| read_input(source, purpose, options));
        let mut input = input.map_err(|problem| in_source(&entry.path, problem))?;
        input.source.release();
        if input.raster.format == Format::Xyz {
            return Err(not_plain(vrt, "refers to a list of points"));
        }
        if entry.band >= input.raster.channels.count() {
            return Err(not_plain(vrt, "takes a band that is not among those read"));
        }
        // Windows count rows as they are stored, whichever way up that is.
        input.raster.placement = None;
        entry.nodata = entry.nodata.or(input.raster.nodata).filter(|value| !value.is_nan());
        Ok(Part::new(input, entry, [raster.width, raster.height]))
    };
    let parts: Vec<_> = entries.into_par_iter().map(open).collect();
    parts.into_iter().filter_map(Result::transpose).collect()
}

/// Fills in what the sources know and the VRT does not say, and refuses one that they leave nearly empty.
fn inherit(parts: &[Part], raster: &mut Raster) -> Result<(), Problem> {
    let covered: u64 = parts.iter().map(|part| part.spans[0].len() as u64 * part.spans[1].len() as u64).sum();
    let samples = raster.width as u64 * raster.height as u64;
    if covered == 0 || samples / MAX_SPARSENESS > covered {
        return Err(Problem::Unsupported("its sources cover less than a sixteenth of it".into()));
    }
    raster.assumptions.extend((covered < samples).then_some(Assumption::Gaps));
    for Part { input, entry, .. } in parts {
        raster.lossy |= input.raster.lossy;
        raster.height_unit = raster.height_unit.or(input.raster.height_unit.filter(|_| entry.line.is_none()));
        let still_guessed = input.raster.assumptions.iter().filter(|it| !matches!(it, Assumption::Band(_)));
        raster.assumptions.extend(still_guessed.cloned());
    }
    Ok(())
}

fn can_pass_as_stored(parts: &[Part], bands: usize, nodata: Option<f64>) -> bool {
    let kind = |part: &Part| (part.input.raster.sample, part.input.raster.channels.count(), part.entry.nodata);
    let (first, channels) = (&parts[0], &parts[0].input.raster.channels);
    let one_nodata = first.entry.nodata.zip(nodata).is_none_or(|(own, declared)| own == declared || declared.is_nan());
    let all_bands = if channels.colour { (3..=channels.count()).contains(&bands) } else { bands <= channels.count() };
    let is_unchanged = |part: &Part| part.entry.band == 0 && part.entry.line.is_none() && kind(part) == kind(first);
    one_nodata && all_bands && parts.iter().all(is_unchanged)
}

fn in_source(path: &Path, problem: Problem) -> Problem {
    Problem::Broken(format!("its source {}", problem.in_file(path)))
}
