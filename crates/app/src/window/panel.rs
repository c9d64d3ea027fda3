//! The panel of counters and settings.

use std::collections::VecDeque;

use egui::{ComboBox, Slider, Ui};
use escarp::glam::Vec3Swizzles;
use escarp::{
    DebugView, DrawCounters, Optimisation, PatchList, Pilot, PilotMode, Preset, Shading, StreamCounters, Sun,
    WaterLevel, World,
};

use super::editor::Editor;
use super::governor::Quality;
use super::inspector::Inspector;
use super::readouts;
use super::stage::Stage;
use super::viewer::Action;
use crate::scene::DrawingArgs;

const MARGIN: f32 = 8.0;
const FRAMES_PLOTTED: usize = 240;
/// The plot reaches this many times its fastest frame.
const PLOTTED_RANGE: f64 = 5.0;
/// Times that have not come after so many frames are invalid.
const FRAMES_TO_TIME: u32 = 10;
const KEYS: &str = "Drag to look. W A S D move, E and Q rise and sink, Shift sprints, and the wheel sets the speed.\n\
    F walk or fly, T tour, V debug view, G freeze culling, I inspect the frame, P screenshot, \
    R record a path, Ctrl+S save, \
    B next brush (then the left button edits and the right one looks), Ctrl+Z undo, Ctrl+Shift+Z redo, \
    H hide this, Esc quit.\nDrop a file on the window to open it.";

/// What the last frame cost.
pub struct Frame<'a> {
    pub patches: &'a PatchList,
    pub drawn: DrawCounters,
    pub select_ms: f64,
    pub quality: Quality,
    pub frozen: bool,
    pub recording: bool,
    pub paused: bool,
    pub has_timestamps: bool,
}

#[derive(Default)]
pub struct Panel {
    pub hidden: bool,
    /// Whether the GPU's times are on show. Taking them slows the frame.
    pub wants_times: bool,
    /// Whether to draw everything, however slow that is.
    pub keeps_detail: bool,
    frames_timed: u32,
    /// Where the room beside it starts.
    pub right: f32,
    /// The latest news, and whether it is bad.
    pub message: (String, bool),
    frame_ms: VecDeque<f64>,
    /// Changes to the world that are still being dragged.
    draft: Option<World>,
}

impl Panel {
    pub fn plot(&mut self, frame_ms: f64) {
        self.frame_ms.truncate(FRAMES_PLOTTED - 1);
        self.frame_ms.push_front(frame_ms);
    }

    /// Lays out the panel, with any `inspector` in place of the counters. Returns what its buttons ask for.
    pub fn show(
        &mut self,
        context: &egui::Context,
        frame: &Frame,
        stage: &mut Stage,
        (pilot, editor, mut inspector): (&mut Pilot, &mut Editor, Option<&mut Inspector>),
    ) -> Option<Action> {
        let mut action = None;
        self.frames_timed = if std::mem::take(&mut self.wants_times) { self.frames_timed.saturating_add(1) } else { 0 };
        // Under two names, it has a width for each.
        let window = egui::Window::new(if frame.paused { "Inspector" } else { "Escarp" }).title_bar(false);
        let window = window.default_pos([MARGIN; 2]).default_width(250.0).resizable(false).movable(!frame.paused);
        let shown = window.open(&mut !self.hidden).show(context, |ui| {
            inspector.iter_mut().for_each(|inspector| inspector.heading(ui));
            if stage.scene.args.drawing.debug_view == Some(DebugView::Overdraw) {
                readouts::overdraw_legend(ui);
            }
            let room = (context.content_rect().height() - ui.min_rect().height() - 4.0 * MARGIN).max(0.0);
            egui::ScrollArea::vertical().min_scrolled_height(room).max_height(room).show(ui, |ui| {
                if let Some(inspector) = inspector {
                    inspector.list(ui);
                } else {
                    self.counters(ui, frame);
                    self.lowered_quality(ui, frame.quality);
                    streaming(ui, stage.scene.terrain.stream_counters(), frame);
                    camera(ui, stage, pilot);
                    let is_overdue = self.frames_timed > FRAMES_TO_TIME || !frame.has_timestamps;
                    self.wants_times = !ui.collapsing("GPU time", |ui| gpu_time(ui, stage, is_overdue)).fully_closed();
                }
                ui.collapsing("Drawing", |ui| drawing(ui, &mut stage.scene.args.drawing));
                ui.collapsing("World", |ui| self.world(ui, stage));
                ui.collapsing("Brush", |ui| editor.controls(ui, &stage.scene.terrain));
                ui.collapsing("Keys", |ui| ui.label(KEYS));
                action = ui.horizontal_wrapped(|ui| buttons(ui, frame)).inner;
                match &self.message {
                    _ if stage.is_loading() => drop(ui.label("Loading…")),
                    (message, true) => drop(ui.colored_label(ui.visuals().error_fg_color, message)),
                    (message, false) => drop(ui.label(message)),
                }
            });
        });
        self.right = shown.map_or(0.0, |shown| shown.response.rect.right() + MARGIN);
        action
    }

    fn counters(&self, ui: &mut Ui, Frame { patches, drawn, select_ms, .. }: &Frame) {
        let recent = self.frame_ms.iter().take(20);
        let mean = recent.clone().sum::<f64>() / recent.count().max(1) as f64;
        ui.label(format!("{mean:.1} ms a frame, {select_ms:.2} ms of it selecting"));
        // One stall, such as the first frame, would flatten the rest of the plot.
        let tallest = self.frame_ms.iter().copied().fold(f64::INFINITY, f64::min) * PLOTTED_RANGE;
        let points: Vec<_> = (0..).zip(&self.frame_ms).map(|(age, ms)| [-f64::from(age), ms.min(tallest)]).collect();
        let plot = egui_plot::Plot::new("frame time").height(56.0).show_axes([false, true]).sense(egui::Sense::hover());
        plot.include_x(-(FRAMES_PLOTTED as f64)).include_y(0.0).allow_scroll(false).show(ui, |plot| {
            plot.line(egui_plot::Line::new("ms", points).color(egui::Color32::LIGHT_GREEN));
        });
        let counters = patches.counters();
        ui.label(format!("{} triangles in {} draws", patches.triangles(), drawn.draw_calls));
        if drawn.model_bytes > 0 {
            ui.label(format!(
                "{} objects, {} lights, {} shadow passes",
                drawn.objects, drawn.lights, drawn.shadow_passes
            ));
        }
        ui.label(format!("{} patches, {} of them splatted", patches.patch_count(), drawn.splat_patches));
        ui.label(format!(
            "{} nodes: {} tested, {} occluded",
            counters.nodes, counters.frustum_tests, counters.occluded
        ));
        let [maps, layers] = [drawn.map_bytes, drawn.layer_bytes].map(|bytes| bytes >> 20);
        ui.label(format!("{maps} MB of {}² maps, {layers} MB of layers", drawn.map_window));
    }

    fn lowered_quality(&mut self, ui: &mut Ui, quality: Quality) {
        if quality.is_lowered() {
            let [resolution, plants] = [quality.resolution(), quality.plant_detail()].map(|share| share * 100.0);
            let warning =
                format!("To hold 10 frames a second, resolution is at {resolution:.0}% and plants at {plants:.0}%");
            ui.colored_label(ui.visuals().warn_fg_color, warning);
        }
        if quality.is_lowered() || self.keeps_detail {
            ui.checkbox(&mut self.keeps_detail, "full detail, however slow");
        }
    }

    fn world(&mut self, ui: &mut Ui, stage: &mut Stage) {
        let before = self.draft.clone().unwrap_or_else(|| stage.wanted().clone());
        let (mut world, look, terrain) = (before.clone(), before.look(), &stage.scene.terrain);
        let presets = Preset::ALL.map(|preset| (preset, preset.name()));
        // A preset has no say over a world's own layers.
        ui.add_enabled_ui(world.layers.is_empty(), |ui| {
            world.preset = choose(ui, "preset", world.preset.unwrap_or_default(), presets).or(world.preset);
        });
        if let Some(time) = slide(ui, "time of day", world.sun.time.unwrap_or(Sun::DEFAULT_HOUR), 0.0..=24.0) {
            world.sun = world.sun.at(time);
        }
        world.sky.haze = slide(ui, "haze", look.haze, 0.0..=8.0).or(world.sky.haze);
        world.sky.clouds = slide(ui, "clouds", look.clouds, 0.0..=1.0).or(world.sky.clouds);
        world.exaggeration =
            slide(ui, "exaggeration", world.exaggeration.unwrap_or(1.0), 0.25..=5.0).or(world.exaggeration);
        let unscaled = |height: f32| height / stage.scene.world.exaggeration.unwrap_or(1.0);
        let [low, high] = terrain.height_range().map(unscaled);
        let level = match world.water_level {
            Some(WaterLevel::Metres(level)) => level,
            _ => terrain.water_level().map_or(low, unscaled),
        };
        if let Some(level) = slide(ui, "water level", level, low..=high) {
            world.water_level = Some(if level > low { WaterLevel::Metres(level) } else { WaterLevel::None });
        }

        // What takes a reload waits until the slider is let go.
        let dragging = ui.input(|input| input.pointer.any_down());
        if dragging && !world.has_same_terrain(stage.wanted()) {
            self.draft = Some(world);
        } else if self.draft.take().is_some() || world != before {
            stage.change(world);
        }
    }
}

fn streaming(ui: &mut Ui, StreamCounters { tiles, bytes, waiting, over_budget, .. }: StreamCounters, frame: &Frame) {
    if tiles > 0 {
        ui.label(format!("{tiles} tiles in {} MB, {waiting} to come", bytes >> 20));
    }
    if over_budget || frame.drawn.over_budget {
        let error = frame.patches.pixel_error();
        let warning = format!("The memory budget is lowering detail: the error is up to {error:.1} px");
        ui.colored_label(ui.visuals().warn_fg_color, warning);
    }
    ui.separator();
}

fn gpu_time(ui: &mut Ui, stage: &Stage, is_overdue: bool) {
    match stage.scene.compositor.pass_times() {
        Some(passes) => readouts::pass_times(ui, &passes),
        None => drop(ui.label(if is_overdue { readouts::NO_TIMESTAMPS } else { "Measuring…" })),
    }
}

fn camera(ui: &mut Ui, stage: &Stage, pilot: &mut Pilot) {
    ui.horizontal(|ui| {
        PilotMode::ALL.into_iter().for_each(|mode| drop(ui.selectable_value(&mut pilot.mode, mode, mode.name())));
        ui.label(format!("{:.1} m/s", pilot.speed()));
    });
    let (terrain, eye) = (&stage.scene.terrain, pilot.pose().eye);
    ui.label(format!("x {:.0}, z {:.0}, {:.0} m up", eye.x, eye.z, eye.y));
    if let Some(georeference) = terrain.georeference() {
        ui.label(georeference.describe(eye.xz().into()));
    }
    ui.separator();
}

fn drawing(ui: &mut Ui, drawing: &mut DrawingArgs) {
    drawing.pixel_error = slide(ui, "pixel error", drawing.pixel_error, 0.5..=16.0).unwrap_or(drawing.pixel_error);
    let shadings = Shading::ALL.map(|shading| (shading, shading.name()));
    drawing.shading = choose(ui, "shading", drawing.shading, shadings).unwrap_or(drawing.shading);
    let views = [(None, "none")].into_iter().chain(DebugView::ALL.map(|view| (Some(view), view.name())));
    drawing.debug_view = choose(ui, "debug view", drawing.debug_view, views).unwrap_or(drawing.debug_view);
    let mut natural = drawing.splat_range.is_none();
    ui.checkbox(&mut natural, "textures reach as far as they show");
    let range = drawing.splat_range.unwrap_or(1000.0);
    drawing.splat_range = (!natural).then(|| slide(ui, "splat range", range, 0.0..=8000.0).unwrap_or(range));
    for optimisation in Optimisation::ALL {
        let mut on = !drawing.disable.contains(&optimisation);
        if ui.checkbox(&mut on, optimisation.name()).changed() {
            drawing.disable.retain(|&off| off != optimisation);
            drawing.disable.extend((!on).then_some(optimisation));
        }
    }
}

fn buttons(ui: &mut Ui, frame: &Frame) -> Option<Action> {
    let buttons = [
        (if frame.frozen { "Thaw culling" } else { "Freeze culling" }, Action::Freeze),
        (if frame.paused { "Resume" } else { "Inspect frame" }, Action::Inspect),
        ("Screenshot", Action::Screenshot),
        (if frame.recording { "Stop recording" } else { "Record path" }, Action::Record),
        ("Save", Action::Save),
    ];
    buttons.into_iter().fold(None, |chosen, (label, action)| ui.button(label).clicked().then_some(action).or(chosen))
}

/// The new value, if the user has moved the slider.
fn slide(ui: &mut Ui, label: &str, mut value: f32, range: std::ops::RangeInclusive<f32>) -> Option<f32> {
    let slider = Slider::new(&mut value, range).text(label).clamping(egui::SliderClamping::Edits);
    ui.add(slider).changed().then_some(value)
}

/// The new value, if the user has picked another.
fn choose<T: Copy + PartialEq>(
    ui: &mut Ui,
    label: &str,
    current: T,
    all: impl IntoIterator<Item = (T, &'static str)>,
) -> Option<T> {
    let (all, mut chosen): (Vec<_>, _) = (all.into_iter().collect(), current);
    let name = all.iter().find(|(value, _)| *value == current).map_or("", |(_, name)| name);
    ComboBox::from_label(label).selected_text(name).show_ui(ui, |ui| {
        all.iter().for_each(|&(value, name)| drop(ui.selectable_value(&mut chosen, value, name)));
    });
    (chosen != current).then_some(chosen)
}
