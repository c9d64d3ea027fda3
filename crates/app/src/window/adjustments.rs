//! What the panel has changed of a world, kept apart from what its file says by a three-way merge.

use std::path::PathBuf;

use escarp::heightmap::ImportOptions;
use escarp::material::{Grass, Layer};
use escarp::sections::{LightSection, ModelSection, ObjectSection, ScatterSection, SunSection};
use escarp::{Lake, Preset, River, WaterLevel, World};
use serde::{Deserialize, Serialize};

/// Each is given with where it is in a [`World`], and is merged as a whole.
macro_rules! settings {
    ($($(#[$attribute:meta])* $name:ident: $kind:ty = $($place:ident).+,)*) => {
        /// All of a world that the window can change.
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[serde(default)]
        pub struct Settings {
            $($(#[$attribute])* $name: $kind,)*
        }

        impl Settings {
            pub fn of(world: &World) -> Self {
                Self { $($name: world.$($place).+.clone(),)* }
            }
        }

        impl Adjustments {
            /// Makes them in a newer `world`.
            pub fn applied_to(&self, mut world: World, winner: Winner) -> World {
                $(winner.merge(&mut world.$($place).+, &self.saved.$name, &self.shown.$name);)*
                world
            }
        }
    };
}

settings! {
    import: ImportOptions = import,
    exaggeration: Option<f32> = exaggeration,
    sun: SunSection = sun,
    haze: Option<f32> = sky.haze,
    clouds: Option<f32> = sky.clouds,
    wind: Option<f32> = sky.wind,
    exposure: Option<f32> = sky.exposure,
    preset: Option<Preset> = preset,
    tree_line: Option<f32> = tree_line,
    snow_line: Option<f32> = snow_line,
    vegetation: Option<f32> = vegetation,
    layers: Vec<Layer> = layers,
    grass: Vec<Grass> = grass,
    scatter: Vec<ScatterSection> = scatter,
    water_level: Option<WaterLevel> = water_level,
    natural_water: Option<bool> = natural_water,
    lakes: Vec<Lake> = lakes,
    rivers: Vec<River> = rivers,
    models: Vec<ModelSection> = models,
    objects: Vec<ObjectSection> = objects,
    lights: Vec<LightSection> = lights,
    tour: Option<PathBuf> = tour,
    /// Saving them may change it. A recovery copy holds the edits themselves.
    #[serde(skip)]
    edits: Option<PathBuf> = edits,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Adjustments {
    /// As the file and the options gave them.
    pub saved: Settings,
    pub shown: Settings,
}

/// Whose value stands, where both have changed a setting.
#[derive(Clone, Copy, PartialEq)]
pub enum Winner {
    File,
    Window,
}

impl Winner {
    fn merge<T: Clone + PartialEq>(self, newer: &mut T, saved: &T, shown: &T) {
        if shown != saved && (newer == saved || self == Self::Window) {
            newer.clone_from(shown);
        }
    }
}

impl Adjustments {
    pub fn is_empty(&self) -> bool {
        self.saved == self.shown
    }
}

#[test]
fn the_panel_and_the_file_both_keep_their_changes() {
    let world = |text: &str| World::parse(&format!("version = 1\n{text}"), "a.toml".as_ref()).unwrap();
    let saved = Settings::of(&world("sky.haze = 1\nexaggeration = 2"));
    let shown = Settings::of(&world("sky.haze = 3\nexaggeration = 2\nsun.time = 9\nwater-level = 40"));
    let (adjustments, newer) = (Adjustments { saved, shown }, world("sky.haze = 1\nexaggeration = 4\nsun.time = 7"));
    for (winner, time) in [(Winner::File, 7), (Winner::Window, 9)] {
        let expected = world(&format!("sky.haze = 3\nexaggeration = 4\nsun.time = {time}\nwater-level = 40"));
        assert_eq!(adjustments.applied_to(newer.clone(), winner), expected);
    }
}

#[test]
fn a_recovery_copy_holds_every_setting_and_an_older_one_still_reads() {
    let extras = "heightmap = 'a.png'\nimport = { cell-size = [2, 3], height-range = [1, 9] }\nsnow-line = 900";
    let mut world = World::parse(&format!("version = 1\n{extras}"), "a.toml".as_ref()).unwrap();
    let World { layers, scatter, grass, .. } = Preset::Alpine.world().clone();
    world = World { layers, scatter, grass, ..world };
    let settings = Settings::of(&world);
    assert_eq!(serde_json::from_str::<Settings>(&serde_json::to_string(&settings).unwrap()).unwrap(), settings);
    let older =
        r#"{"preset":null,"sun":{"time":9.0},"haze":2.0,"clouds":null,"exaggeration":null,"water_level":"none"}"#;
    assert_eq!(serde_json::from_str::<Settings>(older).unwrap().haze, Some(2.0));
}
