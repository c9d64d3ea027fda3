//! How deep the water is: as measured, but no shallower than a chamfer distance transform of the shore calls for.

use escarp_material::Surface;
use escarp_tiles::Layout;
use escarp_water::Sample;
use glam::{IVec2, Vec2};

use crate::lighting::grid::{Grid, has_holes, samples};

/// Elevation models give the sea a flat floor at its surface, so water is taken to deepen at least this fast.
const LEAST_SHELF_SLOPE: f32 = 0.035;
/// Deeper water looks no different, and a small range keeps the precision of 16 bits.
const DEEPEST: f32 = 200.0;
/// Metres from the shore to where that is reached.
const WIDEST_SHELF: f32 = DEEPEST / LEAST_SHELF_SLOPE;
/// Metres above the water.
const WELL_INLAND: f32 = 20.0;
/// The shore is looked for this many samples away. From half as many, the next coarser ring takes over.
const APRON: i32 = 16;

/// Whether nearly all the map's edge is under water, which should then go on to the horizon.
pub(crate) fn is_ocean(surface: &Surface) -> bool {
    let (Some(water), layout) = (surface.water_level, surface.pyramid.layout()) else { return false };
    let level = (0..).find(|&level| samples(layout, level).max_element() <= 129).unwrap_or_default();
    let grid = Grid { level, origin: IVec2::ZERO, size: samples(layout, level).as_ivec2() };
    let heights = grid.heights(&surface.pyramid, f32::MIN);
    let rows = || heights.chunks(grid.width());
    let flanks = rows().flat_map(|row| [&row[0], &row[row.len() - 1]]);
    let edge: Vec<_> = rows().take(1).chain(rows().next_back()).flatten().chain(flanks).collect();
    edge.iter().filter(|&&&height| height < water).count() * 10 >= edge.len() * 9
}

/// The samples that [`soundings`] may read.
pub(crate) fn reads(layout: &Layout, grid: Grid) -> impl Iterator<Item = Grid> {
    std::iter::successors(Some(grid), |&ring| wider(layout, ring)).map(|ring| ring.grown(APRON))
}

/// The next ring, unless `ring` finds every shore that matters.
fn wider(layout: &Layout, ring: Grid) -> Option<Grid> {
    let spans_the_map = samples(layout, ring.level).max_element() <= APRON as u32 / 4;
    (!spans_the_map && reach(layout, ring) / 2.0 < WIDEST_SHELF).then(|| ring.coarser())
}

/// Within this many metres, the nearest shore is always in the apron.
fn reach(layout: &Layout, ring: Grid) -> f32 {
    APRON as f32 * ring.cell(layout).min_element()
}

/// At each sample: the metres of water, which are negative on land, and 1 if that is a lake's or a river's.
pub(crate) fn soundings(surface: &Surface, grid: Grid) -> Vec<[f32; 2]> {
    let mut soundings: Vec<_> = depths(surface, grid).into_iter().map(|depth| [depth, 0.0]).collect();
    for (sounding, inland) in soundings.iter_mut().zip(grid.waters(surface)) {
        sounding[1] = is_inland(surface, inland).into();
    }
    soundings
}

fn is_inland(surface: &Surface, nearest: Sample) -> bool {
    surface.waters.covers(nearest) && surface.water_level.is_none_or(|sea| nearest.level > sea)
}

/// Metres from each sample up to the water. Holes are as deep as can be.
fn measured(surface: &Surface, grid: Grid) -> Vec<f32> {
    let sea = surface.water_level.unwrap_or(f32::MIN);
    let mut levels = vec![sea; grid.len()];
    for (level, inland) in levels.iter_mut().zip(grid.waters(surface)).filter(|(_, it)| is_inland(surface, *it)) {
        *level = inland.level;
    }
    let heights = grid.heights(&surface.pyramid, f32::MIN);
    levels.iter_mut().zip(heights).for_each(|(level, height)| *level = (*level - height).clamp(-DEEPEST, DEEPEST));
    levels
}

fn depths(surface: &Surface, grid: Grid) -> Vec<f32> {
    let mut depths = measured(surface, grid);
    if depths.iter().any(|&depth| 0.0 < depth && depth < DEEPEST) {
        let diagonal = grid.cell(surface.pyramid.layout()).length();
        for (depth, distance) in depths.iter_mut().zip(shore_distances(surface, grid)) {
            let shelf = ((distance - diagonal) * LEAST_SHELF_SLOPE).min(DEEPEST);
            *depth = if *depth > 0.0 { depth.max(shelf) } else { *depth };
        }
    }
    // Where land ends at a hole, one can see under it, and the water should go on there.
    if has_holes(&surface.pyramid) && surface.water_level.is_some() {
        let waters = grid.waters(surface).into_iter().chain(std::iter::repeat(Sample::default()));
        let inland =
            depths.iter_mut().zip(waters).filter(|(depth, it)| **depth < -WELL_INLAND && !is_inland(surface, *it));
        inland.for_each(|(depth, _)| *depth = WELL_INLAND);
    }
    depths
}

/// Metres from each sample to land. They depend only on where it is, so pages meet without a seam.
fn shore_distances(surface: &Surface, ring: Grid) -> Vec<f32> {
    let (layout, padded) = (surface.pyramid.layout(), ring.grown(APRON));
    let reach = reach(layout, ring);
    let mut field = measured(surface, padded);
    field.iter_mut().for_each(|depth| *depth = if *depth > 0.0 { reach } else { 0.0 });
    if field.contains(&0.0) {
        chamfer(&mut field, padded.width(), ring.cell(layout));
    }
    let rows = field.chunks(padded.width()).skip(APRON as usize).take(ring.size.y as usize);
    let mut near = Vec::with_capacity(ring.len());
    rows.for_each(|row| near.extend_from_slice(&row[APRON as usize..][..ring.width()]));
    if near.iter().any(|&distance| distance > reach / 2.0) {
        let far = match wider(layout, ring) {
            Some(coarser) => ring.enlarge(&shore_distances(surface, coarser)),
            None => vec![2.0 * WIDEST_SHELF; near.len()],
        };
        for (near, far) in near.iter_mut().zip(far) {
            *near += (far - *near).max(0.0) * (2.0 * *near / reach - 1.0).max(0.0);
        }
    }
    near
}

/// Lowers each value to a neighbour's plus the distance to it: once from the north-west, and once back.
fn chamfer(field: &mut [f32], width: usize, cell: Vec2) {
    let diagonal = cell.length();
    // Unlike `f32::min`, this is one instruction.
    let least = |a: f32, b: f32| if a < b { a } else { b };
    for _ in 0..2 {
        for start in (width..field.len()).step_by(width) {
            let (above, row) = field[start - width..start + width].split_at_mut(width);
            for (value, above) in row[1..].iter_mut().zip(above.windows(3)) {
                *value = least(*value, least(above[1] + cell.y, least(above[0], above[2]) + diagonal));
            }
            let mut west = f32::MAX;
            for value in row {
                *value = least(*value, west);
                west = *value + cell.x;
            }
        }
        field.reverse();
    }
}
