//! A frame that is ready to draw.

use escarp_material::Tier;
use escarp_quadtree::PATCH_TRIANGLES;
use escarp_shaders::Reach;

use crate::environment::surroundings::SurroundingsDraw;
use crate::environment::water::WaterDraw;
use crate::gpu::pipeline::Facing;
use crate::gpu::recorder::Pass;
use crate::objects::PropDraw;
use crate::terrain::batch::{Batch, Kind, PatchMesh};
use crate::terrain::game::HOOK_GROUP;
use crate::terrain::pipelines::Conditions;
use crate::{DrawCounters, DrawInfo, Look};

/// A share of the scene that can be timed by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    NearObjects,
    Grass,
    Terrain,
    DistantObjects,
    FarForest,
    Surroundings,
    OwnMeshes,
    Sky,
    Water,
}

impl Part {
    pub fn label(self) -> &'static str {
        [
            "near objects",
            "grass",
            "terrain",
            "distant objects",
            "far forest",
            "surroundings",
            "the game's meshes",
            "sky",
            "water",
        ][self as usize]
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
    /// The frame's, and the matrix that it would start with if it had no jitter.
    pub(crate) uniform: wgpu::Buffer,
    pub(crate) steady_from_relative: glam::Mat4,
    pub(crate) environment: wgpu::BindGroup,
    pub(crate) maps: wgpu::BindGroup,
    /// The maps and the decals, if there are any.
    pub(crate) decals: Option<wgpu::BindGroup>,
    pub(crate) hook: Option<wgpu::BindGroup>,
    pub(crate) instances: wgpu::Buffer,
    pub(crate) batches: Vec<Batch>,
    /// For each batch, unless they are shadow casters or are left to passes.
    pub(crate) pipelines: Vec<wgpu::RenderPipeline>,
    /// What a [`LightingPass`](crate::LightingPass) chooses them by, if they are left to one.
    pub(crate) for_passes: Option<(Look, Conditions)>,
    /// Under the game's lighting, the index of the first bind group that is Escarp's.
    pub(crate) first_group: Option<u32>,
    pub(crate) bounds: Option<Boxes>,
    pub(crate) facing: Facing,
    pub(crate) water: Option<WaterDraw>,
    pub(crate) surroundings: Option<SurroundingsDraw>,
    pub(crate) props: Option<PropDraw>,
}

impl Draw {
    /// The near props and the grass, which hide ground, then the terrain, and then all that it may hide.
    pub(crate) fn parts(&self) -> impl Iterator<Item = Part> + Clone + use<> {
        let near = self.props.as_ref().is_some_and(PropDraw::has_near).then_some(Part::NearObjects);
        let distant = self.props.as_ref().is_some_and(PropDraw::has_distant).then_some(Part::DistantObjects);
        let forest = self.props.as_ref().is_some_and(PropDraw::has_forest).then_some(Part::FarForest);
        let grass = self.props.as_ref().is_some_and(PropDraw::has_grass).then_some(Part::Grass);
        let surroundings = self.surroundings.is_some().then_some(Part::Surroundings);
        [near, grass, Some(Part::Terrain), distant, forest, surroundings].into_iter().flatten()
    }

    /// Sets the groups that patches need for their depth alone.
    pub(crate) fn bind_for_depth(&self, pass: &mut Pass) {
        pass.set_bind_group(0, &self.environment, &[]);
        pass.set_bind_group(1, &self.maps, &[]);
    }

    /// Sets those that they need in colour.
    pub(crate) fn bind_for_colour(&self, pass: &mut Pass) {
        let first = self.first_group.unwrap_or(0);
        match (&self.props, self.first_group) {
            (Some(props), Some(_)) => pass.set_bind_group(first, props.light.as_ref(), &[]),
            (Some(props), None) => {
                pass.set_bind_group(0, &self.environment, &[]);
                pass.set_bind_group(2, &props.nearby, &[]);
            }
            (None, _) => pass.set_bind_group(first, &self.environment, &[]),
        }
        pass.set_bind_group(first + 1, self.decals.as_ref().unwrap_or(&self.maps), &[]);
        self.hook.iter().for_each(|group| pass.set_bind_group(HOOK_GROUP, group, &[]));
    }

    /// Has it drawn from now on as if its view had no jitter.
    pub(crate) fn remove_jitter(&self, queue: &wgpu::Queue) {
        queue.write_buffer(&self.uniform, 0, bytemuck::bytes_of(&self.steady_from_relative));
    }

    /// Draws each batch with one of `pipelines`.
    pub(crate) fn record(&self, pass: &mut Pass, mesh: &PatchMesh, pipelines: &[wgpu::RenderPipeline]) {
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
    let reach = if kind.reach == Reach::One { "one map level" } else { "any maps" };
    format!("{tier}, {reach}{}", if kind.cut { ", cut" } else { "" })
}
