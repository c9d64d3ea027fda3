//! Takes the terraces out of 8-bit heights.
//!
//! Where one level meets the next, the true surface crosses the height halfway between them. Those
//! contour lines are kept, the flats between them are filled like voids, and the creases are eased.
//! Every height stays within half a level of the stored one, so cliffs and spikes remain.

use super::membrane::{self, update_rows};
use super::runs::find_runs;
use crate::Heightmap;

/// Few sweeps are needed, since the easing goes on with their work.
const SWEEPS: usize = 1;
const EASING_PASSES: usize = 4;

/// Smooths a map whose heights are multiples of `level` apart. Voids stay.
pub(crate) fn remove_terraces(map: &mut Heightmap, level: f32) {
    let (width, last_row, half) = (map.width as usize, map.height as usize - 1, level / 2.0);
    let stored = |y: usize| &map.heights[y.min(last_row) * width..][..width];
    let mut smooth = vec![0.0; map.heights.len()];
    update_rows(&mut smooth, width, |y, row, _| {
        stencil(row, stored(y), [stored(y.saturating_sub(1)), stored(y), stored(y + 1)], |height, _, neighbours| {
            let (mut offset, mut edges) = (0.0, 0.0);
            for neighbour in neighbours {
                let rise = neighbour - height;
                edges += if rise.abs() > half { 1.0 } else { 0.0 };
                offset += if rise.abs() < 3.0 * half { rise } else { 0.0 };
            }
            // With no edge this is 0 / 0: a void, to be filled.
            height + offset / (2.0 * edges)
        });
    });
    let flats = find_runs(&smooth, width);
    membrane::stretch(&mut smooth, width, &flats, SWEEPS);

    for _ in 0..EASING_PASSES {
        update_rows(&mut smooth, width, |y, row, [above, below]| {
            let before = row.to_vec();
            stencil(row, stored(y), [above, &before, below], |stored, height, [a, b, c, d]| {
                let eased = 0.2 * (height + a + b + c + d);
                let eased = if eased.is_nan() { stored } else { eased };
                let raised = if eased > stored - half { eased } else { stored - half };
                if raised < stored + half { raised } else { stored + half }
            });
        });
    }
    map.heights = smooth;
}

/// Sets each of `out` from its `stored` height, its value in the middle row, and that value's four neighbours.
fn stencil(
    out: &mut [f32],
    stored: &[f32],
    [above, row, below]: [&[f32]; 3],
    rule: impl Fn(f32, f32, [f32; 4]) -> f32,
) {
    let last = out.len() - 1;
    for (x, inward) in [(0, 1), (last, last - 1)] {
        out[x] = rule(stored[x], row[x], [row[x], row[inward], above[x], below[x]]);
    }
    // Slices of one length need no bounds checks, so the loop vectorises.
    let out = &mut out[1..last];
    let len = out.len();
    let (stored, above, middle, below) = (&stored[1..=len], &above[1..=len], &row[1..=len], &below[1..=len]);
    let (west, east) = (&row[..len], &row[2..][..len]);
    for x in 0..len {
        out[x] = rule(stored[x], middle[x], [west[x], east[x], above[x], below[x]]);
    }
}
