//! The passes of a frame, in order.

use std::time::{Duration, Instant};

use escarp_material::Surface;
use escarp_quadtree::{PatchList, View};
use escarp_shaders::Encoding;
use glam::UVec2;
use wgpu::{Color, TextureFormat, TextureUsages, TextureView};

use crate::frame::preview::Preview;
use crate::gpu::attachments::{Attachments, Holds};
use crate::gpu::recorder::{Pass, Recorder};
use crate::gpu::texture;
use crate::objects::OwnMeshes;
use crate::renderer::draw::Part;
use crate::renderer::prepare::Things;
use crate::{Draw, Error, Gpu, Look, Post, Renderer, Sky, Targets, Water};

/// What shows behind the terrain when there is no sky.
const BACKGROUND: Color = Color { r: 0.33, g: 0.48, b: 0.70, a: 1.0 };
const ENCODED_BACKGROUND: Color = Color { r: 0.610, g: 0.722, b: 0.854, a: 1.0 };

/// The seconds that a live frame is taken to last, if the clock stands still.
const USUAL_FRAME: f32 = 1.0 / 60.0;

/// What a frame shows.
#[derive(Clone, Copy)]
pub(super) struct Scene<'a> {
    pub patches: &'a PatchList,
    pub things: Things<'a>,
    pub view: &'a View,
}

/// All that is opaque in a frame.
#[derive(Clone, Copy)]
struct Solids<'a> {
    renderer: &'a Renderer,
    draw: &'a Draw,
    meshes: Option<OwnMeshes<'a>>,
}

impl Solids<'_> {
    fn parts(self) -> impl Iterator<Item = Part> + use<> {
        self.draw.parts().chain(self.meshes.map(|_| Part::OwnMeshes))
    }

    fn record(self, pass: &mut Pass, part: Part) -> Result<(), Error> {
        match (part, self.meshes) {
            (Part::OwnMeshes, Some(meshes)) => self.renderer.record_meshes(pass, self.draw, meshes)?,
            _ => self.renderer.render_part(pass, self.draw, part),
        }
        Ok(())
    }

    fn record_all(self, recorder: &mut Recorder, into: Attachments) -> Result<(), Error> {
        record_parts(recorder, into, self.parts(), |pass, part| self.record(pass, part))
    }
}

/// What only full shading needs.
struct FullShading {
    sky: Sky,
    water: Water,
    post: Post,
}

/// What records a frame's passes, and the targets between them. Each option is filled when it is first needed.
pub(super) struct FramePasses {
    pub gpu: Gpu,
    pub renderer: Renderer,
    pub look: Look,
    /// How long the last frame took to prepare.
    pub prepare_time: Duration,
    /// How far the clock has moved since the last frame.
    pub elapsed: f32,
    pub depth: Option<TextureView>,
    hdr: Option<TextureView>,
    output: TextureFormat,
    full: Option<FullShading>,
    preview: Option<Preview>,
}

impl FramePasses {
    pub fn new(gpu: &Gpu, terrain: &impl AsRef<Surface>, output: TextureFormat, look: Look) -> Result<Self, Error> {
        Ok(Self {
            gpu: gpu.clone(),
            renderer: Renderer::new(&gpu.device, &gpu.queue, terrain, Targets::new(output), look)?,
            look,
            prepare_time: Duration::ZERO,
            elapsed: 0.0,
            depth: None,
            hdr: None,
            output,
            full: None,
            preview: None,
        })
    }

    pub fn record(&mut self, recorder: &mut Recorder, scene: Scene, target: &TextureView) -> Result<Draw, Error> {
        let started = Instant::now();
        let is_direct = !self.look.is_hdr() && !self.look.counts_shading();
        self.renderer.set_targets(Targets::new(if is_direct { self.output } else { Post::HDR_FORMAT }));
        let mut draw = self.renderer.prepare_scene(recorder, scene.patches, scene.things, Some(scene.view))?;
        self.prepare_time = started.elapsed();

        profiling::scope!("record passes");
        let depth = self.depth(texture::size(target), recorder.inspection.is_some());
        if is_direct {
            let is_encoded = Targets::new(self.output).output().encoding == Encoding::Unorm;
            let into =
                Attachments::cleared(target, Holds::Encoded, if is_encoded { ENCODED_BACKGROUND } else { BACKGROUND });
            let solids = Solids { renderer: &self.renderer, draw: &draw, meshes: scene.things.meshes };
            solids.record_all(recorder, into.with_depth(&depth, draw.facing.is_reversed))?;
            return Ok(draw);
        }

        let hdr = self.hdr(texture::size(target));
        let into = |holds| Attachments::cleared(&hdr, holds, Color::BLACK).with_depth(&depth, draw.facing.is_reversed);
        draw.counters.draw_calls += if self.look.counts_shading() {
            // The game's shaders do not count.
            Solids { renderer: &self.renderer, draw: &draw, meshes: None }.record_all(recorder, into(Holds::Counts))?;
            self.preview().record(recorder, "overdraw colours", &hdr, Holds::Counts, target);
            1
        } else {
            let adapting_for = self.take_elapsed(scene, recorder.inspection.is_some());
            let full = FullShading::kept(&mut self.full, &self.gpu.device, self.output)?;
            full.post.set_exposure(self.look.exposure, adapting_for);
            let solids = Solids { renderer: &self.renderer, draw: &draw, meshes: scene.things.meshes };
            let backdrop_draws = full.record_scene(recorder, solids, into(Holds::Light))?;
            backdrop_draws + full.post.record(&self.gpu.device, recorder, &hdr, target)
        };
        Ok(draw)
    }

    /// The seconds since the frame before. A settled or inspected frame is a still, which owes that one nothing.
    fn take_elapsed(&mut self, scene: Scene, is_inspected: bool) -> f32 {
        match std::mem::take(&mut self.elapsed) {
            _ if is_inspected || scene.patches.selection().is_some_and(|selection| selection.settled) => f32::INFINITY,
            elapsed if elapsed > 0.0 => elapsed,
            _ => USUAL_FRAME,
        }
    }

    pub fn preview(&mut self) -> &Preview {
        self.preview.get_or_insert_with(|| Preview::new(&self.gpu))
    }

    fn depth(&mut self, size: UVec2, is_inspected: bool) -> TextureView {
        let (device, label) = (&self.gpu.device, "escarp depth");
        kept(&mut self.depth, size, || match is_inspected {
            true => texture::one_layer(&texture::depth_array(device, label, size, 1), 0),
            false => texture::flat(device, label, size, texture::DEPTH, TextureUsages::RENDER_ATTACHMENT),
        })
    }

    fn hdr(&mut self, size: UVec2) -> TextureView {
        kept(&mut self.hdr, size, || {
            texture::flat(&self.gpu.device, "escarp hdr", size, Post::HDR_FORMAT, texture::DRAWN)
        })
    }
}

impl FullShading {
    fn kept<'a>(
        slot: &'a mut Option<Self>,
        device: &wgpu::Device,
        output: TextureFormat,
    ) -> Result<&'a mut Self, Error> {
        let targets = Targets::new(Post::HDR_FORMAT);
        Ok(match slot {
            Some(full) => full,
            None => slot.insert(Self {
                sky: Sky::new(device, targets)?,
                water: Water::new(device, targets)?,
                post: Post::new(device, output),
            }),
        })
    }

    /// Records what is solid, then the sky and any water, and returns how many draws those two make.
    fn record_scene(&self, recorder: &mut Recorder, solids: Solids, into: Attachments) -> Result<u32, Error> {
        let draw = solids.draw;
        let parts = solids.parts().chain([Part::Sky]).chain(draw.water.is_some().then_some(Part::Water));
        record_parts(recorder, into, parts, |pass, part| {
            match part {
                Part::Sky => self.sky.record(pass, draw),
                Part::Water => self.water.record(pass, draw),
                _ => solids.record(pass, part)?,
            }
            Ok(())
        })?;
        Ok(1 + draw.water.as_ref().map_or(0, |water| water.draw_calls()))
    }
}

/// The target in `slot`, which is made again if it is not of this `size`.
fn kept(slot: &mut Option<TextureView>, size: UVec2, make: impl FnOnce() -> TextureView) -> TextureView {
    slot.take_if(|view| texture::size(view) != size);
    slot.get_or_insert_with(make).clone()
}

/// Only whole passes can be timed on every GPU, so in a frame that is watched each part has its own.
fn record_parts(
    recorder: &mut Recorder,
    into: Attachments,
    mut parts: impl Iterator<Item = Part>,
    record: impl Fn(&mut Pass, Part) -> Result<(), Error>,
) -> Result<(), Error> {
    if !recorder.is_watched() {
        return recorder.pass("scene", into, |pass| parts.try_for_each(|part| record(pass, part)));
    }
    let parts: Vec<_> = parts.collect();
    for (index, &part) in parts.iter().enumerate() {
        recorder.pass(part.label(), into.split(index == 0, index + 1 == parts.len()), |pass| record(pass, part))?;
    }
    Ok(())
}
