//! Fills voids.

use super::flood::Flood;
use super::membrane;
use super::runs::{Runs, find_runs};
use crate::Heightmap;

const SWEEPS: usize = 8;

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
