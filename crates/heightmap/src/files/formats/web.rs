//! Web map tiles, whose paths end in `zoom/x/y`.

use std::f64::consts::PI;
use std::path::{self, Path, PathBuf};

use roxmltree::Document;

use super::Input;
use crate::files::raster::{Raster, WebTile};
use crate::files::source::Source;
use crate::geo::{Crs, EARTH_RADIUS, Placement};
use crate::{Assumption, Error, ImportOptions, Problem};

fn address(path: &Path) -> Option<[u32; 3]> {
    let path = path::absolute(path).ok()?;
    let mut names = path.iter().rev().map(|name| name.to_str());
    let y: u32 = names.next()??.split(['.', '@']).next()?.parse().ok()?;
    let [x, zoom]: [u32; 2] = [names.next()??.parse().ok()?, names.next()??.parse().ok()?];
    (zoom <= 30 && x < 1 << zoom && y < 1 << zoom).then_some([zoom, x, y])
}

/// Where the `tilemapresource.xml` of a tile's set would be, which gdal2tiles writes for tiles in the TMS order.
pub(crate) fn tile_map(tile: &Path) -> Option<PathBuf> {
    address(tile)?;
    let beside_zoom = |tile: &Path| {
        let zoom = tile.ancestors().nth(2).filter(|zoom| zoom.file_name().is_some())?;
        Some(zoom.with_file_name("tilemapresource.xml"))
    };
    beside_zoom(tile).or_else(|| beside_zoom(&path::absolute(tile).ok()?))
}

/// Of a folder that holds several zoom levels, keeps the most detailed.
pub(super) fn keep_deepest_zoom(sources: &mut Vec<Source>) -> Option<Assumption> {
    let zoom = |source: &Source| Some(address(&source.path)?[0]);
    let (deepest, count) = (sources.iter().filter_map(zoom).max()?, sources.len());
    sources.retain(|source| zoom(source).is_none_or(|zoom| zoom == deepest));
    (sources.len() < count).then_some(Assumption::Zoom(deepest))
}

/// Places the tiles that have no coordinates of their own by their paths.
pub(super) fn place_tiles(inputs: &mut [Input], options: &ImportOptions) -> Result<(), Error> {
    let mut declared_tms = None;
    for Input { source, raster, .. } in inputs {
        let is_tile = raster.placement.is_none() && raster.width == raster.height;
        let Some(address) = is_tile.then(|| address(&source.path)).flatten() else { continue };
        let blame = |problem: Problem| problem.in_file(&source.path);
        let tms = match declared_tms {
            Some(tms) => tms,
            None => *declared_tms.insert(is_declared_tms(source).map_err(blame)?),
        };
        let overlap = overlap(raster, options).map_err(blame)?;
        place(raster, WebTile { address, overlap, northward: options.flip_y || tms });
    }
    Ok(())
}

fn is_declared_tms(tile: &Source) -> Result<bool, Problem> {
    let Some(xml) = tile_map(&tile.path).map(|path| tile.text_at(&path)).transpose()?.flatten() else {
        return Ok(false);
    };
    // gdal2tiles does not escape the title, so the file may not parse. It marks the order all the same.
    let document = Document::parse(xml.trim());
    let profile = document.iter().flat_map(Document::descendants).find_map(|node| node.attribute("profile"));
    match profile {
        Some(profile) if !profile.contains("mercator") => Err(Problem::Unsupported(format!(
            "its tilemapresource.xml gives the profile {profile:?}, and only Web Mercator's tiles are placed; \
             open the raster that they were cut from"
        ))),
        _ => Ok(true),
    }
}

/// Tiles are a power of two wide. What little they have beyond that, they share with their neighbours.
fn overlap(raster: &mut Raster, options: &ImportOptions) -> Result<u32, Problem> {
    let side = raster.width as u32;
    match options.tile_overlap {
        Some(overlap) if overlap < side => Ok(overlap),
        Some(overlap) => Err(Problem::Ambiguous(format!("--tile-overlap {overlap} leaves nothing of this tile"))),
        None => {
            let excess = side - (1 << side.ilog2());
            let overlap = if excess == 1 || excess * 9 <= side { excess } else { 0 };
            raster.assumptions.extend((excess > 0).then_some(Assumption::TileOverlap(overlap)));
            Ok(overlap)
        }
    }
}

/// Gives a tile its place in Web Mercator. Half of the overlap lies outside each of its edges.
pub(crate) fn place(raster: &mut Raster, tile: WebTile) {
    let WebTile { address: [zoom, x, y], overlap, northward } = tile;
    let y = if northward { (1 << zoom) - 1 - y } else { y };
    let half_world = PI * EARTH_RADIUS;
    let span = 2.0 * half_world / f64::from(1u32 << zoom);
    let cell = span / (raster.width as f64 - f64::from(overlap));
    let inset = cell * (1.0 - f64::from(overlap)) / 2.0;
    let origin = [f64::from(x) * span - half_world + inset, half_world - f64::from(y) * span - inset];
    raster.placement = Some(Placement { origin, step: [cell, -cell], crs: Crs::WEB_MERCATOR });
    raster.web_tile = Some(tile);
}
