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
