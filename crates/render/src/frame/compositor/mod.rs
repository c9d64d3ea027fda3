//! Joins the passes into a whole frame.

mod passes;

use std::time::Duration;

use escarp_material::Surface;
use escarp_quadtree::{PatchList, View};
use passes::Extras;
use wgpu::TextureFormat;

use crate::frame::preview::Preview;
use crate::gpu::inspection::Inspection;
use crate::gpu::recorder::Recorder;
use crate::gpu::timer::Timer;
use crate::objects::Seen;
use crate::{Draw, Error, Gpu, Look, PassInfo, PassTime, Renderer, Step, Targets};

/// Draws whole frames, for programs that have no passes of their own.
pub struct Compositor {
    pub(crate) gpu: Gpu,
    pub(crate) renderer: Renderer,
    output: TextureFormat,
    look: Look,
    /// These are made when they are first needed.
    extras: Option<Extras>,
    preview: Option<Preview>,
    depth: Option<wgpu::TextureView>,
    hdr: Option<wgpu::TextureView>,
    timer: Option<Timer>,
    inspection: Option<Inspection>,
    /// How long the last frame took to prepare.
    pub(crate) prepare_time: Duration,
}

impl Compositor {
    /// For targets of the format `output`.
    pub fn new(gpu: &Gpu, terrain: &impl AsRef<Surface>, output: TextureFormat, look: Look) -> Result<Self, Error> {
        let renderer = Renderer::new(&gpu.device, &gpu.queue, terrain, Targets::new(output), look)?;
        Ok(Self {
            gpu: gpu.clone(),
            renderer,
            output,
            look,
            extras: None,
            preview: None,
            depth: None,
            hdr: None,
            timer: None,
            inspection: None,
            prepare_time: Duration::ZERO,
        })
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

    /// Has each frame stop at a `step`, and show what that pass has drawn so far; `None` goes back to whole frames.
    ///
    /// Meanwhile the scene is split into passes as for [timing](Self::set_timing), and every shadow map in use is drawn
    /// afresh. Light is shown tone mapped, and depth in grey, with the nearest lightest.
    pub fn inspect(&mut self, step: Option<Step>) {
        if step.is_some() != self.inspection.is_some() {
            // Only an inspected frame's can be read.
            self.depth = None;
        }
        self.inspection = step.map(Inspection::new);
    }

    /// Every pass and draw of the last frame, those after its step too. It is empty unless that frame was drawn since
    /// the last call of [`Self::inspect`], which gave a step.
    pub fn passes(&self) -> &[PassInfo] {
        self.inspection.as_ref().map_or(&[], |inspection| &inspection.passes)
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
    #[cfg(feature = "objects")]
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
        let mut inspection = self.inspection.take().map(|last| Inspection::new(last.step));
        let recorder = &mut Recorder { encoder, timer: timer.as_mut(), inspection: inspection.as_mut() };
        let drawn = self.record(recorder, contents, view, target);
        (self.timer, self.inspection) = (timer, inspection);
        let draw = drawn?;

        self.timer.iter_mut().for_each(|timer| timer.finish_frame(&self.gpu, encoder));
        let shown = self.inspection.as_mut().and_then(|inspection| inspection.shown.take());
        if let Some((source, holds)) = shown.filter(|(source, _)| source != target) {
            let preview = self.preview.get_or_insert_with(|| Preview::new(&self.gpu));
            preview.record((&mut Recorder::new(encoder), "preview"), (&source, holds), target);
        }
        Ok(draw)
    }
}
