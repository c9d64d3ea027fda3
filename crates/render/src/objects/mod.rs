//! Draws a population: its props, their shadows, and its lamps' light on them and on the terrain.

mod calls;
mod casters;
mod draw;
mod instances;
mod lamp_shadows;
mod lamp_table;
mod maps;
mod meshes;
mod outlines;
mod pipelines;
mod sun_shadows;

use std::ops::Range;

pub(crate) use escarp_population::Seen;
use escarp_quadtree::{Optimisation, Selection, View};
use escarp_shaders::PropShader;
use glam::UVec2;
use wgpu::BindingResource::{Sampler, TextureView};

pub(crate) use calls::MULTI_DRAW;
use calls::{Run, Sorter};
use casters::Casters;
pub(crate) use draw::PropDraw;
use instances::{CHANGING, DISTANT, SMALL};
use lamp_shadows::LampShadows;
use lamp_table::LampTable;
use meshes::Finish::{Cut, Simple, Solid};
use meshes::Meshes;
use pipelines::{Pipelines, Purpose};
use sun_shadows::SunShadows;

use crate::gpu::pipeline;
use crate::gpu::recorder::{Pass, Recorder};
use crate::gpu::texture;
use crate::renderer::draw::Facing;
use crate::renderer::shared::Shared;
use crate::{DepthTarget, DrawCounters, Error, Look, Targets};

/// What all views of a population share.
pub(crate) struct Props {
    pipelines: Pipelines,
    meshes: Meshes,
    /// Counts the times that the meshes have been replaced.
    edition: u64,
    shadow_sampler: wgpu::Sampler,
    no_shadows: wgpu::TextureView,
}

/// What one view keeps from frame to frame.
#[derive(Default)]
pub(crate) struct PropView {
    edition: u64,
    sorter: Sorter,
    casters: Casters,
    lamps: LampTable,
    lamp_shadows: LampShadows,
    sun_shadows: SunShadows,
    was_inspected: bool,
    /// For each patch.
    pub patch_lamps: Vec<u32>,
}

/// All that one frame of props depends on.
pub(crate) struct PropFrame<'a> {
    pub seen: Seen<'a>,
    pub selection: &'a Selection,
    pub view: &'a View,
    pub look: &'a Look,
    pub targets: Targets,
    /// How many patches are drawn, and whether they are those that were culled.
    pub patches: (usize, bool),
}

impl Props {
    pub fn new(shared: &Shared) -> Result<Self, Error> {
        let (device, linear) = (&shared.device, wgpu::FilterMode::Linear);
        let (pipelines, compare) = (Pipelines::new(device), Some(wgpu::CompareFunction::GreaterEqual));
        let sampler = wgpu::SamplerDescriptor {
            label: Some("escarp shadows"),
            mag_filter: linear,
            min_filter: linear,
            compare,
            ..Default::default()
        };
        Ok(Self {
            meshes: Meshes::new(shared, &pipelines.maps_layout, &[])?,
            pipelines,
            edition: 0,
            shadow_sampler: device.create_sampler(&sampler),
            no_shadows: texture::depth_array(device, "escarp no shadows", UVec2::ONE, 1),
        })
    }

    /// Records any shadow passes into `recorder`.
    pub fn prepare(
        &mut self,
        (shared, recorder): (&Shared, &mut Recorder),
        state: &mut PropView,
        frame: &PropFrame,
    ) -> Result<PropDraw, Error> {
        profiling::scope!("prepare objects");
        let &PropFrame { seen, selection, view, targets, .. } = frame;
        if !self.meshes.holds(seen.population.models()) {
            self.meshes = Meshes::new(shared, &self.pipelines.maps_layout, seen.population.models())?;
            self.edition += 1;
        }
        if state.edition != self.edition {
            *state = PropView { edition: self.edition, ..PropView::default() };
        }
        // An inspected frame shows every shadow map, and may leave any of them half drawn.
        let is_inspected = recorder.inspection.is_some();
        if std::mem::replace(&mut state.was_inspected, is_inspected) || is_inspected {
            state.sun_shadows.forget();
            state.lamp_shadows.forget();
        }
        let (on, meshes) = (selection.settings.optimisations, &self.meshes);
        let mut counters = self.light((shared, recorder), state, frame)?;
        let (sorter, all) = (&mut state.sorter, state.lamps.all);
        let lamps = |index| if frame.patches.1 { state.lamps.list(seen.visible.lights_on_patch(index)) } else { all };
        state.patch_lamps.clear();
        state.patch_lamps.extend((0..frame.patches.0).map(lamps));
        sorter.clear();
        instances::gather(sorter, (meshes, &mut state.lamps), seen, (selection, view));
        sorter.sort(&shared.device);

        let solid = sorter.list(meshes, |group| (group & !SMALL == 0).then_some([Solid, Solid]));
        let cut = sorter
            .list(meshes, |group| (group != DISTANT).then_some([if group & CHANGING > 0 { Solid } else { Cut }, Cut]));
        let simple = sorter.list(meshes, |group| (group != DISTANT).then_some([Simple, Simple]));
        let distant = sorter.list(meshes, |group| (group == DISTANT).then_some([Solid, Simple]));
        let (facing, lists) = (Facing::new(view, selection.is_casters()), [solid.clone(), cut.start..distant.end]);
        // Near leaves lie many deep, and are all that a prepass has measured faster for.
        let has_prepass = |group| on.has(Optimisation::DepthPrepass) && group & !CHANGING == 0;
        let prepass = sorter.list(meshes, |group| has_prepass(group).then_some([Simple, Simple]));
        let counts_shading = frame.look.counts_shading();
        let colour =
            |shader| Purpose::Colour(targets, facing, if counts_shading { PropShader::Overdraw } else { shader });
        let before = vec![
            ("depth prepass", Purpose::Prepass(targets, facing, PropShader::DepthCut), prepass),
            ("solid", colour(PropShader::Solid), solid),
            ("cut out", colour(PropShader::Cut), cut),
            ("foliage, matt", colour(PropShader::Simple), simple),
        ];
        let build = |steps: Vec<(_, Purpose, Range<usize>)>| {
            let drawn = steps.into_iter().filter(|(.., list)| !list.is_empty() && !selection.is_casters());
            let run = |(label, purpose, list)| Ok(Run { label, pipeline: self.pipelines.get(shared, purpose)?, list });
            drawn.map(run).collect::<Result<Vec<_>, Error>>()
        };
        let steps = [build(before)?, build(vec![("lit at vertices", colour(PropShader::Distant), distant)])?];
        let calls = sorter.upload(shared, meshes, on.has(Optimisation::MultiDraw));

        let lines = frame.look.debug_view.and_then(|kind| outlines::outlines(&shared.device, kind, seen, selection));
        let pipeline = || self.pipelines.get(shared, Purpose::Outlines(targets, facing));
        let outlines = lines.map(|(ends, count)| pipeline().map(|pipeline| (pipeline, ends, count))).transpose()?;
        steps.iter().flatten().for_each(|run| calls.count(run, &mut counters));
        counters.draw_calls += u32::from(outlines.is_some());
        let shadows = [&state.lamp_shadows.maps, &state.sun_shadows.maps];
        counters.model_bytes = meshes.bytes + shadows.into_iter().flatten().map(texture::bytes).sum::<u64>();
        let [of_lamps, of_sun] = shadows.map(|maps| TextureView(maps.as_ref().unwrap_or(&self.no_shadows)));
        let bound = [TextureView(state.lamps.upload(shared)), Sampler(&self.shadow_sampler), of_lamps, of_sun];
        let nearby = pipeline::bind(&shared.device, "escarp lamps and shadows", &shared.nearby_layout, bound);
        Ok(PropDraw { counters, nearby, maps: meshes.maps.clone(), calls, facing, lists, steps, outlines })
    }

    /// Brings the shadow maps up to date, and starts the table of lamps. Only full shading has either.
    fn light(
        &self,
        (shared, recorder): (&Shared, &mut Recorder),
        PropView { casters, lamps, lamp_shadows, sun_shadows, .. }: &mut PropView,
        &PropFrame { seen, selection, look, patches: (_, are_culled), .. }: &PropFrame,
    ) -> Result<DrawCounters, Error> {
        profiling::scope!("prepare shadow maps");
        let (device, meshes) = (&shared.device, &self.meshes);
        let (mut cascades, mut lenses) = (sun_shadows::NO_CASCADES, Vec::new());
        if look.is_hdr() && !selection.is_casters() {
            let nearest = if are_culled { seen.visible.nearest() } else { 0.0 };
            let sun = (selection.origin, nearest, seen.shadow_range, look.sun.direction());
            cascades = sun_shadows.update((device, meshes, casters), seen.population, sun);
            lenses = lamp_shadows.update((device, meshes, casters), seen, selection);
        }
        lamps.start(seen, selection.origin, cascades, &lenses);
        let (objects, lights) = (seen.visible.objects().len() as u32, lenses.len() as u32);
        let mut counters = DrawCounters { objects, lights, ..DrawCounters::default() };
        let multi_draw = selection.settings.optimisations.has(Optimisation::MultiDraw);
        casters.record(recorder, (shared, &self.pipelines, meshes), multi_draw, &mut counters)?;
        Ok(counters)
    }

    /// Draws depth alone into `target` or, with none, distances. The frame's own group is bound already.
    pub fn record_depth(
        &self,
        (shared, pass): (&Shared, &mut Pass),
        draw: &PropDraw,
        target: Option<DepthTarget>,
    ) -> Result<(), Error> {
        draw.bind(pass);
        for (shader, list) in [PropShader::DepthSolid, PropShader::DepthCut].into_iter().zip(draw.lists.clone()) {
            let purpose = target.map_or(Purpose::Distance(draw.facing), |it| Purpose::Depth(it, draw.facing, shader));
            draw.calls.record(pass, &Run { label: "depth", pipeline: self.pipelines.get(shared, purpose)?, list });
        }
        Ok(())
    }
}
