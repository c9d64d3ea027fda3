//! How deep the water is.

use escarp_material::Surface;
use escarp_tiles::Cover;
use glam::{DVec2, UVec2};

use crate::lighting::window::{Field, Window, samples};

/// Elevation models give the sea a flat floor at its surface, so water is taken to deepen at least this fast.
const LEAST_SHELF_SLOPE: f32 = 0.035;
/// Deeper water looks no different, and a small range keeps the precision of 16 bits.
const DEEPEST: f32 = 200.0;
/// Metres above the water.
const WELL_INLAND: f32 = 20.0;
/// A shore beyond a window is looked for in one that is this many levels coarser, and has this many samples a side.
const WIDER: (u32, u32) = (4, 256);

/// Whether nearly all the map's edge is under water, which should then go on to the horizon.
pub(crate) fn is_ocean(surface: &Surface) -> bool {
    let (Some(water), layout) = (surface.water_level, surface.pyramid.layout()) else { return false };
    let level = (0..).find(|&level| samples(layout, level).max_element() <= 129).unwrap_or_default();
    let Field { window, values } = Window::around(layout, level, 129, DVec2::ZERO).heights(&surface.pyramid, f32::MIN);
    let rows = || values.chunks(window.size.x as usize);
    let flanks = rows().flat_map(|row| [&row[0], &row[row.len() - 1]]);
    let edge: Vec<_> = rows().take(1).chain(rows().next_back()).flatten().chain(flanks).collect();
    edge.iter().filter(|&&&height| height < water).count() * 10 >= edge.len() * 9
}

/// Metres of water at each sample; negative on land.
pub(crate) fn depths(surface: &Surface, water: f32, window: Window) -> Vec<f32> {
    let mut depths = measured(surface, water, window);
    if depths.iter().any(|&depth| depth > 0.0) {
        let (shelf, diagonal) =
            (shelf(surface, water, window, &depths), window.cell.length() as f32 * LEAST_SHELF_SLOPE);
        let deepen = |(depth, shelf): (&mut f32, f32)| *depth = depth.max(shelf - diagonal);
        depths.iter_mut().zip(shelf.values).filter(|(depth, _)| **depth > 0.0).for_each(deepen);
    }
    // Where land ends at a hole, one can see under it, and the water should go on there.
    if surface.pyramid.bounds().cover >= Cover::Holed {
        depths.iter_mut().filter(|depth| **depth < -WELL_INLAND).for_each(|depth| *depth = WELL_INLAND);
    }
    depths
}

fn measured(surface: &Surface, water: f32, window: Window) -> Vec<f32> {
    let mut depths = window.heights(&surface.pyramid, water - DEEPEST).values;
    depths.iter_mut().for_each(|depth| *depth = (water - *depth).clamp(-DEEPEST, DEEPEST));
    depths
}

/// The least depth that the distance from the shore calls for.
fn shelf(surface: &Surface, water: f32, window: Window, depths: &[f32]) -> Field {
    let (layout, width) = (surface.pyramid.layout(), window.size.x as usize);
    let mut values: Vec<_> = depths.iter().map(|&depth| if depth > 0.0 { DEEPEST } else { 0.0 }).collect();
    let step = window.cell.as_vec2() * LEAST_SHELF_SLOPE;
    if !window.holds_the_map(layout) && step.min_element() * 64.0 < DEEPEST {
        let wider = Window::around(layout, window.level + WIDER.0, WIDER.1, window.middle());
        let beyond = shelf(surface, water, wider, &measured(surface, water, wider));
        let last = window.size - 1;
        let rows = (0..=last.x).flat_map(|x| [UVec2::new(x, 0), UVec2::new(x, last.y)]);
        for at in rows.chain((0..=last.y).flat_map(|z| [UVec2::new(0, z), UVec2::new(last.x, z)])) {
            let found = beyond.between(beyond.locate(window.corner() + at.as_dvec2() * window.cell));
            let value = &mut values[at.y as usize * width + at.x as usize];
            *value = value.min(found.unwrap_or(DEEPEST));
        }
    }
    // A chamfer distance from the shore: once from the north-west, and once back.
    let diagonal = step.length();
    for _ in 0..2 {
        for start in (width..values.len()).step_by(width) {
            let (above, row) = values[start - width..start + width].split_at_mut(width);
            for x in 1..width - 1 {
                if row[x] > 0.0 {
                    let corners = above[x - 1].min(above[x + 1]) + diagonal;
                    row[x] = row[x].min(above[x] + step.y).min(corners).min(row[x - 1] + step.x);
                }
            }
            (row[0], row[width - 1]) = (row[0].min(row[1]), row[width - 1].min(row[width - 2]));
        }
        values.reverse();
    }
    Field { window, values }
}
