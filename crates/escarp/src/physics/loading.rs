//! Loads the ground that bodies need, and that they are heading for.

use std::collections::BTreeSet;
use std::sync::Arc;

use escarp_tiles::{Area, TILE_CELLS, TileId};
use glam::Vec2;

use crate::{Error, Terrain};

/// Ground is loaded for where a body will be in this many seconds, up to so many cells away, and so many cells around.
const LOOK_AHEAD: f32 = 1.5;
const FARTHEST_AHEAD: f32 = 3.0 * TILE_CELLS as f32;
const AROUND: u32 = 32;
/// Before anything that a view wants, but after ground that is needed now.
const AHEAD_URGENCY: f32 = 1e30;

#[derive(Default)]
pub(super) struct Loading {
    needed: Request,
    ahead: Request,
}

#[derive(Default)]
struct Request {
    owner: Arc<()>,
    /// Columns and rows of level 0.
    tiles: BTreeSet<[u32; 2]>,
}

impl Loading {
    /// For each body, the samples that it needs, and its velocity over the ground.
    pub fn ask(&mut self, terrain: &Terrain, bodies: &[(Area, Vec2)]) {
        let pyramid = &terrain.as_ref().pyramid;
        if pyramid.is_whole() {
            return;
        }
        terrain.shared.store.poll();
        let ahead = |&(area, velocity): &(Area, Vec2)| {
            let by = (velocity * LOOK_AHEAD / pyramid.cell().as_vec2()).clamp_length_max(FARTHEST_AHEAD).as_ivec2();
            let [first, last] = [area.first, area.last].map(|at| at.saturating_add_signed(by));
            Area { first: first.min(area.first), last: last.max(area.last) }.grown(AROUND, pyramid.size())
        };
        if self.needed.cover(terrain, bodies.iter().map(|&(area, _)| area)) {
            terrain.shared.store.hold(&self.needed.owner, self.needed.areas().collect());
        }
        if self.ahead.cover(terrain, bodies.iter().map(ahead)) {
            let areas: Vec<_> = self.ahead.areas().collect();
            let is_ahead = move |id: TileId| areas.iter().any(|area| area.overlap(id.area()).is_some());
            let urgency = Arc::new(move |id, _: &_| if is_ahead(id) { AHEAD_URGENCY } else { 0.0 });
            terrain.shared.store.request(&self.ahead.owner, urgency);
        }
    }

    /// Blocks until all that is needed now is there.
    pub fn wait(&self, terrain: &Terrain) -> Result<(), Error> {
        let pyramid = terrain.snapshot();
        if self.needed.areas().all(|area| pyramid.finest_loaded(0, area) == 0) {
            return Ok(());
        }
        let readiness = terrain.shared.store.wait(&self.needed.owner);
        if readiness.is_ready() { Ok(()) } else { Err(readiness.into()) }
    }
}

impl Request {
    /// Says whether that changes its tiles.
    fn cover(&mut self, terrain: &Terrain, areas: impl Iterator<Item = Area>) -> bool {
        let layout = terrain.as_ref().pyramid.layout();
        let tiles = areas.flat_map(|area| layout.tiles_over(0, area)).map(|id| id.at.to_array()).collect();
        std::mem::replace(&mut self.tiles, tiles) != self.tiles
    }

    /// For each tile, a sample that is in no other.
    fn areas(&self) -> impl Iterator<Item = Area> {
        let inside = self.tiles.iter().map(|&at| TileId { level: 0, at: at.into() }.area().first + 1);
        inside.map(|at| Area { first: at, last: at })
    }
}
