//! The bind groups through which terrain, props, sky and water all get their light.

use crate::gpu::pipeline::{self, Slot};

/// The frame's uniform, the light map, some noise and the water's depths.
pub(crate) fn environment(device: &wgpu::Device) -> wgpu::BindGroupLayout {
    use Slot::{Array, Sampler, Texture, Uniform};
    pipeline::layout(device, "escarp environment", &[Uniform, Sampler, Array, Sampler, Texture, Array])
}

/// The light grid, and the shadow maps of the lamps and of the sun.
pub(crate) fn lamps_and_shadows(device: &wgpu::Device) -> wgpu::BindGroupLayout {
    use Slot::{Comparison, DepthArray, IntegerTexture};
    pipeline::layout(device, "escarp lamps and shadows", &[IntegerTexture, Comparison, DepthArray, DepthArray])
}
