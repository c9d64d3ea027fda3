//! Finds voids as runs along rows, so that a sea costs no more than its coast.

use std::ops::Range;

use rayon::prelude::*;

use crate::files::pixels::SAMPLES_PER_TASK;

/// For each row, its spans of void columns from west to east.
pub(crate) type Runs = Vec<Vec<Range<u32>>>;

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
