//! Figures and legends for the panels.

use std::time::Duration;

use egui::{Align, Color32, Layout, RichText, Ui};
use escarp::{DebugView, PassTime};

pub const NO_TIMESTAMPS: &str = "GPU time unavailable";
const FIGURE_WIDTH: f32 = 58.0;

pub fn milliseconds(time: Duration) -> String {
    let milliseconds = time.as_secs_f64() * 1e3;
    format!("{milliseconds:.*}", if milliseconds < 1.0 { 3 } else { 2 })
}

/// A cell of a table, set to the right.
pub fn figure(ui: &mut Ui, text: impl Into<RichText>) {
    let size = [FIGURE_WIDTH, ui.spacing().interact_size.y].into();
    ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), |ui| {
        ui.set_min_size(size);
        ui.label(text.into())
    });
}

pub fn total(passes: &[PassTime]) -> Duration {
    passes.iter().map(|pass| pass.time).sum()
}

pub fn shadows_and_rest(passes: &[PassTime]) -> (&[PassTime], &[PassTime]) {
    passes.split_at(passes.iter().take_while(|pass| pass.label.ends_with("shadows")).count())
}

/// Shadow maps come and go from frame to frame, so they share one row that is always there.
pub fn pass_times(ui: &mut Ui, passes: &[PassTime]) {
    let (shadows, rest) = shadows_and_rest(passes);
    let rows = rest.iter().map(|pass| (pass.label, pass.time));
    egui::Grid::new("pass times").striped(true).show(ui, |ui| {
        for (label, time) in [("shadow maps", total(shadows))].into_iter().chain(rows).chain([("all", total(passes))]) {
            ui.label(label);
            figure(ui, format!("{} ms", milliseconds(time)));
            ui.end_row();
        }
    });
}

pub fn overdraw_legend(ui: &mut Ui) {
    ui.label("Times each pixel is shaded");
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 1.0;
        for (count, [red, green, blue]) in DebugView::OVERDRAW_COLOURS.into_iter().enumerate() {
            let more = if count + 1 == DebugView::OVERDRAW_COLOURS.len() { "+" } else { "" };
            let ink = if green < 100 { Color32::WHITE } else { Color32::BLACK };
            let swatch = RichText::new(format!(" {count}{more} ")).monospace().color(ink);
            ui.label(swatch.background_color(Color32::from_rgb(red, green, blue)));
        }
    });
    ui.separator();
}
