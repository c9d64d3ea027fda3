//! The bind groups through which terrain, props, sky and water all get their light.

use crate::gpu::pipeline::Slot::{Array, Comparison, DepthArray, IntegerTexture, Sampler, Texture, Uniform};
use crate::gpu::pipeline::{self, Slot};

const ENVIRONMENT: &[Slot] = &[Uniform, Sampler, Array, Sampler, Texture, Array];
const LAMPS_AND_SHADOWS: &[Slot] = &[IntegerTexture, Comparison, DepthArray, DepthArray];

/// The frame's uniform, the light map, some noise and the water's depths.
pub(crate) fn environment(device: &wgpu::Device) -> wgpu::BindGroupLayout {
    pipeline::layout(device, "escarp environment", ENVIRONMENT)
}

/// The light grid, and the shadow maps of the lamps and of the sun.
pub(crate) fn lamps_and_shadows(device: &wgpu::Device) -> wgpu::BindGroupLayout {
    pipeline::layout(device, "escarp lamps and shadows", LAMPS_AND_SHADOWS)
}

/// Both in one, for shaders that share their groups with a game, and then the lens of `shaders/objects/mesh.wesl`.
pub(crate) fn light(device: &wgpu::Device) -> wgpu::BindGroupLayout {
    pipeline::layout_in_parts(device, "escarp light", [ENVIRONMENT, &[LAMPS_AND_SHADOWS, &[Uniform]].concat()])
}
