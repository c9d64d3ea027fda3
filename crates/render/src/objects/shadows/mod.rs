//! Props' shadow maps, which are cached and redrawn only where they have changed.

mod lamps;
mod lattice;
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
use super::pipelines::{Purpose, Source};
use super::viewpoints::{Viewpoint, Viewpoints};
use crate::gpu::recorder::{Attachment, Attachments, Holds, Pass, Recorder};
use crate::gpu::texture;
use crate::{DrawCounters, DrawInfo, Error};
pub(super) use lamps::{LampLookup, LampShadows};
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

    fn add_pass(
        &mut self,
        maps: &wgpu::TextureView,
        layer: u32,
        source: Source,
        is_partial: bool,
        batches: Vec<Batch>,
    ) {
        self.passes.push(ShadowPass { target: texture::one_layer(maps, layer), layer, source, is_partial, batches });
    }
}

impl ShadowPass {
    /// Records it, and counts it and its calls. There is a bind group for each viewpoint.
    pub fn record(
        &self,
        recorder: &mut Recorder,
        pipeline: impl Fn(Purpose) -> Result<wgpu::RenderPipeline, Error>,
        calls: &Calls,
        groups: &[wgpu::BindGroup],
        counters: &mut DrawCounters,
    ) -> Result<(), Error> {
        let (label, holds) = match self.source {
            Source::Sun => ("sun shadows", Holds::SunShadows { layer: self.layer }),
            Source::Lamp => ("lamp shadows", Holds::LampShadows { layer: self.layer }),
        };
        let whole = pipeline(Purpose::Shadow { of: self.source, is_cut_out: false })?;
        let cut_out = pipeline(Purpose::Shadow { of: self.source, is_cut_out: true })?;
        let eraser = self.is_partial.then(|| pipeline(Purpose::EraseShadows)).transpose()?;
        let into = Attachments { colour: None, depth: Some(Attachment::cleared(&self.target, holds, 0.0)) };
        counters.shadow_passes += 1;
        recorder.pass(label, into.split(!self.is_partial, true), |pass| {
            for batch in &self.batches {
                if let Some(Scissor { origin, size }) = batch.scissor {
                    pass.set_scissor_rect(origin.x, origin.y, size.x, size.y);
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
        });
        Ok(())
    }
}

/// A pass can clear only a whole map, so a triangle at the far plane clears a part.
fn erase(pass: &mut Pass, eraser: &wgpu::RenderPipeline) {
    if pass.admits(|| DrawInfo::new("erase", 1, 0)) {
        pass.set_pipeline(eraser);
        pass.draw(0..3, 0..1);
    }
}
