//! Joins the passes into a whole frame.

use std::time::{Duration, Instant};

use escarp_material::Surface;
use escarp_population::Seen;
use escarp_quadtree::{PatchList, View};
use escarp_shaders::Output;
use wgpu::{TextureFormat, TextureUsages};

use crate::draw::Part;
use crate::recorder::{Attachments, Recorder};
use crate::timer::Timer;
use crate::{Draw, Error, Gpu, Look, PassTime, Post, Renderer, Sky, Targets, Water, texture};

/// What shows behind the terrain when there is no sky.
const BACKGROUND: wgpu::Color = wgpu::Color { r: 0.33, g: 0.48, b: 0.70, a: 1.0 };
const ENCODED_BACKGROUND: wgpu::Color = wgpu::Color { r: 0.610, g: 0.722, b: 0.854, a: 1.0 };

/// Draws whole frames, for programs that have no passes of their own.
pub struct Compositor {
    pub(crate) gpu: Gpu,
    pub(crate) renderer: Renderer,
    output: TextureFormat,
    look: Look,
    /// Made the first time that the look needs them.
    extras: Option<Extras>,
    depth: Option<wgpu::TextureView>,
    hdr: Option<wgpu::TextureView>,
    timer: Option<Timer>,
    /// How long the last frame took to prepare.
    pub(crate) prepare_time: Duration,
}

struct Extras {
    sky: Sky,
    water: Water,
    post: Post,
}

impl Compositor {
    /// For targets of the format `output`.
    pub fn new(gpu: &Gpu, terrain: &impl AsRef<Surface>, output: TextureFormat, look: Look) -> Result<Self, Error> {
        let renderer = Renderer::new(&gpu.device, &gpu.queue, terrain, Targets::new(output), look)?;
        let (gpu, prepare_time) = (gpu.clone(), Duration::ZERO);
        Ok(Self { gpu, renderer, output, look, extras: None, depth: None, hdr: None, timer: None, prepare_time })
    }

    /// As [`Renderer::set_look`].
    pub fn set_look(&mut self, look: Look) -> Result<(), Error> {
        if look != self.look {
            self.renderer.set_look(look)?;
            self.look = look;
        }
        Ok(())
    }

    /// As [`Renderer::set_time`].
    pub fn set_time(&mut self, seconds: f64) {
        self.renderer.set_time(seconds);
    }

    /// Starts or stops timing each pass on the GPU, which needs `TIMESTAMP_QUERY`. Meanwhile objects, terrain, sky and
    /// water each have a pass of their own, which makes the frame slower but no different.
    pub fn set_timing(&mut self, is_on: bool) {
        self.timer = is_on.then(|| self.timer.take().or_else(|| Timer::new(&self.gpu.device))).flatten();
    }

    /// The passes of the latest [timed](Self::set_timing) frame that the GPU is known to have finished, if there is
    /// one. It never waits, so in a window the times are a frame or two old.
    pub fn pass_times(&self) -> Option<Vec<PassTime>> {
        self.timer.as_ref()?.latest()
    }

    /// Records a frame of `patches`, seen from `view` as by [`Renderer::prepare_from`], into `target`.
    pub fn draw(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        patches: &PatchList,
        view: &View,
        target: &wgpu::TextureView,
    ) -> Result<Draw, Error> {
        self.compose(encoder, (patches, None), view, target)
    }

    /// The same, with what was `seen` of a population, as by [`Renderer::prepare_populated`].
    pub fn draw_populated(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        patches: &PatchList,
        seen: Seen,
        view: &View,
        target: &wgpu::TextureView,
    ) -> Result<Draw, Error> {
        self.compose(encoder, (patches, Some(seen)), view, target)
    }

    pub(crate) fn compose(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        contents: (&PatchList, Option<Seen>),
        view: &View,
        target: &wgpu::TextureView,
    ) -> Result<Draw, Error> {
        let mut timer = self.timer.take();
        timer.iter_mut().for_each(Timer::start_frame);
        let drawn = self.record(&mut Recorder { encoder, timer: timer.as_mut() }, contents, view, target);
        timer.iter_mut().filter(|_| drawn.is_ok()).for_each(|timer| timer.finish_frame(&self.gpu, encoder));
        self.timer = timer;
        drawn
    }

    fn record(
        &mut self,
        recorder: &mut Recorder,
        contents: (&PatchList, Option<Seen>),
        view: &View,
        target: &wgpu::TextureView,
    ) -> Result<Draw, Error> {
        let (device, size, started) = (&self.gpu.device, texture::size(target), Instant::now());
        let targets = Targets::new(if self.look.is_hdr() { Post::HDR_FORMAT } else { self.output });
        self.renderer.set_targets(targets);
        let mut draw = self.renderer.prepare_seen_from(recorder, contents, view)?;
        self.prepare_time = started.elapsed();
        let sized = |slot: &mut Option<wgpu::TextureView>, label, format, usage| {
            slot.take_if(|view| texture::size(view) != size);
            let usage = usage | TextureUsages::RENDER_ATTACHMENT;
            slot.get_or_insert_with(|| texture::flat(device, label, size, format, usage)).clone()
        };
        let depth = sized(&mut self.depth, "escarp depth", targets.depth, TextureUsages::empty());
        if !self.look.is_hdr() {
            let background = if targets.output() == Output::Unorm { ENCODED_BACKGROUND } else { BACKGROUND };
            let into = Attachments::cleared(target, background).with_depth(&depth, view);
            record_scene(recorder, into, draw.parts(), |pass, part| self.renderer.render_part(pass, &draw, part));
            return Ok(draw);
        }

        let hdr = sized(&mut self.hdr, "escarp hdr", targets.colour, TextureUsages::TEXTURE_BINDING);
        let Extras { sky, water, post } = match &mut self.extras {
            Some(extras) => extras,
            none => none.insert(Extras {
                sky: Sky::new(device, targets)?,
                water: Water::new(device, targets)?,
                post: Post::new(device, self.output),
            }),
        };
        let into = Attachments::cleared(&hdr, wgpu::Color::BLACK).with_depth(&depth, view);
        let parts = draw.parts().chain([Part::Sky]).chain(draw.has_water.then_some(Part::Water));
        record_scene(recorder, into, parts, |pass, part| match part {
            Part::Sky => sky.render(pass, &draw),
            Part::Water => water.render(pass, &draw),
            _ => self.renderer.render_part(pass, &draw, part),
        });
        draw.counters.draw_calls += 1 + u32::from(draw.has_water) + post.record(device, recorder, &hdr, target);
        Ok(draw)
    }
}

/// Only whole passes can be timed on every GPU, so in a frame that is watched each part has its own.
fn record_scene(
    recorder: &mut Recorder,
    into: Attachments,
    parts: impl Iterator<Item = Part>,
    record: impl Fn(&mut wgpu::RenderPass, Part),
) {
    if !recorder.is_watched() {
        let mut pass = recorder.begin("scene", into);
        return parts.for_each(|part| record(&mut pass, part));
    }
    let parts: Vec<_> = parts.collect();
    for (index, &part) in parts.iter().enumerate() {
        record(&mut recorder.begin(part.label(), into.split(index == 0, index + 1 == parts.len())), part);
    }
}
