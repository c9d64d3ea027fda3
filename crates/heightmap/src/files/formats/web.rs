//! Web map tiles, whose paths end in `zoom/x/y`.

use std::f64::consts::PI;
use std::path::{self, Path};

use crate::Assumption;
use crate::files::source::Source;
use crate::geo::{Crs, EARTH_RADIUS, Placement};

fn address(path: &Path) -> Option<[u32; 3]> {
    let path = path::absolute(path).ok()?;
    let mut names = path.iter().rev().map(|name| name.to_str());
    let y: u32 = names.next()??.split(['.', '@']).next()?.parse().ok()?;
    let [x, zoom]: [u32; 2] = [names.next()??.parse().ok()?, names.next()??.parse().ok()?];
    (zoom <= 30 && x < 1 << zoom && y < 1 << zoom).then_some([zoom, x, y])
}

/// Of a folder that holds several zoom levels, keeps the most detailed.
pub(crate) fn keep_deepest_zoom(sources: &mut Vec<Source>) -> Option<Assumption> {
    let zooms: Vec<u32> = sources.iter().map(|source| Some(address(&source.path)?[0])).collect::<Option<_>>()?;
    let deepest = *zooms.iter().max()?;
    let mut is_deepest = zooms.iter().map(|&zoom| zoom == deepest);
    sources.retain(|_| is_deepest.next() == Some(true));
    (sources.len() < zooms.len()).then_some(Assumption::Zoom(deepest))
}

/// Where a tile of `size` pixels lies in Web Mercator. TMS counts y from the south, hence `flip_y`.
pub(crate) fn place_web_tile(path: &Path, size: [usize; 2], flip_y: bool) -> Option<Placement> {
    let [zoom, x, y] = address(path).filter(|_| size[0] == size[1])?;
    let y = if flip_y { (1 << zoom) - 1 - y } else { y };
    let half_world = PI * EARTH_RADIUS;
    let tile = 2.0 * half_world / f64::from(1u32 << zoom);
    // A tile of 2^n + 1 pixels has samples on its edges, and shares them with its neighbours.
    let on_edges = size[0] > 2 && (size[0] - 1).is_power_of_two();
    let cell = tile / (size[0] - usize::from(on_edges)) as f64;
    let inset = if on_edges { 0.0 } else { cell / 2.0 };
    let origin = [f64::from(x) * tile - half_world + inset, half_world - f64::from(y) * tile - inset];
    Some(Placement { origin, step: [cell, -cell], crs: Crs::WEB_MERCATOR })
}
