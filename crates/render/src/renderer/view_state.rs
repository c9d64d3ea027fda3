//! What the renderer keeps on the GPU for one view.

use std::sync::Weak;

use escarp_quadtree::{Patch, PatchList, Selection, Settings};
use escarp_shaders::Reach;
use wgpu::BindingResource::{Sampler, TextureView};

use crate::Sun;
use crate::gpu::pipeline;
use crate::gpu::texture;
use crate::gpu::upload::{Lots, Uploads};
use crate::lighting::cascades::Cascades;
use crate::objects::PropView;
use crate::renderer::budget::{Plan, Wants};
use crate::renderer::frame_uniform::{Camera, FrameUniform};
use crate::renderer::shared::Shared;
use crate::terrain::batch::Batches;
use crate::terrain::clipmap::content::{Content, Palette};
use crate::terrain::clipmap::surface_maps::SurfaceMaps;
use crate::terrain::ground::Ground;
use crate::terrain::height_atlas::{HeightAtlas, Lease};
use crate::terrain::layer_textures::LayerTextures;

/// A view whose heights do not fit is selected again with this many times the pixel error, up to so many times.
const COARSENING: f32 = 1.5;
const MOST_COARSENINGS: u32 = 24;
/// It tries for more detail again once in this many frames.
const FRAMES_BETWEEN_TRIES: u32 = 16;

pub(crate) struct ViewState {
    /// Of its patch list.
    pub identity: Weak<()>,
    pub wants: Wants,
    pub plan: Plan,
    pub uniform: wgpu::Buffer,
    pub batches: Batches,
    pub heights: Heights,
    pub maps: SurfaceMaps,
    pub light: Option<Cascades>,
    pub ground: Option<Ground>,
    pub props: Option<Box<PropView>>,
    /// Where it was last seen from.
    pub previous: Option<Camera>,
}

impl ViewState {
    pub fn new(device: &wgpu::Device, identity: Weak<()>) -> Self {
        Self {
            identity,
            wants: Wants::default(),
            plan: Plan::default(),
            uniform: pipeline::buffer(device, "escarp frame", size_of::<FrameUniform>(), wgpu::BufferUsages::UNIFORM),
            batches: Batches::new(device),
            heights: Heights::default(),
            maps: SurfaceMaps::new(),
            light: None,
            ground: None,
            props: None,
            previous: None,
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
            let light = self.light.get_or_insert_with(|| Cascades::new(uploads.lots.device, shape));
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

    pub fn bind_environment(&self, shared: &Shared) -> wgpu::BindGroup {
        let bound = [
            self.uniform.as_entire_binding(),
            Sampler(&shared.light_sampler),
            TextureView(self.light.as_ref().map_or(&shared.white, |light| &light.maps[0])),
            Sampler(&shared.map_sampler),
            TextureView(&shared.noise),
            TextureView(self.water_depths().unwrap_or(&shared.white)),
        ];
        pipeline::bind(&shared.device, "escarp environment", &shared.layouts[0], bound)
    }

    pub fn bind_maps(
        &self,
        shared: &Shared,
        atlas: &HeightAtlas,
        (layers, layer_sampler): (&LayerTextures, &wgpu::Sampler),
        reach: Reach,
    ) -> wgpu::BindGroup {
        let normals = self.maps.view(Content::Normals).or(self.maps.view(Content::Tilts));
        let colours = self.maps.view(Content::Colours).or(self.maps.view(Content::SunlitColours));
        let [normals, colours] = [normals, colours].map(|view| match view {
            // A view with no mips is cheaper to sample.
            Some(view) if reach == Reach::One => view.texture().create_view(&wgpu::TextureViewDescriptor {
                dimension: Some(wgpu::TextureViewDimension::D2Array),
                mip_level_count: Some(1),
                ..Default::default()
            }),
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
        ];
        pipeline::bind(&shared.device, "escarp maps", &shared.layouts[1], bound)
    }
}

/// A view's tiles in the atlas, and coarser patches for when those of its own do not fit.
#[derive(Default)]
pub(crate) struct Heights {
    pub lease: Lease,
    pub coarsenings: u32,
    frames: u32,
    coarser: PatchList,
}

impl Heights {
    /// Loads the tiles of `patches`, or else of as fine a selection as fits. Returns its pixel error.
    pub fn load(&mut self, lots: &mut Lots, atlas: &mut HeightAtlas, selection: &Selection, patches: &[Patch]) -> f32 {
        profiling::scope!("upload heights");
        self.lease.clear();
        self.frames = self.frames.wrapping_add(1);
        let tries_finer = self.frames.is_multiple_of(FRAMES_BETWEEN_TRIES);
        self.coarsenings = if selection.settled { 0 } else { self.coarsenings.saturating_sub(tries_finer.into()) };
        loop {
            let mut settings = selection.settings;
            if self.coarsenings > 0 {
                let pixel_error = settings.pixel_error.max(0.1) * COARSENING.powi(self.coarsenings as i32);
                let optimisations = Settings::default().optimisations;
                settings = Settings { pixel_error, optimisations };
                escarp_quadtree::select(Selection { settings, ..selection.clone() }, &mut self.coarser);
                self.coarser.selection = None;
            }
            let is_last_try = self.coarsenings == MOST_COARSENINGS;
            if is_last_try {
                // Pinned ground does not coarsen. What is farthest goes undrawn.
                let mut tiles = std::collections::HashSet::new();
                self.coarser.patches.retain(|patch| {
                    tiles.contains(&patch.tile()) || tiles.len() < atlas.capacity() && tiles.insert(patch.tile())
                });
            }
            if let Some(lease) = atlas.load(lots, &selection.pyramid, self.or_coarser(patches), is_last_try) {
                self.lease = lease;
                return settings.pixel_error;
            }
            self.coarsenings += 1;
        }
    }

    /// The patches whose tiles were loaded.
    pub fn or_coarser<'a>(&'a self, patches: &'a [Patch]) -> &'a [Patch] {
        if self.coarsenings > 0 { &self.coarser.patches } else { patches }
    }
}
