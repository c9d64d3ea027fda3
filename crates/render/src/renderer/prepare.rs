//! The steps from a patch list to a frame that is ready to draw.

use std::sync::Arc;

use escarp_material::Tier;
use escarp_quadtree::{PatchList, Selection, View};
use escarp_shaders::Program;
use escarp_tiles::Cover;
use glam::Vec3Swizzles;

use crate::environment::inland::{InlandDraw, InlandMesh};
use crate::environment::submersion::Submersion;
use crate::environment::surroundings::Surroundings;
use crate::environment::water::WaterDraw;
use crate::gpu::pipeline::Facing;
use crate::gpu::recorder::Recorder;
use crate::gpu::texture;
use crate::lighting::uniform::CascadesUniform;
use crate::objects::{OwnMeshes, PropDraw, PropFrame, Props, Seen, Vacant};
use crate::renderer::draw::Boxes;
use crate::renderer::frame_uniform::{Camera, FrameInputs};
use crate::renderer::view_state::{LightUpdate, SharedMaps, ViewState, environment};
use crate::renderer::wants::Wants;
use crate::terrain::batch::{self, Batch};
use crate::terrain::clipmap::placement::Placement;
use crate::terrain::game::SharedLighting;
use crate::terrain::pipelines::{Conditions, Purpose};
use crate::{DebugView, Draw, DrawCounters, Error, Look, Renderer};

/// What stands on the terrain in a frame.
#[derive(Clone, Copy, Default)]
pub(crate) struct Things<'a> {
    pub seen: Option<Seen<'a>>,
    pub meshes: Option<OwnMeshes<'a>>,
}

/// What is being prepared.
struct Frame<'a> {
    list: &'a PatchList,
    selection: &'a Selection,
    seen: Option<Seen<'a>>,
    meshes: Option<OwnMeshes<'a>>,
    /// Where it is seen from, in the terrain's own space.
    view: View,
    facing: Facing,
    look: Look,
    /// Whether land goes on beyond the map.
    is_surrounded: bool,
    /// Of the view's state.
    index: usize,
}

impl Renderer {
    /// Prepares `list` to be drawn from its own view, or `from` another.
    pub(crate) fn prepare_scene(
        &mut self,
        recorder: &mut Recorder,
        list: &PatchList,
        things: Things,
        from: Option<&View>,
    ) -> Result<Draw, Error> {
        profiling::scope!("Renderer::prepare");
        let is_vacant = things.seen.is_none() && things.meshes.is_some();
        let last = self.vacant.take();
        let mut vacant = is_vacant.then(|| Vacant::renewed(last, &self.palette.surface));
        let seen = things.seen.or(vacant.as_deref_mut().map(Vacant::seen));
        let frame = self.begin_frame(list, Things { seen, meshes: things.meshes }, from);
        let draw = frame.and_then(|frame| self.prepare_frame(recorder, &frame));
        self.vacant = vacant;
        draw
    }

    fn prepare_frame(&mut self, recorder: &mut Recorder, frame: &Frame) -> Result<Draw, Error> {
        let &Frame { list, selection, look, index, .. } = frame;
        let (gpu, state) = (&self.gpu, &mut self.views.states[index]);

        let light = LightUpdate::new(selection, look.sun, false);
        state.update_light(gpu, recorder, &mut self.shadow_pipelines, &self.palette.surface, selection, light);
        let uploads = &mut gpu.uploads(recorder.encoder);
        state.update_patches(uploads, &gpu.adapter, &mut self.views.atlas, list, selection);
        let placement = state.update_clipmaps(uploads, &self.palette, list.runs(), selection, frame.is_surrounded);
        let batches = state.batch(gpu, list.runs(), &placement, look.debug_view);
        self.write_uniform(frame, &placement);
        let props = self.prepare_props(recorder, frame)?;
        self.assemble(frame, batches, props)
    }

    fn begin_frame<'a>(
        &mut self,
        list: &'a PatchList,
        Things { seen, meshes }: Things<'a>,
        from: Option<&View>,
    ) -> Result<Frame<'a>, Error> {
        let selection = list.selection().ok_or(Error::NotSelected)?;
        let view = match from {
            Some(view) => View { eye: view.eye - selection.offset, ..*view }.checked()?,
            None => selection.view,
        };
        let seen = seen.filter(|seen| !seen.population.is_empty() || meshes.is_some());
        let index = self.admit(list, selection, false)?;
        let facing = Facing::new(&view, selection.is_casters());
        let is_surrounded = self.surround(selection, &view);
        let frame = Frame { list, selection, seen, meshes, view, facing, look: self.look(), is_surrounded, index };
        if !selection.settled && !selection.is_casters() && !self.is_lit_by_passes {
            self.pipelines.build_all(&frame.look, self.conditions(&frame), facing)?;
        }
        Ok(frame)
    }

    /// Brings the surroundings up to date if this view has any, and says whether it does.
    fn surround(&mut self, selection: &Selection, view: &View) -> bool {
        let is_scenic = self.look.edge_mist && self.look.is_hdr() && !self.is_lit_by_game();
        if !self.has_surroundings || !is_scenic || view.is_orthographic() || selection.is_casters() {
            return false;
        }
        let made = self.surroundings.get_or_insert_with(|| Surroundings::new(&self.gpu.device, &self.palette.surface));
        made.iter_mut().for_each(|surroundings| surroundings.follow(&self.gpu, selection));
        made.is_some()
    }

    /// The look, less what the game's own lighting rules out.
    fn look(&self) -> Look {
        Look { debug_view: self.look.debug_view.filter(|_| !self.is_lit_by_game()), ..self.look }
    }

    /// Takes the list's heights, and gives its view a share of the budget. Returns the index of the view's state.
    pub(super) fn admit(
        &mut self,
        list: &PatchList,
        selection: &Selection,
        wants_ground: bool,
    ) -> Result<usize, Error> {
        selection.view.checked().and(selection.detail.checked())?;
        let surface = &mut self.palette.surface;
        if selection.pyramid.layout() != surface.pyramid.layout() {
            return Err(Error::OtherTerrain);
        }
        if !Arc::ptr_eq(&selection.pyramid, &surface.pyramid) {
            Arc::make_mut(surface).pyramid = selection.pyramid.clone();
        }
        let wants = Wants::new(&self.look(), &self.palette, selection, self.is_lit_by_game());
        let index = self.views.index_of(&self.gpu.device, list);
        let state = &mut self.views.states[index];
        state.wants = wants.with_ground(wants_ground || state.wants.ground);
        self.views.share_out(&self.gpu.device, &self.palette.surface, self.look.memory_budget);
        Ok(index)
    }

    fn conditions(&self, frame: &Frame) -> Conditions {
        Conditions {
            anisotropy: self.anisotropy,
            is_populated: frame.seen.is_some(),
            has_holes: self.palette.surface.pyramid.bounds().cover >= Cover::Holed,
            has_decals: !self.decals.is_empty(),
            is_sun_baked: self.views.states[frame.index].wants.baked_sun,
        }
    }

    fn write_uniform(
        &mut self,
        Frame { selection, view, look, is_surrounded, index, .. }: &Frame,
        placement: &Placement,
    ) {
        let (state, layout) = (&mut self.views.states[*index], selection.pyramid.layout());
        let inputs = FrameInputs {
            surface: &self.palette.surface,
            look,
            selection,
            view,
            previous: state.previous.replace(Camera::of(view)).unwrap_or(Camera::of(view)),
            placement,
            cascades: state.light.as_ref().map_or(CascadesUniform::NONE, |it| it.uniform(layout, selection.origin)),
            splat_range: state.wants.splat_range,
            seconds: self.seconds,
            seconds_before: state.seconds.replace(self.seconds).unwrap_or(self.seconds),
            has_horizon: self.is_ocean || *is_surrounded,
            climate: self.climate,
        };
        self.gpu.queue.write_buffer(&state.uniform, 0, bytemuck::bytes_of(&inputs.uniform()));
    }

    fn prepare_props(&mut self, recorder: &mut Recorder, frame: &Frame) -> Result<Option<PropDraw>, Error> {
        let ViewState { props: state, uniform, light, .. } = &mut self.views.states[frame.index];
        let Some(seen) = frame.seen else {
            *state = None;
            return Ok(None);
        };
        let props = match &mut self.props {
            Some(props) => props,
            none => none.insert(Props::new(&self.gpu)?),
        };
        let &Frame { selection, meshes, ref view, ref look, .. } = frame;
        let (targets, lighting) = (self.pipelines.targets, self.pipelines.lighting.as_ref());
        let environment = &environment(&self.gpu, uniform, light.as_ref(), &self.noise);
        let (palette, is_lit_by_passes) = (&self.palette, self.is_lit_by_passes);
        let frame = PropFrame {
            seen,
            selection,
            view,
            look,
            palette,
            targets,
            lighting,
            is_lit_by_passes,
            meshes,
            environment,
        };
        props.prepare(&self.gpu, recorder, state, &frame).map(Some)
    }

    fn assemble(&mut self, frame: &Frame, batches: Vec<Batch>, props: Option<PropDraw>) -> Result<Draw, Error> {
        let water = self.water(frame);
        let (gpu, state) = (&self.gpu, &mut self.views.states[frame.index]);
        let environment = state.bind_environment(gpu, &self.pipelines.environment_layout, &self.noise);
        let (layers, layer_sampler, decals) = (&self.layers, &self.layer_sampler, &self.decals);
        let has_trees = frame.seen.is_some_and(|seen| seen.population.woods().is_some());
        let layer_constants = if has_trees { &layers.under_trees } else { &layers.treeless };
        let shared = SharedMaps { atlas: &self.views.atlas, layers, layer_constants, layer_sampler, decals };
        let (maps, decals) = state.bind_maps(gpu, &self.pipelines, shared, frame.selection.origin.xz());

        let state = &self.views.states[frame.index];
        let is_for_passes = self.is_lit_by_passes && !frame.selection.is_casters();
        let coloured = if frame.selection.is_casters() || is_for_passes { &[] } else { &batches[..] };
        let purposes =
            coloured.iter().map(|batch| self.pipelines.purpose(&frame.look, batch.kind, self.conditions(frame)));
        let pipelines = purposes.map(|purpose| self.pipelines.get(purpose, frame.facing));
        let has_bounds = frame.look.debug_view == Some(DebugView::Bounds) && !coloured.is_empty();
        let around = self.surroundings.iter().flatten().next().filter(|_| frame.is_surrounded);
        let surroundings = around.map(|it| it.draw(&gpu.device, &self.pipelines, &frame.view, frame.facing));
        let mut draw = Draw {
            counters: DrawCounters::default(),
            uniform: state.uniform.clone(),
            steady_from_relative: Camera::of(&frame.view).clip_from(frame.selection.origin),
            environment,
            maps,
            decals,
            hook: self.pipelines.hook.as_ref().and_then(|hook| Some(hook.group.as_ref()?.1.clone())),
            instances: state.batches.buffer.clone(),
            pipelines: pipelines.collect::<Result<_, _>>()?,
            for_passes: is_for_passes.then(|| (frame.look, self.conditions(frame))),
            first_group: self.pipelines.lighting.as_ref().map(SharedLighting::first_group),
            bounds: has_bounds.then(|| self.bounds(frame)).transpose()?,
            batches,
            facing: frame.facing,
            water,
            surroundings: surroundings.transpose()?.flatten(),
            props,
        };
        draw.counters = self.count(frame, &draw);
        Ok(draw)
    }

    fn water(&mut self, frame: &Frame) -> Option<WaterDraw> {
        self.views.states[frame.index].water_depths()?;
        let surface = &self.palette.surface;
        let mesh = self.inland.get_or_insert_with(|| InlandMesh::new(&self.gpu.device, surface).into());
        let (inland, sea) = (InlandDraw::new(mesh, &frame.view), surface.water_level);
        let is_submerged = Submersion::of(surface, &frame.view, self.is_ocean || frame.is_surrounded).is_some();
        let has_holes = surface.pyramid.bounds().cover >= Cover::Holed;
        let shows_sea = sea.map(|sea| (f64::from(sea) - frame.selection.origin.y) as f32).is_some_and(|sea| {
            self.is_ocean || frame.list.runs().iter().any(|run| run.aabb.min.y < sea || run.cut && has_holes)
        });
        let can_mirror = frame.look.reflections && !is_submerged && !frame.view.is_orthographic();
        let wants_mirror = can_mirror && (inland.is_some() || shows_sea);
        Some(WaterDraw {
            has_sea: sea.is_some(),
            inland,
            is_submerged,
            wants_mirror,
            is_reversed: frame.facing.is_reversed,
        })
    }

    fn bounds(&self, frame: &Frame) -> Result<Boxes, Error> {
        let purpose = Purpose::Colour { program: Program::Bounds, has_decals: !self.decals.is_empty() };
        Ok(Boxes {
            pipeline: self.pipelines.get(purpose, frame.facing)?,
            corners: batch::boxes(&self.gpu.device, frame.list.runs()),
            count: frame.list.runs().len() as u32,
        })
    }

    fn count(&mut self, frame: &Frame, draw: &Draw) -> DrawCounters {
        let mut counters = draw.props.as_ref().map(|props| props.counters).unwrap_or_default();
        self.views.states[frame.index].count(&mut counters);
        counters.draw_calls += draw.batches.len() as u32 + u32::from(draw.bounds.is_some());
        counters.draw_calls += u32::from(draw.surroundings.is_some());
        let splat = draw.batches.iter().filter(|batch| batch.kind.tier == Tier::Splat);
        counters.splat_patches = splat.map(|batch| batch.patches).sum();
        counters.layer_bytes = texture::bytes(&self.layers.albedo) + texture::bytes(&self.layers.surface);
        counters.map_bytes = self.views.bytes();
        counters.pixel_error = frame.selection.settings.pixel_error;
        counters
    }
}
