//! Finds voids as runs along rows, so that a sea costs no more than its coast.

use std::ops::Range;

use rayon::prelude::*;

use super::{Flood, membrane};
use crate::Heightmap;
use crate::raster::SAMPLES_PER_TASK;

const SWEEPS: usize = 8;

/// For each row, its spans of void columns from west to east.
pub(crate) type Runs = Vec<Vec<Range<u32>>>;

/// Fills every void, and returns how many samples that was.
pub(crate) fn fill_all_voids(map: &mut Heightmap) -> usize {
    let runs = find_runs(&map.heights, map.width as usize);
    fill(map, &runs)
}

/// Fills the voids that do not reach the map's edge, and returns how many samples that was.
pub(crate) fn fill_enclosed_voids(map: &mut Heightmap) -> usize {
    let mut runs = find_runs(&map.heights, map.width as usize);
    let mut flood = Flood::new([map.width as usize, runs.len()]);
    runs.iter().for_each(|runs| flood.add_row(runs));
    let mut open = flood.finish();
    for runs in &mut runs {
        *runs = open.next_row(runs).iter().filter(|(_, is_open)| !is_open).map(|(run, _)| run.clone()).collect();
    }
    fill(map, &runs)
}

fn fill(map: &mut Heightmap, runs: &Runs) -> usize {
    membrane::stretch(&mut map.heights, map.width as usize, runs, SWEEPS);
    runs.iter().flatten().map(ExactSizeIterator::len).sum()
}

pub(crate) fn find_runs(heights: &[f32], width: usize) -> Runs {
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
