//! Joins the passes into a whole frame.

use escarp_material::Surface;
use escarp_population::Seen;
use escarp_quadtree::{PatchList, View};
use escarp_shaders::Output;
use wgpu::{TextureFormat, TextureUsages};

use crate::{Draw, Error, Gpu, Look, Post, Renderer, Sky, Targets, Water, pipeline, texture};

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
        Ok(Self { gpu: gpu.clone(), renderer, output, look, extras: None, depth: None, hdr: None })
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
        let (Gpu { device, .. }, size) = (&self.gpu, texture::size(target));
        let targets = Targets::new(if self.look.is_hdr() { Post::HDR_FORMAT } else { self.output });
        self.renderer.set_targets(targets);
        let mut draw = self.renderer.prepare_seen_from(encoder, contents, view)?;
        let sized = |slot: &mut Option<wgpu::TextureView>, label, format, usage| {
            slot.take_if(|view| texture::size(view) != size);
            let usage = usage | TextureUsages::RENDER_ATTACHMENT;
            slot.get_or_insert_with(|| texture::flat(device, label, size, format, usage)).clone()
        };
        let depth = sized(&mut self.depth, "escarp depth", targets.depth, TextureUsages::empty());
        if !self.look.is_hdr() {
            let background = if targets.output() == Output::Unorm { ENCODED_BACKGROUND } else { BACKGROUND };
            self.renderer.render(
                &mut pipeline::begin_pass(encoder, "escarp terrain", (target, background), Some((&depth, view))),
                &draw,
            );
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
        let mut pass = pipeline::begin_pass(encoder, "escarp scene", (&hdr, wgpu::Color::BLACK), Some((&depth, view)));
        self.renderer.render(&mut pass, &draw);
        sky.render(&mut pass, &draw);
        water.render(&mut pass, &draw);
        drop(pass);
        draw.counters.draw_calls += 1 + u32::from(draw.has_water) + post.render(device, encoder, &hdr, target);
        Ok(draw)
    }
}
