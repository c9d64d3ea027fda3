//! Mends what storage did to a surface: voids, and the terraces of 8-bit heights.

mod flood;
mod membrane;
mod overview;
mod terraces;
mod voids;

pub(crate) use flood::{Flood, OpenVoids};
pub(crate) use overview::Overview;
use rayon::prelude::*;
pub(crate) use terraces::remove_terraces;
pub(crate) use voids::{fill_all_voids, fill_enclosed_voids, find_runs};

use crate::raster::SAMPLES_PER_TASK;

/// Calls `update` with each row's index, the row, and the rows above and below it, which at the map's
/// edge repeat it. Bands run in parallel, each seeing the rows beside it as they were before, so the
/// result does not depend on the number of threads.
fn update_rows(heights: &mut [f32], width: usize, update: impl Fn(usize, &mut [f32], [&[f32]; 2]) + Sync) {
    let (rows, band_rows) = (heights.len() / width, SAMPLES_PER_TASK.div_ceil(width).max(128));
    let copy_row = |y: usize| heights[y.min(rows - 1) * width..][..width].to_vec();
    let borders: Vec<_> =
        (0..rows).step_by(band_rows).map(|top| [top.saturating_sub(1), top + band_rows].map(copy_row)).collect();
    heights.par_chunks_mut(band_rows * width).zip(&borders).enumerate().for_each(|(index, (band, [north, south]))| {
        for y in 0..band.len() / width {
            let (before, rest) = band.split_at_mut(y * width);
            let (row, after) = rest.split_at_mut(width);
            let above = if y == 0 { north } else { &before[before.len() - width..] };
            update(index * band_rows + y, row, [above, after.get(..width).unwrap_or(south)]);
        }
    });
}
