//! Gives a terrain its lakes and rivers, and answers for them and the sea.

use std::collections::HashMap;
use std::sync::Arc;

use escarp_stream::{Store, Supply};
use escarp_tiles::{Layout, Miss, Pyramid, SourceError, Tile, TileId};
pub(super) use escarp_water::LakeSearch;
use escarp_water::{Beds, Ground, Planned, Planner, WaterMap};
use glam::{DVec2, UVec2, Vec2, Vec3Swizzles};

use super::survey;
use crate::{Error, Queries, Terrain, World};

/// The sea, a lake or a river at one point, from [`Queries::water_at`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WaterPoint {
    /// The height of its surface, in the game's space.
    pub height: f64,
    /// Metres from there down to the ground, which are more than 0.
    pub depth: f64,
    /// Its velocity along X and Z, in metres a second. Lakes and the sea are still.
    pub flow: Vec2,
}

impl Queries<'_> {
    /// The water over the ground there, or `None` if that is dry.
    pub fn water_at(&self, x: f64, z: f64) -> Result<Option<WaterPoint>, Miss> {
        let (ground, at) = (self.height_at(x, z)?, DVec2::new(x, z) - self.position.xz());
        let surface = self.terrain.as_ref();
        let flow = surface.waters.at(at).map_or(Vec2::ZERO, |inland| inland.flow);
        let height = surface.water_over(at).map(|level| f64::from(level) + self.position.y);
        Ok(height.filter(|&height| height > ground).map(|height| WaterPoint { height, depth: height - ground, flow }))
    }
}

/// A terrain's water.
pub(crate) struct Waters {
    pub sea: Option<f32>,
    pub map: Arc<WaterMap>,
    pub beds: Beds,
    pub notes: Vec<String>,
}

impl Waters {
    /// Adds the water of `world` to `store`, which it replaces if it has to carve.
    pub fn add(store: &mut Store, world: &World, search: Option<LakeSearch>) -> Result<Self, Error> {
        let (sea, supply) = (survey::water_level(&store.snapshot(), world), store.supply());
        let load =
            |id, parent: Option<&Tile>| Ok::<_, SourceError>(supply.as_ref().ok_or("it is missing")?.load(id, parent)?);
        let ground = Ground::new(Pyramid::clone(&store.snapshot()), &load);
        let mut planner = Planner::new(ground, sea, world.exaggeration.unwrap_or(1.0));
        planner.add_lakes(&world.lakes)?;
        search.into_iter().for_each(|search| planner.find_lakes(search));
        planner.add_rivers(&world.rivers)?;
        let Planned { map, mut pyramid, beds, notes } = planner.finish();

        if !beds.is_empty() {
            let (tiles, scheduler) = (pyramid.adopt_edits().into_iter().collect(), store.scheduler().clone());
            *store = match supply {
                Some(rest) => Store::open(Arc::new(Carved { tiles, rest }), store.counters().budget, scheduler)?,
                None => Store::whole(pyramid, scheduler),
            };
        }
        Ok(Self { sea, map: map.into(), beds, notes })
    }
}

impl Terrain {
    /// Each sample that rivers and dams have changed, with its height now, before exaggeration. It waits for them.
    #[cfg(feature = "import")]
    pub(crate) fn bed_heights(&self) -> Result<Vec<(UVec2, f32)>, Error> {
        let (mut heights, cell) = (Vec::new(), self.as_ref().pyramid.cell());
        for at in self.shared.beds.iter() {
            let place = (at.as_dvec2() * cell).min(self.extent());
            let height = self.wait_for(|queries| queries.height_at(place.x, place.y))?;
            heights.extend(height.map(|height| (at, height as f32 / self.shared.exaggeration)));
        }
        Ok(heights)
    }

    /// What a sample of the base, which has this `height`, had before rivers and dams. Saved edits know their base by
    /// that, and so outlast any change to the water.
    pub(crate) fn uncarved(&self, at: UVec2, height: f32) -> f32 {
        self.shared.beds.original(at).unwrap_or(height)
    }
}

/// The tiles that rivers have changed, in front of a supply of the rest.
struct Carved {
    tiles: HashMap<TileId, Arc<Tile>>,
    rest: Arc<dyn Supply>,
}

impl Supply for Carved {
    fn layout(&self) -> Layout {
        self.rest.layout()
    }

    fn load(&self, id: TileId, parent: Option<&Tile>) -> Result<Tile, escarp_stream::Error> {
        self.tiles.get(&id).map_or_else(|| self.rest.load(id, parent), |tile| Ok(Tile::clone(tile)))
    }

    fn concurrency(&self) -> usize {
        self.rest.concurrency()
    }
}
