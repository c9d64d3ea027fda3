//! Draws finished pictures, for `escarp render` and for the window's videos.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use escarp::glam::UVec2;
use escarp::{
    DrawCounters, FilmCamera, FilmFormat, Gpu, Look, Offscreen, PatchList, Photo, Subframe, Terrain, Track, View, World,
};

use super::folder::Report;
use super::shots::{Moment, Shots};
use crate::populace::Populace;

/// What is filmed.
pub struct Subject {
    pub world: World,
    pub terrain: Terrain,
    pub look: Look,
    pub track: Option<Track>,
}

pub struct Studio {
    camera: FilmCamera,
    set: Set,
}

/// All that a frame is drawn from.
struct Set {
    subject: Subject,
    size: UVec2,
    populace: Populace,
    patches: PatchList,
}

/// How long a frame took until the GPU had finished, and what it drew.
struct Timed {
    whole: Duration,
    select: Duration,
    drawn: DrawCounters,
}

impl Studio {
    pub fn new(gpu: &Gpu, subject: Subject, format: FilmFormat) -> Result<Self> {
        let mut camera = FilmCamera::new(gpu, &subject.terrain, format, subject.look)?;
        if let Some(track) = &subject.track {
            camera.offscreen.compositor.set_surface_hook(Some(track.surface_hook(&gpu.device, &gpu.queue)))?;
        }
        let corridor = subject.track.iter().flat_map(|track| track.corridor(&subject.terrain)).collect();
        let populace = Populace::clear_of(corridor, &subject.world, &subject.terrain, subject.look.shading)?;
        let set = Set { subject, size: format.size, populace, patches: camera.offscreen.patch_list() };
        Ok(Self { camera, set })
    }

    /// Takes one of the `shots`, and reports on its first frame: the fastest of so many `repeats`, if there are any.
    /// `check` is asked after every frame whether to go on.
    pub fn take(
        &mut self,
        shots: &Shots,
        index: usize,
        repeats: u32,
        check: impl Fn() -> Result<()>,
    ) -> Result<(Photo, Report)> {
        let Self { camera, set } = self;
        let (mut report, mut aimed) = (None, None::<(f64, View)>);
        let photo = camera.take(shots.shutter(), |offscreen, subframe| {
            let whole = match aimed {
                Some((delay, view)) if delay == subframe.delay => view,
                _ => set.aim(offscreen, shots, shots.moment(&set.subject.terrain, index, subframe.delay))?,
            };
            aimed = Some((subframe.delay, whole));
            let drawn = match report {
                Some(_) => set.draw(offscreen, &subframe.view(&whole)),
                None => set.fastest(offscreen, &whole, subframe, shots.are_stills(), repeats).map(|timed| {
                    report = Some(set.report(&timed));
                    timed.drawn
                }),
            };
            check()?;
            // Coarser ground would stand in for a tile that has failed.
            let failure = set.subject.terrain.take_errors().into_iter().next();
            failure.map_or(Ok(()), Err).with_context(|| format!("picture {index} cannot be drawn whole"))?;
            drawn
        })?;
        check()?;
        Ok((photo, report.context("nothing was drawn")?))
    }
}

impl Set {
    /// Sets the clock and the sun, and selects for the whole picture. Returns its view.
    fn aim(&mut self, offscreen: &mut Offscreen, shots: &Shots, Moment { pose, seconds }: Moment) -> Result<View> {
        let Subject { world, terrain, look, .. } = &self.subject;
        offscreen.compositor.set_look(Look { sun: pose.sun(world, terrain).unwrap_or(look.sun), ..*look })?;
        offscreen.compositor.set_time(seconds);
        let view = pose.view(shots.fov_y_deg, self.size)?;
        // The near plane can be fitted only to ground that has loaded.
        terrain.select_settled(&view, &mut self.patches);
        self.populace.update(&self.patches);
        let view = self.populace.fit(terrain, view);
        terrain.select_settled(&view, &mut self.patches);
        Ok(view)
    }

    fn draw(&mut self, offscreen: &mut Offscreen, view: &View) -> Result<DrawCounters> {
        let seen = self.populace.see(&mut self.patches);
        Ok(offscreen.draw_populated(&self.patches, seen, view)?)
    }

    /// With `repeats`, a first frame only loads.
    fn fastest(
        &mut self,
        offscreen: &mut Offscreen,
        whole: &View,
        subframe: Subframe,
        is_still: bool,
        repeats: u32,
    ) -> Result<Timed> {
        let mut fastest = self.timed(offscreen, whole, subframe, is_still)?;
        if repeats > 0 {
            (fastest.whole, fastest.select) = (Duration::MAX, Duration::MAX);
        }
        for _ in 0..repeats {
            let again = self.timed(offscreen, whole, subframe, is_still)?;
            (fastest.whole, fastest.select) = (fastest.whole.min(again.whole), fastest.select.min(again.select));
        }
        Ok(fastest)
    }

    /// Selects and draws.
    fn timed(&mut self, offscreen: &mut Offscreen, whole: &View, subframe: Subframe, is_still: bool) -> Result<Timed> {
        loop {
            if is_still {
                offscreen.compositor.cut();
            }
            let start = Instant::now();
            self.subject.terrain.select_settled(whole, &mut self.patches);
            let seen = self.populace.see(&mut self.patches);
            let select = start.elapsed();
            let drawn = offscreen.draw_populated(&self.patches, seen, &subframe.view(whole))?;
            // Heights that did not fit may have left ground undrawn, and the next selection has fewer.
            if self.patches.advice().least_pixel_error.is_none_or(|least| least <= drawn.pixel_error) {
                return Ok(Timed { whole: start.elapsed(), select, drawn });
            }
        }
    }

    fn report(&self, Timed { whole, select, drawn }: &Timed) -> Report {
        let (patches, stream) = (&self.patches, self.subject.terrain.stream_counters());
        Report {
            frame_ms: whole.as_secs_f64() * 1e3,
            select_ms: select.as_secs_f64() * 1e3,
            patches: patches.patch_count(),
            triangles: patches.triangles(),
            draw_calls: drawn.draw_calls,
            objects: drawn.objects,
            lights: drawn.lights,
            shadow_passes: drawn.shadow_passes,
            frustum_tests: patches.counters().frustum_tests,
            nodes: patches.counters().nodes,
            occluded_nodes: patches.counters().occluded,
            splat_patches: drawn.splat_patches,
            layer_bytes: drawn.layer_bytes,
            map_bytes: drawn.map_bytes,
            model_bytes: drawn.model_bytes,
            tiles: stream.tiles,
            tile_bytes: stream.bytes,
            failed_tiles: stream.failing,
            over_budget: stream.over_budget || drawn.over_budget,
            pixel_error: patches.pixel_error(),
        }
    }
}
