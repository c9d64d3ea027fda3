//! Opens a device, for programs that have none of their own.

use std::panic::{AssertUnwindSafe, catch_unwind};

use glam::UVec2;

use crate::Error;

/// Without the first, wgpu makes a call for each draw itself.
pub(crate) const MULTI_DRAW: wgpu::Features =
    wgpu::Features::MULTI_DRAW_INDIRECT_COUNT.union(wgpu::Features::INDIRECT_FIRST_INSTANCE);

/// The limits that a device needs, which are WebGL 2's. It needs no feature.
///
/// A larger `max_texture_dimension_2d` lets views hold more than 225 tiles of heights, which small pixel errors need.
pub fn required_limits() -> wgpu::Limits {
    wgpu::Limits::downlevel_webgl2_defaults()
}

/// The features that are used if the device has them: BC textures, drawing many meshes with one call, and timestamps.
pub fn optional_features() -> wgpu::Features {
    wgpu::Features::TEXTURE_COMPRESSION_BC | wgpu::Features::TIMESTAMP_QUERY | MULTI_DRAW
}

/// An open adapter.
#[derive(Clone, Debug)]
pub struct Gpu {
    /// The hardware or software that draws.
    pub adapter: wgpu::Adapter,
    /// Its device.
    pub device: wgpu::Device,
    /// Its queue.
    pub queue: wgpu::Queue,
}

impl Gpu {
    /// Opens the best adapter with no window. `WGPU_BACKEND` and wgpu's other variables apply.
    pub fn headless() -> Result<Self, Error> {
        let open = |backends| {
            let wanted =
                wgpu::InstanceDescriptor { backends, ..wgpu::InstanceDescriptor::new_without_display_handle() };
            Self::open(&wgpu::Instance::new(wanted.with_env()), None)
        };
        // Merely starting OpenGL costs time and memory, so it waits until the others have failed.
        open(wgpu::Backends::PRIMARY).or_else(|_| open(wgpu::Backends::SECONDARY))
    }

    /// Opens the best adapter that can draw to `window`, with its own limits and any [`optional_features`].
    pub fn open(instance: &wgpu::Instance, window: Option<&wgpu::Surface>) -> Result<Self, Error> {
        pollster::block_on(Self::request(instance, window))
    }

    /// As [`Self::open`], without blocking, which a browser does not allow.
    pub async fn request(instance: &wgpu::Instance, window: Option<&wgpu::Surface<'_>>) -> Result<Self, Error> {
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance),
            compatible_surface: window,
            ..Default::default()
        };
        let adapter = instance.request_adapter(&options).await.map_err(|_| Error::NoAdapter)?;
        let (features, limits) = (adapter.features() & optional_features(), adapter.limits());
        Self::request_with(adapter, features, limits).await
    }

    /// Opens `adapter` with exactly these features and limits. See [`required_limits`].
    pub fn with(adapter: wgpu::Adapter, features: wgpu::Features, limits: wgpu::Limits) -> Result<Self, Error> {
        pollster::block_on(Self::request_with(adapter, features, limits))
    }

    async fn request_with(
        adapter: wgpu::Adapter,
        features: wgpu::Features,
        limits: wgpu::Limits,
    ) -> Result<Self, Error> {
        let wanted = wgpu::DeviceDescriptor {
            label: Some("escarp"),
            required_features: features,
            required_limits: limits,
            ..Default::default()
        };
        let opened = adapter.request_device(&wanted).await;
        let (device, queue) = opened.map_err(|error| Error::Device(error.to_string()))?;
        Ok(Self { adapter, device, queue })
    }

    /// Checks that a picture of `size` can be drawn.
    #[doc(hidden)]
    pub fn check_size(&self, size: UVec2) -> Result<(), Error> {
        let limit = self.device.limits().max_texture_dimension_2d;
        if size.min_element() == 0 || size.max_element() > limit { Err(Error::Size { size, limit }) } else { Ok(()) }
    }

    /// Blocks until everything submitted has been drawn.
    ///
    /// # Errors
    /// [`Error::Lost`], if the device is lost meanwhile. Its `set_device_lost_callback` hears why.
    pub fn finish(&self) -> Result<(), Error> {
        profiling::scope!("wait for the GPU");
        // wgpu has no error for that: it calls the callback, and then panics.
        let wait = AssertUnwindSafe(|| self.device.poll(wgpu::PollType::wait_indefinitely()));
        let waited = catch_unwind(wait).map_err(|_| Error::Lost("the device was lost".into()))?;
        waited.map(drop).map_err(|error| Error::Lost(error.to_string()))
    }
}
