//! The steps from a patch list to a frame that is ready to draw.

use std::sync::Arc;

use escarp_material::{Tier, natural_splat_range};
use escarp_quadtree::{Optimisation, PatchList, Run, Selection, View};
use escarp_shaders::Program;
use escarp_tiles::Cover;
use glam::Vec3Swizzles;

use crate::gpu::recorder::Recorder;
use crate::gpu::texture;
use crate::lighting::shape::CascadesUniform;
use crate::objects::Seen;
use crate::objects::{PropDraw, PropFrame, Props};
use crate::renderer::budget::{Split, Wants};
use crate::renderer::draw::{Boxes, Facing};
use crate::renderer::frame_uniform::{Camera, Frame};
use crate::renderer::view_state::ViewState;
use crate::terrain::advice;
use crate::terrain::batch::{self, Batch, Kind};
use crate::terrain::clipmap::content::Content;
use crate::terrain::clipmap::shape::Acuity;
use crate::terrain::clipmap::surface_maps::Request;
use crate::terrain::height_atlas;
use crate::terrain::pipelines::{Conditions, Purpose};
use crate::{DebugView, Draw, DrawCounters, Error, Look, Renderer, Shading};

impl Renderer {
    /// The look, less what the game's own lighting rules out.
    fn look(&self) -> Look {
        Look { debug_view: self.look.debug_view.filter(|_| self.pipelines.lighting.is_none()), ..self.look }
    }

    fn purpose(&self, kind: Kind, is_populated: bool, is_sun_baked: bool) -> Purpose {
        let has_holes = self.palette.surface.pyramid.bounds().cover >= Cover::Holed;
        let anisotropy = self.anisotropy;
        self.pipelines.purpose(&self.look(), kind, Conditions { anisotropy, is_populated, has_holes, is_sun_baked })
    }

    fn wants(&self, selection: &Selection, ground: bool) -> Wants {
        let (look, surface, acuity) = (self.look(), &self.palette.surface, Acuity::of(&selection.detail));
        let on = selection.settings.optimisations;
        if selection.is_casters() {
            return Wants { acuity, light: ground, ground, ..Wants::default() };
        }
        let is_sunlit = look.has_layers() && look.shading == Shading::Splat && self.pipelines.lighting.is_none();
        let baked_sun = is_sunlit && look.sun.direction() == self.palette.to_sun && on.has(Optimisation::BakedSun);
        let (looks, finest): (&[_], _) = match look.has_layers() {
            true if is_sunlit => (&[Content::Normals, Content::SunlitColours], surface.finest_level()),
            true => (&[Content::Normals, Content::Colours], surface.finest_level()),
            false => (&[Content::Tilts], 0),
        };
        let natural_range = natural_splat_range(&surface.layers, selection.detail.focal_length());
        let splat_range = match look.splat_range {
            _ if look.shading == Shading::Plain || natural_range == 0.0 => 0.0,
            _ if look.is_tinted() && look.debug_view != Some(DebugView::Material) => 0.0,
            _ if !on.has(Optimisation::MaterialLod) => f32::INFINITY,
            Some(range) => range.max(0.0),
            // The whole picture is as if a metre away, and has textures all over or not at all.
            None if selection.detail.is_orthographic() => {
                f32::from(natural_range > 1.0) * 4.0 * acuity.texels * acuity.pixel
            }
            None => natural_range,
        };
        Wants { acuity, looks, finest, splat_range, baked_sun, light: look.is_hdr() || ground, ground }
    }

    /// Takes the list's heights, finds its view, and shares out the budget if that has changed. Returns the view's index, and
    /// whether the budget is too small for it.
    pub(super) fn admit(
        &mut self,
        patches: &PatchList,
        selection: &Selection,
        ground: bool,
    ) -> Result<(usize, bool), Error> {
        selection.view.checked().and(selection.detail.checked())?;
        let (device, surface) = (&self.shared.device, &mut self.palette.surface);
        if selection.pyramid.layout() != surface.pyramid.layout() {
            return Err(Error::OtherTerrain);
        }
        if !Arc::ptr_eq(&selection.pyramid, &surface.pyramid) {
            Arc::make_mut(surface).pyramid = selection.pyramid.clone();
        }
        let identity = Arc::downgrade(patches.identity());
        self.views.retain(|view| view.identity.strong_count() > 0);
        let index = self.views.iter().position(|view| view.identity.ptr_eq(&identity)).unwrap_or_else(|| {
            self.views.push(ViewState::new(device, identity));
            self.views.len() - 1
        });
        self.views[index].wants = self.wants(selection, ground || self.views[index].wants.ground);

        let (wants, budget) = (self.views.iter().map(|view| view.wants), self.look.memory_budget);
        if !self.split.is_for(wants.clone(), budget) {
            let wants = Vec::from_iter(wants);
            self.split = Split::new(device, &self.palette.surface, &wants, budget, height_atlas::LEAST_BYTES);
            self.atlas.set_budget(self.split.heights);
        }
        self.views.iter_mut().zip(&self.split.shares).for_each(|(view, share)| view.adopt(share.plan));
        Ok((index, self.split.shares[index].is_narrowed))
    }

    pub(super) fn prepare_view(
        &mut self,
        recorder: &mut Recorder,
        (list, seen): (&PatchList, Option<Seen>),
        selection: &Selection,
        view: &View,
    ) -> Result<Draw, Error> {
        profiling::scope!("Renderer::prepare");
        let ((index, is_narrowed), look) = (self.admit(list, selection, false)?, self.look());
        let seen = seen.filter(|seen| !seen.population.is_empty());
        if seen.is_some() && self.pipelines.lighting.is_some() {
            return Err(Error::OwnLighting);
        }
        if self.views[index].previous.is_none() && !selection.settled && !selection.is_casters() {
            // A pipeline that was first needed in flight would hold up that frame.
            for kind in Kind::all().filter(|kind| kind.tier == Tier::Average || look.has_layers()) {
                for is_baked in [self.views[index].wants.baked_sun, false] {
                    let purpose = self.purpose(kind, seen.is_some(), is_baked);
                    self.pipelines.get(&self.shared, purpose, Facing::new(view, false))?;
                }
            }
        }
        let Self { shared, palette, atlas, props, .. } = self;
        let (state, pyramid, origin) = (&mut self.views[index], &selection.pyramid, selection.origin);
        state.update_light(recorder, shared, &palette.surface, selection, look.sun);
        let uploads = &mut shared.uploads(recorder.encoder);
        state.blocks.update(uploads, atlas, list, selection);
        let is_coarsened = list.advice().least_pixel_error.is_some() || atlas.is_over_budget();
        state.adviser.advise(list, advice::grain_for(&shared.adapter), state.blocks.pressure, atlas.capacity());

        let (runs, splat_range) = (list.runs(), state.wants.splat_range);
        let request = Request { palette, selection, acuity: state.wants.acuity, splat_range };
        let mut maps = state.maps.begin(uploads, &state.plan.maps, request);
        let ready = &Vec::from_iter(runs.iter().map(|run| maps.ready(&run.aabb)));
        runs.iter().filter(|run| run.cut).for_each(|run| maps.need_holes(&run.aabb));
        let placement = &maps.finish(uploads);
        let frame = Frame {
            surface: &palette.surface,
            look: &look,
            selection,
            view,
            previous: state.previous.replace(Camera::of(view)).unwrap_or(Camera::of(view)),
            placement,
            cascades: state.light.as_ref().map_or(CascadesUniform::NONE, |it| it.uniform(pyramid.layout(), origin)),
            splat_range,
            seconds: self.seconds,
            is_ocean: self.is_ocean,
        };
        shared.queue.write_buffer(&state.uniform, 0, bytemuck::bytes_of(&frame.uniform()));
        let targets = self.pipelines.targets;
        state.props.take_if(|_| seen.is_none());
        let prepare = |seen| {
            let props = match props {
                Some(props) => props,
                none => none.insert(Props::new(shared)?),
            };
            let frame = PropFrame { seen, selection, view, look: &look, targets };
            props.prepare(shared, recorder, &mut state.props, &frame)
        };
        let props = seen.map(prepare).transpose()?;
        let (resident, debug_view) = (&state.blocks, look.debug_view);
        let context = batch::Context { resident, ready, placement, splat_range, debug_view };
        let batches = state.batches.fill(&shared.device, &shared.queue, runs, &context);

        let mut draw = self.assemble(index, runs, (batches, props), view, selection.is_casters())?;
        draw.counters.over_budget = is_narrowed || is_coarsened || self.views[index].blocks.pressure > Some(1.0);
        draw.counters.pixel_error = selection.settings.pixel_error;
        Ok(draw)
    }

    fn assemble(
        &mut self,
        index: usize,
        runs: &[Run],
        (batches, props): (Vec<Batch>, Option<PropDraw>),
        view: &View,
        is_casters: bool,
    ) -> Result<Draw, Error> {
        let (look, facing) = (self.look(), Facing::new(view, is_casters));
        let (state, layers) = (&mut self.views[index], (&self.layers, &self.layer_sampler));
        let environment = state.bind_environment(&self.shared);
        let maps = state.bind_maps(&self.shared, &self.atlas, layers);
        let state = &self.views[index];
        let pipeline = |purpose| self.pipelines.get(&self.shared, purpose, facing);
        let purposes = batches.iter().map(|batch| self.purpose(batch.kind, props.is_some(), state.wants.baked_sun));
        let of_props = props.as_ref().map(|props| props.counters).unwrap_or_default();
        let has_bounds = look.debug_view == Some(DebugView::Bounds) && !is_casters && !batches.is_empty();
        let splat = batches.iter().filter(|batch| batch.kind.tier == Tier::Splat);
        let boxes =
            |pipeline| Boxes { pipeline, corners: batch::boxes(&self.shared.device, runs), count: runs.len() as u32 };
        Ok(Draw {
            counters: DrawCounters {
                draw_calls: of_props.draw_calls
                    + state.light.as_ref().map_or(0, |light| light.draw_calls)
                    + batches.len() as u32
                    + u32::from(has_bounds),
                splat_patches: splat.map(|batch| batch.patches).sum(),
                patches_uploaded: state.blocks.patches_uploaded,
                pages_painted: state.maps.clipmaps().map(|clipmap| clipmap.painted).sum(),
                pending: state.pending() + of_props.pending,
                layer_bytes: texture::bytes(&self.layers.albedo) + texture::bytes(&self.layers.surface),
                map_bytes: texture::bytes(&self.atlas.view) + self.views.iter().map(ViewState::bytes).sum::<u64>(),
                map_window: state.plan.maps.shape.window,
                ..of_props
            },
            environment,
            maps,
            instances: state.batches.buffer.clone(),
            pipelines: purposes.filter(|_| !is_casters).map(pipeline).collect::<Result<_, _>>()?,
            first_group: self.pipelines.first_group(),
            bounds: has_bounds.then(|| pipeline(Purpose::Colour(Program::Bounds))).transpose()?.map(boxes),
            batches,
            facing,
            has_water: state.water_depths().is_some(),
            props,
        })
    }
}
