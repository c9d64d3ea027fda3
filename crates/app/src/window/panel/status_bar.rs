//! How the camera moves, what to do next, and what is under the cursor.

use egui::{Align, Label, Layout, RichText, Ui};

use crate::window::readouts::place;
use crate::window::tab::Workspace;
use crate::window::tabs::Tabs;
use escarp::PilotMode;

const STEERING: &str = "Drag to look. W A S D move, E and Q rise and sink.";
/// With less room than this, the speed and the quality give way to the rest.
const LEAST_WIDTH: f32 = 300.0;

pub fn show(ui: &mut Ui, tabs: &mut Tabs, work: &mut Workspace) {
    ui.horizontal(|ui| {
        for (mode, name) in [(PilotMode::Tour, "Tour"), (PilotMode::Fly, "Fly"), (PilotMode::Walk, "Walk")] {
            ui.selectable_value(&mut work.pilot.mode, mode, name);
        }
        if ui.available_width() > LEAST_WIDTH {
            ui.weak(format!("{:.0} m/s", work.pilot.speed().ceil())).on_hover_text("The wheel sets the speed");
            tabs.measure.lowered_quality(ui);
            ui.separator();
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if let Some(ground) = work.ground() {
                ui.add(Label::new(place(&work.stage.scene, ground).join("    ")).truncate());
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                let hint = Some(tabs.shown().hint()).filter(|hint| !hint.is_empty()).unwrap_or(STEERING);
                if work.stage.is_loading() {
                    ui.spinner();
                    ui.label("Loading…");
                } else {
                    ui.add(Label::new(RichText::new(hint).weak()).truncate());
                }
            });
        });
    });
}
