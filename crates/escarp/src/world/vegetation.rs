//! The plants that a world takes from its preset.

use super::World;

impl World {
    /// Whether it takes any plants from its preset. They follow the preset's layers, and so go only with those.
    #[doc(hidden)]
    pub fn has_presets_plants(&self) -> bool {
        self.layers.is_empty() && self.scatter.is_empty() && self.vegetation != Some(0.0)
    }

    /// The world to [populate](Self::populate) for `shading`: only full shading is meant to draw a preset's plants.
    #[cfg(feature = "render")]
    #[must_use]
    pub fn for_shading(&self, shading: crate::Shading) -> Self {
        Self { vegetation: if shading == crate::Shading::Full { self.vegetation } else { Some(0.0) }, ..self.clone() }
    }

    /// How much of its scatter grows. A preset's is thinned, so that the plants that are left keep their keys.
    #[cfg(feature = "objects")]
    pub(crate) fn share_of_scatter(&self) -> f32 {
        self.vegetation.filter(|_| self.has_presets_plants()).map_or(1.0, |share| share.min(1.0))
    }

    /// The same, with any plants of `preset` as its own.
    #[cfg(feature = "objects")]
    fn with_plants_of(&self, preset: &Self) -> Self {
        let (mut world, share) = (self.clone(), self.vegetation.unwrap_or(1.0));
        if self.has_presets_plants() {
            world.scatter.clone_from(&preset.scatter);
            world.scatter.iter_mut().for_each(|rule| rule.density *= share.max(1.0));
            if self.grass.is_empty() {
                world.grass = preset.grass.iter().map(|grass| grass.scaled(share)).collect();
            }
        }
        world
    }

    #[cfg(feature = "objects")]
    pub(crate) fn with_plants(&self, latitude: Option<f32>) -> Self {
        self.with_plants_of(&self.preset_at(latitude))
    }

    /// A world that looks the same on `terrain`, with any layers and plants of its preset as its own, to be changed.
    #[cfg(feature = "objects")]
    #[must_use]
    pub fn with_own_layers(&self, terrain: &crate::Terrain) -> Self {
        if !self.layers.is_empty() {
            return self.clone();
        }
        let preset = self.preset_at(terrain.latitude());
        let mut world = self.with_plants_of(&preset);
        world.scatter.iter_mut().for_each(|rule| rule.density *= self.share_of_scatter());
        // Layers of its own would otherwise drain its lakes.
        let has_natural_water = self.takes_natural_water() && !terrain.as_ref().waters.is_empty();
        Self { layers: preset.layers, natural_water: self.natural_water.or(has_natural_water.then_some(true)), ..world }
    }

    /// The reverse of [`Self::with_own_layers`], however they have been changed. `None` if they are not its preset's.
    #[cfg(feature = "objects")]
    #[doc(hidden)]
    pub fn with_presets_layers(&self) -> Option<Self> {
        let preset = self.preset.unwrap_or_default().world();
        let has_its_layers = self.layers.iter().map(|it| &it.name).eq(preset.layers.iter().map(|it| &it.name));
        let has_its_plants = self.scatter.iter().map(|it| &it.model).eq(preset.scatter.iter().map(|it| &it.model));
        let mut world = has_its_layers.then(|| Self { layers: Vec::new(), ..self.clone() })?;
        if has_its_plants {
            (world.scatter, world.grass) = Default::default();
        }
        Some(world)
    }
}

#[cfg(all(feature = "objects", feature = "render"))]
#[test]
fn a_presets_plants_go_only_to_a_world_with_no_layers_or_scatter_of_its_own() {
    use crate::Shading;
    let world = |text: &str| World::parse(&format!("version = 1\n{text}"), "w.toml".as_ref()).unwrap();
    let preset = world("scatter = [{ model = 'conifer', density = 200 }]");
    let densities = |world: World| {
        Vec::from_iter(world.with_plants_of(&preset).scatter.iter().map(|it| it.density * world.share_of_scatter()))
    };
    for (text, expected) in [
        ("", &[200.0][..]),
        ("vegetation = 0.25", &[50.0]),
        ("vegetation = 0", &[]),
        ("layer = [{ texture = 'sand' }]", &[]),
        ("vegetation = 0.25\nscatter = [{ model = 'bush', density = 8 }]", &[8.0]),
    ] {
        assert_eq!(densities(world(text).for_shading(Shading::Full)), expected, "{text}");
        let own = Vec::from_iter(world(text).scatter.iter().map(|it| it.density));
        assert_eq!(densities(world(text).for_shading(Shading::Splat)), own, "{text}");
    }
}
