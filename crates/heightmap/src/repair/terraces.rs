//! Takes the terraces out of 8-bit heights.
//!
//! Where one level meets the next, the true surface crosses the height halfway between them. Those
//! contour lines are kept, the flats between them are filled like voids, and the creases are eased.
//! Every height stays within half a level of the stored one, so cliffs and spikes remain.

use rayon::prelude::*;

use super::membrane;
use super::voids::find_runs;
use crate::Heightmap;
use crate::raster::SAMPLES_PER_TASK;

const EASING_PASSES: usize = 4;

/// Smooths a map whose heights are multiples of `level` apart. Voids stay.
pub(crate) fn remove_terraces(map: &mut Heightmap, level: f32) {
    let (stored, width, half) = (&map.heights, map.width as usize, level / 2.0);
    let mut smooth = vec![0.0; stored.len()];
    stencil(stored, stored, width, &mut smooth, |_, height, neighbours| {
        let (mut offset, mut edges) = (0.0, 0.0);
        for rise in neighbours.map(|neighbour| neighbour - height) {
            edges += if rise.abs() > half { 1.0 } else { 0.0 };
            offset += if rise.abs() < 3.0 * half { rise / 2.0 } else { 0.0 };
        }
        // With no edge this is 0 / 0: a void, to be filled.
        height + offset / edges
    });
    let flats = find_runs(&smooth, width);
    membrane::stretch(&mut smooth, width, &flats);

    let mut spare = vec![0.0; stored.len()];
    for _ in 0..EASING_PASSES {
        stencil(stored, &smooth, width, &mut spare, |stored, height, [a, b, c, d]| {
            let eased = 0.2 * (height + a + b + c + d);
            let eased = if eased.is_nan() { stored } else { eased };
            let raised = if eased > stored - half { eased } else { stored - half };
            if raised < stored + half { raised } else { stored + half }
        });
        std::mem::swap(&mut smooth, &mut spare);
    }
    map.heights = smooth;
}

/// Sets each of `out` from its `stored` height, its value in `heights`, and that value's four neighbours.
fn stencil(
    stored: &[f32],
    heights: &[f32],
    width: usize,
    out: &mut [f32],
    rule: impl Fn(f32, f32, [f32; 4]) -> f32 + Sync,
) {
    let last_row = heights.len() / width - 1;
    let rows = out.par_chunks_exact_mut(width).zip(stored.par_chunks_exact(width)).enumerate();
    rows.with_min_len(SAMPLES_PER_TASK.div_ceil(width)).for_each(|(y, (out, stored))| {
        let [above, row, below] =
            [y.saturating_sub(1), y, (y + 1).min(last_row)].map(|y| &heights[y * width..][..width]);
        let (out, stored) = (&mut out[..width], &stored[..width]);
        for x in 1..width - 1 {
            out[x] = rule(stored[x], row[x], [row[x - 1], row[x + 1], above[x], below[x]]);
        }
        for (x, inward) in [(0, 1), (width - 1, width - 2)] {
            out[x] = rule(stored[x], row[x], [row[x], row[inward], above[x], below[x]]);
        }
    });
}
