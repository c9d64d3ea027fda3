//! Hears of the device's errors, on which wgpu would panic.

use std::sync::{Arc, mpsc};

use escarp::{Gpu, RenderError, wgpu};

pub struct DeviceErrors(mpsc::Receiver<String>);

impl DeviceErrors {
    pub fn of(gpu: &Gpu) -> Self {
        // The first error is the cause of any that follow, which are dropped.
        let (first, receiver) = mpsc::sync_channel(1);
        let lost = first.clone();
        gpu.device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| _ = first.try_send(error.to_string())));
        gpu.device.set_device_lost_callback(move |_, why| _ = lost.try_send(format!("the device was lost. {why}")));
        Self(receiver)
    }

    /// Fails if there has been any since the last call.
    pub fn check(&self) -> Result<(), RenderError> {
        self.0.try_recv().map_or(Ok(()), |message| Err(RenderError::Lost(message)))
    }
}

#[test]
fn an_error_is_reported_once_and_so_is_a_loss() {
    let gpu = Gpu::headless().unwrap();
    let errors = DeviceErrors::of(&gpu);
    let (size, usage) = (u64::MAX - 3, wgpu::BufferUsages::VERTEX);
    drop(gpu.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false }));
    assert!(errors.check().is_err() && errors.check().is_ok());
    gpu.device.destroy();
    _ = gpu.finish();
    assert!(errors.check().is_err());
}
