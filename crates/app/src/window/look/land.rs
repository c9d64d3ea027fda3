//! The preset, and the heights of its water, woods and snow.

use egui::Ui;
use escarp::{Preset, WaterLevel, World};

use super::{in_hundredths, in_metres, slide};
use crate::window::scene::Scene;
use crate::window::widgets::choice;

/// One line pushes the other along, to keep this share of the map's relief between them.
const LEAST_GAP: f32 = 0.05;

pub fn show(ui: &mut Ui, world: &mut World, scene: &Scene) {
    // A preset has no say over a world's own layers.
    ui.add_enabled_ui(world.layers.is_empty(), |ui| {
        let presets = Preset::ALL.map(|preset| (preset, preset.name()));
        world.preset = choice(ui, "Preset", world.preset.unwrap_or_default(), presets).or(world.preset);
    });
    lines(ui, world, scene);
    if world.layers.is_empty() && world.scatter.is_empty() {
        let plants = slide(ui, "Plants", world.vegetation.unwrap_or(1.0), 0.0..=4.0, in_hundredths);
        world.vegetation = plants.or(world.vegetation);
    }
    sea_level(ui, world, scene);
}

fn lines(ui: &mut Ui, world: &mut World, scene: &Scene) {
    let Some([trees, snow]) = world.tree_and_snow_lines(&scene.terrain) else { return };
    let [low, high] = scene.terrain.unexaggerated_relief();
    let gap = ((high - low) * LEAST_GAP).ceil().max(1.0);
    let range = (low - 4.0 * gap).floor()..=(high + 4.0 * gap).ceil();
    let moved_snow = slide(ui, "Snow line", snow, range.clone(), in_metres).map(|snow| [trees.min(snow - gap), snow]);
    let moved_trees = slide(ui, "Tree line", trees, range, in_metres).map(|trees| [trees, snow.max(trees + gap)]);
    if let Some(lines) = moved_snow.or(moved_trees) {
        [world.tree_line, world.snow_line] = lines.map(|line| Some(line.round()));
    }
}

/// At the bottom of its slider, there is no sea.
fn sea_level(ui: &mut Ui, world: &mut World, scene: &Scene) {
    let [low, high] = scene.terrain.unexaggerated_relief();
    let low = low.floor();
    let level = match world.water_level {
        Some(WaterLevel::Metres(level)) => Some(level),
        Some(WaterLevel::None) => None,
        _ => scene.terrain.water_level().map(|level| level / scene.exaggeration() as f32),
    };
    let moved = slide(ui, "Sea level", level.unwrap_or(low), low..=high, |it| match level {
        Some(_) => in_metres(it),
        None => it.max_decimals(0).custom_formatter(|_, _| "no sea".into()),
    });
    if let Some(level) = moved {
        world.water_level = Some(if level > low { WaterLevel::Metres(level) } else { WaterLevel::None });
    }
}
