//! The window and its swap chain.

use std::sync::Arc;

use anyhow::{Context, Result, bail};
use escarp::glam::UVec2;
use escarp::{Gpu, RenderError, wgpu};
use wgpu::CurrentSurfaceTexture;
use wgpu::TextureFormat::{Bgra8Unorm, Bgra8UnormSrgb, Rgba8Unorm, Rgba8UnormSrgb};
use winit::dpi::{LogicalSize, PhysicalSize, Size};
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

use crate::device_errors::DeviceErrors;
use crate::scene::SceneArgs;

pub struct Display {
    pub window: Arc<Window>,
    pub gpu: Gpu,
    pub errors: DeviceErrors,
    pub format: wgpu::TextureFormat,
    pub is_software: bool,
    instance: wgpu::Instance,
    /// `None` once it has been lost, until another is made.
    surface: Option<wgpu::Surface<'static>>,
    /// The size that the swap chain is good for.
    configured: Option<UVec2>,
}

impl Display {
    pub fn open(event_loop: &ActiveEventLoop, args: &SceneArgs) -> Result<Self> {
        // X11 has 16 bits for a side, and no screen is near that.
        let UVec2 { x, y } = args.size().min(UVec2::splat(u16::MAX.into()) / 2);
        // The usual size is in points, or a dense screen would halve it, and no more than the screen has.
        let screen = event_loop.primary_monitor().map(|it| it.size().to_logical::<u32>(it.scale_factor()));
        let screen = screen.filter(|size| size.width.min(size.height) > 0).unwrap_or(LogicalSize::new(x, y));
        let usual = LogicalSize::new(x.min(screen.width), y.min(screen.height));
        let size: Size = if args.size.is_some() { PhysicalSize::new(x, y).into() } else { usual.into() };
        let attributes = Window::default_attributes().with_title("Escarp").with_inner_size(size);
        let window = Arc::new(event_loop.create_window(attributes).context("cannot open a window")?);
        let handle = Box::new(event_loop.owned_display_handle());
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle_from_env(handle));
        let surface = instance.create_surface(window.clone()).map_err(|_| RenderError::NoAdapter)?;
        let gpu = Gpu::open(&instance, Some(&surface))?;
        gpu.check_size(args.size())?;
        let formats = surface.get_capabilities(&gpu.adapter).formats;
        // egui prefers a format that is not sRGB, and a screenshot needs eight bits a channel.
        let wanted = [Bgra8Unorm, Rgba8Unorm, Bgra8UnormSrgb, Rgba8UnormSrgb];
        let format =
            wanted.into_iter().find(|format| formats.contains(format)).context("the window offers no 8-bit format")?;
        Ok(Self {
            window,
            errors: DeviceErrors::of(&gpu),
            is_software: gpu.adapter.get_info().device_type == wgpu::DeviceType::Cpu,
            gpu,
            format,
            instance,
            surface: Some(surface),
            configured: None,
        })
    }

    /// The texture to draw the next frame in, or `None` if there is nothing to draw in just now.
    pub fn acquire(&mut self) -> Result<Option<wgpu::SurfaceTexture>> {
        profiling::scope!("wait for the swap chain");
        let size = UVec2::from(<(u32, u32)>::from(self.window.inner_size()));
        if size.min_element() == 0 || self.window.is_minimized() == Some(true) {
            return Ok(None);
        }
        let size = size.min(UVec2::splat(self.gpu.device.limits().max_texture_dimension_2d));
        let surface = match &mut self.surface {
            Some(surface) => surface,
            lost => lost.insert(self.instance.create_surface(self.window.clone())?),
        };
        if self.configured.replace(size) != Some(size) {
            let defaults = surface.get_default_config(&self.gpu.adapter, size.x, size.y);
            let defaults = defaults.context("the adapter can no longer draw to the window")?;
            let (format, present_mode) = (self.format, wgpu::PresentMode::AutoVsync);
            surface.configure(&self.gpu.device, &wgpu::SurfaceConfiguration { format, present_mode, ..defaults });
        }
        match surface.get_current_texture() {
            CurrentSurfaceTexture::Success(texture) => return Ok(Some(texture)),
            CurrentSurfaceTexture::Suboptimal(texture) => {
                self.configured = None;
                return Ok(Some(texture));
            }
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => {}
            CurrentSurfaceTexture::Outdated => self.configured = None,
            CurrentSurfaceTexture::Lost => (self.surface, self.configured) = (None, None),
            CurrentSurfaceTexture::Validation => bail!("the window's swap chain is not usable"),
        }
        Ok(None)
    }

    pub fn present(&self, texture: wgpu::SurfaceTexture) {
        profiling::scope!("present");
        self.window.pre_present_notify();
        self.gpu.queue.present(texture);
    }
}
