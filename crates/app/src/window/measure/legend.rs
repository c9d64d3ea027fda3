//! Says which debug view is on show, and what its colours mean.

use egui::{Align2, Rect, Ui};
use escarp::DebugView;

use crate::window::widgets::swatch;

const MARGIN: f32 = 10.0;

/// In the bottom right corner of `room`.
pub fn show_legend(context: &egui::Context, room: Rect, view: DebugView) {
    let area = egui::Area::new(egui::Id::unique("legend")).interactable(false).fade_in(false);
    area.pivot(Align2::RIGHT_BOTTOM).fixed_pos(room.shrink(MARGIN).right_bottom()).show(context, |ui| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        egui::Frame::popup(ui.style()).inner_margin(MARGIN).show(ui, |ui| contents(ui, view));
    });
}

fn contents(ui: &mut Ui, view: DebugView) {
    ui.strong(format!("Debug view: {}", view.name()));
    ui.weak(view.description());
    ui.horizontal(|ui| {
        for (colour, meaning) in view.legend() {
            swatch(ui, colour);
            ui.label(meaning);
            ui.add_space(4.0);
        }
    });
}
