//! Hears of the device's errors, on which wgpu would panic.

use std::sync::{Arc, OnceLock, mpsc};

use escarp::{Gpu, RenderError, wgpu};

pub struct DeviceErrors {
    first: mpsc::Receiver<String>,
    /// Why the device was lost.
    loss: Arc<OnceLock<String>>,
}

impl DeviceErrors {
    pub fn of(gpu: &Gpu) -> Self {
        // The first error is the cause of any that follow, which are dropped.
        let (sender, first) = mpsc::sync_channel(1);
        gpu.device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| _ = sender.try_send(error.to_string())));
        let loss = Arc::new(OnceLock::new());
        let (heard, known) = (loss.clone(), loss.clone());
        gpu.device.set_device_lost_callback(move |_, why| _ = heard.set(format!("the device was lost. {why}")));
        // wgpu panics after that callback. The panic is caught, and the loss is told of instead.
        let usual = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| known.get().map_or_else(|| usual(panic), drop)));
        Self { first, loss }
    }

    /// Fails if there has been any since the last call, or the device is lost.
    pub fn check(&self) -> Result<(), RenderError> {
        self.check_not_lost()?;
        self.first.try_recv().map_or(Ok(()), |message| Err(RenderError::Lost(message)))
    }

    pub fn check_not_lost(&self) -> Result<(), RenderError> {
        self.loss.get().map_or(Ok(()), |why| Err(RenderError::Lost(why.clone())))
    }
}

#[test]
fn an_error_is_reported_once_and_a_loss_for_ever() {
    let gpu = Gpu::headless().unwrap();
    let errors = DeviceErrors::of(&gpu);
    let (size, usage) = (u64::MAX - 3, wgpu::BufferUsages::VERTEX);
    drop(gpu.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false }));
    assert!(errors.check().is_err() && errors.check().is_ok());
    gpu.device.destroy();
    _ = gpu.finish();
    assert!(errors.check().is_err() && errors.check_not_lost().is_err());
}
