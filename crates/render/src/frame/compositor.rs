//! Joins the passes into a whole frame.

use escarp_material::Surface;
use escarp_quadtree::{PatchList, View};
use wgpu::TextureFormat;

use crate::frame::passes::{FramePasses, Scene};
use crate::gpu::inspection::Inspection;
use crate::gpu::recorder::Recorder;
use crate::gpu::timer::Timer;
#[cfg(feature = "objects")]
use crate::objects::{OwnMeshes, Seen};
use crate::renderer::prepare::Things;
use crate::{Decal, Draw, Error, Gpu, Look, PassInfo, PassTime, Step, SurfaceHook};

/// Draws whole frames, for programs that have no passes of their own.
pub struct Compositor {
    pub(super) frame: FramePasses,
    timer: Option<Timer>,
    inspection: Option<Inspection>,
}

impl Compositor {
    /// For targets of the format `output`.
    pub fn new(gpu: &Gpu, terrain: &impl AsRef<Surface>, output: TextureFormat, look: Look) -> Result<Self, Error> {
        Ok(Self { frame: FramePasses::new(gpu, terrain, output, look)?, timer: None, inspection: None })
    }

    /// As [`Renderer::set_look`](crate::Renderer::set_look).
    pub fn set_look(&mut self, look: Look) -> Result<(), Error> {
        if look != self.frame.look {
            self.frame.renderer.set_look(look)?;
            self.frame.look = look;
        }
        Ok(())
    }

    /// As [`Renderer::set_time`](crate::Renderer::set_time).
    pub fn set_time(&mut self, seconds: f64) {
        self.frame.shot.elapsed += (seconds - self.frame.renderer.time()) as f32;
        self.frame.renderer.set_time(seconds);
    }

    /// As [`Renderer::set_decals`](crate::Renderer::set_decals).
    pub fn set_decals(&mut self, decals: &[Decal]) -> Result<(), Error> {
        self.frame.renderer.set_decals(decals)
    }

    /// As [`Renderer::set_surface_hook`](crate::Renderer::set_surface_hook).
    pub fn set_surface_hook(&mut self, hook: Option<SurfaceHook>) -> Result<(), Error> {
        self.frame.renderer.set_surface_hook(hook)
    }

    /// Has the next frame owe nothing to those before it: neither their pixels nor their exposure. A camera that leaps
    /// or spins is taken for a cut without this.
    pub fn cut(&mut self) {
        self.frame.shot.cut();
    }

    /// Says whether settled lists are the frames of a film, which carry on from each other as live ones do. Otherwise,
    /// as at first, each is a still: it is exposed at once, and has FXAA.
    pub fn set_filming(&mut self, is_on: bool) {
        self.frame.shot.is_filming = is_on;
    }

    /// Starts or stops timing each pass on the GPU, which needs `TIMESTAMP_QUERY`. Meanwhile objects, terrain, sky and
    /// water each have a pass of their own, which makes the frame slower but no different.
    pub fn set_timing(&mut self, is_on: bool) {
        self.timer = is_on.then(|| self.timer.take().or_else(|| Timer::new(&self.frame.gpu.device))).flatten();
    }

    /// The passes of the latest [timed](Self::set_timing) frame that the GPU is known to have finished, if there is
    /// one. It never waits, so in a window the times are a frame or two old.
    pub fn pass_times(&self) -> Option<Vec<PassTime>> {
        self.timer.as_ref()?.latest()
    }

    /// Has each frame stop at a `step`, and show what that pass has drawn so far; `None` goes back to whole frames.
    ///
    /// Meanwhile the scene is split into passes as for [timing](Self::set_timing), and every shadow map in use is drawn
    /// afresh. Light is shown tone mapped, and depth in grey, with the nearest lightest.
    pub fn inspect(&mut self, step: Option<Step>) {
        self.inspection = step.map(Inspection::new);
    }

    /// Every pass and draw of the last frame, those after its step too. It is empty unless that frame was drawn since
    /// the last call of [`Self::inspect`], which gave a step.
    pub fn passes(&self) -> &[PassInfo] {
        self.inspection.as_ref().map_or(&[], |inspection| &inspection.passes)
    }

    /// Records a frame of `patches` into `target`, seen from `view` as by
    /// [`Renderer::prepare_from`](crate::Renderer::prepare_from).
    pub fn draw(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        patches: &PatchList,
        view: &View,
        target: &wgpu::TextureView,
    ) -> Result<Draw, Error> {
        self.compose(encoder, Scene { patches, things: Things::default(), view }, target)
    }

    /// The same, with what was `seen` of a population, as by
    /// [`Renderer::prepare_populated`](crate::Renderer::prepare_populated).
    #[cfg(feature = "objects")]
    pub fn draw_populated(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        patches: &PatchList,
        seen: Seen,
        view: &View,
        target: &wgpu::TextureView,
    ) -> Result<Draw, Error> {
        self.compose(encoder, Scene { patches, things: Things { seen: Some(seen), meshes: None }, view }, target)
    }

    /// The same, with the game's own `meshes` and their shadows, whether or not a population was `seen`.
    #[cfg(feature = "objects")]
    pub fn draw_with_meshes(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        patches: &PatchList,
        seen: Option<Seen>,
        meshes: OwnMeshes,
        view: &View,
        target: &wgpu::TextureView,
    ) -> Result<Draw, Error> {
        self.compose(encoder, Scene { patches, things: Things { seen, meshes: Some(meshes) }, view }, target)
    }

    pub(super) fn compose(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        scene: Scene,
        target: &wgpu::TextureView,
    ) -> Result<Draw, Error> {
        self.timer.iter_mut().for_each(Timer::start_frame);
        self.inspection = self.inspection.take().map(|last| Inspection::new(last.step));
        let recorder = &mut Recorder { encoder, timer: self.timer.as_mut(), inspection: self.inspection.as_mut() };
        let draw = self.frame.record(recorder, scene, target)?;
        self.timer.iter_mut().for_each(|timer| timer.finish_frame(&self.frame.gpu, encoder));

        let shown = self.inspection.as_mut().and_then(|inspection| inspection.shown.take());
        if let Some((source, holds)) = shown.filter(|(source, _)| source != target) {
            self.frame.preview().record(&mut Recorder::new(encoder), "preview", &source, holds, target);
        }
        Ok(draw)
    }
}
