//! Draws whichever shadow maps are out of date, each with one pass.

use escarp_population::Population;
use escarp_scene::Placed;
use glam::{Affine3A, DVec3, Mat3, Vec3, Vec3Swizzles};

use super::calls::{Bucket, Instance, Run, Sorter};
use super::instances::transform;
use super::meshes::{Finish, Meshes};
use super::pipelines::{Pipelines, Purpose, Source};
use crate::gpu::recorder::Holds;
use crate::gpu::recorder::{Attachment, Attachments, Recorder};
use crate::gpu::texture;
use crate::renderer::shared::Shared;
use crate::{DrawCounters, Error};

/// To the right, up and forward of a map that looks along `forward`. As in `shaders/nearby_props.wgsl`.
pub(super) fn seen_along(forward: Vec3) -> Mat3 {
    let right = if forward.xz().length_squared() > 1e-10 { forward.cross(Vec3::Y).normalize() } else { Vec3::X };
    Mat3::from_cols(right, right.cross(forward), forward).transpose()
}

/// The maps to draw this frame.
#[derive(Default)]
pub(super) struct Casters {
    sorter: Sorter,
    passes: Vec<(wgpu::TextureView, u32, Source)>,
}

impl Casters {
    /// Starts a map. What is added next goes into it.
    pub fn begin(&mut self, maps: &wgpu::TextureView, layer: u32, source: Source) {
        self.passes.push((texture::one_layer(maps, layer), layer, source));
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
        let mut list = |pass, finish| self.sorter.list(meshes, |group| (group == pass).then_some([finish; 2]));
        // What has no cut-outs needs no texture, and goes first to hide what does.
        let both = |pass| [Finish::Caster, Finish::CutCaster].map(|finish| list(pass, finish));
        let lists: Vec<_> = (0..self.passes.len() as u32).map(both).collect();
        let calls = self.sorter.upload(shared, meshes, multi_draw);
        self.sorter.clear();
        for ((view, layer, of), [whole, cut_out]) in std::mem::take(&mut self.passes).into_iter().zip(lists) {
            let (label, holds) = match of {
                Source::Sun => ("sun shadows", Holds::SunShadows { layer }),
                Source::Lamp => ("lamp shadows", Holds::LampShadows { layer }),
            };
            let run = |label, is_cut_out, list| {
                pipelines.get(shared, Purpose::Shadow { of, is_cut_out }).map(|pipeline| Run { label, pipeline, list })
            };
            let runs = [run("casters", false, whole)?, run("casters, cut out", true, cut_out)?];
            counters.shadow_passes += 1;
            runs.iter().for_each(|run| calls.count(run, counters));
            let into = Attachments { colour: None, depth: Some(Attachment::cleared(&view, holds, 0.0)) };
            recorder.pass(label, into, |pass| {
                pass.set_bind_group(0, &meshes.caster_maps, &[]);
                runs.iter().for_each(|run| calls.record(pass, run));
            });
        }
        Ok(())
    }
}
