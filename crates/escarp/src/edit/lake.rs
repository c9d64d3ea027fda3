//! Finds the lake that a hollow would hold.

use escarp_tiles::{Pyramid, SourceError, Tile};
use escarp_water::{Ground, Lake, LakeProblem, Planner};
use glam::{DVec2, Vec3Swizzles};

use crate::{Error, Terrain};

impl Terrain {
    /// The lake that would fill the hollow at some `(x, z)` to its rim, with the ground as it has been edited, or `None`
    /// if there is no dry hollow. It has its outline, so later edits cannot drain it. Add it to the world, and load that
    /// again. This waits for the ground that water would cross on its way out.
    pub fn lake_in_hollow(&self, at: DVec2) -> Result<Option<Lake>, Error> {
        let (supply, surface) = (self.shared.store.supply(), self.as_ref());
        let load =
            |id, parent: Option<&Tile>| Ok::<_, SourceError>(supply.as_ref().ok_or("it is missing")?.load(id, parent)?);
        let ground = Ground::new(Pyramid::clone(&self.snapshot()), &load);
        let planner = Planner::new(ground, surface.water_level, self.shared.exaggeration);
        match planner.fill_hollow(&surface.waters, at - self.position().xz()) {
            Err(escarp_water::Error::Lake(_, problem)) if problem != LakeProblem::TooLarge => Ok(None),
            lake => Ok(Some(lake?)),
        }
    }
}
