//! The passes of a frame, in order.

use std::time::Duration;

use escarp_material::Surface;
use escarp_quadtree::{PatchList, View};
use escarp_shaders::Encoding;
use glam::{UVec2, Vec2};
use web_time::Instant;
use wgpu::{Color, TextureFormat, TextureUsages, TextureView};

use crate::environment::mirror::Mirror;
use crate::frame::post::Smoothing;
use crate::frame::preview::Preview;
use crate::frame::shot::{Sequel, Shot};
use crate::frame::temporal::{MOTION_FORMAT, Temporal};
use crate::frame::tiling::Crop;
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

/// What a frame shows.
#[derive(Clone, Copy)]
pub(super) struct Scene<'a> {
    pub patches: &'a PatchList,
    pub things: Things<'a>,
    pub view: &'a View,
}

/// What a frame is to the picture of a [`FilmCamera`](crate::FilmCamera). By default, it is all of it.
#[derive(Clone, Copy, Default)]
pub(super) struct Piece {
    /// Whether it is to be averaged with others, and so has no anti-aliasing of its own.
    pub is_sample: bool,
    /// Which part of the picture it is. Its water then mirrors the last frame that was not a tile.
    pub tile: Option<Crop>,
}

/// All that is opaque in a frame.
#[derive(Clone, Copy)]
struct Solids<'a> {
    renderer: &'a Renderer,
    draw: &'a Draw,
    meshes: Option<OwnMeshes<'a>>,
}

impl Solids<'_> {
    fn parts(self) -> impl Iterator<Item = Part> + Clone + use<> {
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
    /// The sky's. The water has no motion target.
    targets: Targets,
    sky: Sky,
    water: Water,
    mirror: Option<Mirror>,
    post: Post,
}

/// What records a frame's passes, and the targets between them. Each option is filled when it is first needed.
pub(super) struct FramePasses {
    pub gpu: Gpu,
    pub renderer: Renderer,
    pub look: Look,
    /// How long the last frame took to prepare.
    pub prepare_time: Duration,
    pub shot: Shot,
    pub piece: Piece,
    depth: Option<TextureView>,
    hdr: Option<TextureView>,
    output: TextureFormat,
    full: Option<FullShading>,
    temporal: Option<Temporal>,
    /// Whether the last frame went through it.
    is_jittered: bool,
    preview: Option<Preview>,
}

impl FramePasses {
    pub fn new(gpu: &Gpu, terrain: &impl AsRef<Surface>, output: TextureFormat, look: Look) -> Result<Self, Error> {
        let mut renderer = Renderer::new(&gpu.device, &gpu.queue, terrain, Targets::new(output), look)?;
        renderer.set_surroundings(true);
        Ok(Self {
            gpu: gpu.clone(),
            renderer,
            look,
            prepare_time: Duration::ZERO,
            shot: Shot::default(),
            piece: Piece::default(),
            depth: None,
            hdr: None,
            output,
            full: None,
            temporal: None,
            is_jittered: false,
            preview: None,
        })
    }

    pub fn record(&mut self, recorder: &mut Recorder, scene: Scene, target: &TextureView) -> Result<Draw, Error> {
        let started = Instant::now();
        let is_direct = !self.look.is_hdr() && !self.look.counts_shading();
        let sequel = self.shot.follow(scene.patches, scene.view, recorder.inspection.is_some());
        let jitter = self.ready_temporal(sequel, scene.view, texture::size(target));
        self.is_jittered = jitter.is_some();
        let view = View { jitter: jitter.unwrap_or(scene.view.jitter), ..*scene.view };
        let motion = self.temporal.as_ref().map(|_| MOTION_FORMAT);
        let targets = Targets { motion, ..Targets::new(if is_direct { self.output } else { Post::HDR_FORMAT }) };
        self.renderer.set_targets(targets);
        let mut draw = self.renderer.prepare_scene(recorder, scene.patches, scene.things, Some(&view))?;
        self.prepare_time = started.elapsed();

        profiling::scope!("record passes");
        let depth = self.depth(texture::size(target), recorder.inspection.is_some() || self.look.is_hdr());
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
            let full = FullShading::kept(&mut self.full, &self.gpu.device, targets, self.output)?;
            full.post.set_exposure(self.look.exposure, sequel.seconds());
            full.post.night = self.look.sun.night();
            let into = into(Holds::Light);
            let into = self.temporal.as_ref().map_or(into, |temporal| into.with_second(&temporal.motion));
            let solids = Solids { renderer: &self.renderer, draw: &draw, meshes: scene.things.meshes };
            let backdrop_draws = full.record_scene(&self.gpu.device, recorder, solids, into, self.piece.tile)?;
            let smoothing = match &mut self.temporal {
                _ if self.piece.is_sample => Smoothing::None,
                Some(pass) if self.is_jittered => Smoothing::Temporal { pass, is_repeat: sequel == Sequel::Repeat },
                _ => Smoothing::Fxaa,
            };
            backdrop_draws + full.post.record(&self.gpu.device, recorder, &hdr, target, smoothing)
        };
        Ok(draw)
    }

    /// Makes ready for a frame of this `size`, and gives its jitter if it is to be blended with others.
    fn ready_temporal(&mut self, sequel: Sequel, view: &View, size: UVec2) -> Option<Vec2> {
        // It is kept through stills, since to do without its motion target would be to build every pipeline again.
        self.temporal.take_if(|_| !self.look.is_temporal());
        self.temporal.iter_mut().for_each(|temporal| temporal.resize(&self.gpu.device, size));
        if !self.look.is_temporal() || sequel == Sequel::Still || view.jitter != Vec2::ZERO || self.piece.is_sample {
            return None;
        }
        let temporal = self.temporal.get_or_insert_with(|| Temporal::new(&self.gpu.device, self.output, size));
        if sequel == Sequel::Cut || !self.is_jittered {
            temporal.restart();
        }
        Some(temporal.jitter())
    }

    /// Has the next frame owe no pixels to those before it. Unlike a cut, this keeps the exposure.
    pub fn forget_history(&mut self) {
        self.temporal.iter_mut().for_each(Temporal::restart);
    }

    /// How many jittered pictures the last frame is a blend of. `None` if it had FXAA.
    pub fn pictures(&self) -> Option<usize> {
        self.temporal.as_ref().filter(|_| self.is_jittered).map(|temporal| temporal.pictures)
    }

    pub fn preview(&mut self) -> &Preview {
        self.preview.get_or_insert_with(|| Preview::new(&self.gpu))
    }

    fn depth(&mut self, size: UVec2, is_read: bool) -> TextureView {
        let (device, label) = (&self.gpu.device, "escarp depth");
        self.depth.take_if(|depth| depth.texture().usage().contains(TextureUsages::TEXTURE_BINDING) != is_read);
        kept(&mut self.depth, size, || match is_read {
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
        targets: Targets,
        output: TextureFormat,
    ) -> Result<&'a mut Self, Error> {
        slot.take_if(|full| full.targets != targets);
        Ok(match slot {
            Some(full) => full,
            None => slot.insert(Self {
                targets,
                sky: Sky::new(device, targets)?,
                water: Water::lazy(device, Targets { motion: None, ..targets }),
                mirror: None,
                post: Post::new(device, output),
            }),
        })
    }

    /// Records what is solid, then the sky and any water, and returns how many draws those two make.
    fn record_scene(
        &mut self,
        device: &wgpu::Device,
        recorder: &mut Recorder,
        solids: Solids,
        into: Attachments,
        tile: Option<Crop>,
    ) -> Result<u32, Error> {
        let Self { sky, water, mirror, .. } = self;
        let (draw, scene) = (solids.draw, solids.parts().chain([Part::Sky]));
        let record = |pass: &mut Pass, part, mirror: Option<&wgpu::BindGroup>| {
            match part {
                Part::Sky => sky.record(pass, draw),
                Part::Water => water.record(pass, draw, mirror),
                _ => solids.record(pass, part)?,
            }
            Ok(())
        };
        let draws = 1 + draw.water.as_ref().map_or(0, |water| water.draw_calls());
        let wants_mirror = draw.water.as_ref().is_some_and(|water| water.wants_mirror);
        let Some((colour, depth)) = into.colour.zip(into.depth).filter(|_| wants_mirror) else {
            let parts = scene.chain(draw.water.is_some().then_some(Part::Water));
            return record_parts(recorder, into, parts, |pass, part| record(pass, part, None)).map(|()| draws);
        };
        record_parts(recorder, into.split(true, false), scene, |pass, part| record(pass, part, None))?;
        let mirror = mirror.get_or_insert_with(|| Mirror::new(device));
        let overview = tile.and_then(|Crop { corner, extent }| mirror.last_for_tile(corner, extent));
        let picture = overview.unwrap_or_else(|| mirror.record(recorder, &draw.environment, colour.view, depth.view));
        let into = Attachments { second: None, ..into.split(false, true) };
        recorder.pass(Part::Water.label(), into, |pass| record(pass, Part::Water, Some(&picture)))?;
        Ok(draws + 1)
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
    parts: impl Iterator<Item = Part> + Clone,
    record: impl Fn(&mut Pass, Part) -> Result<(), Error>,
) -> Result<(), Error> {
    // Water blends, and WebGL 2 cannot blend into one target of two.
    let (is_watched, has_motion) = (recorder.is_watched(), into.second.is_some());
    let joins = |part: &Part| !(is_watched || has_motion && *part == Part::Water);
    let (mut parts, mut is_first) = (parts.peekable(), true);
    while let Some(first) = parts.next() {
        let is_last = parts.clone().all(|part| joins(&part));
        let mut into = into.split(std::mem::take(&mut is_first), is_last);
        into.second.take_if(|_| first == Part::Water);
        let mut together = [first].into_iter().chain(std::iter::from_fn(|| parts.next_if(joins)));
        let label = if joins(&first) { "scene" } else { first.label() };
        recorder.pass(label, into, |pass| together.try_for_each(|part| record(pass, part)))?;
    }
    Ok(())
}
