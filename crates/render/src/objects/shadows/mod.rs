//! Props' shadow maps, which are cached and redrawn only where they have changed.

mod lamps;
mod lattice;
mod own;
mod sun;
mod tiles;

use std::ops::Range;

use escarp_population::Population;
use glam::{Mat3, UVec2, Vec3, Vec3Swizzles};

use super::calls::{Calls, PropPass};
use super::cells::Cells;
use super::draw_list::DrawList;
use super::instances::Slots;
use super::meshes::{Finish, Meshes};
use super::own_meshes::{Canvas, OwnMeshes};
use super::pipelines::{Purpose, Source};
use super::viewpoints::{Viewpoint, Viewpoints};
use crate::gpu::recorder::{Attachment, Attachments, Holds, Pass, Recorder};
use crate::gpu::texture;
use crate::{DrawCounters, DrawInfo, Error};
pub(super) use lamps::{LampLookup, LampShadows};
use own::OwnBatch;
pub(super) use own::OwnCasters;
pub(super) use sun::{SunLookup, SunShadows};

/// To the right, up and forward of a map that looks along `forward`. As in `shaders/lighting/shadow_maps.wesl`.
fn seen_along(forward: Vec3) -> Mat3 {
    let right = if forward.xz().length_squared() > 1e-10 { forward.cross(Vec3::Y).normalize() } else { Vec3::X };
    Mat3::from_cols(right, right.cross(forward), forward).transpose()
}

/// A rectangle of a map, in texels.
#[derive(Clone, Copy)]
struct Scissor {
    origin: UVec2,
    size: UVec2,
}

impl Scissor {
    fn set(self, pass: &mut Pass) {
        pass.set_scissor_rect(self.origin.x, self.origin.y, self.size.x, self.size.y);
    }
}

/// Casters that share a viewpoint.
struct Batch {
    viewpoint: usize,
    /// `None` for the whole map.
    scissor: Option<Scissor>,
    /// What has no cut-outs needs no texture, and goes first to hide what does.
    whole: Range<usize>,
    cut_out: Range<usize>,
}

/// What one frame draws into one layer of shadow maps.
pub(super) struct ShadowPass {
    target: wgpu::TextureView,
    layer: u32,
    source: Source,
    /// Whether what lies outside the batches' rectangles stays.
    is_partial: bool,
    batches: Vec<Batch>,
    own_batches: Vec<OwnBatch>,
}

/// What draws the batches: props with a group for each viewpoint, and the game's meshes with one for each of theirs.
pub(super) struct Drawers<'a> {
    pub calls: &'a Calls,
    pub groups: &'a [wgpu::BindGroup],
    pub meshes: Option<OwnMeshes<'a>>,
    pub mesh_groups: &'a [wgpu::BindGroup],
}

/// Where one frame's casters come from, and where they go.
pub(super) struct Casting<'a> {
    pub device: &'a wgpu::Device,
    pub population: &'a Population,
    pub meshes: &'a Meshes,
    pub cells: &'a mut Cells,
    pub list: &'a mut DrawList,
    pub viewpoints: &'a mut Viewpoints,
    /// Slots that only this frame needs.
    pub borrowed: &'a mut Vec<Slots>,
    pub own: &'a mut OwnCasters,
    pub passes: Vec<ShadowPass>,
}

impl Casting<'_> {
    /// Of the casters that have been added to the list since the last.
    fn batch(&mut self, viewpoint: Viewpoint, scissor: Option<Scissor>) -> Batch {
        self.list.close_batch();
        let [whole, cut_out] =
            [Finish::Caster, Finish::CutCaster].map(|it| self.list.list(self.meshes, false, |_| Some([it; 2])));
        Batch { viewpoint: self.viewpoints.add(viewpoint), scissor, whole, cut_out }
    }

    /// It takes the batches that the game's casters have been given since the last.
    fn add_pass(
        &mut self,
        maps: &wgpu::TextureView,
        layer: u32,
        source: Source,
        is_partial: bool,
        batches: Vec<Batch>,
    ) {
        let (target, own_batches) = (texture::one_layer(maps, layer), std::mem::take(&mut self.own.batches));
        self.passes.push(ShadowPass { target, layer, source, is_partial, batches, own_batches });
    }
}

impl ShadowPass {
    /// Records it, and counts it and its calls.
    pub fn record(
        &self,
        recorder: &mut Recorder,
        pipeline: impl Fn(Purpose) -> Result<wgpu::RenderPipeline, Error>,
        Drawers { calls, groups, meshes, mesh_groups }: Drawers,
        counters: &mut DrawCounters,
    ) -> Result<(), Error> {
        let (label, holds) = match self.source {
            Source::Sun => ("sun shadows", Holds::SunShadows { layer: self.layer }),
            Source::Lamp => ("lamp shadows", Holds::LampShadows { layer: self.layer }),
        };
        let whole = pipeline(Purpose::Shadow { of: self.source, is_cut_out: false })?;
        let cut_out = pipeline(Purpose::Shadow { of: self.source, is_cut_out: true })?;
        let eraser = self.is_partial.then(|| pipeline(Purpose::EraseShadows)).transpose()?;
        let into =
            Attachments { colour: None, second: None, depth: Some(Attachment::cleared(&self.target, holds, 0.0)) };
        counters.shadow_passes += 1;
        recorder.pass(label, into.split(!self.is_partial, true), |pass| {
            for batch in &self.batches {
                if let Some(scissor) = batch.scissor {
                    scissor.set(pass);
                }
                if let Some(eraser) = &eraser {
                    erase(pass, eraser);
                    counters.draw_calls += 1;
                }
                pass.set_bind_group(0, &groups[batch.viewpoint], &[]);
                for step in [
                    PropPass { label: "casters", pipeline: whole.clone(), list: batch.whole.clone() },
                    PropPass { label: "casters, cut out", pipeline: cut_out.clone(), list: batch.cut_out.clone() },
                ] {
                    calls.count(&step, counters);
                    calls.record(pass, &step);
                }
            }
            self.own_batches.iter().try_for_each(|batch| {
                batch.scissor.set(pass);
                meshes.map_or(Ok(()), |meshes| meshes.record(pass, &mesh_groups[batch.index], Canvas::ShadowMap))
            })
        })
    }
}

/// A pass can clear only a whole map, so a triangle at the far plane clears a part.
fn erase(pass: &mut Pass, eraser: &wgpu::RenderPipeline) {
    if pass.admits(|| DrawInfo::new("erase", 1, 0)) {
        pass.set_pipeline(eraser);
        pass.draw(0..3, 0..1);
    }
}
