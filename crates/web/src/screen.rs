//! The canvas, and the device that draws to it.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use escarp::glam::UVec2;
use escarp::{Gpu, wgpu};
use wasm_bindgen::prelude::*;
use web_sys::OffscreenCanvas;
use wgpu::TextureFormat::{Bgra8Unorm, Rgba8Unorm};
use wgpu::{Backends, CurrentSurfaceTexture};

use crate::problem::Problem;

/// A browser takes frames faster than a slow adapter draws them, and input would lag behind the queue.
const FRAMES_IN_FLIGHT: usize = 2;

/// A canvas that is ready to be drawn to.
#[wasm_bindgen]
pub struct Screen {
    pub(crate) gpu: Gpu,
    pub(crate) format: wgpu::TextureFormat,
    surface: wgpu::Surface<'static>,
    size: UVec2,
    /// Each frame that the GPU has yet to finish holds a clone.
    in_flight: Arc<()>,
    presented: u64,
    is_lost: Arc<AtomicBool>,
    first_error: Arc<OnceLock<String>>,
}

#[wasm_bindgen]
impl Screen {
    /// Takes WebGPU if the browser has an adapter for it, and otherwise WebGL 2, unless `only` is `webgpu` or `webgl2`.
    pub async fn open(canvas: OffscreenCanvas, only: Option<String>) -> Result<Screen, Problem> {
        let (backends, lack) = match only.as_deref() {
            Some("webgpu") => (Backends::BROWSER_WEBGPU, "no WebGPU"),
            Some("webgl2") => (Backends::GL, "no WebGL 2"),
            _ => (Backends::BROWSER_WEBGPU | Backends::GL, "neither WebGPU nor WebGL 2"),
        };
        let lacking =
            || Problem(format!("This browser offers {lack}; update it, or turn on its graphics acceleration"));
        let wanted = wgpu::InstanceDescriptor { backends, ..wgpu::InstanceDescriptor::new_without_display_handle() };
        let instance = wgpu::util::new_instance_with_webgpu_detection(wanted).await;
        let surface = instance.create_surface(wgpu::SurfaceTarget::OffscreenCanvas(canvas)).map_err(|_| lacking())?;
        let gpu = Gpu::request(&instance, Some(&surface)).await.map_err(|_| lacking())?;
        let formats = surface.get_capabilities(&gpu.adapter).formats;
        let format =
            formats.into_iter().find(|format| [Rgba8Unorm, Bgra8Unorm].contains(format)).ok_or_else(lacking)?;

        let screen = Self {
            gpu,
            format,
            surface,
            size: UVec2::ZERO,
            in_flight: Arc::default(),
            presented: 0,
            is_lost: Arc::default(),
            first_error: Arc::default(),
        };
        let (is_lost, first_error) = (screen.is_lost.clone(), screen.first_error.clone());
        screen.gpu.device.set_device_lost_callback(move |_, _| is_lost.store(true, Relaxed));
        screen
            .gpu
            .device
            .on_uncaptured_error(Arc::new(move |error: wgpu::Error| _ = first_error.set(error.to_string())));
        Ok(screen)
    }

    /// Whether it draws with WebGPU, rather than WebGL 2.
    #[wasm_bindgen(getter, js_name = isWebGpu)]
    pub fn is_webgpu(&self) -> bool {
        self.gpu.adapter.get_info().backend == wgpu::Backend::BrowserWebGpu
    }
}

impl Screen {
    pub(crate) fn is_lost(&self) -> bool {
        self.is_lost.load(Relaxed)
    }

    pub(crate) fn check(&self) -> Result<(), Problem> {
        self.first_error.get().map_or(Ok(()), |error| Err(Problem(format!("The graphics adapter failed: {error}"))))
    }

    /// How many frames the GPU has yet to finish.
    pub(crate) fn unfinished(&self) -> usize {
        _ = self.gpu.device.poll(wgpu::PollType::Poll);
        Arc::strong_count(&self.in_flight) - 1
    }

    /// How many it has finished.
    pub(crate) fn finished(&self) -> u64 {
        self.presented - self.unfinished() as u64
    }

    /// The first frame goes alone, so that nothing holds it up.
    pub(crate) fn is_busy(&self) -> bool {
        self.unfinished() >= if self.finished() == 0 { 1 } else { FRAMES_IN_FLIGHT }
    }

    /// The nearest to `size` that it can draw, in the same shape.
    pub(crate) fn fitted(&self, size: UVec2) -> UVec2 {
        let (limit, longest) = (self.gpu.device.limits().max_texture_dimension_2d, size.max_element());
        let size =
            if longest > limit { size.as_u64vec2() * u64::from(limit) / u64::from(longest) } else { size.into() };
        size.as_uvec2().max(UVec2::ONE)
    }

    /// Gives the canvas `size` pixels, which the page stretches over its box.
    pub(crate) fn acquire(&mut self, size: UVec2) -> Option<wgpu::SurfaceTexture> {
        if std::mem::replace(&mut self.size, size) != size {
            let defaults = self.surface.get_default_config(&self.gpu.adapter, size.x, size.y)?;
            self.surface.configure(&self.gpu.device, &wgpu::SurfaceConfiguration { format: self.format, ..defaults });
        }
        match self.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(texture) | CurrentSurfaceTexture::Suboptimal(texture) => Some(texture),
            _ => None,
        }
    }

    pub(crate) fn present(&mut self, encoder: wgpu::CommandEncoder, texture: wgpu::SurfaceTexture) {
        self.gpu.queue.submit([encoder.finish()]);
        let frame = self.in_flight.clone();
        self.gpu.queue.on_submitted_work_done(move || drop(frame));
        self.gpu.queue.present(texture);
        self.presented += 1;
    }
}
