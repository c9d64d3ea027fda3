//! Chooses a layer by its name and its swatch.

use egui::Ui;

use crate::window::look::{layer_colour, layer_name};
use crate::window::tab::Workspace;
use crate::window::widgets::swatch;

/// `None` is offered too, under the name of `nothing`.
pub fn choose_layer(ui: &mut Ui, chosen: &mut Option<u8>, nothing: &str, work: &Workspace) {
    let layers = &work.terrain().as_ref().layers;
    // The world may have lost some.
    *chosen = chosen.filter(|&index| usize::from(index) < layers.len());
    egui::Grid::new("layers").num_columns(2).show(ui, |ui| {
        for (index, layer) in layers.iter().enumerate() {
            ui.horizontal(|ui| {
                swatch(ui, layer_colour(layer));
                ui.selectable_value(chosen, Some(index as u8), layer_name(index, layer));
            });
            if index % 2 == 1 {
                ui.end_row();
            }
        }
        ui.selectable_value(chosen, None, nothing);
    });
}
