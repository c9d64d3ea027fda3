//! Turns the window's events into frames.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use escarp::glam::{DVec2, UVec2};
use escarp::{CameraPath, DebugView, DrawCounters, PatchList, Pose, Terrain, View, World, wgpu};
use winit::event::{KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::event_loop::ActiveEventLoop;
use winit::keyboard::{KeyCode, PhysicalKey};

use super::display::Display;
use super::editor::{Answer, Editor, ask_about_edits};
use super::overlay::Overlay;
use super::panel::{self, Panel};
use super::pilot::{Mode, Pilot};
use super::stage::{Change, Scene, Stage};
use crate::files;
use crate::scene::SceneArgs;

/// A longer stall than this, in seconds, does not fling the camera.
const LONGEST_STEP: f64 = 0.25;
const RECORD_EVERY: f64 = 0.2;
/// How long to wait when there is nothing to draw in.
const NAP: Duration = Duration::from_millis(30);
const PIXELS_A_NOTCH: f64 = 40.0;

pub enum Flow {
    Continue,
    Quit,
}

/// What both a key and a button can ask for.
#[derive(Clone, Copy)]
pub enum Action {
    Freeze,
    Screenshot,
    Record,
    Save,
    Undo,
    Redo,
    Answer(Answer),
}

pub struct Viewer {
    stage: Stage,
    pilot: Pilot,
    panel: Panel,
    editor: Editor,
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
    started: Instant,
    last_frame: Instant,
    title: String,
}

impl Viewer {
    pub fn open(event_loop: &ActiveEventLoop, args: SceneArgs, world: World, terrain: Terrain) -> Result<Self> {
        let display = Display::open(event_loop, args.size)?;
        let scene = Scene::new(&display.gpu, display.format, args, world, terrain)?;
        display.window.request_redraw();
        Ok(Self {
            pilot: Pilot::new(&scene.terrain),
            stage: Stage::new(&display.gpu, display.format, scene),
            panel: Panel::default(),
            editor: Editor::default(),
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
            started: Instant::now(),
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
                event: KeyEvent { physical_key: PhysicalKey::Code(key), state, repeat: false, .. },
                is_synthetic: false,
                ..
            } => match state.is_pressed() {
                true if ours => self.press(key),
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
                let is_down = state.is_pressed() && ours;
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

    fn act(&mut self, action: Action) {
        match action {
            Action::Freeze => self.frozen = self.frozen.xor(self.view),
            Action::Record if self.recording.is_some() => self.stop_recording(),
            Action::Record => self.recording = Some((Instant::now(), vec![self.pose_at(0.0)])),
            Action::Screenshot => {
                let path = files::unused_name("escarp-screenshot", "png");
                let saved = self.screenshot(&path);
                self.report(saved.map(|()| format!("Saved {}", path.display())));
            }
            Action::Undo | Action::Redo => {
                if let Err(error) = self.editor.retrace(&self.stage.scene.terrain, matches!(action, Action::Redo)) {
                    self.report(Err(error));
                }
            }
            Action::Answer(Answer::Save) => self.save_edits(),
            Action::Answer(Answer::Discard) => self.stage.scene.saved_revision = self.stage.scene.terrain.revision(),
            Action::Answer(Answer::Cancel) => {
                self.is_quitting = false;
                self.stage.cancel();
            }
            Action::Save => {
                if self.stage.scene.has_unsaved_edits()
                    || self.stage.scene.world.edits.iter().any(|path| !path.exists())
                {
                    self.save_edits();
                }
                // Trying a preset on a world must not cost it its own layers.
                let own = self.stage.scene.world_file().filter(|_| !self.stage.scene.args.source.replaces_layers());
                let path = own.cloned().unwrap_or_else(|| files::unused_name("escarp-world", "toml"));
                let saved = self.stage.save(&path);
                self.report(saved.map(|()| format!("Saved {}", path.display())));
            }
        }
    }

    fn save_edits(&mut self) {
        let saved = self.stage.scene.save_edits();
        self.report(saved.map(|path| format!("Saved {}", path.display())));
    }

    /// For when the window has gone with no chance to ask. The edits go to a new file, and replace nothing.
    pub fn rescue_edits(&mut self) {
        if self.stage.scene.has_unsaved_edits() {
            (self.stage.scene.world.edits, self.stage.scene.args.source.edits) = (None, None);
            self.save_edits();
        }
    }

    pub fn stop_recording(&mut self) {
        let Some((since, mut poses)) = self.recording.take() else { return };
        // The path ends where the camera is, and takes no shorter a step to get there than elsewhere.
        let latest = poses.last().and_then(|pose| pose.time).unwrap_or(0.0);
        poses.push(self.pose_at(since.elapsed().as_secs_f64().max(latest + RECORD_EVERY)));
        let path = files::unused_name("escarp-path", "json");
        let saved = CameraPath { fov_y_deg: CameraPath::DEFAULT_FOV, poses }.save(&path);
        self.report(saved.map(|()| format!("Saved {}", path.display())).map_err(Into::into));
    }

    fn pose_at(&self, time: f64) -> Pose {
        Pose { time: Some(time), ..self.pilot.pose() }
    }

    fn report(&mut self, news: Result<String>) {
        self.panel.message = news.map_or_else(|error| (format!("{error:#}"), true), |news| (news, false));
        match &self.panel.message {
            (problem, true) => eprintln!("escarp: {problem}"),
            (news, false) => println!("{news}"),
        }
    }

    fn frame(&mut self) -> Result<()> {
        self.follow_files();
        let Some(texture) = self.display.acquire()? else {
            std::thread::sleep(NAP);
            return Ok(());
        };
        let seconds = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed().as_secs_f64();
        let Scene { args, terrain, populace, tour, .. } = &mut self.stage.scene;
        self.pilot.advance(seconds.min(LONGEST_STEP), terrain, tour);
        if let Some((since, poses)) = &mut self.recording {
            let time = since.elapsed().as_secs_f64();
            if poses.last().is_none_or(|last| last.time < Some(time - RECORD_EVERY)) {
                poses.push(Pose { time: Some(time), ..self.pilot.pose() });
            }
        }

        let size = UVec2::new(texture.texture.width(), texture.texture.height());
        let view = populace.fit(terrain, self.pilot.pose().view(CameraPath::DEFAULT_FOV, size)?);
        let edited = self.editor.advance(terrain, &view, self.cursor, seconds.min(LONGEST_STEP) as f32);
        terrain.settings = args.drawing.settings();
        let selecting = Instant::now();
        terrain.select(self.frozen.as_ref().unwrap_or(&view), &mut self.patches);
        let select_ms = selecting.elapsed().as_secs_f64() * 1e3;
        let problems = terrain.take_errors().into_iter().map(Into::into).chain(edited.err());
        problems.for_each(|problem| self.report(Err(problem)));
        if self.view.replace(view).is_some() {
            self.panel.plot(seconds * 1e3);
        }

        let target = texture.texture.create_view(&Default::default());
        let drawn = self.draw(&view, &target).unwrap_or_else(|error| {
            // The settings asked for too much, and the panel is still there to undo them.
            self.panel.message = (format!("{error:#}"), true);
            DrawCounters::default()
        });
        let (frozen, recording, is_asking) = (self.frozen.is_some(), self.recording.is_some(), self.is_asking());
        let (frame, mut action) = (panel::Frame { patches: &self.patches, drawn, select_ms, frozen, recording }, None);
        self.overlay.draw(&self.display, &target, |context| {
            action = self.panel.show(context, &frame, &mut self.stage, &mut self.pilot, &mut self.editor).or(action);
            self.editor.outline(context, &self.stage.scene.terrain, &view);
            action = is_asking.then(|| ask_about_edits(context)).flatten().map(Action::Answer).or(action);
        });
        self.display.present(texture);
        action.into_iter().for_each(|action| self.act(action));

        let doing: Vec<_> = [self.pilot.mode.name()].into_iter().chain(self.editor.tool_name()).collect();
        let unsaved = if self.stage.scene.has_unsaved_edits() { "*" } else { "" };
        let title = format!("Escarp: {}{unsaved} ({})", self.stage.scene.name(), doing.join(", "));
        if title != self.title {
            self.display.window.set_title(&title);
            self.title = title;
        }
        Ok(())
    }

    /// Opens what was dropped on the window, and takes up whatever has loaded.
    fn follow_files(&mut self) {
        if !self.dropped.is_empty()
            && let Err(error) = self.stage.open(std::mem::take(&mut self.dropped))
        {
            self.report(Err(error));
        }
        match self.stage.update() {
            Some(Change::Opened) => {
                (self.pilot, self.frozen, self.editor) =
                    (Pilot::new(&self.stage.scene.terrain), None, Editor::default());
                let assumptions =
                    self.stage.scene.terrain.assumptions().iter().map(|assumption| format!("\n{assumption}"));
                self.report(Ok(format!("Opened {}{}", self.stage.scene.name(), assumptions.collect::<String>())));
            }
            Some(Change::Reloaded) => self.report(Ok(format!("Reloaded {}", self.stage.scene.name()))),
            Some(Change::Failed(error)) => self.report(Err(error)),
            None => {}
        }
    }

    fn draw(&mut self, view: &View, target: &wgpu::TextureView) -> Result<DrawCounters> {
        let (Scene { args, world, populace, compositor, .. }, gpu) = (&mut self.stage.scene, &self.display.gpu);
        compositor.set_look(args.look(world))?;
        compositor.set_time(self.started.elapsed().as_secs_f64());
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let seen = populace.see(&mut self.patches);
        let draw = compositor.draw_populated(&mut encoder, &self.patches, seen, view, target)?;
        gpu.queue.submit([encoder.finish()]);
        Ok(draw.counters)
    }

    /// Draws the last frame again without the panel, since a swap chain cannot always be read.
    fn screenshot(&mut self, path: &std::path::Path) -> Result<()> {
        let view = anyhow::Context::context(self.view, "nothing has been drawn yet")?;
        let target = self.display.gpu.readable_target(view.size, self.display.format);
        self.draw(&view, &target)?;
        let mut pixels: Vec<[u8; 4]> = self.display.gpu.read(target.texture())?;
        if self.display.format.remove_srgb_suffix() == wgpu::TextureFormat::Bgra8Unorm {
            pixels.iter_mut().for_each(|pixel| pixel.swap(0, 2));
        }
        files::write_png(path, view.size, &pixels)
    }
}
