//! Turns the window's events into frames.

mod actions;
mod frame;

use std::path::PathBuf;
use std::time::Instant;

pub use actions::Action;
use anyhow::Result;
use escarp::glam::DVec2;
use escarp::{DebugView, PatchList, Pose, Terrain, View, World};
use winit::event::{KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::event_loop::ActiveEventLoop;
use winit::keyboard::{KeyCode, PhysicalKey};

use super::display::Display;
use super::editor::{Answer, Editor};
use super::inspector::Inspector;
use super::overlay::Overlay;
use super::panel::Panel;
use super::pilot::{Mode, Pilot};
use super::stage::{Scene, Stage};
use crate::scene::SceneArgs;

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
    patches: PatchList,
    /// The view that patches are selected for, while it is not the camera's.
    frozen: Option<View>,
    /// The camera's view in the last frame.
    view: Option<View>,
    recording: Option<(Instant, Vec<Pose>)>,
    dropped: Vec<PathBuf>,
    cursor: DVec2,
    dragging: bool,
    command_key: bool,
    /// The user has asked to quit, which waits while there are unsaved edits.
    is_quitting: bool,
    /// Seconds, for the clouds and the waves.
    clock: f64,
    select_ms: f64,
    last_frame: Instant,
    title: String,
}

impl Viewer {
    pub fn open(event_loop: &ActiveEventLoop, args: SceneArgs, world: World, terrain: Terrain) -> Result<Self> {
        let display = Display::open(event_loop, args.size)?;
        let scene = Scene::new(&display.gpu, display.format, args, world, terrain)?;
        display.window.request_redraw();
        Ok(Self {
            pilot: Pilot::new(&scene.terrain, &scene.tour),
            stage: Stage::new(&display.gpu, display.format, scene),
            panel: Panel::default(),
            editor: Editor::default(),
            inspector: None,
            overlay: Overlay::new(&display),
            display,
            patches: PatchList::default(),
            frozen: None,
            view: None,
            recording: None,
            dropped: Vec::new(),
            cursor: DVec2::ZERO,
            dragging: false,
            command_key: false,
            is_quitting: false,
            clock: 0.0,
            select_ms: 0.0,
            last_frame: Instant::now(),
            title: String::new(),
        })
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
            WindowEvent::KeyboardInput {
                event: KeyEvent { physical_key: PhysicalKey::Code(key), state, repeat, .. },
                is_synthetic: false,
                ..
            } => match state.is_pressed() {
                true if ours && self.inspector.as_mut().is_some_and(|inspector| inspector.press(key)) => {}
                true if ours && !repeat => self.press(key),
                true => {}
                false => self.pilot.release(key),
            },
            WindowEvent::ModifiersChanged(keys) => {
                self.command_key = keys.state().control_key() || keys.state().super_key()
            }
            WindowEvent::Focused(false) => {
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
        Ok(if self.is_quitting && !self.stage.scene.has_unsaved_edits() { Flow::Quit } else { Flow::Continue })
    }

    fn is_asking(&self) -> bool {
        self.is_quitting || self.stage.is_held_back()
    }

    fn press(&mut self, key: KeyCode) {
        match key {
            KeyCode::Enter if self.is_asking() => self.act(Action::Answer(Answer::Save)),
            KeyCode::KeyD if self.is_asking() => self.act(Action::Answer(Answer::Discard)),
            KeyCode::Escape if self.is_asking() => self.act(Action::Answer(Answer::Cancel)),
            KeyCode::Escape => self.is_quitting = true,
            KeyCode::KeyZ if self.command_key => self.act(Action::Undo),
            KeyCode::KeyY if self.command_key => self.act(Action::Redo),
            KeyCode::KeyB => {
                self.pilot.take_over();
                self.editor.next_tool();
            }
            KeyCode::KeyS if self.command_key => self.act(Action::Save),
            KeyCode::KeyG => self.act(Action::Freeze),
            KeyCode::KeyI => self.act(Action::Inspect),
            KeyCode::KeyP => self.act(Action::Screenshot),
            KeyCode::KeyR => self.act(Action::Record),
            KeyCode::KeyF => self.pilot.mode = if self.pilot.mode == Mode::Walk { Mode::Fly } else { Mode::Walk },
            KeyCode::KeyT => self.pilot.mode = Mode::Tour,
            KeyCode::KeyH => self.panel.hidden ^= true,
            KeyCode::KeyV => {
                let view = &mut self.stage.scene.args.drawing.debug_view;
                *view = DebugView::ALL.get(view.map_or(0, |view| view as usize + 1)).copied();
            }
            _ => self.pilot.press(key),
        }
    }

    fn report(&mut self, news: Result<String>) {
        self.panel.message = news.map_or_else(|error| (format!("{error:#}"), true), |news| (news, false));
        match &self.panel.message {
            (problem, true) => eprintln!("escarp: {problem}"),
            (news, false) => drop(crate::files::say(news)),
        }
    }
}
