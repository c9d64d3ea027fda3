//! A frame that is ready to draw.

use escarp_material::Tier;
use escarp_quadtree::{PATCH_TRIANGLES, View};
use escarp_shaders::Reach;

use crate::DrawInfo;
use crate::gpu::recorder::Pass;
use crate::objects::PropDraw;
use crate::terrain::batch::{Batch, Kind, PatchMesh};

/// What one frame draws, and what the renderer holds.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct DrawCounters {
    /// Draw calls.
    pub draw_calls: u32,
    /// Props that passed culling.
    pub objects: u32,
    /// Props that were sent to the GPU for this frame, because they are new to the view or near one that has changed.
    pub objects_uploaded: u32,
    /// Triangles of props, in the picture, its prepass and any shadow maps that were drawn afresh.
    pub object_triangles: u64,
    /// Lamps whose range can be seen.
    pub lights: u32,
    /// Shadow maps that were drawn afresh: one for each lamp, and up to four for the sun, whole or in part.
    pub shadow_passes: u32,
    /// Patches that get the splat shader.
    pub splat_patches: u32,
    /// Patches that were sent to the GPU for this frame. The rest were there already.
    pub patches_uploaded: u32,
    /// Pages of the surface maps that were painted for this frame, or reached the GPU in it.
    pub pages_painted: u32,
    /// Pages and cascades of light that the view still waits for. Once it is 0, more frames will look no better.
    pub pending: u32,
    /// GPU memory for the layers' textures.
    pub layer_bytes: u64,
    /// GPU memory for the models, and for the view's props and shadow maps.
    pub model_bytes: u64,
    /// GPU memory for the heights, surface maps and light of all views, which is what the budget limits.
    pub map_bytes: u64,
    /// Texels along the side of the view's surface maps: up to 2,048, as the picture needs and the budget allows.
    pub map_window: u32,
    /// Whether the [budget](crate::Look::memory_budget) has coarsened the view's mesh or light, or narrowed its surface
    /// maps to under 1,024 texels.
    pub over_budget: bool,
    /// The pixel error that is drawn. It is more than the one asked for if earlier frames needed more heights than fit.
    pub pixel_error: f32,
}

/// What a view's matrices decide about a pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Facing {
    pub is_reversed: bool,
    pub culled: Option<wgpu::Face>,
}

impl Facing {
    /// A light may be under the ground or beyond its edge, so casters are drawn from both sides.
    pub fn new(view: &View, is_casters: bool) -> Self {
        let away = if view.is_mirrored() { wgpu::Face::Front } else { wgpu::Face::Back };
        Self { is_reversed: view.is_reversed(), culled: Some(away).filter(|_| !is_casters) }
    }
}

/// A share of the scene that can be timed by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    NearObjects,
    Terrain,
    DistantObjects,
    Sky,
    Water,
}

impl Part {
    pub fn label(self) -> &'static str {
        ["near objects", "terrain", "distant objects", "sky", "water"][self as usize]
    }
}

/// What the debug view of bounds draws.
#[derive(Clone, Debug)]
pub(crate) struct Boxes {
    pub pipeline: wgpu::RenderPipeline,
    pub corners: wgpu::Buffer,
    pub count: u32,
}

/// A frame that is ready to draw. It is good until its patch list is next prepared.
#[derive(Clone, Debug)]
pub struct Draw {
    /// What it draws.
    pub counters: DrawCounters,
    pub(crate) environment: wgpu::BindGroup,
    /// For each [`Reach`].
    pub(crate) maps: wgpu::BindGroup,
    pub(crate) instances: wgpu::Buffer,
    pub(crate) batches: Vec<Batch>,
    /// For each batch, unless they are shadow casters.
    pub(crate) pipelines: Vec<wgpu::RenderPipeline>,
    /// The index of the first of the pipelines' bind groups that are not the game's.
    pub(crate) first_group: u32,
    pub(crate) bounds: Option<Boxes>,
    pub(crate) facing: Facing,
    pub(crate) has_water: bool,
    pub(crate) props: Option<PropDraw>,
}

impl Draw {
    /// The near props, which hide ground, then the terrain, and then the distant props, which it hides.
    pub(crate) fn parts(&self) -> impl Iterator<Item = Part> + use<> {
        let near = self.props.as_ref().is_some_and(PropDraw::has_near).then_some(Part::NearObjects);
        let distant = self.props.as_ref().is_some_and(PropDraw::has_distant).then_some(Part::DistantObjects);
        [near, Some(Part::Terrain), distant].into_iter().flatten()
    }

    /// Draws each batch with one of `pipelines`.
    pub(crate) fn record(
        &self,
        pass: &mut Pass,
        mesh: &PatchMesh,
        pipelines: &[wgpu::RenderPipeline],
        first_group: u32,
    ) {
        pass.set_bind_group(first_group, &self.environment, &[]);
        pass.set_bind_group(first_group + 1, &self.maps, &[]);
        mesh.bind(pass, &self.instances);
        for (batch, pipeline) in self.batches.iter().zip(pipelines) {
            pass.set_pipeline(pipeline);
            if pass.admits(|| DrawInfo::new(describe(batch.kind), batch.patches, PATCH_TRIANGLES)) {
                batch.draw(pass);
            }
        }
    }
}

fn describe(kind: Kind) -> String {
    let tier = if kind.tier == Tier::Splat { "splatted" } else { "untextured" };
    let reach = if kind.reach == Reach::One { "one map layer" } else { "any maps" };
    format!("{tier}, {reach}{}", if kind.cut { ", cut" } else { "" })
}
