//! The Look tab: the map's scale, the sun and sky, and what covers the ground.

mod land;
mod layers;
mod scale;
mod sky;

use egui::Ui;
use escarp::{Terrain, World};
pub use layers::{layer_colour, layer_name};
use scale::ScaleForm;
pub use scale::carried;

use super::scene::Scene;
use super::tab::{Tab, Workspace};
use super::widgets::{self, folded, section};

#[derive(Default)]
pub struct LookTab {
    scale: ScaleForm,
    /// The layer whose rules are on show.
    layer: usize,
    /// Changes to the world that are still being dragged.
    draft: Option<World>,
    /// The ground that the film's keys were set over, while the same is loading at another scale.
    rescaled: Option<Terrain>,
}

impl Tab for LookTab {
    fn controls(&mut self, ui: &mut Ui, work: &mut Workspace) {
        let stage = &mut work.stage;
        let before = self.draft.clone().unwrap_or_else(|| stage.wanted().clone());
        let (mut world, scene) = (before.clone(), &stage.scene);
        section(ui, "Scale", |ui| self.scale.show(ui, &mut world, scene));
        section(ui, "Sun and sky", |ui| sky::show(ui, &mut world, &scene.terrain));
        section(ui, "Land", |ui| land::show(ui, &mut world, scene));
        folded(ui, "Layers", |ui| layers::show(ui, &mut self.layer, &mut world, &scene.terrain));
        if scene.notes().next().is_some() {
            section(ui, "Notes on the files", |ui| scene.notes().for_each(|note| widgets::note(ui, note)));
        }

        // What takes a reload waits until the slider is let go.
        let is_dragging = ui.input(|input| input.pointer.any_down());
        if is_dragging && !world.has_same_terrain(stage.wanted()) {
            self.draft = Some(world);
        } else if self.draft.take().is_some() || world != before {
            if world.import != stage.wanted().import || world.exaggeration != stage.wanted().exaggeration {
                self.rescaled.get_or_insert_with(|| stage.scene.terrain.clone());
            }
            stage.change(world);
        }
    }

    fn advance(&mut self, _: f64, work: &mut Workspace) {
        let Some(old) = self.rescaled.take_if(|_| !work.stage.is_loading()) else { return };
        let Scene { keys, terrain, .. } = &mut work.stage.scene;
        // A load that has failed leaves the keys as they are.
        if terrain.extent() != old.extent() || terrain.as_ref().relief != old.as_ref().relief {
            (0..keys.poses().len()).for_each(|index| keys.replace(index, carried(keys.poses()[index], &old, terrain)));
        }
    }

    fn leave(&mut self) {
        self.draft = None;
    }
}

/// A slider for a setting that has a value even where the world leaves it out. Returns the user's new one.
fn slide(
    ui: &mut Ui,
    label: &str,
    mut value: f32,
    range: std::ops::RangeInclusive<f32>,
    style: impl FnOnce(egui::Slider) -> egui::Slider,
) -> Option<f32> {
    widgets::slider(ui, label, style(egui::Slider::new(&mut value, range))).changed().then_some(value)
}

fn in_metres(slider: egui::Slider) -> egui::Slider {
    slider.suffix(" m").max_decimals(0)
}

fn in_degrees(slider: egui::Slider) -> egui::Slider {
    slider.suffix("°").max_decimals(0)
}

fn in_hundredths(slider: egui::Slider) -> egui::Slider {
    slider.fixed_decimals(2)
}
