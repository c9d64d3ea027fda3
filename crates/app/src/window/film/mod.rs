//! The Film tab: camera keys, their preview, and the video.

mod controls;
mod export;
mod handles;
mod keys;
mod recording;
mod timeline;
mod video;

use std::path::Path;

use anyhow::{Context, Result};
use egui::Ui;
use escarp::glam::UVec2;
use escarp::{CameraPath, Flight, Look, PilotMode, Pose, Track, View};
use winit::keyboard::KeyCode;

use self::handles::Grab;
use self::keys::History;
pub use self::keys::Keys;
use self::recording::Recording;
use self::video::VideoControls;
use super::canvas::Canvas;
use super::dialogs::FileKind;
use super::scene::Scene;
use super::tab::{Pointer, Tab, Workspace};
use crate::files;
use crate::populace::Populace;
use crate::render::open_track;

const OPENED: FileKind =
    FileKind { title: "Open a camera path or a track", name: "Paths", extensions: &["json", "gpx"] };
const EXPORTED: FileKind = FileKind { title: "Export the camera path", name: "Camera path", extensions: &["json"] };

/// The keys themselves are the scene's, which saves them.
#[derive(Default)]
pub struct Film {
    history: History,
    /// The width and the relief of the ground that the history's keys were set over.
    history_scale: Option<(f64, [f32; 2])>,
    /// `None` while there are no keys.
    flown: Option<Flown>,
    selected: Option<usize>,
    /// In seconds.
    playhead: f64,
    is_playing: bool,
    /// The pose that the camera was last put at. It keeps its zoom, roll and hour while the user flies on.
    lens: Option<Pose>,
    grab: Option<Grab>,
    /// The seconds that the timeline spans, while a key is dragged along it.
    held_span: Option<f64>,
    /// Whether a widget is in the middle of a change.
    is_adjusting: bool,
    recording: Option<Recording>,
    track: Option<Track>,
    /// Of the scene that the flight and the track's line were made for.
    scene_serial: Option<u64>,
    video: VideoControls,
}

/// The flight through the keys.
struct Flown {
    keys: Keys,
    terrain_revision: u64,
    flight: Flight,
}

impl Film {
    /// From the pilot's `pose`, with any zoom and roll of the film.
    pub fn view(&self, pose: Pose, size: UVec2) -> Result<View> {
        let usual = self.flown.as_ref().filter(|_| self.lens.is_some()).map(|flown| flown.keys.path().fov_y_deg);
        Ok(self.through_lens(pose).view(usual.unwrap_or(CameraPath::DEFAULT_FOV), size)?)
    }

    /// The scene's, at any hour of the film.
    pub fn look(&self, work: &Workspace) -> Look {
        let Scene { args, world, terrain, .. } = &work.stage.scene;
        let look = args.look(world, Some(terrain));
        Look { sun: self.lens.and_then(|lens| lens.sun(world, terrain)).unwrap_or(look.sun), ..look }
    }

    /// Starts or stops recording. The flight becomes the keys if it is `for_keys`, and otherwise goes to a file.
    pub fn record(&mut self, for_keys: bool, work: &mut Workspace) {
        if let Some(recording) = self.recording.take_if(|_| for_keys) {
            self.load(recording.finish(work.pilot.pose()), work);
            work.news.tell("The recording has become the keys. Smooth takes out its shakes");
        } else if self.recording.is_some() {
            self.save_recording(work);
        } else {
            (self.recording, self.lens) = (Some(Recording::start(work.pilot.pose())), None);
        }
    }

    /// Stops any, and writes it to a new file.
    pub fn save_recording(&mut self, work: &mut Workspace) {
        if let Some(recording) = self.recording.take() {
            export(&recording.finish(work.pilot.pose()), &files::unused_name("escarp-path", "json"), work);
        }
    }

    fn through_lens(&self, pose: Pose) -> Pose {
        self.lens.map_or(pose, |lens| Pose { eye: pose.eye, target: pose.target, time: None, ..lens })
    }

    /// The video's, in pixels.
    pub fn size(&self) -> UVec2 {
        self.video.size()
    }

    pub fn is_rendering(&self) -> bool {
        self.video.is_rendering()
    }

    /// Says whether to stay open. Only the first request to quit is refused.
    pub fn warn_of_quitting(&mut self, work: &mut Workspace) -> bool {
        self.video.warn_of_quitting(work)
    }

    /// Draws a `track`, and starts to fly along it.
    pub fn follow(&mut self, track: Track, work: &mut Workspace) {
        self.load(track.camera_path(work.terrain()), work);
        (self.track, self.scene_serial) = (Some(track), None);
        self.toggle_playing(work);
    }

    /// Takes the poses of a `path` for the keys.
    fn load(&mut self, path: CameraPath, work: &mut Workspace) {
        self.history(work).note(&work.stage.scene.keys);
        work.stage.scene.keys = path.into();
        (self.selected, self.playhead, self.is_playing) = (None, 0.0, false);
    }

    /// It starts again at another scale, where its keys would be out of place.
    fn history(&mut self, work: &Workspace) -> &mut History {
        let scale = (work.terrain().extent().x, work.terrain().as_ref().relief);
        if self.history_scale.replace(scale) != Some(scale) {
            self.history = History::default();
        }
        &mut self.history
    }

    pub fn retrace(&mut self, is_redo: bool, work: &mut Workspace) {
        if self.history(work).retrace(&mut work.stage.scene.keys, is_redo) {
            self.selected = None;
        }
    }

    fn open(&mut self, file: &Path, work: &mut Workspace) -> Result<String> {
        match has_extension(file, "gpx") {
            true => self.follow(open_track(file, work.terrain())?, work),
            false => {
                self.load(CameraPath::open(file)?, work);
                self.scrub(0.0, work);
            }
        }
        Ok(format!("Opened {}", file.display()))
    }

    fn add_key(&mut self, work: &mut Workspace) {
        let pose = self.through_lens(work.pilot.pose());
        let index = work.stage.scene.keys.add(pose, self.playhead);
        self.go_to_key(index, work);
    }

    fn delete_key(&mut self, work: &mut Workspace) {
        if let Some(index) = self.selected.take() {
            work.stage.scene.keys.remove(index);
        }
    }

    /// Selects it, and looks through it.
    fn go_to_key(&mut self, index: usize, work: &mut Workspace) {
        let keys = &work.stage.scene.keys;
        let key = keys.poses()[index];
        self.scrub(keys.time(index), work);
        self.selected = Some(index);
        // A new key takes after this one, and so must not get values that were only blended in.
        self.lens = Some(key);
    }

    /// Stops any preview, and shows the film at that time.
    fn scrub(&mut self, seconds: f64, work: &mut Workspace) {
        self.is_playing = false;
        self.show(seconds, work);
    }

    fn show(&mut self, seconds: f64, work: &mut Workspace) {
        self.keep_up(work);
        let Some(Flown { flight, .. }) = &self.flown else { return };
        self.playhead = seconds.clamp(0.0, flight.duration());
        let pose = flight.pose_at(self.playhead);
        work.pilot.set_pose(pose);
        work.pilot.mode = PilotMode::Fly;
        self.lens = Some(pose);
    }

    fn toggle_playing(&mut self, work: &mut Workspace) {
        self.is_playing = !self.is_playing;
        let is_over = self.playhead >= work.stage.scene.keys.duration();
        self.show(if self.is_playing && is_over { 0.0 } else { self.playhead }, work);
    }

    fn play(&mut self, seconds: f64, work: &mut Workspace) {
        let is_steered = self.lens.is_some_and(|shown| !is_same_view(&shown, &work.pilot.pose()));
        if !is_steered {
            self.show(self.playhead + seconds, work);
        }
        self.is_playing = !is_steered && self.playhead < work.stage.scene.keys.duration();
    }

    /// Follows changes to the keys, the ground and the scene.
    fn keep_up(&mut self, work: &mut Workspace) {
        if self.scene_serial.replace(work.stage.serial()) != Some(work.stage.serial()) {
            self.flown = None;
            self.paint_track(work).unwrap_or_else(|error| work.news.fail(error));
        }
        let (keys, terrain) = (&work.stage.scene.keys, work.terrain());
        let terrain_revision = terrain.revision();
        if self.flown.as_ref().is_none_or(|it| it.keys != *keys || it.terrain_revision != terrain_revision) {
            let flight = Flight::new(keys.path(), terrain, None).ok();
            self.flown = flight.map(|flight| Flown { keys: keys.clone(), terrain_revision, flight });
            self.selected.take_if(|index| *index >= keys.poses().len());
            self.playhead = self.playhead.min(keys.duration());
        }
    }

    /// Unless the scene has it already.
    fn paint_track(&self, work: &mut Workspace) -> Result<()> {
        let Scene { args, world, terrain, populace, compositor, .. } = &mut work.stage.scene;
        let corridor = Vec::from_iter(self.track.iter().flat_map(|track| track.corridor(terrain)));
        if corridor == populace.corridor() {
            return Ok(());
        }
        *populace = Populace::clear_of(corridor, world, terrain, args.drawing.shading)?;
        let hook = self.track.as_ref().map(|track| track.surface_hook(&work.gpu.device, &work.gpu.queue));
        compositor.set_surface_hook(hook).context("the track cannot be drawn")
    }

    fn follow_dialogs(&mut self, work: &mut Workspace) {
        if let Some(file) = work.dialogs.take(&OPENED) {
            let opened = self.open(&file, work);
            work.news.report(opened);
        }
        if let Some(file) = work.dialogs.take(&EXPORTED) {
            export(&work.stage.scene.keys.path().clone(), &file, work);
        }
    }
}

impl Tab for Film {
    fn controls(&mut self, ui: &mut Ui, work: &mut Workspace) {
        self.keep_up(work);
        self.key_controls(ui, work);
        self.video.controls(ui, work);
        self.is_adjusting = ui.input(|input| input.pointer.any_down()) || ui.ctx().egui_wants_keyboard_input();
    }

    fn has_strip(&self) -> bool {
        true
    }

    fn strip(&mut self, ui: &mut Ui, work: &mut Workspace) {
        self.timeline(ui, work);
    }

    fn draw_over(&mut self, canvas: &Canvas, work: &Workspace) {
        if self.shows_path(work) {
            self.draw_path(canvas, work);
        }
    }

    fn pointer(&mut self, event: Pointer, work: &mut Workspace) -> bool {
        self.drag_keys(event, work)
    }

    fn key(&mut self, key: KeyCode, work: &mut Workspace) -> bool {
        match key {
            KeyCode::KeyK => self.add_key(work),
            KeyCode::Delete | KeyCode::Backspace => self.delete_key(work),
            KeyCode::Enter => self.toggle_playing(work),
            _ => return false,
        }
        true
    }

    fn hint(&self) -> &str {
        "Drag to look, W A S D to fly. K adds a key, Enter plays. Drag a key to move it"
    }

    fn leave(&mut self) {
        (self.is_playing, self.lens, self.grab, self.is_adjusting) = (false, None, None, false);
    }

    fn advance(&mut self, seconds: f64, work: &mut Workspace) {
        if !self.is_adjusting && self.grab.is_none() {
            self.history(work).note(&work.stage.scene.keys);
        }
        self.recording.iter_mut().for_each(|recording| recording.follow(work.pilot.pose()));
        self.follow_dialogs(work);
        self.video.advance(self.track.as_ref(), work);
        // The flight is made again only where it is seen, since a brush changes the ground in every frame.
        if self.is_playing {
            self.play(seconds, work);
        } else if self.track.is_some() && self.scene_serial != Some(work.stage.serial()) {
            self.keep_up(work);
        }
    }

    fn dropped(&mut self, file: &Path, work: &mut Workspace) -> bool {
        let is_ours = OPENED.extensions.iter().any(|extension| has_extension(file, extension));
        if is_ours {
            let opened = self.open(file, work);
            work.news.report(opened);
        }
        is_ours
    }
}

fn export(path: &CameraPath, file: &Path, work: &mut Workspace) {
    work.news.report(path.save(file).map(|()| format!("Saved {}", file.display())).map_err(Into::into));
}

fn has_extension(file: &Path, extension: &str) -> bool {
    file.extension().is_some_and(|it| it.eq_ignore_ascii_case(extension))
}

fn is_same_view(one: &Pose, other: &Pose) -> bool {
    let way = |pose: &Pose| (pose.target - pose.eye).normalize();
    // A pilot keeps a little clear of straight down, and of ground that has just loaded.
    (one.eye - other.eye).with_y(0.0).length() < 1e-3 && way(one).distance(way(other)) < 2e-3
}
