//! Draws whichever shadow maps are out of date, each with one pass.

use escarp_population::Population;
use escarp_scene::Placed;
use glam::{Affine3A, DVec3, Mat3, UVec2, Vec3, Vec3Swizzles};
use wgpu::{TextureFormat, TextureUsages, TextureViewDimension};

use super::calls::{Bucket, Instance, Sorter};
use super::instances::transform;
use super::meshes::{Finish, Meshes};
use super::pipelines::{Pipelines, Purpose};
use crate::recorder::{Attachments, Recorder};
use crate::shared::Shared;
use crate::{DrawCounters, Error, texture};

pub(super) const SHADOW_FORMAT: TextureFormat = TextureFormat::Depth32Float;

/// To the right, up and forward of a map that looks along `forward`. As in `shaders/nearby_props.wgsl`.
pub(super) fn seen_along(forward: Vec3) -> Mat3 {
    let right = if forward.xz().length_squared() > 1e-10 { forward.cross(Vec3::Y).normalize() } else { Vec3::X };
    Mat3::from_cols(right, right.cross(forward), forward).transpose()
}

/// An array of shadow maps. Since it is never square, or has two layers, OpenGL takes it for nothing else.
pub(super) fn shadow_maps(device: &wgpu::Device, size: UVec2, layers: u32) -> wgpu::TextureView {
    let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING;
    let mut descriptor = texture::describe("escarp shadow maps", size, SHADOW_FORMAT, usage);
    descriptor.size.depth_or_array_layers = layers.max(2);
    let dimension = Some(TextureViewDimension::D2Array);
    device.create_texture(&descriptor).create_view(&wgpu::TextureViewDescriptor { dimension, ..Default::default() })
}

/// The maps to draw this frame.
#[derive(Default)]
pub(super) struct Casters {
    sorter: Sorter,
    passes: Vec<(wgpu::TextureView, Purpose)>,
}

impl Casters {
    /// Starts a map. What is added next goes into it.
    pub fn begin(&mut self, maps: &wgpu::TextureView, layer: u32, purpose: Purpose) {
        let layer = wgpu::TextureViewDescriptor {
            dimension: Some(TextureViewDimension::D2),
            base_array_layer: layer,
            array_layer_count: Some(1),
            ..Default::default()
        };
        self.passes.push((maps.texture().create_view(&layer), purpose));
    }

    /// `transform` leads to the map's own space.
    pub fn add(&mut self, mesh: u32, transform: Affine3A, face: u32) {
        let bucket = Bucket { group: self.passes.len() as u32 - 1, mesh, is_mirrored: false };
        // Nearest the light first.
        let rank = (f64::from(transform.translation.z) + 1e6).max(0.0).to_bits();
        self.sorter.add(bucket, rank, Instance::new(transform, face));
    }

    /// Adds a prop at the level for a map where its radius spans so many `texels`. `lens` leads from `origin` to the
    /// map's own space.
    pub fn add_prop(
        &mut self,
        (meshes, population): (&Meshes, &Population),
        placed: &Placed,
        texels: f32,
        (lens, origin, face): (Mat3, DVec3, u32),
    ) {
        if let Some((prop, datum)) = population.prop(placed.id) {
            let shape = &meshes.shapes[prop.model.index()];
            let mesh = shape.meshes[shape.level_at(texels).0];
            self.add(mesh, Affine3A::from_mat3(lens) * transform(prop, datum, origin), face);
        }
    }

    /// Records the passes, and counts them and their calls.
    pub fn record(
        &mut self,
        recorder: &mut Recorder,
        (shared, pipelines, meshes): (&Shared, &Pipelines, &Meshes),
        multi_draw: bool,
        counters: &mut DrawCounters,
    ) -> Result<(), Error> {
        if self.passes.is_empty() {
            return Ok(());
        }
        self.sorter.sort(&shared.device);
        let list = |pass| self.sorter.list(meshes, |group| (group == pass).then_some([Finish::Solid, Finish::Simple]));
        let lists: Vec<_> = (0..self.passes.len() as u32).map(list).collect();
        let calls = self.sorter.upload(shared, meshes, multi_draw);
        self.sorter.clear();
        for ((view, purpose), list) in std::mem::take(&mut self.passes).iter().zip(lists) {
            let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store: wgpu::StoreOp::Store };
            let label = if *purpose == Purpose::SunShadow { "sun shadows" } else { "lamp shadows" };
            let mut pass = recorder.begin(label, Attachments { colour: None, depth: Some((view, ops)) });
            pass.set_bind_group(0, &meshes.maps, &[]);
            counters.shadow_passes += 1;
            counters.draw_calls += calls.count(&list);
            calls.record(&mut pass, &pipelines.get(shared, *purpose)?, list);
        }
        Ok(())
    }
}
