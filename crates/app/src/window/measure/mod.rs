//! The Measure tab: the ground's distances, and what a frame costs.

mod counters;
mod legend;
mod ruler;

use counters::Counters;
pub use counters::FrameFacts;
use egui::{Slider, Ui};
use escarp::{DebugView, Optimisation, Shading};
pub use legend::show_legend;
use ruler::Ruler;

use super::canvas::Canvas;
use super::readouts;
use super::tab::{Pointer, Tab, Workspace};
use super::viewer::Action;
use super::widgets::{self, choice, folded, section};
use crate::scene::DrawingArgs;

/// Times that have not come after so many frames are invalid.
const FRAMES_TO_TIME: u32 = 10;

#[derive(Default)]
pub struct Measure {
    pub counters: Counters,
    /// Whether to draw everything, however slow that is.
    pub keeps_detail: bool,
    ruler: Ruler,
    /// Whether the GPU's times were on show in the last frame.
    shows_times: bool,
    frames_timed: u32,
}

impl Measure {
    /// Call once a frame. Taking the GPU's times slows it, so that is done only while they are on show.
    pub fn wants_times(&mut self) -> bool {
        let wants_times = std::mem::take(&mut self.shows_times);
        self.frames_timed = if wants_times { self.frames_timed.saturating_add(1) } else { 0 };
        wants_times
    }

    /// For the status bar, since it matters in every tab.
    pub fn lowered_quality(&mut self, ui: &mut Ui) {
        let quality = self.counters.latest.quality;
        if quality.is_lowered() {
            let [resolution, plants] = [quality.resolution(), quality.plant_detail()].map(|share| share * 100.0);
            let why =
                format!("To hold 10 frames a second, resolution is at {resolution:.0}% and plants at {plants:.0}%");
            ui.colored_label(ui.visuals().warn_fg_color, format!("{resolution:.0}% resolution")).on_hover_text(why);
        }
        if quality.is_lowered() || self.keeps_detail {
            ui.checkbox(&mut self.keeps_detail, "Full detail").on_hover_text("Draws everything, however slow that is");
        }
    }

    fn gpu_time(&self, ui: &mut Ui, work: &Workspace) {
        let has_timestamps = work.gpu.device.features().contains(escarp::wgpu::Features::TIMESTAMP_QUERY);
        match work.stage.scene.compositor.pass_times() {
            Some(passes) => readouts::pass_times(ui, &passes),
            None if has_timestamps && self.frames_timed <= FRAMES_TO_TIME => widgets::note(ui, "Measuring…"),
            None => widgets::note(ui, readouts::NO_TIMESTAMPS),
        }
    }
}

impl Tab for Measure {
    fn controls(&mut self, ui: &mut Ui, work: &mut Workspace) {
        section(ui, "Ground", |ui| {
            widgets::readout(ui, "Camera", readouts::place(&work.stage.scene, work.view.eye).join("\n"));
            self.ruler.controls(ui, work);
        });
        section(ui, "Frame", |ui| {
            self.counters.show(ui, work.terrain().stream_counters());
            ui.horizontal(|ui| {
                work.actions.extend(ui.button("Inspect frame").clicked().then_some(Action::Inspect));
                let freeze = ui.add(egui::Button::new("Freeze culling").selected(self.counters.latest.is_frozen));
                let freeze = freeze.on_hover_text("Keeps what is selected now, so that you can fly around it");
                work.actions.extend(freeze.clicked().then_some(Action::Freeze));
            });
        });
        section(ui, "Drawing", |ui| drawing(ui, &mut work.stage.scene.args.drawing));
        self.shows_times = folded(ui, "GPU time", |ui| self.gpu_time(ui, work)).is_some();
    }

    fn draw_over(&mut self, canvas: &Canvas, work: &Workspace) {
        self.ruler.draw(canvas, work);
    }

    fn pointer(&mut self, event: Pointer, work: &mut Workspace) -> bool {
        self.ruler.pointer(event, work);
        false
    }

    fn hint(&self) -> &str {
        "Click two places to measure between them."
    }
}

pub fn drawing(ui: &mut Ui, drawing: &mut DrawingArgs) {
    let views = [(None, "none")].into_iter().chain(DebugView::ALL.map(|view| (Some(view), view.name())));
    drawing.debug_view = choice(ui, "Debug view", drawing.debug_view, views).unwrap_or(drawing.debug_view);
    let shadings = Shading::ALL.map(|shading| (shading, shading.name()));
    drawing.shading = choice(ui, "Shading", drawing.shading, shadings).unwrap_or(drawing.shading);
    widgets::slider(ui, "Pixel error", Slider::new(&mut drawing.pixel_error, 0.5..=16.0).suffix(" px"));
    let mut is_natural = drawing.splat_range.is_none();
    ui.checkbox(&mut is_natural, "Textures reach as far as they show");
    drawing.splat_range = (!is_natural).then(|| drawing.splat_range.unwrap_or(1000.0));
    if let Some(range) = &mut drawing.splat_range {
        widgets::slider(ui, "Splat range", Slider::new(range, 0.0..=8000.0).suffix(" m"));
    }
    folded(ui, "Optimisations", |ui| {
        for optimisation in Optimisation::ALL {
            let mut is_on = !drawing.disable.contains(&optimisation);
            if ui.checkbox(&mut is_on, optimisation.name()).changed() {
                drawing.disable.retain(|&off| off != optimisation);
                drawing.disable.extend((!is_on).then_some(optimisation));
            }
        }
    });
}
