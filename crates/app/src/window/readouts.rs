//! Figures and legends for the panels.

use std::time::Duration;

use egui::{Align, Layout, RichText, Ui};
use escarp::PassTime;
use escarp::glam::{DVec3, Vec3Swizzles};

use super::scene::Scene;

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

pub fn length(metres: f64) -> String {
    match metres {
        1e3.. => format!("{:.2} km", metres / 1e3),
        10.0.. => format!("{metres:.1} m"),
        _ => format!("{metres:.2} m"),
    }
}

/// Its coordinates on Earth if the map has any, its place on the map, and its height before exaggeration.
pub fn place(scene: &Scene, point: DVec3) -> Vec<String> {
    let on_earth = scene.terrain.georeference().map(|it| it.describe(point.xz().into()));
    let on_map =
        [format!("x {:.0}, z {:.0}", point.x, point.z), format!("{:.1} m high", point.y / scene.exaggeration())];
    on_earth.into_iter().chain(on_map).collect()
}
