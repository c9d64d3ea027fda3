//! Flies as a game does: by the clock, at up to 60 frames a second, with nothing waited for but the GPU.

use std::time::{Duration, Instant};

use cpu_time::{ProcessTime, ThreadTime};
use escarp::{Compositor, Gpu, Look, PatchList, Population, Sun, Terrain, View, Visible, wgpu};

use crate::report::{LiveFlight, LiveFrame, milliseconds};
use crate::routes::{LiveRoute, Moment};
use crate::{Error, Subject};

/// A sixtieth of a second.
pub const TICK: Duration = Duration::from_micros(16_667);
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
/// The frames of this share of a flight, flown before it, do not count.
const RUN_UP: f64 = 0.15;

/// A game's loop, with no game.
pub struct Game<'a> {
    gpu: &'a Gpu,
    subject: &'a Subject<'a>,
    terrain: &'a Terrain,
    population: Population,
    compositor: Compositor,
    target: wgpu::TextureView,
    patches: PatchList,
    visible: Visible,
    is_software: bool,
}

impl<'a> Game<'a> {
    pub fn new(
        gpu: &'a Gpu,
        subject: &'a Subject,
        terrain: &'a Terrain,
        population: Population,
    ) -> Result<Self, Error> {
        Ok(Self {
            gpu,
            subject,
            terrain,
            population,
            compositor: Compositor::new(gpu, terrain, FORMAT, subject.look)?,
            target: gpu.readable_target(subject.size, FORMAT),
            patches: PatchList::default(),
            visible: Visible::default(),
            is_software: gpu.adapter.get_info().device_type == wgpu::DeviceType::Cpu,
        })
    }

    pub fn fly(&mut self, route: &LiveRoute) -> Result<LiveFlight, Error> {
        self.load(route.at(0.0))?;
        let run_up = route.seconds * RUN_UP;
        self.frames(route, 0.0, run_up)?;
        let frames = self.frames(route, run_up, route.seconds)?;
        match self.terrain.take_errors().into_iter().next() {
            Some(error) => Err(error.into()),
            None => Ok(LiveFlight { name: route.name.into(), frames }),
        }
    }

    /// What a game does behind its loading screen.
    fn load(&mut self, moment: Moment) -> Result<(), Error> {
        let view = self.view(moment)?;
        self.terrain.select_settled(&view, &mut self.patches);
        let (commands, _) = self.record(&view, moment)?;
        self.gpu.queue.submit([commands]);
        Ok(self.gpu.finish()?)
    }

    /// At least one, starting `from` so many seconds along the route.
    fn frames(&mut self, route: &LiveRoute, from: f64, seconds: f64) -> Result<Vec<LiveFrame>, Error> {
        let (start, mut frames) = (Instant::now(), Vec::new());
        while frames.is_empty() || start.elapsed().as_secs_f64() < seconds {
            let flown = start.elapsed().as_secs_f64();
            frames.push(self.frame(route.at(from + flown), flown)?);
        }
        Ok(frames)
    }

    /// It lasts a tick at least, and what other threads do until the next frame counts as this one's.
    fn frame(&mut self, moment: Moment, seconds: f64) -> Result<LiveFrame, Error> {
        let view = self.view(moment)?;
        let (process, start) = (ProcessTime::now(), Instant::now());
        self.terrain.select(&view, &mut self.patches);
        let (commands, is_pending) = self.record(&view, moment)?;
        let recorded = start.elapsed();
        self.gpu.queue.submit([commands]);
        // A software rasteriser can draw inside the submit.
        let calling_thread = if self.is_software { recorded } else { start.elapsed() };

        // Some drivers spin while they are waited for, which a game would not have them do.
        let waiting = ThreadTime::now();
        self.gpu.finish()?;
        let (finished, spun) = (start.elapsed(), waiting.elapsed());
        std::thread::sleep(TICK.saturating_sub(finished));
        Ok(LiveFrame {
            seconds,
            cpu_ms: milliseconds(calling_thread),
            gpu_ms: milliseconds(finished - calling_thread),
            all_threads_ms: milliseconds(process.elapsed().saturating_sub(spun)),
            pending: is_pending,
        })
    }

    fn view(&self, moment: Moment) -> Result<View, Error> {
        Ok(moment.pose.view(moment.fov_y_deg, self.subject.size)?)
    }

    /// The frame's commands, and whether any of its detail is still to come.
    fn record(&mut self, view: &View, moment: Moment) -> Result<(wgpu::CommandBuffer, bool), Error> {
        let look = self.subject.look;
        self.compositor.set_look(Look { sun: moment.hour.map_or(look.sun, Sun::at_hour), ..look })?;
        self.population.update(&[&self.patches]);
        let seen = self.population.cull(&mut self.patches, &mut self.visible);
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let draw = self.compositor.draw_populated(&mut encoder, &self.patches, seen, view, &self.target)?;
        Ok((encoder.finish(), draw.counters.pending > 0))
    }
}
