//! What stands on the terrain.

use anyhow::Result;
use escarp::material::Strip;
use escarp::sections::LightSection;
use escarp::{PatchList, Population, Seen, Shading, Terrain, View, Visible, World};

use crate::scene::cache_folder;

/// A terrain's population, and what one view sees of it.
pub struct Populace {
    pub population: Population,
    visible: Visible,
    /// Whether it has the plants of its world's preset.
    is_planted: bool,
    /// Its world's, when it last looked.
    lights: Vec<LightSection>,
    /// Where nothing is scattered.
    corridor: Vec<Strip>,
}

impl Populace {
    /// Prints its notes.
    pub fn new(world: &World, terrain: &Terrain, shading: Shading) -> Result<Self> {
        Self::clear_of(Vec::new(), world, terrain, shading)
    }

    /// The same, with nothing scattered in the `corridor` of a track.
    pub fn clear_of(corridor: Vec<Strip>, world: &World, terrain: &Terrain, shading: Shading) -> Result<Self> {
        let world = world.for_shading(shading);
        let population = world.populate_clear_of(&corridor, terrain, cache_folder().as_deref())?;
        population.notes.iter().for_each(crate::files::warn);
        let is_planted = world.has_presets_plants();
        Ok(Self { population, visible: Visible::default(), is_planted, lights: world.lights, corridor })
    }

    /// Follows the world's lights, and starts afresh if the preset's plants come or go with `shading`.
    pub fn suit(&mut self, world: &World, terrain: &Terrain, shading: Shading) -> Result<()> {
        let wants_plants = shading == Shading::Full && world.has_presets_plants();
        // A failure is told of once, and not tried again every frame.
        if std::mem::replace(&mut self.is_planted, wants_plants) != wants_plants {
            *self = Self::clear_of(self.corridor.clone(), world, terrain, shading)?;
        } else if self.lights != world.lights {
            world.relight(&std::mem::replace(&mut self.lights, world.lights.clone()), &mut self.population)?;
        }
        Ok(())
    }

    pub fn set_plant_detail(&mut self, detail: f32) {
        self.population.plant_detail = detail;
    }

    pub fn corridor(&self) -> &[Strip] {
        &self.corridor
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
