//! Draws patch lists into the caller's pass.

mod backdrop;
mod budget;
pub(crate) mod draw;
mod frame_uniform;
pub(crate) mod lighting_pass;
#[cfg(feature = "objects")]
mod own_meshes;
pub(crate) mod prepare;
mod view_state;
mod views;
mod wants;

use std::sync::Arc;

use escarp_material::{Surface, Tier};
use escarp_quadtree::{PatchList, View};
use escarp_shaders::Reach;

use crate::environment::inland::InlandMesh;
use crate::environment::noise::noise_texture;
use crate::environment::surroundings::Surroundings;
use crate::gpu::context::GpuContext;
use crate::gpu::pipeline::Facing;
use crate::gpu::recorder::{Pass, Recorder};
use crate::gpu::texture;
use crate::gpu::upload::Flush;
use crate::lighting::cloud_layer::Climate;
use crate::lighting::shadow_heights::ShadowPipelines;
use crate::lighting::water_depth;
use crate::objects::{Canvas, OwnMeshes, Props, Vacant};
use crate::renderer::draw::{Boxes, Part};
use crate::renderer::prepare::Things;
use crate::renderer::view_state::LightUpdate;
use crate::renderer::views::Views;
use crate::terrain::batch::{Batch, Kind, PatchMesh};
use crate::terrain::clipmap::content::Palette;
use crate::terrain::decals::Decals;
use crate::terrain::game::SharedLighting;
use crate::terrain::ground::{self, GroundMap};
use crate::terrain::layer_textures::LayerTextures;
use crate::terrain::pipelines::{Conditions, PatchPipelines, Purpose};
use crate::{Decal, DepthTarget, Draw, DrawInfo, Error, Lighting, Look, Shading, SurfaceHook, Targets};

/// Draws one terrain, for any number of views.
///
/// Each [`PatchList`] is a view, and has GPU memory of its own for as long as it lives. After the device is lost,
/// make a new renderer on a new one; the terrain and the lists stay good.
pub struct Renderer {
    gpu: GpuContext,
    palette: Palette,
    is_ocean: bool,
    climate: Climate,
    look: Look,
    seconds: f64,
    anisotropy: u16,
    layers: LayerTextures,
    layer_sampler: wgpu::Sampler,
    pipelines: PatchPipelines,
    is_lit_by_passes: bool,
    ground_layout: wgpu::BindGroupLayout,
    mesh: PatchMesh,
    noise: wgpu::TextureView,
    views: Views,
    /// Made for the first view that has shadows.
    shadow_pipelines: Option<ShadowPipelines>,
    /// Made for the first view that has water.
    inland: Option<Arc<InlandMesh>>,
    has_surroundings: bool,
    /// Made for the first frame that would show them, if the map has any.
    surroundings: Option<Option<Surroundings>>,
    /// Made for the first population.
    props: Option<Props>,
    /// Kept while frames have a game's meshes and no population.
    vacant: Option<Box<Vacant>>,
    decals: Decals,
}

impl Renderer {
    /// Loads the layers' textures, if `look` has them.
    pub fn new(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        terrain: &impl AsRef<Surface>,
        targets: Targets,
        look: Look,
    ) -> Result<Self, Error> {
        let mut renderer = Self {
            gpu: GpuContext::new(device, queue),
            palette: Palette {
                surface: Arc::new(terrain.as_ref().clone()),
                swatches: Arc::default(),
                to_sun: look.sun.direction(),
            },
            is_ocean: water_depth::is_ocean(terrain.as_ref()),
            climate: Climate::of(terrain.as_ref()),
            look,
            seconds: 0.0,
            anisotropy: 1,
            layers: LayerTextures::empty(device),
            layer_sampler: texture::tiling_sampler(device, 1),
            pipelines: PatchPipelines::new(device, targets, None, None),
            is_lit_by_passes: false,
            ground_layout: ground::layout(device),
            mesh: PatchMesh::new(device),
            noise: noise_texture(device, queue),
            views: Views::new(device),
            shadow_pipelines: None,
            inland: None,
            has_surroundings: false,
            surroundings: None,
            props: None,
            vacant: None,
            decals: Decals::default(),
        };
        renderer.set_look(look)?;
        Ok(renderer)
    }

    /// Changes the look, loading whatever it needs for the first time. On an error, nothing changes.
    pub fn set_look(&mut self, look: Look) -> Result<(), Error> {
        let GpuContext { device, queue, .. } = &self.gpu;
        if look.shading != Shading::Plain && self.layers.swatches.is_empty() {
            self.layers = LayerTextures::load(device, queue, &self.palette.surface.layers)?;
            self.palette.swatches = self.layers.swatches.clone();
        }
        let anisotropy = look.anisotropy_on(&self.gpu.adapter);
        if std::mem::replace(&mut self.anisotropy, anisotropy) != anisotropy {
            self.layer_sampler = texture::tiling_sampler(device, anisotropy);
        }
        if self.views.states.is_empty() {
            self.palette.to_sun = look.sun.direction();
        }
        self.look = look;
        Ok(())
    }

    /// Lets frames that upload much, as the first does, send it off bit by bit.
    pub(crate) fn set_flush(&mut self, flush: Flush) {
        self.gpu.flush = Some(flush);
    }

    /// Has made-up land and sea go on from the map's edge to the horizon, in place of [mist](Look::edge_mist). It is off
    /// at first, since a game may have scenery or other terrains there. No query meets them.
    pub fn set_surroundings(&mut self, is_on: bool) {
        self.has_surroundings = is_on;
    }

    /// Sets the clock that moves clouds, waves and the wind.
    pub fn set_time(&mut self, seconds: f64) {
        self.seconds = seconds;
    }

    pub(crate) fn time(&self) -> f64 {
        self.seconds
    }

    /// Prepares frames for other targets from now on.
    pub fn set_targets(&mut self, targets: Targets) {
        if self.pipelines.targets != targets {
            let (lighting, hook) = (self.pipelines.lighting.take(), self.pipelines.hook.take());
            self.pipelines = PatchPipelines::new(&self.gpu.device, targets, lighting, hook);
        }
    }

    /// Replaces the lighting with the game's own, or with `None` restores it. Debug views are off meanwhile. On an
    /// error, which holds the compiler's message, nothing changes.
    pub fn set_lighting(&mut self, lighting: Option<Lighting>) -> Result<(), Error> {
        self.join(lighting.map(|lighting| SharedLighting(lighting.into())), self.pipelines.hook.clone())
    }

    /// Has the game's WGSL change the ground before it is lit, or with `None` stop. If only its bind group is new,
    /// nothing is compiled. On an error, which holds the compiler's message, nothing changes.
    pub fn set_surface_hook(&mut self, hook: Option<SurfaceHook>) -> Result<(), Error> {
        let [old, new] = [&self.pipelines.hook, &hook].map(|it| it.as_ref().map(|it| (&it.wgsl, it.layout())));
        if old != new {
            return self.join(self.pipelines.lighting.clone(), hook);
        }
        self.pipelines.hook = hook;
        Ok(())
    }

    /// Replaces the decals, of which there may be [`Decal::MOST`]. Later ones lie over earlier ones. It is cheap enough
    /// for every frame, unless an image is new. On an error, nothing changes.
    pub fn set_decals(&mut self, decals: &[Decal]) -> Result<(), Error> {
        self.decals.set(&self.gpu, decals)
    }

    /// Takes the game's WGSL, once one pipeline has been built with it.
    fn join(&mut self, lighting: Option<SharedLighting>, hook: Option<SurfaceHook>) -> Result<(), Error> {
        let pipelines = PatchPipelines::new(&self.gpu.device, self.pipelines.targets, lighting, hook);
        let kind = Kind { tier: Tier::Average, reach: Reach::Any, cut: false };
        let purpose = pipelines.purpose(
            &Look { debug_view: None, ..self.look },
            kind,
            Conditions { anisotropy: self.anisotropy, ..Conditions::default() },
        );
        pipelines.get(purpose, Facing { is_reversed: true, culled: Some(wgpu::Face::Back), is_flattened: false })?;
        self.pipelines = pipelines;
        Ok(())
    }

    /// Uploads what `patches` need. Submit `encoder` with or before whatever draws them, and before the same list is
    /// prepared again.
    ///
    /// It never submits, and never waits for the GPU. Pages and light that are not ready are stood in for by coarser
    /// ones, unless the list is settled, or this is its first frame or a zoom on a terrain in memory.
    pub fn prepare(&mut self, encoder: &mut wgpu::CommandEncoder, patches: &PatchList) -> Result<Draw, Error> {
        self.prepare_scene(&mut Recorder::new(encoder), patches, Things::default(), None)
    }

    /// As [`Self::prepare`], with the props and lamps that were `seen` when `patches` were culled. Any shadow maps that
    /// are out of date are drawn into `encoder`. Lamps and shadows need [`Shading::Full`].
    #[cfg(feature = "objects")]
    pub fn prepare_populated(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        patches: &PatchList,
        seen: crate::objects::Seen,
    ) -> Result<Draw, Error> {
        self.prepare_scene(&mut Recorder::new(encoder), patches, Things { seen: Some(seen), meshes: None }, None)
    }

    /// As [`Self::prepare`], to draw `patches` from another `view` than their own. That shows what selection left out.
    pub fn prepare_from(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        patches: &PatchList,
        view: &View,
    ) -> Result<Draw, Error> {
        self.prepare_scene(&mut Recorder::new(encoder), patches, Things::default(), Some(view))
    }

    /// The same, with what was `seen`.
    #[cfg(feature = "objects")]
    pub fn prepare_populated_from(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        patches: &PatchList,
        seen: crate::objects::Seen,
        view: &View,
    ) -> Result<Draw, Error> {
        self.prepare_scene(&mut Recorder::new(encoder), patches, Things { seen: Some(seen), meshes: None }, Some(view))
    }

    /// Draws the terrain, any props, and any [surroundings](Self::set_surroundings). Shadow casters have no colour, and draw nothing.
    pub fn render(&self, pass: &mut wgpu::RenderPass, draw: &Draw) {
        draw.parts().for_each(|part| self.render_part(&mut Pass::new(pass), draw, part));
    }

    /// The sky and the water are not the renderer's to draw.
    pub(crate) fn render_part(&self, pass: &mut Pass, draw: &Draw, part: Part) {
        pass.group(part.label(), |pass| match (part, &draw.props) {
            (Part::NearObjects, Some(props)) => props.record_near(pass, &draw.environment),
            (Part::Grass, Some(props)) => props.record_grass(pass, &draw.environment),
            (Part::Terrain, _) => self.render_terrain(pass, draw),
            (Part::FarForest, Some(props)) => props.record_forest(pass, &draw.environment),
            (Part::DistantObjects, Some(props)) => props.record_distant(pass, &draw.environment),
            (Part::Surroundings, _) => {
                draw.surroundings.iter().for_each(|it| it.record(pass, &draw.environment, &draw.maps))
            }
            _ => {}
        });
    }

    pub(crate) fn record_meshes(&self, pass: &mut Pass, draw: &Draw, meshes: OwnMeshes) -> Result<(), Error> {
        let light = draw.props.as_ref().and_then(|props| props.light.as_ref()).ok_or(Error::NoMeshes)?;
        let (targets, lighting) = (self.pipelines.targets, self.pipelines.lighting.clone());
        meshes.record(pass, light, Canvas::Picture { targets, facing: draw.facing, lighting })
    }

    fn render_terrain(&self, pass: &mut Pass, draw: &Draw) {
        draw.bind_for_colour(pass);
        draw.record(pass, &self.mesh, &draw.pipelines);
        if let Some(Boxes { pipeline, corners, count }) = &draw.bounds
            && pass.admits(|| DrawInfo::new("bounds", *count, 0))
        {
            pass.set_pipeline(pipeline);
            pass.set_vertex_buffer(0, corners.slice(..));
            pass.draw(0..24, 0..*count);
        }
    }

    /// Draws the depth alone, of the terrain with its holes and of any props, into a pass that has no colour target.
    /// With no bias, it is bit for bit the depth that [`Self::render`] gives, less any grass and surroundings.
    ///
    /// On a device with `DEPTH_CLIP_CONTROL`, casters that lie before an orthographic light's near plane are flattened
    /// on to it.
    pub fn render_depth(&self, pass: &mut wgpu::RenderPass, draw: &Draw, target: DepthTarget) -> Result<(), Error> {
        self.render_as(&mut Pass::new(pass), draw, Some(target))
    }

    /// Draws distances along the view axis into an `R32Uint` target.
    pub(crate) fn render_distances(&self, pass: &mut Pass, draw: &Draw) -> Result<(), Error> {
        self.render_as(pass, draw, None)
    }

    fn render_as(&self, pass: &mut Pass, draw: &Draw, target: Option<DepthTarget>) -> Result<(), Error> {
        let purpose = |cut| target.map_or(Purpose::Distance(cut), |target| Purpose::Depth(target, cut));
        let pipeline = |batch: &Batch| self.pipelines.get(purpose(batch.kind.cut), draw.facing);
        draw.bind_for_depth(pass);
        draw.record(pass, &self.mesh, &draw.batches.iter().map(pipeline).collect::<Result<Vec<_>, _>>()?);
        let props = self.props.as_ref().zip(draw.props.as_ref());
        props.map_or(Ok(()), |(props, draw)| props.record_depth(pass, draw, target))
    }

    /// WGSL to join to the game's own vertex and fragment shaders, for grass, roads and characters. It reads the bind
    /// group from [`Self::prepare_ground`] at the index `group`, and each `xz` is in the game's space.
    ///
    /// | Function | Gives |
    /// |---|---|
    /// | `terrain_height(xz) -> f32` | The height: that of the full-detail triangles within 180 cells of the eye |
    /// | `terrain_is_ground(xz) -> bool` | False in holes, off the map, and more than 6,000 cells away |
    /// | `terrain_normal(xz) -> vec3f` | The normal, smooth from cell to cell |
    /// | `terrain_layer_weight(xz, layer: u32) -> f32` | How much of the ground a layer covers |
    /// | `terrain_sun(xz) -> f32` | 1 in the sun, and 0 in the terrain's shadow |
    /// | `terrain_sun_at(position: vec3f) -> f32` | The same for a point above the ground |
    /// | `terrain_sky(xz) -> f32` | The share of the sky that the ground sees |
    ///
    /// Its other names start with `escarp_`.
    pub fn ground_wgsl(group: u32) -> String {
        escarp_shaders::ground(group)
    }

    /// The layout of the bind groups that [`Self::prepare_ground`] gives.
    pub fn ground_layout(&self) -> &wgpu::BindGroupLayout {
        &self.ground_layout
    }

    /// Uploads the ground all round the eye of `patches`, and returns this frame's bind group for
    /// [`Self::ground_wgsl`]. A view takes no memory for it until this is first called.
    pub fn prepare_ground(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        patches: &PatchList,
    ) -> Result<wgpu::BindGroup, Error> {
        let selection = patches.selection().ok_or(Error::NotSelected)?;
        let index = self.admit(patches, selection, true)?;
        let Self { gpu, palette, shadow_pipelines, .. } = self;
        let state = &mut self.views.states[index];
        let update = LightUpdate::new(selection, self.look.sun, true);
        state.update_light(gpu, &mut Recorder::new(encoder), shadow_pipelines, &palette.surface, selection, update);
        let shape = state.plan.ground.expect("a view that wants the ground has it in its plan");
        let ground = state.ground.get_or_insert_with(|| GroundMap::new(&gpu.device, shape, &selection.pyramid));
        Ok(ground.update(gpu, encoder, &self.palette, selection, state.light.as_ref()))
    }
}
