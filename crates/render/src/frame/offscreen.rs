//! Draws frames with no window, and reads them back.

use escarp_material::Surface;
use escarp_quadtree::{Advice, PatchList, View};
use glam::UVec2;
use web_time::Instant;
use wgpu::{TextureFormat, TextureUsages};

use crate::frame::passes::Scene;
use crate::gpu::attachments::{Attachments, Holds};
use crate::gpu::recorder::Recorder;
use crate::gpu::texture;
#[cfg(feature = "objects")]
use crate::objects::{OwnMeshes, Seen};
use crate::renderer::prepare::Things;
use crate::terrain::advice::grain_for;
use crate::{Compositor, Draw, DrawCounters, Error, FrameTimes, Gpu, Look, Targets};

const ENCODER: wgpu::CommandEncoderDescriptor = wgpu::CommandEncoderDescriptor { label: Some("escarp offscreen") };

/// A picture in GPU memory, and what draws it.
pub struct Offscreen {
    /// Draws the frames.
    pub compositor: Compositor,
    gpu: Gpu,
    target: wgpu::TextureView,
    last: Option<Draw>,
    times: FrameTimes,
}

impl Offscreen {
    /// For pictures of `size` pixels.
    pub fn new(gpu: &Gpu, terrain: &impl AsRef<Surface>, size: UVec2, look: Look) -> Result<Self, Error> {
        gpu.check_size(size)?;
        // An sRGB format makes plain shading a fifth slower on a software rasteriser, so the shaders encode instead.
        let format = TextureFormat::Rgba8Unorm;
        let target = gpu.readable_target(size, format);
        let mut compositor = Compositor::new(gpu, terrain, format, look)?;
        let owner = gpu.clone();
        let flush = move || {
            owner.queue.submit([]);
            // A lost device shows at the end of the frame.
            _ = owner.finish();
        };
        // The copies of the layers' textures need not last until the first frame's are made.
        flush();
        compositor.frame.renderer.set_flush(Box::new(flush));
        Ok(Self { compositor, gpu: gpu.clone(), target, last: None, times: FrameTimes::default() })
    }

    /// A new list, whose very first selection is culled as suits the adapter. Any other's later ones are.
    #[doc(hidden)]
    pub fn patch_list(&self) -> PatchList {
        let list = PatchList::default();
        list.advise(Advice { grain: grain_for(&self.gpu.device.adapter_info()), ..Advice::default() });
        list
    }

    /// Draws a frame, and waits until the GPU has finished it.
    pub fn draw(&mut self, patches: &PatchList, view: &View) -> Result<DrawCounters, Error> {
        self.compose(Scene { patches, things: Things::default(), view })
    }

    /// The same, with what was `seen` of a population.
    #[cfg(feature = "objects")]
    pub fn draw_populated(&mut self, patches: &PatchList, seen: Seen, view: &View) -> Result<DrawCounters, Error> {
        self.compose(Scene { patches, things: Things { seen: Some(seen), meshes: None }, view })
    }

    /// The same, with the game's own `meshes` and their shadows, whether or not a population was `seen`.
    #[cfg(feature = "objects")]
    pub fn draw_with_meshes(
        &mut self,
        patches: &PatchList,
        seen: Option<Seen>,
        meshes: OwnMeshes,
        view: &View,
    ) -> Result<DrawCounters, Error> {
        self.compose(Scene { patches, things: Things { seen, meshes: Some(meshes) }, view })
    }

    fn compose(&mut self, scene: Scene) -> Result<DrawCounters, Error> {
        let started = Instant::now();
        let mut encoder = self.gpu.device.create_command_encoder(&ENCODER);
        let draw = self.compositor.compose(&mut encoder, scene, &self.target)?;
        let commands = encoder.finish();
        let recorded = started.elapsed();
        self.gpu.queue.submit([commands]);
        self.gpu.finish()?;

        let prepare = self.compositor.frame.prepare_time;
        let submit = started.elapsed() - recorded;
        self.times = FrameTimes { prepare, encode: recorded - prepare, submit, passes: self.compositor.pass_times() };
        Ok(self.last.insert(draw).counters)
    }

    /// Finishes a frame that came too soon after a [cut](Compositor::cut) for temporal anti-aliasing to have smoothed it,
    /// by having `draw` draw it again: up to 7 times, or 3 on a software rasteriser. It does nothing for any other.
    pub fn refine(&mut self, mut draw: impl FnMut(&mut Self) -> Result<DrawCounters, Error>) -> Result<(), Error> {
        self.compositor.frame.shot.is_repeating = true;
        let drawn = (0..self.frames_to_refine()).try_for_each(|_| draw(self).map(drop));
        self.compositor.frame.shot.is_repeating = false;
        drawn
    }

    pub(super) fn frames_to_refine(&self) -> usize {
        let enough: usize = if self.gpu.device.adapter_info().device_type == wgpu::DeviceType::Cpu { 4 } else { 8 };
        self.compositor.frame.pictures().map_or(0, |pictures| enough.saturating_sub(pictures))
    }

    /// How long the last frame took.
    pub fn times(&self) -> &FrameTimes {
        &self.times
    }

    /// The last frame in sRGB with alpha, top row first.
    pub fn pixels(&self) -> Result<Vec<[u8; 4]>, Error> {
        self.gpu.read(self.target.texture())
    }

    /// The last frame's terrain and props in metres along the view axis, top row first; infinite where there is none.
    pub fn depths(&mut self) -> Result<Vec<f32>, Error> {
        let (gpu, renderer) = (&self.gpu, &self.compositor.frame.renderer);
        let draw = self.last.as_ref().ok_or(Error::NotSelected)?;
        if self.compositor.frame.pictures().is_some() || self.compositor.frame.piece.is_sample {
            draw.remove_jitter(&gpu.queue);
        }
        let size = texture::size(&self.target);
        let targets = Targets::new(TextureFormat::R32Uint);
        let distances = gpu.readable_target(size, targets.colour);
        let depth = texture::flat(&gpu.device, "escarp depth", size, targets.depth, TextureUsages::RENDER_ATTACHMENT);
        let mut encoder = gpu.device.create_command_encoder(&ENCODER);
        let into = Attachments::cleared(&distances, Holds::Encoded, wgpu::Color::TRANSPARENT)
            .with_depth(&depth, draw.facing.is_reversed);
        Recorder::new(&mut encoder).pass("distances", into, |pass| renderer.render_distances(pass, draw))?;
        gpu.queue.submit([encoder.finish()]);
        let distances: Vec<f32> = gpu.read(distances.texture())?;
        Ok(distances.into_iter().map(|distance| if distance == 0.0 { f32::INFINITY } else { distance }).collect())
    }
}
