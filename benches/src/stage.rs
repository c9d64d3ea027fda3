//! Draws frames of one terrain, and times them.

use std::time::{Duration, Instant};

use escarp::{DrawCounters, Gpu, Offscreen, PatchList, Population, Terrain, View, Visible};

use crate::report::{Counters, Pass, Sample, milliseconds};
use crate::yardstick::Yardstick;
use crate::{Error, Subject};

pub struct Stage<'a> {
    pub terrain: Terrain,
    pub population: Population,
    pub patches: PatchList,
    pub offscreen: Offscreen,
    visible: Visible,
    yardstick: &'a Yardstick,
}

/// One frame's cost.
pub struct Drawn {
    pub sample: Sample,
    pub counters: Counters,
    /// `None` without timestamps.
    pub passes: Option<Vec<Pass>>,
    pub renderer: DrawCounters,
    /// Whether either budget lowered its detail.
    pub is_over_budget: bool,
}

impl<'a> Stage<'a> {
    pub fn new(
        (gpu, yardstick): (&Gpu, &'a Yardstick),
        subject: &Subject,
        terrain: Terrain,
        population: Population,
    ) -> Result<Self, Error> {
        let mut offscreen = Offscreen::new(gpu, &terrain, subject.size, subject.look)?;
        offscreen.compositor.set_timing(true);
        offscreen.compositor.set_filming(true);
        Ok(Self { terrain, population, offscreen, yardstick, patches: Default::default(), visible: Default::default() })
    }

    /// Selects `view` once its tiles have loaded. A tile that fails is an error, since its stand-in would be cheaper.
    pub fn select(&mut self, view: &View) -> Result<(), Error> {
        self.terrain.select_settled(view, &mut self.patches);
        self.terrain.take_errors().into_iter().next().map_or(Ok(()), |error| Err(error.into()))
    }

    /// Loads what `view` sees, and fits its near plane to that.
    pub fn fit(&mut self, view: View) -> Result<View, Error> {
        self.select(&view)?;
        self.population.update(&[&self.patches]);
        Ok(self.population.with_clear_near_plane(self.terrain.with_fitted_near_plane(view), self.terrain.position()))
    }

    /// A whole frame. Its clock starts once the tiles have loaded, and is read after selecting, culling and drawing.
    pub fn rehearse(&mut self, view: &View) -> Result<(DrawCounters, [Duration; 3]), Error> {
        if !self.terrain.snapshot().is_whole() {
            self.select(view)?;
        }
        let start = Instant::now();
        self.terrain.select_resident(view, &mut self.patches);
        let selected = start.elapsed();
        self.population.update(&[&self.patches]);
        let seen = self.population.cull(&mut self.patches, &mut self.visible);
        let culled = start.elapsed();
        let renderer = self.offscreen.draw_populated(&self.patches, seen, view)?;
        Ok((renderer, [selected, culled, start.elapsed()]))
    }

    /// A frame that counts, and then the yardstick.
    pub fn draw(&mut self, view: &View) -> Result<Drawn, Error> {
        let (renderer, [selected, culled, frame]) = self.rehearse(view)?;
        let times = self.offscreen.times();
        let sample = Sample {
            frame_ms: milliseconds(frame),
            select_ms: milliseconds(selected),
            objects_ms: milliseconds(culled - selected),
            prepare_ms: milliseconds(times.prepare),
            encode_ms: milliseconds(times.encode),
            submit_ms: milliseconds(times.submit),
            gpu_ms: times.passes.as_ref().map(|passes| milliseconds(passes.iter().map(|pass| pass.time).sum())),
            yardstick: self.yardstick.measure()?,
        };
        let pass = |pass: &escarp::PassTime| Pass { label: pass.label.into(), ms: milliseconds(pass.time) };
        let passes = times.passes.as_ref().map(|passes| passes.iter().map(pass).collect());
        let is_over_budget = renderer.over_budget || self.terrain.stream_counters().over_budget;
        Ok(Drawn { sample, counters: Counters::of(&self.patches, &renderer), passes, renderer, is_over_budget })
    }

    /// A frame of a camera at rest, which has nothing left to paint.
    pub fn draw_still(&mut self, view: &View) -> Result<Drawn, Error> {
        let drawn = self.draw(view)?;
        if drawn.counters.pages_painted + drawn.counters.shadow_passes > 0 { self.draw(view) } else { Ok(drawn) }
    }

    /// The depths of the terrain alone, as [`Offscreen::depths`] gives them.
    pub fn ground_depths(&mut self, view: &View) -> Result<Vec<f32>, Error> {
        self.select(view)?;
        self.offscreen.draw(&self.patches, view)?;
        Ok(self.offscreen.depths()?)
    }
}

/// What the process holds in memory, where the system says.
pub fn resident_bytes() -> Option<u64> {
    memory_stats::memory_stats().map(|usage| usage.physical_mem as u64)
}
