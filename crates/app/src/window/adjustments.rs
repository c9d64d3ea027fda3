//! What the panel has changed of a world, kept apart from what its file says by a three-way merge.

use std::path::PathBuf;

use escarp::sections::SunSection;
use escarp::{Preset, WaterLevel, World};
use serde::{Deserialize, Serialize};

/// All of a world that the window can change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    preset: Option<Preset>,
    sun: SunSection,
    haze: Option<f32>,
    clouds: Option<f32>,
    exaggeration: Option<f32>,
    water_level: Option<WaterLevel>,
    /// Saving them may change it. A recovery copy holds the edits themselves.
    #[serde(skip)]
    edits: Option<PathBuf>,
}

impl Settings {
    pub fn of(&World { preset, sun, sky, exaggeration, water_level, ref edits, .. }: &World) -> Self {
        Self { preset, sun, haze: sky.haze, clouds: sky.clouds, exaggeration, water_level, edits: edits.clone() }
    }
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
    fn merge<T: PartialEq>(self, newer: &mut T, saved: T, shown: T) {
        if shown != saved && (*newer == saved || self == Self::Window) {
            *newer = shown;
        }
    }
}

impl Adjustments {
    pub fn is_empty(&self) -> bool {
        self.saved == self.shown
    }

    /// Makes them in a newer `world`.
    pub fn applied_to(&self, mut world: World, winner: Winner) -> World {
        let Self { saved, shown } = self.clone();
        winner.merge(&mut world.preset, saved.preset, shown.preset);
        winner.merge(&mut world.sun, saved.sun, shown.sun);
        winner.merge(&mut world.sky.haze, saved.haze, shown.haze);
        winner.merge(&mut world.sky.clouds, saved.clouds, shown.clouds);
        winner.merge(&mut world.exaggeration, saved.exaggeration, shown.exaggeration);
        winner.merge(&mut world.water_level, saved.water_level, shown.water_level);
        winner.merge(&mut world.edits, saved.edits, shown.edits);
        world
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
