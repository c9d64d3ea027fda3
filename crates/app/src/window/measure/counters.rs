//! What frames cost.

use std::collections::VecDeque;

use egui::Ui;
use escarp::{DrawCounters, PatchList, StreamCounters};
use escarp_benches::grouped;

use crate::window::theme;
use crate::window::widgets::{readout, warning};
use escarp::governor::Quality;

const FRAMES_PLOTTED: usize = 240;
const FRAMES_AVERAGED: usize = 20;
/// The plot reaches this many times its fastest frame.
const PLOTTED_RANGE: f64 = 5.0;

#[derive(Default)]
pub struct FrameFacts {
    pub drawn: DrawCounters,
    pub select_ms: f64,
    pub quality: Quality,
    pub is_frozen: bool,
}

#[derive(Default)]
pub struct Counters {
    pub(super) latest: FrameFacts,
    selected: escarp::Counters,
    patches: u64,
    ground_triangles: u64,
    pixel_error: f32,
    /// The latest first.
    frame_ms: VecDeque<f64>,
}

impl Counters {
    pub fn record(&mut self, patches: &PatchList, facts: FrameFacts) {
        self.latest = facts;
        self.selected = patches.counters();
        self.patches = patches.patch_count() as u64;
        self.ground_triangles = patches.triangles();
        self.pixel_error = patches.pixel_error();
    }

    pub fn plot(&mut self, frame_ms: f64) {
        self.frame_ms.truncate(FRAMES_PLOTTED - 1);
        self.frame_ms.push_front(frame_ms);
    }

    pub(super) fn show(&self, ui: &mut Ui, streaming: StreamCounters) {
        let Self { latest: FrameFacts { drawn, .. }, selected, .. } = self;
        self.frame_times(ui);
        let shares = [self.ground_triangles, drawn.object_triangles, drawn.grass_triangles.into()];
        let [ground, objects, grass] = shares.map(grouped);
        readout(ui, "Triangles", grouped(shares.iter().sum()));
        readout(ui, "    of ground", ground);
        readout(ui, "    of objects", objects);
        readout(ui, "    of grass", grass);
        readout(ui, "Draw calls", drawn.draw_calls.to_string());
        readout(ui, "Objects", grouped(drawn.objects.into()));
        readout(ui, "Lights", format!("{}, with {} shadow passes", drawn.lights, drawn.shadow_passes));
        readout(ui, "Patches", format!("{}, {} splatted", grouped(self.patches), grouped(drawn.splat_patches.into())));
        readout(
            ui,
            "Nodes",
            format!("{}: {} tested, {} hidden", selected.nodes, selected.frustum_tests, selected.occluded),
        );
        readout(ui, "Maps", format!("{} MB, {}² texels", drawn.map_bytes >> 20, drawn.map_window));
        readout(ui, "Layers", format!("{} MB", drawn.layer_bytes >> 20));
        if streaming.tiles > 0 {
            let StreamCounters { tiles, bytes, waiting, .. } = streaming;
            readout(ui, "Tiles", format!("{tiles} in {} MB, {waiting} to come", bytes >> 20));
        }
        if streaming.over_budget || drawn.over_budget {
            warning(ui, format!("The memory budget is lowering detail: the error is up to {:.1} px", self.pixel_error));
        }
    }

    fn frame_times(&self, ui: &mut Ui) {
        let recent = self.frame_ms.iter().take(FRAMES_AVERAGED);
        let mean = recent.clone().sum::<f64>() / recent.count().max(1) as f64;
        readout(ui, "Time", format!("{mean:.1} ms, {:.2} selecting", self.latest.select_ms));
        // One stall, such as the first frame, would flatten the rest of the plot.
        let tallest = self.frame_ms.iter().copied().fold(f64::INFINITY, f64::min) * PLOTTED_RANGE;
        let points: Vec<_> = (0..).zip(&self.frame_ms).map(|(age, ms)| [-f64::from(age), ms.min(tallest)]).collect();
        let plot = egui_plot::Plot::new("frame time").height(48.0).show_axes([false, true]).show_grid([false, true]);
        let plot = plot.sense(egui::Sense::hover()).allow_scroll(false).include_x(-(FRAMES_PLOTTED as f64));
        plot.include_y(0.0).show(ui, |plot| plot.line(egui_plot::Line::new("ms", points).color(theme::ACCENT)));
    }
}
