//! One frame, and when none is needed.

use std::sync::{Arc, Weak};

use escarp::governor::{Governor, Quality};
use escarp::tiles::Pyramid;
use escarp::{CameraPath, Pose, Settings, Shading, View, wgpu};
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
}

/// How long nothing has changed for.
#[derive(Default)]
pub(super) struct Rest {
    inputs: Option<Inputs>,
    tiles: Weak<Pyramid>,
    since: f64,
    frames: u32,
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
        self.pilot.advance_among(step, &self.source.terrain, &self.source.tour, &self.source.population);
        let is_quiet = self.notice_changes(now);

        if self.source.shading == Shading::Full && !self.options.is_still {
            self.clock += step;
        } else if is_quiet {
            // Nothing moves by itself, so one complete picture is the last.
            let is_drawn = self.rest.is_settled || self.draw(Quality::default(), true)?.is_some();
            self.rest.is_settled = is_drawn;
            return Ok(());
        }
        match seconds {
            _ if self.options.keeps_detail => self.governor = Governor::default(),
            Some(seconds) => self.governor.observe(seconds),
            None => {}
        }
        let pending = self.draw(self.governor.quality, false)?;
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
        let is_animated = self.source.shading == Shading::Full && !self.options.is_still;
        self.rest.is_settled && self.is_unchanged() && (is_animated || self.screen.unfinished() == 0)
    }
}

impl Viewer {
    fn inputs(&self) -> Option<Inputs> {
        Some(Inputs { pose: self.pilot.pose(), options: self.options, settings: self.source.terrain.settings })
    }

    fn is_unchanged(&self) -> bool {
        self.rest.inputs == self.inputs() && self.rest.tiles.as_ptr() == Arc::as_ptr(&self.source.terrain.snapshot())
    }

    /// Says whether nothing has changed for a while, and no tile is on its way.
    fn notice_changes(&mut self, now: f64) -> bool {
        if !self.is_unchanged() {
            let tiles = Arc::downgrade(&self.source.terrain.snapshot());
            self.rest = Rest { inputs: self.inputs(), tiles, since: now, ..Rest::default() };
        }
        let has_tiles = self.progress() == 1.0;
        has_tiles && now - self.rest.since >= QUIET_SECONDS && self.rest.frames >= QUIET_FRAMES
    }

    /// Returns how much the picture still lacks, unless there was nothing to draw in.
    fn draw(&mut self, quality: Quality, is_complete: bool) -> Result<Option<u32>, Problem> {
        let view = quality.applied_to(&self.view()?);
        let Some(texture) = self.screen.acquire(view.size) else { return Ok(None) };
        self.compositor.set_look(look(&self.source, self.options.hour))?;
        self.compositor.set_time(self.clock);

        let Source { terrain, population, .. } = &mut self.source;
        if is_complete {
            terrain.select_resident(&view, &mut self.patches);
        } else {
            terrain.select(&view, &mut self.patches);
        }
        population.plant_detail = quality.plant_detail();
        population.update(&[&self.patches]);
        let seen = population.cull(&mut self.patches, &mut self.visible);

        let label = Some("frame");
        let mut encoder = self.screen.gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label });
        let target = texture.texture.create_view(&Default::default());
        let draw = self.compositor.draw_populated(&mut encoder, &self.patches, seen, &view, &target)?;
        self.screen.present(encoder, texture);
        self.frames = self.frames.wrapping_add(1);
        Ok(Some(draw.counters.pending))
    }

    fn view(&self) -> Result<View, Problem> {
        let Source { terrain, population, .. } = &self.source;
        let view = self.pilot.pose().view(CameraPath::DEFAULT_FOV, self.screen.fitted(self.options.size))?;
        Ok(population.with_clear_near_plane(terrain.with_fitted_near_plane(view), terrain.position()))
    }
}
