//! One frame of the window.

use std::time::{Duration, Instant};

use anyhow::Result;
use escarp::glam::UVec2;
use escarp::{CameraPath, DrawCounters, Pilot, View, wgpu};

use super::{Action, Viewer};
use crate::window::editor::Editor;
use crate::window::enlarger::Enlarger;
use crate::window::governor::{Governor, Quality};
use crate::window::inspector::{Inputs, Inspector, Outcome, show_picture};
use crate::window::panel;
use crate::window::scene::Scene;
use crate::window::stage::Change;

/// A longer stall than this, in seconds, does not fling the camera.
const LONGEST_STEP: f64 = 0.25;
/// How long to wait when there is nothing to draw in.
const NAP: Duration = Duration::from_millis(30);

impl Viewer {
    pub(super) fn frame(&mut self) -> Result<()> {
        profiling::finish_frame!();
        self.overlay.gather_input(&self.display.window);
        self.follow_files();
        self.display.errors.check_not_lost()?;
        let Some(texture) = self.display.acquire()? else {
            std::thread::sleep(NAP);
            return Ok(());
        };
        let view = self.advance(UVec2::new(texture.texture.width(), texture.texture.height()))?;
        let target = texture.texture.create_view(&Default::default());
        let drawn = match self.inspector.take() {
            Some(mut inspector) => {
                let drawn = self.draw_paused(&mut inspector, &view, &target);
                self.inspector = Some(inspector);
                drawn
            }
            None => {
                self.stage.scene.compositor.set_timing(self.panel.wants_times);
                self.draw_governed(&view, &target)
            }
        };
        let drawn = self.display.errors.check().map_err(Into::into).and(drawn).unwrap_or_else(|error| {
            // The settings asked for too much, and the panel is still there to undo them.
            self.panel.message = (format!("{error:#}"), true);
            DrawCounters::default()
        });
        self.display.errors.check_not_lost()?;
        let action = self.draw_panels(&view, &target, drawn);
        self.display.present(texture);
        action.into_iter().for_each(|action| self.act(action));
        self.retitle();
        Ok(())
    }

    /// Moves the camera, the clock and any brush, unless the frame is paused. Returns the camera's view.
    fn advance(&mut self, size: UVec2) -> Result<View> {
        profiling::scope!("move and edit");
        let seconds = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed().as_secs_f64();
        let (step, is_running) = (seconds.min(LONGEST_STEP), self.inspector.is_none());
        let Scene { args, terrain, populace, tour, .. } = &mut self.stage.scene;
        terrain.settings = args.drawing.settings();
        if is_running {
            self.clock += seconds;
            self.pilot.advance(step, terrain, tour);
        }
        let view = populace.fit(terrain, self.pilot.pose().view(CameraPath::DEFAULT_FOV, size)?);
        let edited = if is_running { self.editor.advance(terrain, &view, self.cursor, step as f32) } else { Ok(()) };
        let problems = terrain.take_errors().into_iter().map(Into::into).chain(edited.err());
        problems.for_each(|problem| self.report(Err(problem)));
        self.keep_recording();
        if self.view.replace(view).is_some() && is_running {
            self.panel.plot(seconds * 1e3);
            self.govern(seconds);
        }
        Ok(view)
    }

    /// Tells the governor how many `seconds` the last frame took.
    fn govern(&mut self, seconds: f64) {
        // A desktop may hold back the frames of a window that is not in use, however fast its GPU.
        let is_telling = self.is_focused || self.display.is_software;
        if self.panel.keeps_detail {
            self.governor = Governor::default();
        } else if is_telling {
            self.governor.observe(seconds);
        }
    }

    pub(super) fn select(&mut self, view: &View, quality: Quality) {
        let (started, view) = (Instant::now(), quality.applied_to(self.frozen.as_ref().unwrap_or(view)));
        self.stage.scene.terrain.select(&view, &mut self.patches);
        self.stage.scene.populace.set_plant_detail(quality.plant_detail());
        self.select_ms = started.elapsed().as_secs_f64() * 1e3;
    }

    fn draw_governed(&mut self, view: &View, target: &wgpu::TextureView) -> Result<DrawCounters> {
        let quality = self.governor.quality;
        self.select(view, quality);
        if !quality.is_lowered() {
            self.enlarger = None;
            return self.draw(view, target);
        }
        let view = quality.applied_to(view);
        let enlarger = Enlarger::kept(&mut self.enlarger, &self.display.gpu, view.size, self.display.format);
        let picture = enlarger.picture.clone();
        let drawn = self.draw(&view, &picture)?;
        self.enlarger.iter().for_each(|enlarger| enlarger.show(&self.display.gpu, target));
        Ok(drawn)
    }

    pub(super) fn draw(&mut self, view: &View, target: &wgpu::TextureView) -> Result<DrawCounters> {
        profiling::scope!("draw");
        let (Scene { args, world, terrain, populace, compositor, .. }, gpu) =
            (&mut self.stage.scene, &self.display.gpu);
        compositor.set_look(args.look(world, Some(terrain)))?;
        compositor.set_time(self.clock);
        populace.suit(world, terrain, args.drawing.shading)?;
        let mut encoder = gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("frame") });
        let seen = populace.see(&mut self.patches);
        let draw = compositor.draw_populated(&mut encoder, &self.patches, seen, view, target)?;
        gpu.queue.submit([encoder.finish()]);
        Ok(draw.counters)
    }

    fn draw_paused(
        &mut self,
        inspector: &mut Inspector,
        view: &View,
        target: &wgpu::TextureView,
    ) -> Result<DrawCounters> {
        let (Scene { args, world, terrain, .. }, gpu) = (&self.stage.scene, self.display.gpu.clone());
        let (look, revision) = (args.look(world, Some(terrain)), terrain.revision());
        if inspector.follow(Inputs { views: (*view, self.frozen), settings: terrain.settings, look, revision }) {
            self.select(view, Quality::default());
        }
        inspector.draw(&gpu, target, |step, picture| {
            self.stage.scene.compositor.set_timing(true);
            self.stage.scene.compositor.inspect(Some(step));
            let counters = self.draw(view, picture)?;
            gpu.finish()?;
            let compositor = &self.stage.scene.compositor;
            Ok(Outcome { counters, passes: compositor.passes().into(), times: compositor.pass_times() })
        })
    }

    /// Returns what their buttons ask for.
    fn draw_panels(&mut self, view: &View, target: &wgpu::TextureView, drawn: DrawCounters) -> Option<Action> {
        profiling::scope!("panels");
        let frame = panel::Frame {
            patches: &self.patches,
            drawn,
            select_ms: self.select_ms,
            quality: self.governor.quality,
            frozen: self.frozen.is_some(),
            recording: self.recording.is_some(),
            paused: self.inspector.is_some(),
            has_timestamps: self.display.gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY),
        };
        let (question, mut action) = (self.question(), None);
        let picture = self.overlay.set_picture(&self.display.gpu, self.inspector.as_ref().and_then(Inspector::picture));
        self.overlay.draw(&self.display, target, |context| {
            let tools = (&mut self.pilot, &mut self.editor, self.inspector.as_mut());
            action = self.panel.show(context, &frame, &mut self.stage, tools).or(action);
            match picture {
                Some(picture) => show_picture(context, picture, self.panel.right),
                None => self.editor.outline(context, &self.stage.scene.terrain, view),
            }
            action = question.and_then(|question| question.ask(context)).map(Action::Answer).or(action);
        });
        action
    }

    fn retitle(&mut self) {
        let doing: Vec<_> = [self.pilot.mode.name()].into_iter().chain(self.editor.tool_name()).collect();
        let doing = self.inspector.as_ref().map_or_else(|| doing.join(", "), Inspector::place);
        let unsaved = if self.stage.unsaved().is_some() { "*" } else { "" };
        let title = format!("Escarp: {}{unsaved} ({doing})", self.stage.scene.name());
        if title != self.title {
            self.display.window.set_title(&title);
            self.title = title;
        }
    }

    /// Opens what was dropped on the window, and takes up whatever has loaded.
    fn follow_files(&mut self) {
        if !self.dropped.is_empty()
            && let Err(error) = self.stage.open(std::mem::take(&mut self.dropped))
        {
            self.report(Err(error));
        }
        let change = self.stage.update();
        self.inspector.iter_mut().filter(|_| change.is_some()).for_each(Inspector::forget);
        match change {
            Some(Change::Opened) => {
                (self.pilot, self.frozen, self.editor) =
                    (Pilot::new(&self.stage.scene.terrain, &self.stage.scene.tour), None, Editor::default());
                self.report(Ok(format!("Opened {}{}", self.stage.scene.name(), self.stage.scene.notes())));
                self.look_for_lost_work();
            }
            Some(Change::Reloaded) => {
                self.report(Ok(format!("Reloaded {}{}", self.stage.scene.name(), self.stage.scene.notes())))
            }
            Some(Change::Failed(error)) => self.report(Err(error)),
            None => {}
        }
    }
}
