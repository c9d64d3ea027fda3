//! What the renderer keeps on the GPU for one view.

use std::sync::{Arc, Weak};

use escarp_material::Surface;
use escarp_quadtree::{PatchList, Run, Selection};
use wgpu::BindingResource::{self, Sampler, TextureView};

use crate::gpu::bind_group::KeptGroup;
use crate::gpu::context::GpuContext;
use crate::gpu::pipeline;
use crate::gpu::recorder::Recorder;
use crate::gpu::upload::Uploads;
use crate::lighting::cascades::{Cascades, LightRequest};
use crate::lighting::shadow_heights::ShadowPipelines;
use crate::objects::PropView;
use crate::renderer::budget::{Plan, Share};
use crate::renderer::frame_uniform::{Camera, FrameUniform};
use crate::renderer::wants::Wants;
use crate::terrain::advice::{self, Adviser};
use crate::terrain::batch::{self, Batch, Batches};
use crate::terrain::clipmap::content::{Content, Palette};
use crate::terrain::clipmap::pages::Clipmap;
use crate::terrain::clipmap::placement::Placement;
use crate::terrain::clipmap::surface_maps::{MapRequest, Ready, SurfaceMaps};
use crate::terrain::decals::{DecalTable, Decals};
use crate::terrain::ground::{self, GroundMap};
use crate::terrain::height_atlas::HeightAtlas;
use crate::terrain::layer_textures::LayerTextures;
use crate::terrain::pipelines::PatchPipelines;
use crate::terrain::resident::ResidentBlocks;
use crate::{DebugView, DrawCounters, Sun};

/// What the light depends on, and which call brought it up to that.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct LightUpdate {
    for_ground: bool,
    eye: glam::DVec3,
    sun: Sun,
    revision: u64,
    is_settled: bool,
}

impl LightUpdate {
    pub fn new(selection: &Selection, sun: Sun, for_ground: bool) -> Self {
        Self {
            for_ground,
            eye: selection.origin,
            sun,
            revision: selection.pyramid.revision(),
            is_settled: selection.settled,
        }
    }
}

pub(crate) struct ViewState {
    /// Of its patch list.
    pub identity: Weak<()>,
    pub wants: Wants,
    pub plan: Plan,
    pub uniform: wgpu::Buffer,
    pub batches: Batches,
    pub light: Option<Cascades>,
    pub ground: Option<GroundMap>,
    pub props: Option<Box<PropView>>,
    /// Where it was last seen from.
    pub previous: Option<Camera>,
    /// When that was.
    pub seconds: Option<f64>,
    /// What `prepare` or `prepare_ground` has brought the light up to, unless the other has followed it.
    lit: Option<LightUpdate>,
    blocks: ResidentBlocks,
    adviser: Adviser,
    maps: SurfaceMaps,
    /// What each run of the last frame could read of the maps.
    ready: Vec<Ready>,
    /// Whether the budget has cost it some of its maps, and some of its mesh.
    is_narrowed: bool,
    is_coarsened: bool,
    environment_group: KeptGroup,
    map_group: KeptGroup,
    decals: Option<DecalTable>,
}

impl ViewState {
    pub fn new(device: &wgpu::Device, identity: Weak<()>) -> Self {
        Self {
            identity,
            wants: Wants::default(),
            plan: Plan::default(),
            uniform: pipeline::buffer(device, "escarp frame", size_of::<FrameUniform>(), wgpu::BufferUsages::UNIFORM),
            batches: Batches::new(device),
            light: None,
            ground: None,
            props: None,
            previous: None,
            seconds: None,
            lit: None,
            blocks: ResidentBlocks::new(device),
            adviser: Adviser::default(),
            maps: SurfaceMaps::default(),
            ready: Vec::new(),
            is_narrowed: false,
            is_coarsened: false,
            environment_group: KeptGroup::default(),
            map_group: KeptGroup::default(),
            decals: None,
        }
    }

    /// Drops whatever is not in its `share`. What it lacks is made when it is needed.
    pub fn adopt(&mut self, &Share { plan, is_narrowed, .. }: &Share) {
        self.is_narrowed = is_narrowed;
        if std::mem::replace(&mut self.plan, plan) == plan {
            return;
        }
        self.maps.keep_to(&plan.maps);
        self.light.take_if(|light| Some(light.shape) != plan.light);
        self.ground.take_if(|map| plan.ground.is_none_or(|shape| !map.clipmap.fits(ground::CONTENTS, shape)));
    }

    /// Builds the `pipelines` if it is the first view with shadows.
    pub fn update_light(
        &mut self,
        gpu: &GpuContext,
        recorder: &mut Recorder,
        pipelines: &mut Option<ShadowPipelines>,
        surface: &Arc<Surface>,
        selection: &Selection,
        update: LightUpdate,
    ) {
        let Some(shape) = self.plan.light else { return };
        // A frame may make both calls, and the light must take one step in it.
        let is_done = self.lit.take() == Some(LightUpdate { for_ground: !update.for_ground, ..update });
        if is_done && self.light.is_some() && recorder.inspection.is_none() {
            return;
        }
        self.lit = Some(update);
        let pipelines = pipelines.get_or_insert_with(|| ShadowPipelines::new(&gpu.device));
        let light = self.light.get_or_insert_with(|| Cascades::new(pipelines, &gpu.queue, surface, shape));
        let finest = self.wants.acuity.least_level(shape.texel(surface.pyramid.layout()));
        light.update(recorder, &LightRequest { surface, selection, sun: update.sun, finest });
    }

    /// Uploads the blocks that are new, with their heights, and tells the list whether its next selection must be coarser.
    pub fn update_patches(
        &mut self,
        uploads: &mut Uploads,
        adapter: &wgpu::AdapterInfo,
        atlas: &mut HeightAtlas,
        list: &PatchList,
        selection: &Selection,
    ) {
        self.blocks.update(uploads, atlas, list, selection);
        let pressure = self.blocks.pressure;
        self.is_coarsened = list.advice().least_pixel_error.is_some() || atlas.is_over_budget() || pressure > Some(1.0);
        self.adviser.advise(list, advice::grain_for(adapter), pressure, atlas.capacity());
    }

    /// Asks for the pages that `runs` read, and takes in those that are painted.
    pub fn update_clipmaps(
        &mut self,
        uploads: &mut Uploads,
        palette: &Palette,
        runs: &[Run],
        selection: &Selection,
        reads_whole_map: bool,
    ) -> Placement {
        let Wants { acuity, splat_range, .. } = self.wants;
        let request = MapRequest { palette, selection, acuity, splat_range, reads_whole_map };
        let mut maps = self.maps.begin(uploads, &self.plan.maps, request);
        self.ready.clear();
        self.ready.extend(runs.iter().map(|run| maps.ready(&run.aabb)));
        runs.iter().filter(|run| run.cut).for_each(|run| maps.need_holes(&run.aabb));
        maps.finish(uploads)
    }

    /// Sorts `runs` by their shaders, and uploads them as instances.
    pub fn batch(
        &mut self,
        gpu: &GpuContext,
        runs: &[Run],
        placement: &Placement,
        debug_view: Option<DebugView>,
    ) -> Vec<Batch> {
        let splat_range = self.wants.splat_range;
        let context = batch::Context { resident: &self.blocks, ready: &self.ready, placement, splat_range, debug_view };
        self.batches.fill(&gpu.device, &gpu.queue, runs, &context)
    }

    fn clipmaps(&self) -> impl Iterator<Item = &Clipmap> {
        self.maps.clipmaps().chain(self.ground.as_ref().map(|ground| &ground.clipmap))
    }

    pub fn bytes(&self) -> u64 {
        let light = self.light.as_ref().map_or(0, Cascades::bytes);
        self.clipmaps().map(Clipmap::bytes).sum::<u64>() + light
    }

    /// Adds what its last frame did, and what it still waits for.
    pub fn count(&mut self, counters: &mut DrawCounters) {
        if let Some(light) = &self.light {
            counters.draw_calls += light.draw_calls;
            counters.pending += light.pending;
        }
        counters.pending += self.maps.pending();
        // It is taken, since the game may never ask for the ground again.
        counters.pending += self.ground.as_mut().map_or(0, |ground| std::mem::take(&mut ground.clipmap.pending));
        counters.patches_uploaded = self.blocks.patches_uploaded;
        counters.pages_painted = self.maps.clipmaps().map(|clipmap| clipmap.painted).sum();
        counters.map_window = self.plan.maps.shape.window;
        counters.over_budget = self.is_narrowed || self.is_coarsened;
    }

    pub fn water_depths(&self) -> Option<&wgpu::TextureView> {
        self.light.as_ref()?.water_depths()
    }

    pub fn bind_environment(
        &mut self,
        gpu: &GpuContext,
        layout: &wgpu::BindGroupLayout,
        noise: &wgpu::TextureView,
    ) -> wgpu::BindGroup {
        let bound = environment(gpu, &self.uniform, self.light.as_ref(), noise);
        self.environment_group.bind(&gpu.device, "escarp environment", layout, bound)
    }

    /// The maps' group, and the same with the decals if there are any.
    pub fn bind_maps(
        &mut self,
        gpu: &GpuContext,
        pipelines: &PatchPipelines,
        SharedMaps { atlas, layers, layer_constants, layer_sampler, decals }: SharedMaps,
        eye: glam::DVec2,
    ) -> (wgpu::BindGroup, Option<wgpu::BindGroup>) {
        let normals = self.maps.view(Content::Normals).or(self.maps.view(Content::Tilts));
        let colours = self.maps.view(Content::Colours).or(self.maps.view(Content::SunlitColours));
        let bound = [
            TextureView(&atlas.view),
            Sampler(&gpu.trilinear),
            TextureView(normals.unwrap_or(&gpu.white)),
            TextureView(colours.unwrap_or(&gpu.white)),
            TextureView(self.maps.view(Content::Weights).unwrap_or(&gpu.zero)),
            Sampler(layer_sampler),
            TextureView(&layers.albedo),
            TextureView(&layers.surface),
            layer_constants.as_entire_binding(),
            TextureView(self.maps.view(Content::Holes).unwrap_or(&gpu.zero)),
            TextureView(self.blocks.view()),
        ];
        let table = (!decals.is_empty()).then(|| self.decals.get_or_insert_with(|| DecalTable::new(&gpu.device)));
        let with_decals = table.and_then(|table| table.bind(gpu, &pipelines.decals_layout, &bound, decals, eye));
        (self.map_group.bind(&gpu.device, "escarp maps", &pipelines.maps_layout, bound), with_decals)
    }
}

/// What every view binds with its own maps.
pub(crate) struct SharedMaps<'a> {
    pub atlas: &'a HeightAtlas,
    pub layers: &'a LayerTextures,
    pub layer_constants: &'a wgpu::Buffer,
    pub layer_sampler: &'a wgpu::Sampler,
    pub decals: &'a Decals,
}

/// What a view's environment group binds.
pub(crate) fn environment<'a>(
    gpu: &'a GpuContext,
    uniform: &'a wgpu::Buffer,
    light: Option<&'a Cascades>,
    noise: &'a wgpu::TextureView,
) -> [BindingResource<'a>; 6] {
    [
        uniform.as_entire_binding(),
        Sampler(&gpu.bilinear),
        TextureView(light.map_or(&gpu.white, Cascades::light_map)),
        Sampler(&gpu.trilinear),
        TextureView(noise),
        TextureView(light.and_then(Cascades::water_depths).unwrap_or(&gpu.white)),
    ]
}
