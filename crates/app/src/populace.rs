//! What stands on the terrain.

use anyhow::Result;
use escarp::{PatchList, Population, Seen, Terrain, View, Visible, World};

use crate::scene::cache_folder;

/// A terrain's population, and what one view sees of it.
pub struct Populace {
    population: Population,
    visible: Visible,
}

impl Populace {
    /// Prints its notes.
    pub fn new(world: &World, terrain: &Terrain) -> Result<Self> {
        let population = world.populate(terrain, cache_folder().as_deref())?;
        population.notes.iter().for_each(crate::files::warn);
        Ok(Self { population, visible: Visible::default() })
    }

    /// What was guessed at, left out or found amiss.
    pub fn notes(&self) -> &[String] {
        &self.population.notes
    }

    /// With its near plane clear of the ground and of every prop.
    pub fn fit(&self, terrain: &Terrain, view: View) -> View {
        self.population.with_clear_near_plane(terrain.with_fitted_near_plane(view), terrain.position())
    }

    /// Scatters around `patches` that have just been selected.
    pub fn update(&mut self, patches: &PatchList) {
        self.population.update(&[patches]);
    }

    /// The same, and culls them.
    pub fn see(&mut self, patches: &mut PatchList) -> Seen<'_> {
        self.update(patches);
        self.population.cull(patches, &mut self.visible)
    }
}
