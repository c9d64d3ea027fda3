//! Keeps ground loaded where no camera is.

use std::sync::Arc;

use escarp_tiles::{Area, TILE_CELLS};
use glam::{DVec3, UVec2, Vec3Swizzles};

use crate::{Error, Terrain};

/// Keeps some ground loaded at full detail, ahead of anything that a view wants, until it is dropped.
#[derive(Debug)]
#[must_use = "the ground is kept only for as long as this is"]
pub struct Hold {
    terrain: Terrain,
    owner: Arc<()>,
    /// `None` off the map.
    area: Option<Area>,
}

/// The first and the last of the finest tiles that hold any of `area`.
pub(super) fn tiles_touching(area: Area) -> [UVec2; 2] {
    [area.first.saturating_sub(UVec2::ONE), area.last].map(|at| at / TILE_CELLS)
}

impl Terrain {
    /// Starts to load the ground within `radius` metres of `centre`, for a teleport or for things that move
    /// out of sight. What is off the map, or NaN, is ready at once.
    pub fn keep_loaded(&self, centre: DVec3, radius: f64) -> Hold {
        let mut hold = Hold { terrain: self.clone(), owner: Arc::default(), area: None };
        hold.move_to(centre, radius);
        hold
    }

    pub(crate) fn hold(&self, area: Area) -> Hold {
        let hold = Hold { terrain: self.clone(), owner: Arc::default(), area: Some(area) };
        self.shared.store.hold(&hold.owner, vec![area]);
        hold
    }
}

impl Hold {
    /// Keeps other ground instead. It is cheap enough for every frame.
    pub fn move_to(&mut self, centre: DVec3, radius: f64) {
        let at = (centre - self.terrain.position()).xz();
        let area = self.terrain.as_ref().pyramid.layout().area(at - radius, at + radius);
        // Each request is planned for at once, so one is made only when it is for other tiles.
        if std::mem::replace(&mut self.area, area).map(tiles_touching) != area.map(tiles_touching) {
            self.terrain.shared.store.hold(&self.owner, Vec::from_iter(area));
        }
    }

    /// Whether queries can be answered everywhere in it, with every [change](Terrain::apply_change) there made.
    pub fn is_ready(&self) -> bool {
        self.terrain.shared.store.poll();
        self.area
            .is_none_or(|area| !self.terrain.is_behind(area) && self.terrain.snapshot().finest_loaded(0, area) == 0)
    }

    /// Blocks until it is ready.
    ///
    /// # Errors
    /// If a tile fails to load, or it does not fit the memory budget.
    pub fn wait(&self) -> Result<(), Error> {
        if self.is_ready() {
            return Ok(());
        }
        self.area.map_or(Ok(()), |area| self.terrain.catch_up(area))?;
        let readiness = self.terrain.shared.store.wait(&self.owner);
        if readiness.is_ready() { Ok(()) } else { Err(readiness.into()) }
    }
}
