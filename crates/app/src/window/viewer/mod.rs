//! Turns the window's events into frames.

mod actions;
mod frame;
mod keys;
mod saving;

use std::path::PathBuf;
use std::time::Instant;

pub use actions::Action;
use anyhow::{Result, anyhow};
use escarp::glam::DVec2;
use escarp::stream::hide_secrets;
use escarp::{PatchList, Pilot, Pose, View};
use winit::event::{MouseButton, MouseScrollDelta, WindowEvent};
use winit::event_loop::ActiveEventLoop;
use winit::keyboard::ModifiersState;

use super::display::Display;
use super::editor::Editor;
use super::enlarger::Enlarger;
use super::governor::Governor;
use super::inspector::Inspector;
use super::overlay::Overlay;
use super::panel::Panel;
use super::recovery::{Recovery, RecoveryCopy};
use super::scene::{Loaded, Scene};
use super::stage::Stage;
use crate::files;

const PIXELS_A_NOTCH: f64 = 40.0;

pub enum Flow {
    Continue,
    Quit,
}

pub struct Viewer {
    stage: Stage,
    pilot: Pilot,
    panel: Panel,
    editor: Editor,
    /// While there is one, the camera and the clock stand still.
    inspector: Option<Inspector>,
    overlay: Overlay,
    display: Display,
    governor: Governor,
    /// While the governor has lowered the resolution.
    enlarger: Option<Enlarger>,
    patches: PatchList,
    /// The view that patches are selected for, while it is not the camera's.
    frozen: Option<View>,
    /// The camera's view in the last frame.
    view: Option<View>,
    recording: Option<(Instant, Vec<Pose>)>,
    dropped: Vec<PathBuf>,
    cursor: DVec2,
    dragging: bool,
    is_focused: bool,
    modifiers: ModifiersState,
    recovery: Recovery,
    /// What earlier windows left unsaved. The last is on offer.
    offers: Vec<RecoveryCopy>,
    /// The user has asked to quit, which waits while there is unsaved work.
    is_quitting: bool,
    /// Seconds, for the clouds and the waves.
    clock: f64,
    select_ms: f64,
    last_frame: Instant,
    title: String,
}

impl Viewer {
    pub fn open(event_loop: &ActiveEventLoop, loaded: Loaded, recovery: Recovery) -> Result<Self> {
        let display = Display::open(event_loop, loaded.args())?;
        let scene = Scene::new(&display.gpu, display.format, loaded)?;
        display.window.request_redraw();
        let mut viewer = Self {
            pilot: Pilot::new(&scene.terrain, &scene.tour),
            stage: Stage::new(&display.gpu, display.format, scene),
            panel: Panel::default(),
            editor: Editor::default(),
            inspector: None,
            overlay: Overlay::new(&display),
            display,
            governor: Governor::default(),
            enlarger: None,
            patches: PatchList::default(),
            frozen: None,
            view: None,
            recording: None,
            dropped: Vec::new(),
            cursor: DVec2::ZERO,
            dragging: false,
            is_focused: false,
            modifiers: ModifiersState::empty(),
            recovery,
            offers: Vec::new(),
            is_quitting: false,
            clock: 0.0,
            select_ms: 0.0,
            last_frame: Instant::now(),
            title: String::new(),
        };
        viewer.panel.message.0 = viewer.stage.scene.notes().trim_start().into();
        viewer.look_for_lost_work();
        Ok(viewer)
    }

    pub fn handle(&mut self, event: &WindowEvent) -> Result<Flow> {
        let ours = !self.overlay.consumes(&self.display.window, event);
        match *event {
            WindowEvent::Destroyed => return Ok(Flow::Quit),
            WindowEvent::CloseRequested => self.is_quitting = true,
            WindowEvent::RedrawRequested => {
                self.frame()?;
                self.display.window.request_redraw();
            }
            WindowEvent::KeyboardInput { ref event, is_synthetic: false, .. } => self.key(event, ours),
            WindowEvent::ModifiersChanged(keys) => self.modifiers = keys.state(),
            WindowEvent::Focused(true) => self.is_focused = true,
            WindowEvent::Focused(false) => {
                self.is_focused = false;
                self.pilot.release_all();
                self.editor.press(false);
            }
            WindowEvent::MouseInput { state, button, .. } => {
                let is_down = state.is_pressed() && ours && self.inspector.is_none();
                self.dragging = !(button == MouseButton::Left && self.editor.press(is_down)) && is_down;
            }
            WindowEvent::CursorMoved { position, .. } => {
                let before = std::mem::replace(&mut self.cursor, DVec2::new(position.x, position.y));
                if self.dragging {
                    self.pilot.turn((self.cursor - before) / self.display.window.scale_factor());
                }
            }
            WindowEvent::MouseWheel { delta, .. } if ours => self.pilot.scroll(match delta {
                MouseScrollDelta::LineDelta(_, notches) => notches.into(),
                MouseScrollDelta::PixelDelta(pixels) => pixels.y / PIXELS_A_NOTCH,
            }),
            WindowEvent::DroppedFile(ref path) => self.dropped.push(path.clone()),
            _ => {}
        }
        self.keep_recovery_copy();
        Ok(if self.is_quitting && self.stage.unsaved().is_none() { Flow::Quit } else { Flow::Continue })
    }

    /// Why handling an event has panicked.
    pub fn failure(&self) -> anyhow::Error {
        self.display.errors.check_not_lost().map_or_else(Into::into, |()| anyhow!("the window stopped unexpectedly"))
    }

    pub fn close(mut self) {
        self.keep_recovery_copy();
        self.recovery.close();
        self.stop_recording();
    }

    fn report(&mut self, news: Result<String>) {
        self.panel.message =
            news.map_or_else(|error| (hide_secrets(&format!("{error:#}")).to_string(), true), |news| (news, false));
        match &self.panel.message {
            (problem, true) => files::warn(problem),
            (news, false) => drop(files::say(news)),
        }
    }
}
