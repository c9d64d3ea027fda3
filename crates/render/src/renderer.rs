//! Draws patch lists into the caller's pass.

use std::sync::Arc;

use escarp_material::{Surface, Tier, natural_splat_range};
use escarp_population::Seen;
use escarp_quadtree::{Optimisation, PatchList, Selection, View};
use escarp_shaders::{Program, Reach};
use glam::Vec3Swizzles;

use crate::batch::{self, Batch, Kind};
use crate::budget::{Plan, Split, Wants};
use crate::cascades::CascadesUniform;
use crate::content::{Content, Palette};
use crate::draw::Facing;
use crate::frame::{Camera, Frame};
use crate::ground::Ground;
use crate::height_atlas::{self, HeightAtlas};
use crate::layer_textures::LayerTextures;
use crate::patch_pipelines::{PatchPipelines, Purpose};
use crate::placement::{Acuity, Placement};
use crate::props::{PropDraw, PropFrame, Props};
use crate::shared::Shared;
use crate::surface_maps::Request;
use crate::upload::Uploads;
use crate::view_state::ViewState;
use crate::{DebugView, DepthTarget, Draw, DrawCounters, Error, Lighting, Look, Shading, Targets, soundings, texture};

/// Draws one terrain, for any number of views.
///
/// Each [`PatchList`] is a view, and has GPU memory of its own for as long as it lives. After the device is lost,
/// make a new renderer on a new one; the terrain and the lists stay good.
pub struct Renderer {
    shared: Shared,
    palette: Palette,
    is_ocean: bool,
    look: Look,
    seconds: f64,
    anisotropy: u16,
    layers: LayerTextures,
    layer_sampler: wgpu::Sampler,
    pipelines: PatchPipelines,
    atlas: HeightAtlas,
    views: Vec<ViewState>,
    /// Made for the first population.
    props: Option<Props>,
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
            shared: Shared::new(device, queue),
            palette: Palette { surface: Arc::new(terrain.as_ref().clone()), swatches: Arc::default() },
            is_ocean: soundings::is_ocean(terrain.as_ref()),
            look,
            seconds: 0.0,
            anisotropy: 1,
            layers: LayerTextures::empty(device),
            layer_sampler: texture::tiling_sampler(device, 1),
            pipelines: PatchPipelines::new(targets, None),
            atlas: HeightAtlas::new(device),
            views: Vec::new(),
            props: None,
        };
        renderer.set_look(look)?;
        Ok(renderer)
    }

    /// Changes the look, loading whatever it needs for the first time. On an error, nothing changes.
    pub fn set_look(&mut self, look: Look) -> Result<(), Error> {
        let Shared { device, queue, .. } = &self.shared;
        if look.shading != Shading::Plain && self.layers.swatches.is_empty() {
            self.layers = LayerTextures::load(device, queue, &self.palette.surface.layers)?;
            self.palette.swatches = self.layers.swatches.clone();
        }
        let anisotropy = look.anisotropy_on(&device.adapter_info());
        if std::mem::replace(&mut self.anisotropy, anisotropy) != anisotropy {
            self.layer_sampler = texture::tiling_sampler(device, anisotropy);
        }
        self.look = look;
        Ok(())
    }

    /// Sets the clock that moves clouds and waves.
    pub fn set_time(&mut self, seconds: f64) {
        self.seconds = seconds;
    }

    /// Prepares frames for other targets from now on.
    pub fn set_targets(&mut self, targets: Targets) {
        if self.pipelines.targets != targets {
            self.pipelines = PatchPipelines::new(targets, self.pipelines.lighting.take());
        }
    }

    /// Replaces the lighting with the game's own, or with `None` restores it. Debug views are off meanwhile. On an
    /// error, which holds the compiler's message, nothing changes.
    pub fn set_lighting(&mut self, lighting: Option<Lighting>) -> Result<(), Error> {
        let (pipelines, look) = (PatchPipelines::new(self.pipelines.targets, lighting), self.look);
        let kind = Kind { tier: Tier::Average, reach: Reach::Any, cut: false };
        let purpose = pipelines.purpose(&Look { debug_view: None, ..look }, self.anisotropy, kind, false);
        pipelines.get(&self.shared, purpose, Facing { is_reversed: true, culled: Some(wgpu::Face::Back) })?;
        self.pipelines = pipelines;
        Ok(())
    }

    /// Uploads what `patches` need. Submit `encoder` with or before whatever draws them, and before the same list is
    /// prepared again.
    ///
    /// For a terrain that streams, pages and light that are not ready are stood in for by coarser ones, unless the
    /// list is settled.
    pub fn prepare(&mut self, encoder: &mut wgpu::CommandEncoder, patches: &PatchList) -> Result<Draw, Error> {
        let selection = patches.selection.as_ref().ok_or(Error::NotSelected)?;
        self.prepare_view(encoder, (patches, None), selection, &selection.view)
    }

    /// As [`Self::prepare`], with the props and lamps that were `seen` when `patches` were culled. Any shadow maps that
    /// are out of date are drawn into `encoder`. Lamps and shadows need [`Shading::Full`].
    pub fn prepare_populated(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        patches: &PatchList,
        seen: Seen,
    ) -> Result<Draw, Error> {
        let selection = patches.selection.as_ref().ok_or(Error::NotSelected)?;
        self.prepare_view(encoder, (patches, Some(seen)), selection, &selection.view)
    }

    /// As [`Self::prepare`], to draw `patches` from another `view` than their own. That shows what selection left out.
    pub fn prepare_from(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        patches: &PatchList,
        view: &View,
    ) -> Result<Draw, Error> {
        self.prepare_seen_from(encoder, (patches, None), view)
    }

    pub(crate) fn prepare_seen_from(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        (patches, seen): (&PatchList, Option<Seen>),
        view: &View,
    ) -> Result<Draw, Error> {
        let selection = patches.selection.as_ref().ok_or(Error::NotSelected)?;
        self.prepare_view(
            encoder,
            (patches, seen),
            selection,
            &View { eye: view.eye - selection.offset, ..*view }.checked()?,
        )
    }

    /// Draws the terrain, and any props. Shadow casters have no colour, and draw nothing.
    pub fn render(&self, pass: &mut wgpu::RenderPass, draw: &Draw) {
        match &draw.props {
            Some(props) => props.record_around(pass, &draw.environment, |pass| self.render_terrain(pass, draw)),
            None => self.render_terrain(pass, draw),
        }
    }

    fn render_terrain(&self, pass: &mut wgpu::RenderPass, draw: &Draw) {
        draw.record(pass, &self.shared.mesh, &draw.pipelines, draw.first_group);
        if let (Some(pipeline), Some(last)) = (&draw.bounds, draw.batches.last()) {
            pass.set_pipeline(pipeline);
            pass.draw(0..24, 0..last.instances.end);
        }
    }

    /// Draws the depth alone, of the terrain with its holes and of any props, into a pass that has no colour target. With no bias, it is
    /// bit for bit the depth that [`Self::render`] gives.
    pub fn render_depth(&self, pass: &mut wgpu::RenderPass, draw: &Draw, target: DepthTarget) -> Result<(), Error> {
        self.render_as(pass, draw, Some(target))
    }

    /// Draws distances along the view axis into an `R32Uint` target.
    pub(crate) fn render_distances(&self, pass: &mut wgpu::RenderPass, draw: &Draw) -> Result<(), Error> {
        self.render_as(pass, draw, None)
    }

    fn render_as(&self, pass: &mut wgpu::RenderPass, draw: &Draw, target: Option<DepthTarget>) -> Result<(), Error> {
        let purpose = |cut| target.map_or(Purpose::Distance(cut), |target| Purpose::Depth(target, cut));
        let pipeline = |batch: &Batch| self.pipelines.get(&self.shared, purpose(batch.kind.cut), draw.facing);
        draw.record(pass, &self.shared.mesh, &draw.batches.iter().map(pipeline).collect::<Result<Vec<_>, _>>()?, 0);
        let props = self.props.as_ref().zip(draw.props.as_ref());
        props.map_or(Ok(()), |(props, draw)| props.record_depth((&self.shared, pass), draw, target))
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
    /// | `terrain_sky(xz) -> f32` | The share of the sky that the ground sees |
    ///
    /// Its other names start with `escarp_`.
    pub fn ground_wgsl(group: u32) -> String {
        escarp_shaders::ground(group)
    }

    /// The layout of the bind groups that [`Self::prepare_ground`] gives.
    pub fn ground_layout(&self) -> &wgpu::BindGroupLayout {
        &self.shared.ground_layout
    }

    /// Uploads the ground all round the eye of `patches`, and returns this frame's bind group for
    /// [`Self::ground_wgsl`]. A view takes no memory for it until this is first called.
    pub fn prepare_ground(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        patches: &PatchList,
    ) -> Result<wgpu::BindGroup, Error> {
        let selection = patches.selection.as_ref().ok_or(Error::NotSelected)?;
        let (index, _) = self.admit(patches, selection, true)?;
        let (shared, state) = (&self.shared, &mut self.views[index]);
        let uploads = &mut Uploads::new(&shared.device, &shared.queue, encoder);
        state.update_light(uploads, &self.palette, selection, self.look.sun);
        let ground = state.ground.get_or_insert_with(|| Ground::new(&shared.device));
        let group = ground.update((uploads, shared), (&state.plan, &self.palette), selection, state.light.as_ref());
        group.ok_or(Error::NotSelected)
    }

    /// The look, less what the game's own lighting rules out.
    fn look(&self) -> Look {
        Look { debug_view: self.look.debug_view.filter(|_| self.pipelines.lighting.is_none()), ..self.look }
    }

    fn wants(&self, selection: &Selection, ground: bool) -> Wants {
        let (look, surface, acuity) = (self.look(), &self.palette.surface, Acuity::of(&selection.detail));
        if selection.is_casters() {
            return Wants { acuity, light: ground, ground, ..Wants::default() };
        }
        let (looks, finest): (&[_], _) = match look.has_layers() {
            true => (&[Content::Normals, Content::Colours], surface.finest_level()),
            false => (&[Content::Tilts], 0),
        };
        let natural_range = natural_splat_range(&surface.layers, selection.detail.focal_length());
        let splat_range = match look.splat_range {
            _ if look.shading == Shading::Plain || natural_range == 0.0 => 0.0,
            _ if look.is_tinted() && look.debug_view != Some(DebugView::Material) => 0.0,
            _ if !selection.settings.optimisations.has(Optimisation::MaterialLod) => f32::INFINITY,
            Some(range) => range.max(0.0),
            // The whole picture is as if a metre away, and has textures all over or not at all.
            None if selection.detail.is_orthographic() => {
                f32::from(natural_range > 1.0) * 4.0 * acuity.texels * acuity.pixel
            }
            None => natural_range,
        };
        Wants { acuity, looks, finest, splat_range, light: look.is_hdr() || ground, ground }
    }

    /// Takes the list's heights, finds its view, and shares out the budget afresh. Returns the view's index, and
    /// whether it has less than it wants.
    fn admit(&mut self, patches: &PatchList, selection: &Selection, ground: bool) -> Result<(usize, bool), Error> {
        selection.view.checked().and(selection.detail.checked())?;
        let (device, surface) = (&self.shared.device, &mut self.palette.surface);
        if selection.pyramid.layout() != surface.pyramid.layout() {
            return Err(Error::OtherTerrain);
        }
        if !Arc::ptr_eq(&selection.pyramid, &surface.pyramid) {
            Arc::make_mut(surface).pyramid = selection.pyramid.clone();
        }
        let identity = Arc::downgrade(&patches.identity);
        self.views.retain(|view| view.identity.strong_count() > 0);
        let index = self.views.iter().position(|view| view.identity.ptr_eq(&identity)).unwrap_or_else(|| {
            self.views.push(ViewState::new(device, identity));
            self.views.len() - 1
        });
        self.views[index].wants = self.wants(selection, ground || self.views[index].wants.ground);

        let (surface, wants) = (&self.palette.surface, self.views.iter().map(|view| view.wants).collect::<Vec<_>>());
        let split = Split::new(device, surface, &wants, self.look.memory_budget, height_atlas::LEAST_BYTES);
        self.views.iter_mut().for_each(|view| view.adopt(Plan::new(surface, &view.wants, split.step)));
        self.atlas.keep_within(device, split.heights);
        Ok((index, self.views[index].plan != Plan::new(surface, &wants[index], 0)))
    }

    fn prepare_view(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        (list, seen): (&PatchList, Option<Seen>),
        selection: &Selection,
        view: &View,
    ) -> Result<Draw, Error> {
        let ((index, is_narrowed), look) = (self.admit(list, selection, false)?, self.look());
        let seen = seen.filter(|seen| !seen.population.is_empty());
        if seen.is_some() && self.pipelines.lighting.is_some() {
            return Err(Error::OwnLighting);
        }
        let Self { shared, palette, atlas, props, .. } = self;
        let (state, pyramid, origin) = (&mut self.views[index], &selection.pyramid, selection.origin);
        let uploads = &mut Uploads::new(&shared.device, &shared.queue, encoder);
        let pixel_error = state.heights.load(&mut uploads.lots, atlas, selection, &list.patches);
        state.update_light(uploads, palette, selection, look.sun);

        let (patches, splat_range) = (state.heights.or_coarser(&list.patches), state.wants.splat_range);
        let placement = &Placement::new(pyramid.layout(), state.plan.shape, origin.xz(), state.wants.acuity);
        let (altitude, waits) = (origin.y as f32 - pyramid.bounds().max, selection.settled || pyramid.is_whole());
        state.maps.update(uploads, &state.plan, patches, &Request { palette, placement, splat_range, altitude, waits });
        let frame = Frame {
            surface: &palette.surface,
            look: &look,
            selection,
            view,
            previous: state.previous.replace(Camera::of(view)).unwrap_or(Camera::of(view)),
            placement,
            cascades: state
                .light
                .as_ref()
                .map_or(CascadesUniform::NONE, |it| it.uniform(pyramid.layout(), origin.xz())),
            splat_range,
            seconds: self.seconds,
            is_ocean: self.is_ocean,
        };
        shared.queue.write_buffer(&state.uniform, 0, bytemuck::bytes_of(&frame.uniform()));
        let (targets, drawn) = (self.pipelines.targets, (patches.len(), state.heights.coarsenings == 0));
        state.props.take_if(|_| seen.is_none());
        let prepare = |seen| {
            let props = match props {
                Some(props) => props,
                none => none.insert(Props::new(shared)?),
            };
            let frame = PropFrame { seen, selection, view, look: &look, targets, patches: drawn };
            props.prepare((shared, encoder), state.props.get_or_insert_default(), &frame)
        };
        let props = seen.map(prepare).transpose()?;
        let lamps = state.props.as_ref().map_or(&[][..], |props| &props.patch_lamps);
        let (tiles, ready, debug_view) = (&state.heights.lease, &state.maps.ready, look.debug_view);
        let context =
            batch::Context { tiles, ready, lamps, placement, anchor: frame.anchor(), splat_range, debug_view };
        let batches = state.batches.fill(&shared.device, &shared.queue, patches, &context);

        let mut draw = self.assemble(&self.views[index], (batches, props), view, selection.is_casters())?;
        draw.counters.over_budget |= is_narrowed;
        draw.counters.pixel_error = pixel_error;
        Ok(draw)
    }

    fn assemble(
        &self,
        state: &ViewState,
        (batches, props): (Vec<Batch>, Option<PropDraw>),
        view: &View,
        is_casters: bool,
    ) -> Result<Draw, Error> {
        let (look, facing) = (self.look(), Facing::new(view, is_casters));
        let pipeline = |purpose| self.pipelines.get(&self.shared, purpose, facing);
        let purposes =
            batches.iter().map(|batch| self.pipelines.purpose(&look, self.anisotropy, batch.kind, props.is_some()));
        let of_props = props.as_ref().map(|props| props.counters).unwrap_or_default();
        let has_bounds = look.debug_view == Some(DebugView::Bounds) && !is_casters && !batches.is_empty();
        let splat = batches.iter().filter(|batch| batch.kind.tier == Tier::Splat);
        let layers = (&self.layers, &self.layer_sampler);
        Ok(Draw {
            counters: DrawCounters {
                draw_calls: of_props.draw_calls + batches.len() as u32 + u32::from(has_bounds),
                splat_patches: splat.map(|batch| batch.instances.len() as u32).sum(),
                pages_painted: state.maps.pages.painted,
                pending: state.pending(),
                layer_bytes: texture::bytes(&self.layers.albedo) + texture::bytes(&self.layers.surface),
                map_bytes: texture::bytes(&self.atlas.view) + self.views.iter().map(ViewState::bytes).sum::<u64>(),
                over_budget: state.heights.coarsenings > 0,
                ..of_props
            },
            environment: state.bind_environment(&self.shared),
            maps: [Reach::First, Reach::Any].map(|reach| state.bind_maps(&self.shared, &self.atlas, layers, reach)),
            instances: state.batches.instances.clone(),
            pipelines: purposes.filter(|_| !is_casters).map(pipeline).collect::<Result<_, _>>()?,
            first_group: self.pipelines.first_group(),
            bounds: has_bounds.then(|| pipeline(Purpose::Colour(Program::Bounds, "fragment"))).transpose()?,
            batches,
            facing,
            has_water: state.water_depths().is_some(),
            props,
        })
    }
}
