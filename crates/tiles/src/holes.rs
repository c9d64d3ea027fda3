//! Gives holes a height.
//!
//! A coarse triangle may have a corner in a hole and still cover solid ground, so every sample needs a height
//! close to its neighbours'. This is the pull-push of Gortler et al., "The Lumigraph" (1996).

use rayon::prelude::*;

use crate::grid::{BLOCK, Grid, blocks};

/// Replaces each NaN by the mean of the smallest block around it that holds any height.
pub(crate) fn fill(heights: &mut Grid<f32>) {
    if heights.values.len() == 1 || !heights.values.par_iter().any(|height| height.is_nan()) {
        return;
    }
    let mut means = Grid::from_fn(blocks(heights.size, 2), |at| {
        let known = BLOCK.map(|member| *heights.clamped(at * 2 + member)).into_iter().filter(|h| !h.is_nan());
        known.clone().sum::<f32>() / known.count() as f32
    });
    fill(&mut means);
    heights.values.par_chunks_mut(heights.size.x as usize).enumerate().for_each(|(z, row)| {
        let means = means.row(z as u32 / 2);
        for (x, height) in row.iter_mut().enumerate().filter(|(_, height)| height.is_nan()) {
            *height = means[x / 2];
        }
    });
}
