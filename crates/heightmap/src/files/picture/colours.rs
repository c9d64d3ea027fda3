//! From a file's bands to red, green, blue and alpha.

use crate::files::formats::{Cursor, Input};
use crate::files::pixels::Pixel;
use crate::files::raster::Raster;
use crate::{Assumption, ImportOptions, PictureUse, Problem, SampleType};

/// Decides which bands are colours and which is alpha, where the file leaves it open.
pub(super) fn settle_bands(raster: &mut Raster, wanted_for: Option<PictureUse>, assumptions: &mut Vec<Assumption>) {
    let channels = &mut raster.channels;
    if raster.colour_bands.is_none() && channels.palette.is_none() && channels.alpha.unwrap_or(channels.count()) >= 3 {
        raster.colour_bands = Some([0, 1, 2]);
        if !channels.colour {
            Assumption::BandOrder.add_to(assumptions);
        }
    }
    // A splat map's fourth band is a weight, whether or not the file calls it alpha. A photo's is infrared.
    let is_splat_map = wanted_for.map_or(raster.placement.is_none(), |it| it == PictureUse::Weights);
    if is_splat_map && channels.count() == 4 && raster.colour_bands.is_some_and(|bands| !bands.contains(&3)) {
        channels.alpha.get_or_insert(3);
    }
}

/// Makes the `levels` those that are read as 0 and 255, in place of 0 and the type's greatest value.
pub(super) fn set_levels(raster: &mut Raster, levels: Option<[f32; 2]>) {
    raster.scale_and_offset = levels.map(|levels| {
        let [none, full] = levels.map(f64::from);
        [255.0 / (full - none), -none * 255.0 / (full - none)]
    });
}

/// Those of red, green and blue. A grey picture has the first for all three.
fn bands(raster: &Raster) -> [usize; 3] {
    raster.colour_bands.unwrap_or_default()
}

pub(super) fn distinct_bands(raster: &Raster) -> impl Iterator<Item = usize> {
    bands(raster).into_iter().take(if raster.colour_bands.is_some() { 3 } else { 1 })
}

pub(super) fn nodata(raster: &Raster) -> f32 {
    raster.nodata.map_or(f32::NAN, |value| raster.sample.as_stored(value))
}

pub(super) fn read<'a>(
    input: &Input<'a>,
    cursor: &mut Cursor<'a, [u8; 4]>,
    _: &ImportOptions,
    out: &mut [[u8; 4]],
) -> Result<(), Problem> {
    let raster = &input.raster;
    cursor.read(input, out, &|stored, pixels| {
        if let Some(palette) = &raster.channels.palette {
            let look_up = |pixel: &mut _, index| *pixel = palette.get(index as usize).copied().unwrap_or(Pixel::VOID);
            raster.sample.zip_channel(stored, (0, raster.channels.count()), pixels, look_up);
        } else if raster.sample == SampleType::U8 && raster.scale_and_offset.is_none() {
            copy_bytes(raster, stored, pixels);
        } else {
            scale_to_bytes(raster, stored, pixels);
        }
        if raster.nodata.is_some() || raster.sample.is_float() && raster.placement.is_some() {
            clear_voids(raster, stored, pixels);
        }
    })
}

fn copy_bytes(raster: &Raster, stored: &[u8], pixels: &mut [[u8; 4]]) {
    let ([red, green, blue], alpha) = (bands(raster), raster.channels.alpha);
    for (pixel, from) in pixels.iter_mut().zip(stored.chunks_exact(raster.channels.count())) {
        *pixel = [from[red], from[green], from[blue], alpha.map_or(255, |alpha| from[alpha])];
    }
}

fn scale_to_bytes(raster: &Raster, stored: &[u8], pixels: &mut [[u8; 4]]) {
    let [scale, offset] =
        raster.scale_and_offset.unwrap_or([255.0 / raster.sample.range()[1], 0.0]).map(|it| it as f32);
    let mut fill = |to: usize, from: usize, [scale, offset]: [f32; 2]| {
        let channel = (from, raster.channels.count());
        raster.sample.zip_channel(stored, channel, pixels, |pixel, it| pixel[to] = (it * scale + offset + 0.5) as u8);
    };
    bands(raster).into_iter().enumerate().for_each(|(to, from)| fill(to, from, [scale, offset]));
    match raster.channels.alpha {
        // Beside deep colours, writers mark the opaque with 255 as well as with their type's greatest value.
        Some(alpha) if raster.scale_and_offset.is_some() => fill(3, alpha, [scale.max(1.0), 0.0]),
        Some(alpha) => fill(3, alpha, [scale, 0.0]),
        None => pixels.iter_mut().for_each(|pixel| pixel[3] = 255),
    }
}

/// A pixel is void only if all its bands are, so that pure red outlives a nodata of 0.
fn clear_voids(raster: &Raster, stored: &[u8], pixels: &mut [[u8; 4]]) {
    let (nodata, mut is_known) = (nodata(raster), vec![false; pixels.len()]);
    for band in distinct_bands(raster).chain(raster.channels.alpha) {
        let look = |is_known: &mut bool, value: f32| *is_known |= value != nodata && !value.is_nan();
        raster.sample.zip_channel(stored, (band, raster.channels.count()), &mut is_known, look);
    }
    pixels.iter_mut().zip(is_known).filter(|(_, is_known)| !is_known).for_each(|(pixel, _)| *pixel = Pixel::VOID);
}
