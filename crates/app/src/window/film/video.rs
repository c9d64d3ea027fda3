//! The panel's controls for the video.

use std::path::Path;

use anyhow::Result;
use egui::{ProgressBar, Ui};
use escarp::glam::UVec2;
use escarp::{FilmFormat, Inputs, Track};
use indicatif::HumanDuration;

use super::export::Export;
use crate::render::{Shots, Subject, VIDEO_FPS, VIDEO_SAMPLES};
use crate::window::dialogs::FileKind;
use crate::window::tab::Workspace;
use crate::window::viewer::Action;
use crate::window::widgets::{choice, note, primary_button, section, segments};

const VIDEO: FileKind = FileKind { title: "Render a video", name: "Video", extensions: &["mp4", "mov", "mkv", "webm"] };
const SIZES: [(UVec2, &str); 5] = [
    (UVec2::new(480, 270), "480×270"),
    (UVec2::new(1280, 720), "1280×720"),
    (UVec2::new(1920, 1080), "1920×1080"),
    (UVec2::new(3840, 2160), "3840×2160"),
    (UVec2::new(1080, 1920), "1080×1920, upright"),
];
const RATES: [(f32, &str); 3] = [(24.0, "24 a second"), (VIDEO_FPS, "30 a second"), (60.0, "60 a second")];
const QUALITIES: [(u32, &str); 3] = [(1, "Draft"), (VIDEO_SAMPLES, "Good"), (32, "Best")];

pub struct VideoControls {
    format: FilmFormat,
    fps: f32,
    export: Option<Export>,
    has_warned: bool,
}

impl Default for VideoControls {
    fn default() -> Self {
        Self {
            format: FilmFormat { samples: VIDEO_SAMPLES, ..FilmFormat::new(SIZES[1].0) },
            fps: VIDEO_FPS,
            export: None,
            has_warned: false,
        }
    }
}

impl VideoControls {
    pub fn size(&self) -> UVec2 {
        self.format.size
    }

    pub fn is_rendering(&self) -> bool {
        self.export.is_some()
    }

    pub fn warn_of_quitting(&mut self, work: &mut Workspace) -> bool {
        let warns = self.is_rendering() && !std::mem::replace(&mut self.has_warned, true);
        if warns {
            work.news.tell("A video is being rendered. Quit again to give it up");
        }
        warns
    }

    pub fn controls(&mut self, ui: &mut Ui, work: &mut Workspace) {
        section(ui, "Video", |ui| match &self.export {
            Some(export) => progress(ui, export),
            None => self.choices(ui, work),
        });
    }

    fn choices(&mut self, ui: &mut Ui, work: &mut Workspace) {
        let FilmFormat { size, samples, .. } = &mut self.format;
        *size = choice(ui, "Size", *size, SIZES).unwrap_or(*size);
        self.fps = choice(ui, "Pictures", self.fps, RATES).unwrap_or(self.fps);
        *samples = segments(ui, *samples, QUALITIES).unwrap_or(*samples);
        let can_render = work.stage.scene.keys.poses().len() > 1;
        let button = ui.add_enabled_ui(can_render, |ui| primary_button(ui, "Render the video…")).inner;
        if button.on_disabled_hover_text("A film needs two keys").clicked() {
            work.dialogs.save(&VIDEO, "film.mp4");
        }
        work.actions.extend(ui.button("Save a screenshot").clicked().then_some(Action::Screenshot));
    }

    /// Starts a video once it has a name, and tells of its end.
    pub fn advance(&mut self, track: Option<&Track>, work: &mut Workspace) {
        if let Some(file) = work.dialogs.take(&VIDEO) {
            self.export = self.start(&file, track, work).map_err(|error| work.news.fail(error)).ok();
        }
        if let Some(news) = self.export.as_mut().and_then(Export::poll) {
            (self.export, self.has_warned) = (None, false);
            work.news.report(news);
        }
    }

    fn start(&self, file: &Path, track: Option<&Track>, work: &Workspace) -> Result<Export> {
        let scene = &work.stage.scene;
        Inputs::new(&scene.world, &scene.args.source.inputs).check_output(file)?;
        let shots = Shots::film(scene.keys.path(), &scene.terrain, self.fps, None)?;
        let look = scene.args.look(&scene.world, Some(&scene.terrain));
        let subject =
            Subject { world: scene.world.clone(), terrain: scene.terrain.clone(), look, track: track.cloned() };
        Export::start(&work.gpu, subject, shots, self.format, self.fps, file)
    }
}

fn progress(ui: &mut Ui, export: &Export) {
    let (done, all) = (export.done(), export.pictures);
    ui.add(ProgressBar::new(done as f32 / all as f32).text(format!("{done} of {all} pictures")));
    let left = export.time_left().map(|left| format!("About {} to go.", HumanDuration(left)));
    note(ui, left.unwrap_or_else(|| "Starting…".into()));
    if ui.add_enabled(!export.is_cancelled(), egui::Button::new("Cancel")).clicked() {
        export.cancel();
    }
}
