//! What the renderer keeps on the GPU for one view.

use std::sync::Weak;

use escarp_quadtree::Selection;
use escarp_shaders::Reach;
use wgpu::BindingResource::{Sampler, TextureView};

use crate::Sun;
use crate::gpu::bind_group::KeptGroup;
use crate::gpu::pipeline;
use crate::gpu::texture;
use crate::gpu::upload::Uploads;
use crate::lighting::cascades::Cascades;
use crate::objects::PropView;
use crate::renderer::budget::{Plan, Wants};
use crate::renderer::frame_uniform::{Camera, FrameUniform};
use crate::renderer::shared::Shared;
use crate::terrain::advice::Adviser;
use crate::terrain::batch::Batches;
use crate::terrain::clipmap::content::{Content, Palette};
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
    /// For each [`Reach`].
    map_groups: [KeptGroup; 2],
    /// Maps, and views of them that have no mips, which are cheaper to sample.
    unmipped: [Option<(wgpu::TextureView, wgpu::TextureView)>; 2],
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
            maps: SurfaceMaps::new(),
            light: None,
            ground: None,
            props: None,
            previous: None,
            environment_group: KeptGroup::default(),
            map_groups: Default::default(),
            unmipped: Default::default(),
        }
    }

    /// Drops whatever is not in the `plan`. What it lacks is made when it is needed.
    pub fn adopt(&mut self, plan: Plan) {
        self.plan = plan;
        self.maps.keep_to(&plan);
        self.light.take_if(|light| Some(light.shape) != plan.light);
        self.ground.iter_mut().for_each(|ground| ground.pages.keep_if(0, plan.ground_clipmap()));
    }

    pub fn update_light(&mut self, uploads: &mut Uploads, palette: &Palette, selection: &Selection, sun: Sun) {
        if let Some(shape) = self.plan.light {
            let light = self.light.get_or_insert_with(|| Cascades::new(uploads.device, shape));
            light.update(uploads, &palette.surface, selection, sun);
        }
    }

    pub fn bytes(&self) -> u64 {
        let light: u64 = self.light.iter().flat_map(|light| &light.maps).map(texture::bytes).sum();
        self.maps.pages.bytes() + light + self.ground.as_ref().map_or(0, |ground| ground.pages.bytes())
    }

    pub fn pending(&self) -> u32 {
        let ground = self.ground.as_ref().map_or(0, |ground| ground.pages.pending);
        self.maps.pages.pending + self.light.as_ref().map_or(0, |light| light.pending) + ground
    }

    pub fn water_depths(&self) -> Option<&wgpu::TextureView> {
        self.light.as_ref()?.maps.get(1)
    }

    pub fn bind_environment(&mut self, shared: &Shared) -> wgpu::BindGroup {
        let bound = [
            self.uniform.as_entire_binding(),
            Sampler(&shared.light_sampler),
            TextureView(self.light.as_ref().map_or(&shared.white, |light| &light.maps[0])),
            Sampler(&shared.map_sampler),
            TextureView(&shared.noise),
            TextureView(self.light.as_ref().and_then(|light| light.maps.get(1)).unwrap_or(&shared.white)),
        ];
        self.environment_group.bind(&shared.device, "escarp environment", &shared.layouts[0], bound)
    }

    pub fn bind_maps(
        &mut self,
        shared: &Shared,
        atlas: &HeightAtlas,
        (layers, layer_sampler): (&LayerTextures, &wgpu::Sampler),
        reach: Reach,
    ) -> wgpu::BindGroup {
        let normals = self.maps.view(Content::Normals).or(self.maps.view(Content::Tilts));
        let colours = self.maps.view(Content::Colours).or(self.maps.view(Content::SunlitColours));
        let [normals, colours] = [(0, normals), (1, colours)].map(|(index, view)| match view {
            Some(view) if reach == Reach::One => {
                let first_mip = || wgpu::TextureViewDescriptor {
                    dimension: Some(wgpu::TextureViewDimension::D2Array),
                    mip_level_count: Some(1),
                    ..Default::default()
                };
                self.unmipped[index].take_if(|(of, _)| of != view);
                self.unmipped[index]
                    .get_or_insert_with(|| (view.clone(), view.texture().create_view(&first_mip())))
                    .1
                    .clone()
            }
            _ => view.unwrap_or(&shared.white).clone(),
        });
        let bound = [
            TextureView(&atlas.view),
            Sampler(&shared.map_sampler),
            TextureView(&normals),
            TextureView(&colours),
            TextureView(self.maps.view(Content::Weights).unwrap_or(&shared.zero)),
            Sampler(layer_sampler),
            TextureView(&layers.albedo),
            TextureView(&layers.surface),
            layers.constants.as_entire_binding(),
            TextureView(self.maps.view(Content::Holes).unwrap_or(&shared.zero)),
            TextureView(self.blocks.view()),
        ];
        self.map_groups[reach as usize].bind(&shared.device, "escarp maps", &shared.layouts[1], bound)
    }
}
