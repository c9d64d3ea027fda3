//! How the camera moves, what to do next, and what is under the cursor.

use egui::{Align, Label, Layout, RichText, Ui};
use escarp::PilotMode;

use crate::window::readouts::place;
use crate::window::tab::Workspace;
use crate::window::tabs::Tabs;

const STEERING: &str = "Drag to look. W A S D move, E and Q rise and sink. The wheel sets the speed.";
/// A narrower bar has two rows.
const ONE_ROW: f32 = 720.0;

pub fn show(ui: &mut Ui, tabs: &mut Tabs, work: &mut Workspace) {
    let has_one_row = ui.available_width() >= ONE_ROW;
    if !has_one_row {
        ui.horizontal(|ui| advice(ui, tabs, work));
    }
    ui.horizontal(|ui| {
        for (mode, name) in [(PilotMode::Tour, "Tour"), (PilotMode::Fly, "Fly"), (PilotMode::Walk, "Walk")] {
            ui.selectable_value(&mut work.pilot.mode, mode, name);
        }
        if has_one_row {
            ui.weak(format!("{:.0} m/s", work.pilot.speed().ceil())).on_hover_text("The wheel sets the speed");
            ui.separator();
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if let Some(ground) = work.ground() {
                ui.add(Label::new(place(&work.stage.scene, ground).join("    ")).truncate());
            }
            if has_one_row {
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| advice(ui, tabs, work));
            }
        });
    });
}

fn advice(ui: &mut Ui, tabs: &mut Tabs, work: &Workspace) {
    tabs.measure.lowered_quality(ui);
    if work.stage.is_loading() {
        ui.spinner();
        ui.label("Loading…");
    } else {
        let hint = Some(tabs.shown().hint()).filter(|hint| !hint.is_empty()).unwrap_or(STEERING);
        ui.add(Label::new(RichText::new(hint).weak()).truncate());
    }
}
