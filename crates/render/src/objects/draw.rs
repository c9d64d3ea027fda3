//! A frame of props that is ready to draw.

use std::ops::Range;

use escarp_shaders::{ImpostorShader, PropShader};

use super::calls::{Calls, PropPass};
use super::draw_list::{DrawList, Group};
use super::forest::ForestDraw;
use super::frame::PropFrame;
use super::grass::GrassDraw;
use super::meshes::Finish::{Cut, Simple, Solid};
use super::meshes::Meshes;
use super::outlines;
use super::pass_pipelines::Stock;
use super::pipelines::Purpose;
use crate::gpu::pipeline::Facing;
use crate::gpu::recorder::Pass;
use crate::switches::DEPTH_PREPASS;
use crate::terrain::game::SharedLighting;
use crate::{DepthTarget, DrawCounters, DrawInfo, Error, Targets};

/// The picture's draws, by their shader and in this order.
#[derive(Clone, Debug)]
pub(super) struct Lists {
    solid: Range<usize>,
    cut: Range<usize>,
    simple: Range<usize>,
    distant: Range<usize>,
    prepass: Range<usize>,
}

impl Lists {
    /// Of the list's last batch.
    pub fn new(list: &mut DrawList, meshes: &Meshes, frame: &PropFrame) -> Self {
        use Group::{Distant, Large, LargeChanging, Small, SmallChanging};
        let (is_mirrored, has_prepass) = (frame.view.is_mirrored(), frame.has(DEPTH_PREPASS));
        Self {
            solid: list.list(meshes, is_mirrored, |group| matches!(group, Large | Small).then_some([Solid, Solid])),
            cut: list.list(meshes, is_mirrored, |group| match group {
                Large | Small => Some([Cut, Cut]),
                LargeChanging | SmallChanging => Some([Solid, Cut]),
                Distant => None,
            }),
            simple: list.list(meshes, is_mirrored, |group| (group != Distant).then_some([Simple, Simple])),
            distant: list.list(meshes, is_mirrored, |group| (group == Distant).then_some([Solid, Simple])),
            // Near leaves lie many deep, and are all that a prepass has measured faster for.
            prepass: list.list(meshes, is_mirrored, |group| {
                (has_prepass && matches!(group, Large | LargeChanging)).then_some([Simple, Simple])
            }),
        }
    }
}

/// The lines of a debug view.
#[derive(Clone, Debug)]
struct Outlines {
    pipeline: wgpu::RenderPipeline,
    ends: wgpu::Buffer,
    count: u32,
}

#[derive(Clone, Debug)]
pub(crate) struct PropDraw {
    pub counters: DrawCounters,
    /// The lamps and the shadow maps.
    pub nearby: wgpu::BindGroup,
    pub(super) grass: Option<GrassDraw>,
    /// Those and the environment in one group, if the game has lighting or meshes of its own.
    pub light: Option<wgpu::BindGroup>,
    /// Under the game's lighting, the index of the first group that is Escarp's.
    pub(super) first_group: Option<u32>,
    /// If its pipelines are left to passes.
    pub(super) stock: Option<Stock>,
    models: wgpu::BindGroup,
    calls: Calls,
    lists: Lists,
    pub(super) facing: Facing,
    /// What goes before the terrain, and what after it.
    near: Vec<PropPass>,
    distant: Vec<PropPass>,
    outlines: Option<Outlines>,
    forest: Option<ForestDraw>,
    /// What draws that in colour.
    pub(super) forest_pipeline: Option<wgpu::RenderPipeline>,
}

impl PropDraw {
    /// One that can draw only depth.
    pub(super) fn new(
        counters: DrawCounters,
        nearby: wgpu::BindGroup,
        models: wgpu::BindGroup,
        calls: Calls,
        lists: Lists,
        facing: Facing,
    ) -> Self {
        let (grass, light, first_group, near, distant, outlines, forest) = Default::default();
        Self {
            counters,
            forest,
            forest_pipeline: None,
            stock: None,
            nearby,
            grass,
            light,
            first_group,
            models,
            calls,
            lists,
            facing,
            near,
            distant,
            outlines,
        }
    }

    pub(super) fn add_steps(
        &mut self,
        pipeline: impl Fn(Purpose) -> Result<wgpu::RenderPipeline, Error>,
        &PropFrame { seen, selection, look, targets, lighting, .. }: &PropFrame,
    ) -> Result<(), Error> {
        self.first_group = lighting.map(SharedLighting::first_group);
        if selection.is_casters() || seen.population.is_empty() || self.stock.is_some() {
            return Ok(());
        }
        let shader = |shader| if look.counts_shading() { PropShader::Overdraw } else { shader };
        self.add_lists(pipeline, targets, shader, !selection.settled)
    }

    /// `shader` gives the one to use in place of each list's own.
    pub(super) fn add_lists(
        &mut self,
        pipeline: impl Fn(Purpose) -> Result<wgpu::RenderPipeline, Error>,
        targets: Targets,
        shader: impl Fn(PropShader) -> PropShader,
        is_live: bool,
    ) -> Result<(), Error> {
        let (lists, facing) = (self.lists.clone(), self.facing);
        let colour = |own| Purpose::Colour(targets, facing, shader(own));
        let mut add = |steps: &mut Vec<PropPass>, label, purpose, list: Range<usize>| {
            // A pipeline that was first needed in flight would hold up that frame.
            if !list.is_empty() || is_live {
                let step = PropPass { label, pipeline: pipeline(purpose)?, list };
                self.calls.count(&step, &mut self.counters);
                steps.extend((!step.list.is_empty()).then_some(step));
            }
            Ok::<_, Error>(())
        };
        add(&mut self.near, "depth prepass", Purpose::Prepass(targets, facing, PropShader::DepthCut), lists.prepass)?;
        add(&mut self.near, "solid", colour(PropShader::Solid), lists.solid)?;
        add(&mut self.near, "cut out", colour(PropShader::Cut), lists.cut)?;
        add(&mut self.near, "foliage, matt", colour(PropShader::Simple), lists.simple)?;
        add(&mut self.distant, "lit at vertices", colour(PropShader::Distant), lists.distant)
    }

    pub(super) fn add_forest(
        &mut self,
        forest: Option<ForestDraw>,
        pipeline: impl Fn(Purpose) -> Result<wgpu::RenderPipeline, Error>,
        &PropFrame { look, targets, .. }: &PropFrame,
    ) -> Result<(), Error> {
        let shader = if look.counts_shading() { ImpostorShader::Overdraw } else { ImpostorShader::Lit };
        // Even with no tree in sight, since a pipeline that was first needed in flight would hold up that frame.
        if self.stock.is_none() {
            self.forest_pipeline = Some(pipeline(Purpose::Impostors(targets, self.facing, shader))?);
        }
        if let Some(forest) = forest {
            self.counters.draw_calls += forest.calls().count() as u32;
            self.counters.object_triangles += forest.triangles();
            self.forest = Some(forest);
        }
        Ok(())
    }

    pub fn has_forest(&self) -> bool {
        self.forest.is_some()
    }

    pub fn record_forest(&self, pass: &mut Pass, environment: &wgpu::BindGroup) {
        self.record(pass, environment, &[]);
        let group = self.first_group.unwrap_or(0) + 1;
        self.forest
            .iter()
            .zip(&self.forest_pipeline)
            .for_each(|(forest, pipeline)| forest.record(pass, pipeline, group));
    }

    pub(super) fn add_outlines(
        &mut self,
        device: &wgpu::Device,
        pipeline: impl Fn(Purpose) -> Result<wgpu::RenderPipeline, Error>,
        &PropFrame { seen, selection, look, targets, .. }: &PropFrame,
    ) -> Result<(), Error> {
        if let Some((ends, count)) = look.debug_view.and_then(|kind| outlines::outlines(device, kind, seen, selection))
        {
            self.outlines =
                Some(Outlines { pipeline: pipeline(Purpose::Outlines(targets, self.facing))?, ends, count });
            self.counters.draw_calls += 1;
        }
        Ok(())
    }

    pub fn has_near(&self) -> bool {
        !self.near.is_empty()
    }

    pub fn has_grass(&self) -> bool {
        self.grass.is_some()
    }

    pub fn record_grass(&self, pass: &mut Pass, environment: &wgpu::BindGroup) {
        self.record(pass, environment, &[]);
        self.grass.iter().for_each(|grass| grass.record(pass, self.first_group.unwrap_or(0) + 1));
    }

    pub fn has_distant(&self) -> bool {
        !self.distant.is_empty() || self.outlines.is_some()
    }

    pub fn record_near(&self, pass: &mut Pass, environment: &wgpu::BindGroup) {
        self.record(pass, environment, &self.near);
    }

    /// Any outlines go over them.
    pub fn record_distant(&self, pass: &mut Pass, environment: &wgpu::BindGroup) {
        self.record(pass, environment, &self.distant);
        if let Some(Outlines { pipeline, ends, count }) = &self.outlines
            && pass.admits(|| DrawInfo::new("outlines", 1, 0))
        {
            pass.set_pipeline(pipeline);
            pass.set_vertex_buffer(0, ends.slice(..));
            pass.draw(0..*count, 0..1);
        }
    }

    pub(super) fn record_depth(
        &self,
        pass: &mut Pass,
        pipeline: impl Fn(Purpose) -> Result<wgpu::RenderPipeline, Error>,
        target: Option<DepthTarget>,
    ) -> Result<(), Error> {
        self.bind(pass);
        let solid = self.lists.solid.clone();
        let discarding = self.lists.cut.start..self.lists.distant.end;
        for (shader, list) in [(PropShader::DepthSolid, solid), (PropShader::DepthCut, discarding)] {
            let purpose = target.map_or(Purpose::Distance(self.facing), |it| Purpose::Depth(it, self.facing, shader));
            self.calls.record(pass, &PropPass { label: "depth", pipeline: pipeline(purpose)?, list });
        }
        if let Some(forest) = &self.forest {
            forest.record(pass, &pipeline(Purpose::ImpostorDepth(target, self.facing))?, 1);
        }
        Ok(())
    }

    fn bind(&self, pass: &mut Pass) {
        pass.set_bind_group(1, &self.models, &[]);
        pass.set_bind_group(2, &self.nearby, &[]);
    }

    fn record(&self, pass: &mut Pass, environment: &wgpu::BindGroup, steps: &[PropPass]) {
        if let Some(first) = self.first_group {
            pass.set_bind_group(first, self.light.as_ref(), &[]);
            pass.set_bind_group(first + 1, &self.models, &[]);
        } else {
            pass.set_bind_group(0, environment, &[]);
            self.bind(pass);
        }
        steps.iter().for_each(|step| self.calls.record(pass, step));
    }
}
