//! What the panel has changed of a world, kept apart from what its file says by a three-way merge.

use escarp::sections::SunSection;
use escarp::{Preset, WaterLevel, World};
use serde::{Deserialize, Serialize};

/// All of a world that the panel can change.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    preset: Option<Preset>,
    sun: SunSection,
    haze: Option<f32>,
    clouds: Option<f32>,
    exaggeration: Option<f32>,
    water_level: Option<WaterLevel>,
}

impl Settings {
    pub fn of(&World { preset, sun, sky, exaggeration, water_level, .. }: &World) -> Self {
        Self { preset, sun, haze: sky.haze, clouds: sky.clouds, exaggeration, water_level }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Adjustments {
    /// As the file and the options gave them.
    pub saved: Settings,
    pub shown: Settings,
}

impl Adjustments {
    pub fn is_empty(&self) -> bool {
        self.saved == self.shown
    }

    /// Makes them in a newer `world`, except where that has changed the same setting.
    pub fn applied_to(&self, mut world: World) -> World {
        fn merge<T: PartialEq>(newer: &mut T, saved: T, shown: T) {
            if *newer == saved {
                *newer = shown;
            }
        }
        let Self { saved, shown } = *self;
        merge(&mut world.preset, saved.preset, shown.preset);
        merge(&mut world.sun, saved.sun, shown.sun);
        merge(&mut world.sky.haze, saved.haze, shown.haze);
        merge(&mut world.sky.clouds, saved.clouds, shown.clouds);
        merge(&mut world.exaggeration, saved.exaggeration, shown.exaggeration);
        merge(&mut world.water_level, saved.water_level, shown.water_level);
        world
    }
}

#[test]
fn the_panel_and_the_file_both_keep_their_changes_and_the_file_wins_a_clash() {
    let world = |text: &str| World::parse(&format!("version = 1\n{text}"), "a.toml".as_ref()).unwrap();
    let saved = Settings::of(&world("sky.haze = 1\nexaggeration = 2"));
    let shown = Settings::of(&world("sky.haze = 3\nexaggeration = 2\nsun.time = 9\nwater-level = 40"));
    assert_eq!(
        Adjustments { saved, shown }.applied_to(world("sky.haze = 1\nexaggeration = 4\nsun.time = 7\ntour = 'a.json'")),
        world("sky.haze = 3\nexaggeration = 4\nsun.time = 7\ntour = 'a.json'\nwater-level = 40")
    );
}
