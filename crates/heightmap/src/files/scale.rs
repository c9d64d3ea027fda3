//! Brings heights and cells to metres, and picks plausible ones where nothing says.

use rayon::prelude::*;

use crate::files::format::Format;
use crate::files::formats::Input;
use crate::files::pixels::SAMPLES_PER_TASK;
use crate::files::raster::Raster;
use crate::geo::Placement;
use crate::{Assumption, Error, Georeference, HeightUnit, ImportOptions, ImportScale, Problem};

/// A mountain's height over the width of a map that frames it.
const PLAUSIBLE_RELIEF: f64 = 1.0 / 8.0;
/// Past some width, a wider map holds more mountains rather than higher ones.
const MAX_ASSUMED_RELIEF: f64 = 3000.0;
/// Where the highest point of any map of a planet lies. The other encoding puts it far outside.
const PEAKS: std::ops::Range<f32> = -12_000.0..30_000.0;
/// How tall an SRTM tile is, even when its name no longer says where it lies.
const METRES_PER_DEGREE: f64 = 111_200.0;

/// The scale and offset from a file's stored values to metres; 1 and 0 where nothing gives them.
pub(crate) fn to_metres(raster: &Raster, options: &ImportOptions) -> [f64; 2] {
    let times = |factor: f64, line: [f64; 2]| line.map(|term| term * factor);
    let unit = options.height_unit.map(HeightUnit::metres);
    let line = match (options.encoding, options.height_scale, options.height_range) {
        (Some(encoding), scale, _) => times(scale.unwrap_or(1.0), encoding.line()),
        (None, Some(scale), _) => [scale, 0.0],
        (None, None, Some([low, high])) => {
            let [least, greatest] = raster.sample.range();
            let scale = (high - low) / (greatest - least);
            [scale, low - least * scale]
        }
        (None, None, None) => {
            return times(unit.or(raster.height_unit).unwrap_or(1.0), raster.scale_and_offset.unwrap_or([1.0, 0.0]));
        }
    };
    times(unit.unwrap_or(1.0), line)
}

fn user_gives_heights(options: &ImportOptions) -> bool {
    options.height_scale.is_some() || options.height_range.is_some() || options.height_unit.is_some()
}

/// Whether the stored values might be mere levels between a lowest and a highest point.
fn may_lack_scale(raster: &Raster, options: &ImportOptions) -> bool {
    let survey = match raster.format {
        Format::Png | Format::Jpeg | Format::WebP | Format::Raw => false,
        Format::Tiff | Format::Exr | Format::Vrt => raster.placement.is_some(),
        Format::Hgt | Format::EsriAscii | Format::EsriBinary | Format::Xyz => true,
    };
    let declared = raster.scale_and_offset.is_some() || raster.height_unit.is_some();
    !(survey || declared || options.encoding.is_some() || user_gives_heights(options))
}

/// Refuses a set that one assumed scale could not cover.
pub(crate) fn check_alike(inputs: &[Input], options: &ImportOptions) -> Result<(), Error> {
    let levels = |input: &Input| may_lack_scale(&input.raster, options).then(|| input.raster.sample.range());
    match inputs.iter().find(|input| levels(input) != levels(&inputs[0])) {
        Some(other) => Err(inputs[0].mismatch(other, "their values are on different scales; give --height-range")),
        None => Ok(()),
    }
}

/// The cell size and georeference of a map whose values span `range`, and a scale for them if they are mere levels.
pub(crate) fn settle(
    size @ [width, height]: [u32; 2],
    [low, high]: [f32; 2],
    raster: &Raster,
    placement: Option<Placement>,
    options: &ImportOptions,
    assumptions: &mut Vec<Assumption>,
) -> Result<([f64; 2], Option<Georeference>, f64), Problem> {
    let span = f64::from(high) - f64::from(low);
    if !span.is_finite() {
        return Err(Problem::Broken("its scale makes heights too large to store".into()));
    }
    if options.encoding.is_some() && !user_gives_heights(options) && !PEAKS.contains(&high) {
        assumptions.push(Assumption::UnlikelyHeights([low, high]));
    }
    // Filters overshoot a little, so a normalised export may stray just outside 0 to 1.
    let normalised = low >= -0.01 && high <= 1.01;
    let mere_levels = may_lack_scale(raster, options) && (normalised || !raster.sample.is_float());
    let given_cell = options.cell_size.map(|cell| cell.metres());
    let georeference = placement.map(|it| Georeference::new(it, size, given_cell, assumptions)).transpose()?;

    let cells_across = f64::from(width.max(height) - 1);
    let cell = georeference.as_ref().map(Georeference::cell).or(given_cell).unwrap_or_else(|| {
        // Real mountains on one-metre cells would be a bed of nails.
        let too_steep = !mere_levels && !user_gives_heights(options) && span > cells_across / 2.0;
        let cell = match raster.format {
            Format::Hgt => two_digits(METRES_PER_DEGREE / (raster.height - 1) as f64),
            _ if too_steep => two_digits(span / PLAUSIBLE_RELIEF / cells_across),
            _ => 1.0,
        };
        assumptions.push(Assumption::CellSize(cell));
        [cell; 2]
    });
    let in_feet = georeference.as_ref().is_some_and(Georeference::is_in_feet);
    if in_feet && !mere_levels && raster.height_unit.is_none() && !user_gives_heights(options) {
        assumptions.push(Assumption::HeightsInMetres);
    }
    if !mere_levels {
        return Ok((cell, georeference, 1.0));
    }

    let extent = (f64::from(width - 1) * cell[0]).max(f64::from(height - 1) * cell[1]);
    let relief = (extent * PLAUSIBLE_RELIEF).min(MAX_ASSUMED_RELIEF);
    let scale = two_digits(relief / if span > 1e-9 { span } else { raster.sample.range()[1] });
    assumptions.push(Assumption::HeightScale { scale, relief: span * scale });
    Ok((cell, georeference, scale))
}

/// What [`settle`] came to, with its `cell`, its `factor` for the heights and its `assumptions`.
pub(crate) fn as_options(
    raster: &Raster,
    options: &ImportOptions,
    cell: [f64; 2],
    factor: f64,
    assumptions: &[Assumption],
) -> ImportScale {
    let is_free = options.encoding.is_none() && (may_lack_scale(raster, options) || user_gives_heights(options));
    let [scale, offset] = to_metres(raster, options);
    ImportScale {
        cell,
        height_range: is_free.then(|| raster.sample.range().map(|stored| (stored * scale + offset) * factor)),
        is_cell_assumed: assumptions.iter().any(|it| matches!(it, Assumption::CellSize(_))),
        is_height_assumed: assumptions.iter().any(|it| matches!(it, Assumption::HeightScale { .. })),
    }
}

pub(crate) fn rescale(heights: &mut [f32], scale: f64) {
    if scale != 1.0 {
        heights.par_chunks_mut(SAMPLES_PER_TASK).for_each(|heights| {
            heights.iter_mut().for_each(|height| *height = (f64::from(*height) * scale) as f32);
        });
    }
}

/// Rounds a guess to a figure that the user can type back.
fn two_digits(value: f64) -> f64 {
    format!("{value:.1e}").parse().unwrap_or(value)
}
