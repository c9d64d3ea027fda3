//! Finds the voids that a file marks with a value such as −9999, and does not declare.
//!
//! The value alone proves nothing, as the sea floor passes through −9,999 m. Ground slopes toward a real height,
//! but ends at a marker in a cliff.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;

use crate::files::pixels::SAMPLES_PER_TASK;
use crate::{Assumption, Encoding, SampleType};

/// The values that software writes in place of a height. Each must pass [`is_extreme`].
const USUAL: [f64; 16] = [
    -999.0,
    -9999.0,
    -9999.9,
    -9999.99,
    -32767.0,
    -32768.0,
    -99999.0,
    -999_999.0,
    -2_147_483_647.0,
    9999.0,
    32767.0,
    65535.0,
    99999.0,
    2_147_483_647.0,
    4_294_967_295.0,
    1e20,
];
/// No height comes near this, while the nodata values that get rounded lie beyond it.
const ABSURD: f32 = 1e30;
/// A cliff is this many times as steep as the ground behind it.
const STEEPER: f64 = 5.0;
/// How many of the rows that hold a marker are looked at.
const ROWS_JUDGED: usize = 64;

/// A value that may stand for a void.
#[derive(Clone, Copy)]
pub(crate) struct Marker {
    stored: f32,
    /// The least step, in stored units, that counts as a cliff.
    cliff: f32,
    /// The value as `--nodata` takes it.
    named: f32,
    /// Whether it is a void even where no ground touches it.
    void_alone: bool,
}

impl Marker {
    /// The markers that samples of this type can hold. Among mere `levels`, the type's ends are ordinary values.
    pub fn among_samples(sample: SampleType, levels: bool) -> Vec<Self> {
        let [least, greatest] = sample.range();
        let fits = |&value: &f64| match least {
            _ if sample.is_float() => true,
            // Unsigned samples are mostly scaled to fill their type, and mark voids with its end.
            0.0 => value == greatest,
            _ => value.fract() == 0.0 && (least..=greatest).contains(&value),
        };
        let marker = |value: f64| Self {
            stored: sample.as_stored(value),
            cliff: (value.abs() as f32 / 8.0).max(500.0),
            named: value as f32,
            void_alone: !levels || value != least && value != greatest,
        };
        USUAL.into_iter().filter(fits).map(marker).collect()
    }

    /// Black, white, and the colour of a −9999 that was encoded as if it were a height.
    pub fn among_colours(encoding: Encoding) -> Vec<Self> {
        let [step, floor] = encoding.line();
        let marker = |packed: f64| Self {
            stored: packed as f32,
            cliff: (1000.0 / step) as f32,
            named: (packed * step + floor) as f32,
            void_alone: true,
        };
        [0.0, f64::from(0xff_ffff), encoding.pack(-9999.0)].map(marker).into()
    }
}

pub(crate) fn is_usual_marker(value: f32) -> bool {
    is_extreme(value) && USUAL.iter().any(|&marker| marker as f32 == value)
}

/// A test that vectorises, and that few heights pass.
fn is_extreme(value: f32) -> bool {
    (value == -999.0) | (value.abs() >= 9999.0)
}

fn any(values: &[f32], test: impl Fn(f32) -> bool) -> bool {
    values.iter().fold(false, |found, &value| found | test(value))
}

/// What is known of each of one file's markers. A verdict stands, so that every pass finds the same voids.
#[derive(Default)]
pub(crate) struct Findings([Finding; USUAL.len()]);

#[derive(Default)]
struct Finding {
    met: AtomicBool,
    /// What has to be told if it is a void, and `None` if it is a height.
    verdict: OnceLock<Option<Assumption>>,
}

impl Findings {
    pub fn assumptions(&self) -> impl Iterator<Item = Assumption> {
        self.0.iter().filter_map(|finding| finding.verdict.get()?.clone())
    }

    /// Notes which `markers` are among stored `values`, and makes voids of floats that are absurd.
    pub fn sift(&self, markers: &[Marker], sample: SampleType, values: &mut [f32]) {
        // Bytes are packed colours, whose markers are few. A lone marker is as quickly looked for itself.
        if sample != SampleType::U8 && markers.len() > 1 && !any(values, is_extreme) {
            return;
        }
        if sample.is_float() {
            values.iter_mut().for_each(|value| *value = if value.abs() < ABSURD { *value } else { f32::NAN });
        }
        for (marker, Finding { met, .. }) in markers.iter().zip(&self.0) {
            if !met.load(Ordering::Relaxed) && any(values, |value| value == marker.stored) {
                met.store(true, Ordering::Relaxed);
            }
        }
    }

    /// Makes voids of the `markers` that stand for them, in rows that have been sifted and then brought `to_height`.
    pub fn hide(&self, markers: &[Marker], heights: &mut [f32], width: usize, to_height: impl Fn(f32) -> f32) {
        let met = || markers.iter().zip(&self.0).filter(|(_, finding)| finding.met.load(Ordering::Relaxed));
        let suspects: Vec<f32> = met().map(|(marker, _)| to_height(marker.stored)).collect();
        for (marker, Finding { verdict, .. }) in met() {
            let value = to_height(marker.stored);
            if verdict.get().is_none() {
                let Some(border) = Border::around(value, &suspects, heights, width) else { continue };
                let cliff = (to_height(marker.cliff) - to_height(0.0)).abs();
                let is_void = border.is_cliff(cliff).unwrap_or(marker.void_alone);
                verdict.get_or_init(|| is_void.then_some(Assumption::VoidMarker(marker.named)));
            }
            if let Some(Some(_)) = verdict.get() {
                heights.par_chunks_mut(SAMPLES_PER_TASK).for_each(|heights| {
                    heights.iter_mut().for_each(|height| *height = if *height == value { f32::NAN } else { *height });
                });
            }
        }
    }
}

/// The steps from a value to the ground next to it, and from there one sample further.
#[derive(Default)]
struct Border {
    to_ground: Mean,
    further: Mean,
}

impl Border {
    /// `None` if `value` is not among the `heights`. None of the `suspects` counts as ground.
    fn around(value: f32, suspects: &[f32], heights: &[f32], width: usize) -> Option<Self> {
        let rows = heights.par_chunks(width).enumerate();
        let rows: Vec<usize> = rows.filter(|(_, row)| any(row, |it| it == value)).map(|(y, _)| y).collect();
        let last = rows.last()?;
        let mut border = Self::default();
        for &y in rows.iter().step_by(rows.len().div_ceil(ROWS_JUDGED)).chain([last]) {
            for x in (0..width).filter(|x| heights[y * width + x] == value) {
                for [dx, dy] in [[-1, 0], [1, 0], [0, -1], [0, 1]] {
                    let ground = |steps: isize| {
                        let x = x.checked_add_signed(dx * steps).filter(|&x| x < width)?;
                        let height = *heights.get(y.checked_add_signed(dy * steps)? * width + x)?;
                        Some(height).filter(|height| !height.is_nan() && !suspects.contains(height))
                    };
                    let Some(near) = ground(1) else { continue };
                    border.to_ground.add((near - value).abs());
                    ground(2).into_iter().for_each(|far| border.further.add((far - near).abs()));
                }
            }
        }
        Some(border)
    }

    /// `None` if no ground touches the value.
    fn is_cliff(&self, least: f32) -> Option<bool> {
        let step = self.to_ground.get()?;
        Some(step > least.into() && step > STEEPER * self.further.get().unwrap_or(0.0))
    }
}

#[derive(Default)]
struct Mean {
    sum: f64,
    count: u32,
}

impl Mean {
    fn add(&mut self, value: f32) {
        self.sum += f64::from(value);
        self.count += 1;
    }

    fn get(&self) -> Option<f64> {
        (self.count > 0).then(|| self.sum / f64::from(self.count))
    }
}
