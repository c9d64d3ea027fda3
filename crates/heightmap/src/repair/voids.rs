//! Finds voids as runs along rows, so that a sea costs no more than its coast.

use std::ops::Range;

use rayon::prelude::*;

use super::membrane;
use crate::Heightmap;
use crate::raster::SAMPLES_PER_TASK;

const SWEEPS: usize = 8;

/// For each row, its spans of void columns from west to east.
pub(super) type Runs = Vec<Vec<Range<u32>>>;

/// Fills every void, and returns how many samples that was.
pub(crate) fn fill_all_voids(map: &mut Heightmap) -> usize {
    let runs = find_runs(&map.heights, map.width as usize);
    fill(map, &runs)
}

/// Fills the voids that do not reach the map's edge, and returns how many samples that was.
pub(crate) fn fill_enclosed_voids(map: &mut Heightmap) -> usize {
    let mut runs = find_runs(&map.heights, map.width as usize);
    drop_open_runs(&mut runs, map.width);
    fill(map, &runs)
}

fn fill(map: &mut Heightmap, runs: &Runs) -> usize {
    membrane::stretch(&mut map.heights, map.width as usize, runs, SWEEPS);
    runs.iter().flatten().map(ExactSizeIterator::len).sum()
}

pub(super) fn find_runs(heights: &[f32], width: usize) -> Runs {
    let runs_in = |row: &[f32]| {
        let (mut runs, mut column) = (Vec::new(), 0);
        loop {
            let start = column + count_while(&row[column..], false);
            if start == row.len() {
                return runs;
            }
            column = start + count_while(&row[start..], true);
            runs.push(start as u32..column as u32);
        }
    };
    heights.par_chunks_exact(width).with_min_len(SAMPLES_PER_TASK.div_ceil(width)).map(runs_in).collect()
}

/// How many leading heights are all void, or all not. Whole groups are tested at once, which vectorises.
fn count_while(heights: &[f32], void: bool) -> usize {
    let uniform = |group: &&[f32; 16]| group.iter().fold(true, |all, height| all & (height.is_nan() == void));
    let skipped = 16 * heights.as_chunks().0.iter().take_while(uniform).count();
    skipped + heights[skipped..].iter().take_while(|height| height.is_nan() == void).count()
}

/// Floods inward from the map's edge, through shared sides, and drops each run that it reaches.
fn drop_open_runs(runs: &mut Runs, width: u32) {
    let last_row = runs.len() - 1;
    let on_edge = |row: usize, run: &Range<u32>| row == 0 || row == last_row || run.start == 0 || run.end == width;
    let mut open: Vec<Vec<bool>> =
        runs.iter().enumerate().map(|(row, runs)| runs.iter().map(|run| on_edge(row, run)).collect()).collect();
    let mut front = Vec::new();
    for (row, runs) in runs.iter().enumerate() {
        front.extend(runs.iter().filter(|run| on_edge(row, run)).map(|run| (row, run)));
    }
    while let Some((row, run)) = front.pop() {
        for next in [row.saturating_sub(1), (row + 1).min(last_row)] {
            let first = runs[next].partition_point(|other| other.end <= run.start);
            for (other, is_open) in runs[next].iter().zip(&mut open[next]).skip(first) {
                if other.start >= run.end {
                    break;
                }
                if !std::mem::replace(is_open, true) {
                    front.push((next, other));
                }
            }
        }
    }
    for (runs, open) in runs.iter_mut().zip(open) {
        let mut open = open.into_iter();
        runs.retain(|_| open.next() == Some(false));
    }
}
