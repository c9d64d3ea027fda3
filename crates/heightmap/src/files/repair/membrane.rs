//! Stretches a membrane over voids: each filled sample tends to the mean of its four neighbours.
//!
//! This is Laplace's equation, solved by cascadic multigrid (Bornemann and Deuflhard, 1996). A grid of
//! half the size gives the broad shape, and a few sweeps add the detail, so the time is linear. No
//! filled height lies outside the range of the known ones.

use std::ops::Range;

use rayon::prelude::*;

use super::runs::{Runs, find_runs};
use crate::files::pixels::SAMPLES_PER_TASK;

const MAX_SWEEPS: usize = 128;

/// Fills `runs`, which must be whole voids, with this many `sweeps` at full size. Other voids stay as they are.
pub(super) fn stretch(heights: &mut [f32], width: usize, runs: &Runs, sweeps: usize) {
    if runs.iter().all(Vec::is_empty) || heights.len() == 1 {
        return;
    }
    let coarse_width = width.div_ceil(2);
    let mut coarse = halve(heights, width);
    let mut coarse_runs = find_runs(&coarse, coarse_width);
    for (coarse_runs, runs) in coarse_runs.iter_mut().zip(runs.iter().step_by(2)) {
        coarse_runs.retain(|run| covers(runs, 2 * run.start));
    }
    // A quarter of the samples can afford twice the sweeps.
    stretch(&mut coarse, coarse_width, &coarse_runs, (2 * sweeps).min(MAX_SWEEPS));

    let rows = heights.par_chunks_exact_mut(width).zip(runs).enumerate().with_min_len(SAMPLES_PER_TASK.div_ceil(width));
    rows.for_each(|(y, (row, runs))| {
        let [near, far] = parents(y, coarse_runs.len()).map(|y| &coarse[y * coarse_width..][..coarse_width]);
        for x in runs.iter().flat_map(|run| run.start as usize..run.end as usize) {
            let [a, b] = parents(x, coarse_width);
            let blend = near[a] * 0.5625 + (near[b] + far[a]) * 0.1875 + far[b] * 0.0625;
            row[x] = if blend.is_nan() { near[a] } else { blend };
        }
    });
    for _ in 0..sweeps {
        sweep(heights, width, runs);
    }
}

fn covers(runs: &[Range<u32>], column: u32) -> bool {
    runs.get(runs.partition_point(|run| run.end <= column)).is_some_and(|run| run.contains(&column))
}

/// The coarse sample that holds a fine one, and the next nearest.
fn parents(index: usize, coarse_len: usize) -> [usize; 2] {
    let near = index / 2;
    [near, if index.is_multiple_of(2) { near.saturating_sub(1) } else { (near + 1).min(coarse_len - 1) }]
}

/// The mean of the known heights in each block of 2×2, or NaN.
pub(super) fn halve(heights: &[f32], width: usize) -> Vec<f32> {
    let mean = |block: [f32; 4]| {
        let sum: f32 = block.iter().map(|&height| if height.is_nan() { 0.0 } else { height }).sum();
        sum / block.iter().map(|height| if height.is_nan() { 0.0 } else { 1.0 }).sum::<f32>()
    };
    let mut coarse = vec![0.0; width.div_ceil(2) * (heights.len() / width).div_ceil(2)];
    let rows = coarse.par_chunks_exact_mut(width.div_ceil(2)).zip(heights.par_chunks(2 * width));
    rows.with_min_len(SAMPLES_PER_TASK.div_ceil(width)).for_each(|(coarse, pair)| {
        let (upper, lower) = (&pair[..width], &pair[pair.len() - width..]);
        for ((mid, &[a, b]), &[c, d]) in coarse.iter_mut().zip(upper.as_chunks().0).zip(lower.as_chunks().0) {
            *mid = mean([a, b, c, d]);
        }
        if width % 2 == 1 {
            coarse[width / 2] = mean([upper[width - 1], lower[width - 1], f32::NAN, f32::NAN]);
        }
    });
    coarse
}

/// One Gauss-Seidel pass.
fn sweep(heights: &mut [f32], width: usize, runs: &Runs) {
    update_rows(heights, width, |y, row, [above, below]| {
        for run in &runs[y] {
            let mut west = row[(run.start as usize).saturating_sub(1)];
            for x in run.start as usize..run.end as usize {
                west = 0.25 * west + 0.25 * (above[x] + below[x] + row[(x + 1).min(width - 1)]);
                row[x] = west;
            }
        }
    });
}

/// Calls `update` with each row's index, the row, and the rows above and below it, which at the map's
/// edge repeat it. Bands run in parallel, each seeing the rows beside it as they were before, so the
/// result does not depend on the number of threads.
pub(super) fn update_rows(heights: &mut [f32], width: usize, update: impl Fn(usize, &mut [f32], [&[f32]; 2]) + Sync) {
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
