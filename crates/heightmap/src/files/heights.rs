//! From one file's stored pixels to heights and voids.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::files::format::Format;
use crate::files::formats::{Cursor, Input};
use crate::files::markers::Marker;
use crate::files::raster::Raster;
use crate::files::scale;
use crate::{ImportOptions, Nodata, Problem, SampleType};

/// One file's next heights: in metres where it or the options give a scale, else as stored.
pub(crate) fn read_heights<'a>(
    input: &Input<'a>,
    cursor: &mut Cursor<'a, f32>,
    options: &ImportOptions,
    out: &mut [f32],
) -> Result<(), Problem> {
    let raster = &input.raster;
    let count = raster.channels.count();
    let packed = options.encoding.is_some();
    if packed {
        check_can_be_packed(raster)?;
    }
    let [scale, offset] = scale::to_metres(raster, options);
    let to_height = |stored: f32| (f64::from(stored) * scale + offset) as f32;
    let (nodata, markers) = (nodata(raster, options), markers(raster, options));
    // Paint programs leave alpha in any state, so it marks voids only in survey data.
    let mask = raster.channels.alpha.filter(|_| raster.placement.is_some());
    let coloured = AtomicBool::new(false);

    cursor.read(input, out, &|stored, heights: &mut [f32]| {
        match (packed, count) {
            (true, 3) => unpack::<3>(stored, nodata, heights),
            (true, _) => unpack::<4>(stored, nodata, heights),
            (false, _) => {
                let keep = |height: &mut f32, value| *height = if value == nodata { f32::NAN } else { value };
                raster.sample.zip_channel(stored, (0, count), heights, keep);
                if raster.channels.colour && !raster.sample.is_float() && !is_grey(raster, stored, heights) {
                    coloured.store(true, Ordering::Relaxed);
                }
                if let Some(alpha) = mask {
                    let hide = |height: &mut f32, alpha| *height = if alpha == 0.0 { f32::NAN } else { *height };
                    raster.sample.zip_channel(stored, (alpha, count), heights, hide);
                }
            }
        }
        raster.markers.sift(&markers, raster.sample, heights);
        if [scale, offset] != [1.0, 0.0] {
            heights.iter_mut().for_each(|height| *height = to_height(*height));
        }
    })?;
    if coloured.into_inner() {
        return Err(Problem::Ambiguous(if raster.lossy {
            format!("this is a colour image, and {}", lossy(raster))
        } else {
            "this is a colour image; if its colours are packed heights, \
             give --encoding terrain-rgb or --encoding terrarium"
                .into()
        }));
    }
    raster.markers.hide(&markers, out, raster.width, to_height);
    Ok(())
}

fn check_can_be_packed(raster: &Raster) -> Result<(), Problem> {
    if raster.lossy {
        Err(Problem::Unsupported(lossy(raster)))
    } else if !raster.is_rgb8() {
        Err(Problem::Unsupported("--encoding needs a lossless 8-bit colour image".into()))
    } else {
        Ok(())
    }
}

fn lossy(raster: &Raster) -> String {
    format!(
        "a lossy {} cannot hold packed heights, as a slight change of red moves the ground by hundreds of metres; \
         --encoding needs the original as PNG or lossless WebP",
        raster.format
    )
}

/// The stored or packed value that is known to mark a void, or NaN.
fn nodata(raster: &Raster, options: &ImportOptions) -> f32 {
    let value = match (options.nodata, options.encoding) {
        (Some(Nodata::None), _) => None,
        (Some(Nodata::Value(value)), None) => Some(value),
        (Some(Nodata::Value(height)), Some(encoding)) => Some(encoding.pack(height)),
        (None, None) => raster.nodata,
        // A colour is void where all three of its channels are.
        (None, Some(_)) => raster.nodata.map(|value| value * f64::from(0x01_0101)),
    };
    value.map_or(f32::NAN, |value| raster.sample.as_stored(value))
}

/// The values that may mark a void without anyone having said so.
fn markers(raster: &Raster, options: &ImportOptions) -> Vec<Marker> {
    let is_survey = raster.placement.is_some() || raster.format == Format::EsriBinary;
    let levels = !raster.sample.is_float() && (!is_survey || options.height_range.is_some());
    match (options.nodata, options.encoding) {
        (Some(Nodata::None), _) | (Some(_), None) => Vec::new(),
        (_, Some(encoding)) => Marker::among_colours(encoding),
        // A painted map may well have walls of pure white.
        _ if levels && (raster.sample == SampleType::U16 || options.height_range.is_some()) => Vec::new(),
        _ => Marker::among_samples(raster.sample, levels),
    }
}

/// Reads the red, green and blue of `N`-byte pixels as one number. A transparent pixel is void.
fn unpack<const N: usize>(stored: &[u8], nodata: f32, heights: &mut [f32]) {
    for (height, pixel) in heights.iter_mut().zip(stored.as_chunks::<N>().0) {
        let value = i32::from_be_bytes([0, pixel[0], pixel[1], pixel[2]]) as f32;
        *height = if (pixel.get(3) == Some(&0)) | (value == nodata) { f32::NAN } else { value };
    }
}

/// Whether green and blue each repeat the `reds`, give or take dithering, or are unused.
fn is_grey(raster: &Raster, stored: &[u8], reds: &mut [f32]) -> bool {
    let dither = raster.sample.range()[1] as f32 / 100.0;
    let mut coloured = false;
    for channel in [1, 2] {
        raster.sample.zip_channel(stored, (channel, raster.channels.count()), reds, |red, value| {
            coloured |= (value != 0.0) & ((value - *red).abs() > dither);
        });
    }
    !coloured
}
