//! One frame of the window.

use std::time::{Duration, Instant};

use anyhow::Result;
use escarp::glam::UVec2;
use escarp::{DrawCounters, View, wgpu};

use super::{Action, Viewer};
use crate::window::canvas::Canvas;
use crate::window::enlarger::Enlarger;
use crate::window::governor::{Governor, Quality};
use crate::window::inspector::{Inputs, Inspector, Outcome, show_picture};
use crate::window::measure::{FrameFacts, show_legend};
use crate::window::panel;
use crate::window::scene::Scene;
use crate::window::tabs::Task;
use crate::window::viewport::Viewport;

/// A longer stall than this, in seconds, does not fling the camera.
const LONGEST_STEP: f64 = 0.25;
/// How long to wait when there is nothing to draw in, or a video wants the GPU.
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
                self.work.stage.scene.compositor.set_timing(self.tabs.measure.wants_times());
                self.draw_governed(&view, &target)
            }
        };
        let drawn = self.display.errors.check().map_err(Into::into).and(drawn).unwrap_or_else(|error| {
            // The settings asked for too much, and the panel is still there to undo them.
            self.work.news.fail_quietly(&error);
            DrawCounters::default()
        });
        self.display.errors.check_not_lost()?;
        self.draw_panels(&target, drawn);
        self.display.present(texture);
        std::mem::take(&mut self.work.actions).into_iter().for_each(|action| self.act(action));
        self.retitle();
        if self.tabs.film.is_rendering() {
            std::thread::sleep(NAP);
        }
        Ok(())
    }

    /// Moves the camera, the clock and the tabs, unless the frame is paused. Returns the camera's view.
    fn advance(&mut self, window: UVec2) -> Result<View> {
        profiling::scope!("move and edit");
        let seconds = self.last_frame.replace(Instant::now()).map_or(0.0, |last| last.elapsed().as_secs_f64());
        let (step, is_running) = (seconds.min(LONGEST_STEP), self.inspector.is_none());
        self.work.viewport = Viewport::new(window, self.room, self.overlay.pixels_per_point(), self.film_size());
        let Scene { args, terrain, populace, tour, .. } = &mut self.work.stage.scene;
        terrain.settings = args.drawing.settings();
        if is_running {
            self.clock += seconds;
            self.work.pilot.advance_among(step, terrain, tour, &populace.population);
        }
        let view = populace.fit(terrain, self.tabs.film.view(self.work.pilot.pose(), self.work.viewport.size)?);
        terrain.take_errors().into_iter().for_each(|error| self.work.news.fail(error));
        self.work.view = view;
        self.locate_cursor();
        if is_running {
            Task::ALL.into_iter().for_each(|task| self.tabs.of(task).advance(step, &mut self.work));
        }
        if is_running && seconds > 0.0 {
            self.tabs.measure.counters.plot(seconds * 1e3);
            self.govern(seconds);
        }
        Ok(view)
    }

    /// The video's, while the scene is framed as that will be.
    pub(super) fn film_size(&self) -> Option<UVec2> {
        (self.tabs.task() == Task::Film && self.inspector.is_none()).then(|| self.tabs.film.size())
    }

    /// Tells the governor how many `seconds` the last frame took.
    fn govern(&mut self, seconds: f64) {
        // A desktop may hold back the frames of a window that is not in use, however fast its GPU.
        let is_telling = self.is_focused || self.display.is_software;
        if self.tabs.measure.keeps_detail {
            self.governor = Governor::default();
        } else if is_telling {
            self.governor.observe(seconds);
        }
    }

    pub(super) fn select(&mut self, view: &View, quality: Quality) {
        let (started, view) = (Instant::now(), quality.applied_to(self.frozen.as_ref().unwrap_or(view)));
        self.work.stage.scene.terrain.select(&view, &mut self.patches);
        self.work.stage.scene.populace.set_plant_detail(quality.plant_detail());
        self.select_ms = started.elapsed().as_secs_f64() * 1e3;
    }

    fn draw_governed(&mut self, view: &View, target: &wgpu::TextureView) -> Result<DrawCounters> {
        let (quality, is_letterboxed) = (self.governor.quality, self.work.viewport.is_letterboxed);
        self.select(view, quality);
        if !quality.is_lowered() && !is_letterboxed {
            self.enlarger = None;
            return self.draw(view, target);
        }
        let view = quality.applied_to(view);
        let enlarger = Enlarger::kept(&mut self.enlarger, &self.display.gpu, view.size, self.display.format);
        let picture = enlarger.picture.clone();
        let drawn = self.draw(&view, &picture)?;
        // A letterboxed picture is painted with the panels.
        self.enlarger.iter().filter(|_| !is_letterboxed).for_each(|enlarger| enlarger.show(&self.display.gpu, target));
        Ok(drawn)
    }

    pub(super) fn draw(&mut self, view: &View, target: &wgpu::TextureView) -> Result<DrawCounters> {
        profiling::scope!("draw");
        let look = self.tabs.film.look(&self.work);
        let (Scene { args, world, terrain, populace, compositor, .. }, gpu) =
            (&mut self.work.stage.scene, &self.display.gpu);
        compositor.set_look(look)?;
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
        let (terrain, gpu) = (self.work.terrain(), self.display.gpu.clone());
        let (look, revision) = (self.tabs.film.look(&self.work), terrain.revision());
        if inspector.follow(Inputs { views: (*view, self.frozen), settings: terrain.settings, look, revision }) {
            self.select(view, Quality::default());
        }
        inspector.draw(&gpu, target, |step, picture| {
            self.work.stage.scene.compositor.set_timing(true);
            self.work.stage.scene.compositor.inspect(Some(step));
            let counters = self.draw(view, picture)?;
            gpu.finish()?;
            let compositor = &self.work.stage.scene.compositor;
            Ok(Outcome { counters, passes: compositor.passes().into(), times: compositor.pass_times() })
        })
    }

    fn draw_panels(&mut self, target: &wgpu::TextureView, drawn: DrawCounters) {
        profiling::scope!("panels");
        let (quality, is_frozen) = (self.governor.quality, self.frozen.is_some());
        let facts = FrameFacts { drawn, select_ms: self.select_ms, quality, is_frozen };
        self.tabs.measure.counters.record(&self.patches, facts);
        let question = self.question();
        let paused = self.inspector.as_ref().and_then(Inspector::picture);
        let letterboxed = self.enlarger.as_ref().filter(|_| self.work.viewport.is_letterboxed);
        let picture =
            self.overlay.set_picture(&self.display.gpu, paused.or(letterboxed.map(|it| it.picture.texture())));
        let Self { work, tabs, inspector, room, .. } = self;
        self.overlay.draw(&self.display, target, |ui| {
            *room = if self.is_panel_hidden { ui.max_rect() } else { panel::show(ui, tabs, inspector.as_mut(), work) };
            let context = ui.ctx();
            picture.inspect(|&picture| show_picture(context, picture, *room));
            if inspector.is_none() {
                tabs.shown().draw_over(&Canvas::new(context, *room, work.view, work.viewport.corner), work);
            }
            work.stage.scene.args.drawing.debug_view.inspect(|&view| show_legend(context, *room, view));
            work.news.show(context, *room);
            work.dialogs.show(context);
            work.actions.extend(question.and_then(|question| question.ask(context)).map(Action::Answer));
        });
    }

    fn retitle(&mut self) {
        let tool = self.tabs.edit.tool_name();
        let doing: Vec<_> = [self.work.pilot.mode.name()].into_iter().chain(tool.as_deref()).collect();
        let doing = self.inspector.as_ref().map_or_else(|| doing.join(", "), Inspector::place);
        let unsaved = if self.work.stage.unsaved().is_some() { "*" } else { "" };
        let title = format!("Escarp: {}{unsaved} ({doing})", self.work.stage.scene.name());
        if title != self.title {
            self.display.window.set_title(&title);
            self.title = title;
        }
    }
}
