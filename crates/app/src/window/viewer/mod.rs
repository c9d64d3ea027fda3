//! Turns the window's events into frames.

mod actions;
mod frame;
mod keys;
mod mouse;
mod opening;
mod saving;

use std::path::PathBuf;
use std::time::Instant;

pub use actions::Action;
use anyhow::{Result, anyhow};
use escarp::glam::DVec2;
use escarp::{CameraPath, PatchList, Pilot, Track, View};
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::keyboard::ModifiersState;

use super::dialogs::Dialogs;
use super::display::Display;
use super::enlarger::Enlarger;
use super::governor::Governor;
use super::inspector::Inspector;
use super::news::News;
use super::overlay::Overlay;
use super::recovery::{Recovery, RecoveryCopy};
use super::scene::{Loaded, Scene};
use super::stage::Stage;
use super::tab::Workspace;
use super::tabs::{Tabs, Task};
use super::viewport::Viewport;

pub enum Flow {
    Continue,
    Quit,
}

pub struct Viewer {
    work: Workspace,
    tabs: Tabs,
    is_panel_hidden: bool,
    /// What the panels leave of the window, in points.
    room: egui::Rect,
    /// While there is one, the camera and the clock stand still.
    inspector: Option<Inspector>,
    overlay: Overlay,
    display: Display,
    governor: Governor,
    /// While the governor has lowered the resolution, or the scene is letterboxed.
    enlarger: Option<Enlarger>,
    patches: PatchList,
    /// The view that patches are selected for, while it is not the camera's.
    frozen: Option<View>,
    dropped: Vec<PathBuf>,
    mouse: mouse::Mouse,
    is_focused: bool,
    recovery: Recovery,
    /// What earlier windows left unsaved. The last is on offer.
    offers: Vec<RecoveryCopy>,
    /// The user has asked to quit, which waits while there is unsaved work.
    is_quitting: bool,
    /// Seconds, for the clouds and the waves.
    clock: f64,
    select_ms: f64,
    last_frame: Option<Instant>,
    title: String,
}

impl Viewer {
    pub fn open(
        event_loop: &ActiveEventLoop,
        loaded: Loaded,
        track: Option<Track>,
        recovery: Recovery,
    ) -> Result<Self> {
        let display = Display::open(event_loop, loaded.args())?;
        let scene = Scene::new(&display.gpu, display.format, loaded)?;
        display.window.request_redraw();
        let pilot = Pilot::new(&scene.terrain, &scene.tour);
        let work = Workspace {
            view: pilot.pose().view(CameraPath::DEFAULT_FOV, scene.args.size())?,
            viewport: Viewport::new(scene.args.size(), egui::Rect::NOTHING, 1.0, None),
            pilot,
            stage: Stage::new(&display.gpu, display.format, scene),
            gpu: display.gpu.clone(),
            cursor: DVec2::ZERO,
            is_over_scene: false,
            modifiers: ModifiersState::empty(),
            dialogs: Dialogs::new(display.window.clone()),
            news: News::default(),
            actions: Vec::new(),
        };
        let mut viewer = Self {
            work,
            tabs: Tabs::default(),
            is_panel_hidden: false,
            room: egui::Rect::NOTHING,
            inspector: None,
            overlay: Overlay::new(&display),
            display,
            governor: Governor::default(),
            enlarger: None,
            patches: PatchList::default(),
            frozen: None,
            dropped: Vec::new(),
            mouse: Default::default(),
            is_focused: false,
            recovery,
            offers: Vec::new(),
            is_quitting: false,
            clock: 0.0,
            select_ms: 0.0,
            last_frame: None,
            title: String::new(),
        };
        viewer.settle_in();
        if let Some(track) = track {
            viewer.tabs.show(Task::Film);
            viewer.tabs.film.follow(track, &mut viewer.work);
            // They can be made again from the same command.
            viewer.work.stage.scene.give_up_keys();
        }
        Ok(viewer)
    }

    pub fn handle(&mut self, event: &WindowEvent) -> Result<Flow> {
        self.overlay.feed(&self.display.window, event);
        match *event {
            WindowEvent::Destroyed => return Ok(Flow::Quit),
            WindowEvent::CloseRequested => self.is_quitting = true,
            WindowEvent::RedrawRequested => {
                self.frame()?;
                self.display.window.request_redraw();
            }
            WindowEvent::KeyboardInput { ref event, is_synthetic: false, .. } => self.key(event),
            WindowEvent::ModifiersChanged(keys) => self.work.modifiers = keys.state(),
            WindowEvent::Focused(true) => self.is_focused = true,
            WindowEvent::Focused(false) => {
                self.is_focused = false;
                self.work.pilot.release_all();
                self.let_go();
            }
            WindowEvent::MouseInput { state, button, .. } => self.mouse_button(button, state.is_pressed()),
            WindowEvent::CursorMoved { position, .. } => {
                // There may be a thousand a second, so what they change is copied with the next frame.
                self.move_cursor(DVec2::new(position.x, position.y));
                return Ok(Flow::Continue);
            }
            WindowEvent::CursorLeft { .. } => self.mouse.is_inside = false,
            WindowEvent::MouseWheel { delta, .. } => self.turn_wheel(delta),
            WindowEvent::DroppedFile(ref path) => self.dropped.push(path.clone()),
            _ => {}
        }
        self.is_quitting = self.is_quitting && !self.tabs.film.warn_of_quitting(&mut self.work);
        self.keep_recovery_copy();
        Ok(if self.is_quitting && self.work.stage.unsaved().is_none() { Flow::Quit } else { Flow::Continue })
    }

    /// Why handling an event has panicked.
    pub fn failure(&self) -> anyhow::Error {
        self.display.errors.check_not_lost().map_or_else(Into::into, |()| anyhow!("the window stopped unexpectedly"))
    }

    pub fn close(mut self) {
        self.keep_recovery_copy();
        self.recovery.close();
        self.tabs.film.save_recording(&mut self.work);
    }
}
