//! The ground that water is planned on, loaded as it is needed.

use std::sync::Arc;

use escarp_tiles::{Area, Block, Layout, Pyramid, SourceError, TILE_CELLS, Tile, TileId};
use glam::{DVec2, UVec2};
use rayon::prelude::*;

use crate::Error;
use crate::lattice::Within;

/// About 200 MB.
pub(crate) const MOST_TILES: u64 = 2048;

/// Loads a tile, given its parent.
pub type LoadTile<'a> = &'a (dyn Fn(TileId, Option<&Tile>) -> Result<Tile, SourceError> + Sync);

/// A terrain's heights at full resolution, whether or not it streams.
pub struct Ground<'a> {
    /// The tiles that have been needed so far.
    pub pyramid: Pyramid,
    load: LoadTile<'a>,
    loaded: u64,
}

impl<'a> Ground<'a> {
    /// It will `load` whatever `pyramid` lacks.
    pub fn new(pyramid: Pyramid, load: LoadTile<'a>) -> Self {
        Self { pyramid, load, loaded: 0 }
    }

    pub(crate) fn layout(&self) -> Layout {
        *self.pyramid.layout()
    }

    /// The height of a sample. `None` in a hole.
    pub(crate) fn solid(&mut self, at: UVec2) -> Result<Option<f32>, Error> {
        self.solid_in(0, at)
    }

    /// The same, among the samples of `level`.
    pub(crate) fn solid_in(&mut self, level: u32, at: UVec2) -> Result<Option<f32>, Error> {
        let id = TileId { level, at: (at / TILE_CELLS).min(self.pyramid.layout().tiles(level) - 1) };
        if self.pyramid.tile(id).is_none() {
            self.load_tiles(vec![id])?;
        }
        let (tile, within) = (self.pyramid.tile(id), at - id.at * TILE_CELLS);
        Ok(tile.filter(|tile| !tile.mark(within).hole).map(|tile| tile.heights[within]))
    }

    /// The height at the nearest point of the map, whose tile is loaded. Holes have one too.
    pub(crate) fn height(&self, at: DVec2) -> f32 {
        let within = Within::new(self.pyramid.layout(), at);
        within.blend(within.corners.map(|corner| self.pyramid.sample(0, corner.as_ivec2())))
    }

    /// Loads all that it takes to read and [write](Self::write) `areas`.
    pub(crate) fn load(&mut self, areas: impl Iterator<Item = Area>) -> Result<(), Error> {
        let layout = self.layout();
        self.load_tiles(areas.flat_map(|area| layout.tiles_over(0, layout.needed_to_edit(area))).collect())
    }

    pub(crate) fn load_level(&mut self, level: u32) -> Result<(), Error> {
        self.load_tiles(self.layout().tiles_over(level, Area::of_size(self.pyramid.size())).collect())
    }

    pub(crate) fn write(&mut self, block: &Block) -> Result<(), Error> {
        self.pyramid.write(block).map_err(|cause| Error::Ground(cause.into()))
    }

    /// Loads some tiles of one level, after those that support them.
    fn load_tiles(&mut self, mut ids: Vec<TileId>) -> Result<(), Error> {
        ids.retain(|&id| self.pyramid.tile(id).is_none());
        ids.sort_unstable_by_key(|id| id.at.to_array());
        ids.dedup();
        self.loaded += ids.len() as u64;
        if self.loaded > MOST_TILES {
            return Err(Error::TooManyTiles);
        }
        if ids.is_empty() {
            return Ok(());
        }
        let layout = self.layout();
        self.load_tiles(ids.iter().flat_map(|&id| layout.supports(id)).collect())?;
        let load = |&id: &TileId| (self.load)(id, self.pyramid.tile(id.parent()).map(Arc::as_ref));
        // A reader that never waits should be asked for them all, though the first fails.
        let tiles: Result<Vec<_>, _> = match cfg!(target_family = "wasm") {
            true => Vec::from_iter(ids.iter().map(load)).into_iter().collect(),
            false => ids.par_iter().map(load).collect(),
        };
        for (id, tile) in ids.into_iter().zip(tiles.map_err(Error::Ground)?) {
            self.pyramid.insert(id, tile.into(), f64::NEG_INFINITY);
        }
        Ok(())
    }
}
