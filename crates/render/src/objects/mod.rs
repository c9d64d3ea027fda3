//! Draws a population: its props, their shadows, and its lamps' light on them and on the terrain.
//!
//! Props stay on the GPU in [`cells`]. A frame joins the cached [`lod`] choices of the [`clusters`] that it sees into a
//! [`draw_list`], redraws whatever has changed in the [`shadows`], and bins the lamps in a [`light_grid`].

mod cache;
mod calls;
mod cells;
mod clusters;
mod draw;
mod draw_list;
mod forest;
mod frame;
mod grass;
mod instances;
mod light_grid;
mod lod;
mod maps;
mod meshes;
mod outlines;
mod own_meshes;
mod pass_pipelines;
mod pipelines;
mod shadows;
mod vacant;
mod vertex;
mod view;
mod viewpoints;

use std::sync::Arc;

pub(crate) use escarp_population::Seen;
use glam::UVec2;
use wgpu::BindingResource::{Sampler, TextureView};

use draw::Lists;
pub(crate) use draw::PropDraw;
use forest::{Forest, Impostors};
pub(crate) use frame::PropFrame;
use grass::GrassRenderer;
use meshes::Meshes;
pub(crate) use own_meshes::Canvas;
pub use own_meshes::{MeshPass, MeshShader, OwnMeshes};
pub(crate) use pass_pipelines::PassPipelines;
use pass_pipelines::Stock;
use pipelines::{Pipelines, Purpose};
use shadows::Drawers;
pub(crate) use vacant::Vacant;
pub(crate) use view::PropView;
use viewpoints::Viewpoint;

use crate::gpu::context::GpuContext;
use crate::gpu::recorder::{Pass, Recorder};
use crate::gpu::texture;
use crate::switches::MULTI_DRAW;
use crate::{DepthTarget, Error};

/// What all views of a population share.
pub(crate) struct Props {
    pipelines: Pipelines,
    meshes: Meshes,
    impostors: Option<Arc<Impostors>>,
    grass: GrassRenderer,
    /// Counts the times that the meshes have been replaced.
    edition: u64,
    shadow_sampler: wgpu::Sampler,
    no_shadows: wgpu::TextureView,
}

/// The bind groups that hold the lamps.
struct LightGroups {
    nearby: wgpu::BindGroup,
    /// As in [`PropDraw`].
    light: Option<wgpu::BindGroup>,
    /// One for each batch of the game's casters.
    for_casters: Vec<wgpu::BindGroup>,
}

impl Props {
    pub fn new(gpu: &GpuContext) -> Result<Self, Error> {
        let device = &gpu.device;
        let (linear, repeat) = (wgpu::FilterMode::Linear, wgpu::AddressMode::Repeat);
        let sampler = wgpu::SamplerDescriptor {
            label: Some("escarp shadows"),
            address_mode_u: repeat,
            address_mode_v: repeat,
            mag_filter: linear,
            min_filter: linear,
            compare: Some(wgpu::CompareFunction::GreaterEqual),
            ..Default::default()
        };
        Ok(Self {
            pipelines: Pipelines::new(device),
            meshes: Meshes::new(gpu, &[])?,
            grass: GrassRenderer::new(device),
            impostors: None,
            edition: 0,
            shadow_sampler: device.create_sampler(&sampler),
            no_shadows: texture::depth_array(device, "escarp no shadows", UVec2::ONE, 1),
        })
    }

    /// Records any uploads and shadow passes into `recorder`.
    pub fn prepare(
        &mut self,
        gpu: &GpuContext,
        recorder: &mut Recorder,
        state: &mut Option<Box<PropView>>,
        frame: &PropFrame,
    ) -> Result<PropDraw, Error> {
        profiling::scope!("prepare objects");
        let (device, queue) = (&gpu.device, &gpu.queue);
        self.load_models(gpu, frame.seen)?;
        self.pipelines.light_by(frame.lighting);
        if frame.look.is_hdr() && !frame.selection.settled {
            self.pipelines.build_for_shadows()?;
        }
        state.take_if(|state| state.edition != Some(self.edition));
        let state = state.get_or_insert_with(|| PropView::new(device, self.edition).into());

        state.begin_frame(recorder.inspection.is_some());
        let picture = state.viewpoints.add(Viewpoint::of_picture(frame));
        // Where there is not room for all, the picture's props come before the shadows'.
        state.gather(&self.meshes, frame);
        let lists = Lists::new(&mut state.list, &self.meshes, frame);
        let shadow_passes = state.update_light(device, &self.meshes, frame);

        state.cells.texture.upload(device, recorder.encoder);
        let calls = state.list.upload(device, queue, &self.meshes, frame.has(MULTI_DRAW));
        let LightGroups { nearby, light, for_casters } = self.bind_light(gpu, state, frame);
        let mut counters = state.counters(&self.meshes);
        counters.pending += frame.seen.population.pending() as u32;
        let (layout, instances) = (&self.pipelines.models_layout, &state.cells.texture.view);
        let groups = state.viewpoints.upload(device, queue, layout, &self.meshes, instances);

        let pipeline = |purpose: Purpose| self.pipelines.get(purpose);
        for pass in shadow_passes {
            let drawers = Drawers { calls: &calls, groups, meshes: frame.meshes, mesh_groups: &for_casters };
            // Maps that were not drawn must not count as kept.
            pass.record(recorder, pipeline, drawers, &mut counters).inspect_err(|_| state.edition = None)?;
        }
        let mut draw = PropDraw::new(counters, nearby, groups[picture].clone(), calls, lists, frame.facing());
        draw.light = light;
        draw.stock = frame.is_lit_by_passes.then(|| Stock::of(frame, self.meshes.samplers));
        draw.add_steps(pipeline, frame)?;
        draw.grass = self.grass.prepare(gpu, &mut state.grass, frame, &mut draw.counters)?;
        draw.add_outlines(device, pipeline, frame)?;
        self.prepare_forest(gpu, recorder, state, frame, &mut draw)?;
        Ok(draw)
    }

    fn prepare_forest(
        &mut self,
        gpu: &GpuContext,
        recorder: &mut Recorder,
        PropView { forest, viewpoints, .. }: &mut PropView,
        frame: &PropFrame,
        draw: &mut PropDraw,
    ) -> Result<(), Error> {
        let woods = frame.seen.population.woods().filter(|_| frame.draws_impostors());
        let Some((woods, viewpoint)) = woods.zip(viewpoints.picture()) else {
            *forest = None;
            return Ok(());
        };
        self.impostors.take_if(|impostors| !Arc::ptr_eq(&impostors.woods, woods));
        let impostors = self.impostors.get_or_insert_with(|| Impostors::new(gpu, woods).into());
        forest.take_if(|forest| !forest.suits(impostors, frame));
        let forest = forest.get_or_insert_with(|| Forest::new(&gpu.device, impostors, frame));
        forest.update(gpu, recorder.encoder, frame);
        forest.count(&mut draw.counters);
        let pages = forest.draw(gpu, &self.pipelines.models_layout, viewpoint);
        draw.add_forest(pages, |purpose| self.pipelines.get(purpose), frame)
    }

    fn load_models(&mut self, gpu: &GpuContext, seen: Seen) -> Result<(), Error> {
        // A view with no props leaves the others' models alone.
        if !seen.population.is_empty() && !self.meshes.holds(seen.population.models()) {
            self.meshes = Meshes::new(gpu, seen.population.models())?;
            self.pipelines.suit(self.meshes.samplers);
            self.edition += 1;
        }
        Ok(())
    }

    /// Uploads the light grid, and binds it with the shadow maps.
    fn bind_light(&self, gpu: &GpuContext, state: &mut PropView, frame: &PropFrame) -> LightGroups {
        let Pipelines { lamps_layout, light_layout, .. } = &self.pipelines;
        let [of_lamps, of_sun] = state.shadow_maps().map(|maps| maps.unwrap_or(&self.no_shadows).clone());
        let table = state.light_grid.upload(&gpu.device, &gpu.queue);
        let with =
            |lamps, sun| [TextureView(table), Sampler(&self.shadow_sampler), TextureView(lamps), TextureView(sun)];
        // A pass cannot read the map that it draws into.
        let (bound, unshadowed) = (with(&of_lamps, &of_sun), with(&self.no_shadows, &self.no_shadows));
        let is_shared = frame.lighting.is_some() || frame.is_lit_by_passes || frame.meshes.is_some();
        LightGroups {
            light: is_shared.then(|| state.own.bind_picture(gpu, light_layout, [frame.environment, &bound])),
            for_casters: state.own.bind_batches(gpu, light_layout, [frame.environment, &unshadowed]),
            nearby: state.light_group.bind(&gpu.device, "escarp lamps and shadows", lamps_layout, bound),
        }
    }

    /// Draws depth alone into `target` or, with none, distances. The frame's own group is bound already.
    pub fn record_depth(&self, pass: &mut Pass, draw: &PropDraw, target: Option<DepthTarget>) -> Result<(), Error> {
        draw.record_depth(pass, |purpose| self.pipelines.get(purpose), target)
    }
}
