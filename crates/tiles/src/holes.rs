//! Gives holes a height.
//!
//! A coarse triangle may have a corner in a hole and still cover solid ground, so every sample needs a height
//! close to its neighbours'. This is the pull-push of Gortler et al., "The Lumigraph" (1996).

use glam::UVec2;
use rayon::prelude::*;

use crate::grid::{BLOCK, blocks};

/// Replaces each NaN by the mean of the smallest block around it that holds any height.
pub(crate) fn fill(size: UVec2, heights: &mut [f32]) {
    if heights.len() == 1 || !heights.par_iter().any(|height| height.is_nan()) {
        return;
    }
    let (half, width) = (blocks(size, 2), size.x as usize);
    let mean = |index: usize| {
        let first = UVec2::new((index % half.x as usize) as u32, (index / half.x as usize) as u32) * 2;
        let members = BLOCK.map(|member| (first + member).min(size - 1));
        let known =
            members.map(|at| heights[at.y as usize * width + at.x as usize]).into_iter().filter(|h| !h.is_nan());
        known.clone().sum::<f32>() / known.count() as f32
    };
    let mut means: Vec<_> = (0..half.x as usize * half.y as usize).into_par_iter().map(mean).collect();
    fill(half, &mut means);
    heights.par_chunks_mut(width).enumerate().for_each(|(z, row)| {
        for (x, height) in row.iter_mut().enumerate().filter(|(_, height)| height.is_nan()) {
            *height = means[z / 2 * half.x as usize + x / 2];
        }
    });
}
