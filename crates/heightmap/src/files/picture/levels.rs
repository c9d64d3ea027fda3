//! Which stored values mean none and full, for pictures that use little of their type's range.
//!
//! Photos get a cumulative count cut, as in a GIS, but one for all their bands, which keeps their hues.

use super::colours;
use crate::files::format::Format;
use crate::files::formats::{Cursor, Input};
use crate::files::pixels::{Pixel, SAMPLES_PER_TASK};
use crate::files::raster::Raster;
use crate::{Error, PictureUse};

/// About this many of a photo's pixels are counted.
const COUNTED: u64 = 1 << 18;
/// The share of them at each end that glints and shadows may take up.
const CUT: f32 = 0.02;
/// No ground is black: the dark end of a stretched photo keeps up to this share of its range.
const DARK_FLOOR: f32 = 0.25;
/// Filters overshoot a little, so floats up to this still run from 0 to 1.
const OVERSHOOT: f32 = 1.5;

/// A pixel's darkest colour, and its brightest.
type Extremes = [f32; 2];

impl Pixel for Extremes {
    const VOID: Self = [f32::NAN; 2];

    fn is_void(self) -> bool {
        self[1].is_nan()
    }

    fn distance(self, other: Self) -> f32 {
        self[1].distance(other[1])
    }
}

/// One pair for the whole set, so that it has no seams. `None` leaves each file its type's range.
pub(super) fn choose(inputs: &[Input], wanted_for: PictureUse) -> Result<Option<[f32; 2]>, Error> {
    let raster = &inputs[0].raster;
    let has_levels = |Input { raster: it, .. }: &Input| {
        it.sample == raster.sample
            && it.channels.palette.is_none()
            && !matches!(it.format, Format::Jpeg | Format::WebP | Format::Exr)
    };
    match wanted_for {
        _ if !inputs.iter().all(has_levels) => Ok(None),
        PictureUse::Colours if raster.sample.bytes() == 1 => Ok(None),
        PictureUse::Colours => of_photo(inputs),
        PictureUse::Weights | PictureUse::Holes => of_mask(inputs),
    }
}

/// A mask is full at 1, 255 or 65,535, whatever type it is stored in.
fn of_mask(inputs: &[Input]) -> Result<Option<[f32; 2]>, Error> {
    let sample = inputs[0].raster.sample;
    let own = sample.range()[1] as f32;
    let fulls = [1.0, 255.0, 65_535.0].into_iter().filter(|&full| sample.is_float() || full < own);
    let fits = |brightest: f32| fulls.clone().find(|&full| brightest <= full.max(OVERSHOOT));
    let mut brightest = 0.0;
    scan(inputs, |pixels| {
        brightest = pixels.iter().map(|pixel| pixel[1]).fold(brightest, f32::max);
        fits(brightest).is_some()
    })?;
    Ok(fits(brightest).filter(|&full| brightest > 0.0 && full != own).map(|full| [0.0, full]))
}

fn of_photo(inputs: &[Input]) -> Result<Option<[f32; 2]>, Error> {
    let raster = &inputs[0].raster;
    // A sensor fills half the range at most. A painted picture may well be that dark, but not 12 bits in 16.
    let is_sensed = raster.format == Format::Tiff || raster.placement.is_some();
    let dim = raster.sample.range()[1] as f32 / if is_sensed { 2.0 } else { 16.0 };
    let total: u64 = inputs.iter().map(|it| it.raster.width as u64 * it.raster.height as u64).sum();
    let stride = total.div_ceil(COUNTED) as usize;
    let (mut counted, mut bright, mut rng) = (Vec::new(), 0, fastrand::Rng::with_seed(0));
    scan(inputs, |pixels| {
        // Black is the undeclared margin of many a scene.
        for pixel in
            pixels.chunks(stride).map(|run| run[rng.u64(..run.len() as u64) as usize]).filter(|pixel| pixel[1] > 0.0)
        {
            bright += usize::from(pixel[1] >= dim);
            counted.push(pixel);
        }
        raster.sample.is_float() || (bright as f32) < CUT * COUNTED as f32
    })?;
    let mut cut = |end: usize, share: f32| {
        let rank = (counted.len().checked_sub(1)? as f32 * share).round() as usize;
        Some(counted.select_nth_unstable_by(rank, |a, b| a[end].total_cmp(&b[end])).1[end])
    };
    let (Some(low), Some(high), Some(highest)) = (cut(0, CUT), cut(1, 1.0 - CUT), cut(1, 1.0)) else { return Ok(None) };
    let is_past_one = raster.sample.is_float() && high > OVERSHOOT;
    Ok(if high >= dim && !is_past_one || !high.is_finite() {
        None
    } else if high > OVERSHOOT && highest <= 255.0 {
        Some([0.0, 255.0])
    } else {
        Some([(low - (high - low) * DARK_FLOOR).max(0.0), high])
            .filter(|[none, full]| none < full)
            .or(Some([0.0, high]))
    })
}

/// Shows `look` the files' pixels a band at a time, for as long as it asks for more.
fn scan(inputs: &[Input], mut look: impl FnMut(&[Extremes]) -> bool) -> Result<(), Error> {
    let mut band = Vec::new();
    for input in inputs {
        let (raster, mut cursor) = (&input.raster, Cursor::default());
        let band_rows = (4 * SAMPLES_PER_TASK).div_ceil(raster.width);
        for top in (0..raster.height).step_by(band_rows) {
            band.resize(raster.width * band_rows.min(raster.height - top), Extremes::VOID);
            let read = cursor.read(input, &mut band, &|stored, pixels| find_extremes(raster, stored, pixels));
            read.map_err(|problem| problem.in_file(&input.source.path))?;
            if !look(&band) {
                return Ok(());
            }
        }
    }
    Ok(())
}

fn find_extremes(raster: &Raster, stored: &[u8], pixels: &mut [Extremes]) {
    let nodata = colours::nodata(raster);
    pixels.fill(Extremes::VOID);
    for band in colours::distinct_bands(raster) {
        raster.sample.zip_channel(stored, (band, raster.channels.count()), pixels, |[darkest, brightest], value| {
            let value = if value == nodata { f32::NAN } else { value };
            (*darkest, *brightest) = (darkest.min(value), brightest.max(value));
        });
    }
}
