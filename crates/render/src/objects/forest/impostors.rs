//! The impostors of a population's trees, and the mesh that draws a page of them.

use std::sync::Arc;

use escarp_models::Impostor;
use escarp_population::Woods;
use escarp_scene::Sphere;
use glam::Vec4;
use rayon::prelude::*;

use super::records::PAGE_TREES;
use crate::gpu::context::GpuContext;
use crate::gpu::pipeline;
use crate::objects::maps::Maps;

/// Past this many mips, frames run into each other.
const MIPS: u32 = 5;

pub(in crate::objects) struct Impostors {
    pub woods: Arc<Woods>,
    /// For each, `Kind` in `shaders/objects/impostor.wesl`.
    pub kinds: Vec<[Vec4; 4]>,
    /// Each one's colours, and then its normals.
    pub maps: wgpu::TextureView,
    pub indices: wgpu::Buffer,
}

impl Impostors {
    pub fn new(gpu: &GpuContext, woods: &Arc<Woods>) -> Self {
        profiling::scope!("bake impostors");
        let impostors: Vec<_> = woods.kinds.par_iter().map(|(model, _)| Impostor::new(model)).collect();
        let kinds = impostors.iter().zip(&woods.kinds).map(|(impostor, (_, sphere))| kind(impostor, sphere)).collect();
        let pictures = impostors.into_iter().flat_map(|it| [(it.colours, u8::MAX / 2), (it.normals, 0)]);
        // The page's first texel is its header, and has no card.
        let cards = (1..=PAGE_TREES as u16).flat_map(|card| [0, 2, 1, 1, 2, 3].map(|corner| 4 * card + corner));
        Self {
            woods: woods.clone(),
            kinds,
            maps: Maps::of(pictures).upload(&gpu.device, &gpu.queue, MIPS),
            indices: pipeline::filled(&gpu.device, "escarp cards", &Vec::from_iter(cards), wgpu::BufferUsages::INDEX),
        }
    }
}

fn kind(impostor: &Impostor, sphere: &Sphere) -> [Vec4; 4] {
    [
        Vec4::new(impostor.middle, impostor.half_width, impostor.depth, sphere.radius as f32),
        impostor.half_heights.into(),
        Vec4::new(impostor.translucency, impostor.variety, sphere.centre.y as f32, 0.0),
        Vec4::ZERO,
    ]
}
