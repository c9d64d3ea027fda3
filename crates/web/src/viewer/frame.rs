//! One frame, and when none is needed.

use std::sync::{Arc, Weak};

use escarp::glam::Vec3Swizzles;
use escarp::governor::{Governor, Quality};
use escarp::tiles::Pyramid;
use escarp::{CameraPath, PilotMode, Pose, Settings, Shading, View, wgpu};
use wasm_bindgen::prelude::*;

use super::{Options, Viewer, look};
use crate::problem::Problem;
use crate::source::Source;

/// A longer stall than this, in seconds, does not fling the camera.
const LONGEST_STEP: f64 = 0.25;
/// A view has settled when nothing has changed for this many seconds, and frames. That lets its tiles be planned for.
const QUIET_SECONDS: f64 = 0.3;
const QUIET_FRAMES: u32 = 2;

/// What a picture depends on, besides the clock.
#[derive(PartialEq)]
struct Inputs {
    pose: Pose,
    options: Options,
    settings: Settings,
    has_moved: bool,
}

/// How long nothing has changed for.
#[derive(Default)]
pub(super) struct Rest {
    inputs: Option<Inputs>,
    tiles: Weak<Pyramid>,
    since: f64,
    frames: u32,
    /// Whether it is at full quality in spite of the governor, to load all that its last picture needs.
    is_sharpening: bool,
    /// Whether a frame has been drawn that more would not better.
    is_settled: bool,
}

#[wasm_bindgen]
impl Viewer {
    /// Moves on to `now`, in seconds, and draws a frame, unless the GPU is behind or the picture would be the same.
    pub fn frame(&mut self, now: f64) -> Result<(), Problem> {
        self.screen.check()?;
        if self.screen.is_busy() {
            return Ok(());
        }
        let seconds = self.last_frame.replace(now).map(|last| now - last);
        let step = seconds.unwrap_or(0.0).min(LONGEST_STEP);
        self.move_camera(step);
        let is_quiet = self.notice_changes(now);

        if self.is_animated() {
            self.clock += step;
        } else if is_quiet && self.quality().is_lowered() {
            self.rest = Rest { is_sharpening: true, since: now, frames: 0, ..std::mem::take(&mut self.rest) };
            return Ok(());
        } else if is_quiet {
            // Nothing moves by itself, so one complete picture is the last.
            let is_drawn = self.rest.is_settled || self.draw(true)?.is_some();
            self.rest.is_settled = is_drawn;
            return Ok(());
        }
        match seconds {
            _ if self.options.keeps_detail => self.governor = Governor::default(),
            Some(seconds) if !self.rest.is_sharpening => self.governor.observe(seconds),
            _ => {}
        }
        let pending = self.draw(false)?;
        self.rest.is_settled |= is_quiet && pending == Some(0);
        self.rest.frames = self.rest.frames.saturating_add(1);
        Ok(())
    }

    /// Says that frames will stop for a while.
    pub fn pause(&mut self) {
        self.last_frame = None;
    }

    /// Whether the canvas shows the view with all its detail.
    #[wasm_bindgen(js_name = isSettled)]
    pub fn is_settled(&self) -> bool {
        self.rest.is_settled && self.is_unchanged() && (self.is_animated() || self.screen.unfinished() == 0)
    }
}

impl Viewer {
    fn move_camera(&mut self, seconds: f64) {
        if let Some(pose) = self.placed {
            self.pilot.set_pose(pose);
        }
        self.has_moved |= self.pilot.mode == PilotMode::Tour;
        self.pilot.advance_among(seconds, &self.source.terrain, &self.source.tour, &self.source.population);
        // A key or a stick may have been held since before it was placed.
        self.placed.take_if(|placed| placed.eye.xz() != self.pilot.pose().eye.xz());
    }

    fn is_animated(&self) -> bool {
        self.source.shading == Shading::Full && !self.options.is_still
    }

    fn quality(&self) -> Quality {
        if self.rest.is_sharpening { Quality::default() } else { self.governor.quality }
    }

    fn inputs(&self) -> Option<Inputs> {
        let settings = self.source.terrain.settings;
        Some(Inputs { pose: self.pilot.pose(), options: self.options, settings, has_moved: self.has_moved })
    }

    fn is_unchanged(&self) -> bool {
        self.rest.inputs == self.inputs() && self.rest.tiles.as_ptr() == Arc::as_ptr(&self.source.terrain.snapshot())
    }

    /// Says whether nothing has changed for a while, and no tile is on its way.
    fn notice_changes(&mut self, now: f64) -> bool {
        if !self.is_unchanged() {
            let tiles = Arc::downgrade(&self.source.terrain.snapshot());
            let is_sharpening = self.rest.is_sharpening && self.rest.inputs == self.inputs();
            self.rest = Rest { inputs: self.inputs(), tiles, since: now, is_sharpening, ..Rest::default() };
        }
        let has_tiles = self.progress() == 1.0;
        has_tiles && now - self.rest.since >= QUIET_SECONDS && self.rest.frames >= QUIET_FRAMES
    }

    /// Returns how much the picture still lacks, unless there was nothing to draw in.
    fn draw(&mut self, is_complete: bool) -> Result<Option<u32>, Problem> {
        let quality = self.quality();
        let view = quality.applied_to(&self.view()?);
        let Some(texture) = self.screen.acquire(view.size) else { return Ok(None) };
        self.compositor.set_look(look(&self.source, self.options.hour))?;
        self.compositor.set_time(self.clock);

        self.select(&view, is_complete);
        let population = &mut self.source.population;
        population.plant_detail = quality.plant_detail();
        population.update(&[&self.patches]);
        let seen = population.cull(&mut self.patches, &mut self.visible);

        let label = Some("frame");
        let mut encoder = self.screen.gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label });
        let target = texture.texture.create_view(&Default::default());
        let draw = self.compositor.draw_populated(&mut encoder, &self.patches, seen, &view, &target)?;
        self.screen.present(encoder, texture);
        Ok(Some(draw.counters.pending))
    }

    fn select(&mut self, view: &View, is_complete: bool) {
        // The browsers' software rasteriser, SwiftShader, makes a draw of each instance, so it too is best given runs.
        let mut advice = self.patches.advice();
        advice.grain = Default::default();
        self.patches.advise(advice);

        let Source { terrain, population, shading, .. } = &self.source;
        // Hidden ground matters for its shadows, for what stands on it, and for where the camera goes next.
        let needs_hidden_ground = *shading == Shading::Full || population.props().next().is_some() || self.has_moved;
        if is_complete {
            terrain.select_resident(view, &mut self.patches);
        } else if needs_hidden_ground {
            terrain.select(view, &mut self.patches);
        } else {
            terrain.select_without_prefetch(view, &mut self.patches);
        }
    }

    fn view(&self) -> Result<View, Problem> {
        let Source { terrain, population, .. } = &self.source;
        let view = self.pilot.pose().view(CameraPath::DEFAULT_FOV, self.screen.fitted(self.options.size))?;
        Ok(population.with_clear_near_plane(terrain.with_fitted_near_plane(view), terrain.position()))
    }
}
