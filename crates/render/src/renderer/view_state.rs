//! What the renderer keeps on the GPU for one view.

use std::sync::{Arc, Weak};

use escarp_material::Surface;
use escarp_quadtree::Selection;
use wgpu::BindingResource::{Sampler, TextureView};

use crate::Sun;
use crate::gpu::bind_group::KeptGroup;
use crate::gpu::pipeline;
use crate::gpu::recorder::Recorder;
use crate::lighting::cascades::{Cascades, LightRequest};
use crate::lighting::shadow_heights::ShadowPipelines;
use crate::objects::PropView;
use crate::renderer::budget::{Plan, Wants};
use crate::renderer::frame_uniform::{Camera, FrameUniform};
use crate::renderer::shared::Shared;
use crate::terrain::advice::Adviser;
use crate::terrain::batch::Batches;
use crate::terrain::clipmap::content::Content;
use crate::terrain::clipmap::pages::Clipmap;
use crate::terrain::clipmap::surface_maps::SurfaceMaps;
use crate::terrain::ground::Ground;
use crate::terrain::height_atlas::HeightAtlas;
use crate::terrain::layer_textures::LayerTextures;
use crate::terrain::resident::ResidentBlocks;

pub(crate) struct ViewState {
    /// Of its patch list.
    pub identity: Weak<()>,
    pub wants: Wants,
    pub plan: Plan,
    pub uniform: wgpu::Buffer,
    pub batches: Batches,
    pub blocks: ResidentBlocks,
    pub adviser: Adviser,
    pub maps: SurfaceMaps,
    pub light: Option<Cascades>,
    pub ground: Option<Ground>,
    pub props: Option<Box<PropView>>,
    /// Where it was last seen from.
    pub previous: Option<Camera>,
    environment_group: KeptGroup,
    map_group: KeptGroup,
}

impl ViewState {
    pub fn new(device: &wgpu::Device, identity: Weak<()>) -> Self {
        Self {
            identity,
            wants: Wants::default(),
            plan: Plan::default(),
            uniform: pipeline::buffer(device, "escarp frame", size_of::<FrameUniform>(), wgpu::BufferUsages::UNIFORM),
            batches: Batches::new(device),
            blocks: ResidentBlocks::new(device),
            adviser: Adviser::default(),
            maps: SurfaceMaps::default(),
            light: None,
            ground: None,
            props: None,
            previous: None,
            environment_group: KeptGroup::default(),
            map_group: KeptGroup::default(),
        }
    }

    /// Drops whatever is not in the `plan`. What it lacks is made when it is needed.
    pub fn adopt(&mut self, plan: Plan) {
        if std::mem::replace(&mut self.plan, plan) == plan {
            return;
        }
        self.maps.keep_to(&plan.maps);
        self.light.take_if(|light| Some(light.shape) != plan.light);
        self.ground.iter_mut().for_each(|ground| ground.keep_to(plan.ground));
    }

    pub fn update_light(
        &mut self,
        recorder: &mut Recorder,
        shared: &Shared,
        surface: &Arc<Surface>,
        selection: &Selection,
        sun: Sun,
    ) {
        if let Some(shape) = self.plan.light {
            let pipelines = shared.shadow_pipelines.get_or_init(|| ShadowPipelines::new(&shared.device));
            let light = self.light.get_or_insert_with(|| Cascades::new(pipelines, &shared.queue, surface, shape));
            let finest = self.wants.acuity.least_level(shape.texel(surface.pyramid.layout()));
            light.update(recorder, &LightRequest { surface, selection, sun, finest });
        }
    }

    fn clipmaps(&self) -> impl Iterator<Item = &Clipmap> {
        self.maps.clipmaps().chain(self.ground.iter().flat_map(|ground| &ground.clipmap))
    }

    pub fn bytes(&self) -> u64 {
        let light = self.light.as_ref().map_or(0, Cascades::bytes);
        self.clipmaps().map(Clipmap::bytes).sum::<u64>() + light
    }

    pub fn pending(&self) -> u32 {
        self.clipmaps().map(|clipmap| clipmap.pending).sum::<u32>()
            + self.light.as_ref().map_or(0, |light| light.pending)
    }

    pub fn water_depths(&self) -> Option<&wgpu::TextureView> {
        self.light.as_ref()?.water_depths()
    }

    pub fn bind_environment(&mut self, shared: &Shared) -> wgpu::BindGroup {
        let bound = [
            self.uniform.as_entire_binding(),
            Sampler(&shared.light_sampler),
            TextureView(self.light.as_ref().map_or(&shared.white, Cascades::light_map)),
            Sampler(&shared.map_sampler),
            TextureView(&shared.noise),
            TextureView(self.light.as_ref().and_then(Cascades::water_depths).unwrap_or(&shared.white)),
        ];
        self.environment_group.bind(&shared.device, "escarp environment", &shared.layouts[0], bound)
    }

    pub fn bind_maps(
        &mut self,
        shared: &Shared,
        atlas: &HeightAtlas,
        (layers, layer_sampler): (&LayerTextures, &wgpu::Sampler),
    ) -> wgpu::BindGroup {
        let normals = self.maps.view(Content::Normals).or(self.maps.view(Content::Tilts));
        let colours = self.maps.view(Content::Colours).or(self.maps.view(Content::SunlitColours));
        let bound = [
            TextureView(&atlas.view),
            Sampler(&shared.map_sampler),
            TextureView(normals.unwrap_or(&shared.white)),
            TextureView(colours.unwrap_or(&shared.white)),
            TextureView(self.maps.view(Content::Weights).unwrap_or(&shared.zero)),
            Sampler(layer_sampler),
            TextureView(&layers.albedo),
            TextureView(&layers.surface),
            layers.constants.as_entire_binding(),
            TextureView(self.maps.view(Content::Holes).unwrap_or(&shared.zero)),
            TextureView(self.blocks.view()),
        ];
        self.map_group.bind(&shared.device, "escarp maps", &shared.layouts[1], bound)
    }
}
