//! Has Escarp select and prepare each terrain for each view.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use bevy::render::renderer::{PendingCommandBuffers, RenderDevice};
use bevy::tasks::Task;
use bevy::tasks::futures::check_ready;
use escarp::{Draw, LightingPass, Look, PatchList, Population, Renderer, Shading, Sun, Terrain, Visible, wgpu};

use super::extract::{Placement, RenderTerrains};
use super::lighting::{Compiler, LightingError, LightingKey, Pass};
use super::views::{CameraView, ShadowView, Views};
use crate::TerrainStats;

/// All that draws one terrain.
pub(super) struct Stage {
    /// With a position of its own, since the main world is a frame ahead.
    terrain: Terrain,
    pub renderer: Renderer,
    population: Population,
    /// As the world has it.
    shadow_distance: f32,
    /// By their entities in the render world.
    pub views: EntityHashMap<ViewState>,
    lightings: HashMap<LightingKey, Compiled>,
    stats: TerrainStats,
}

#[derive(Default)]
pub(super) struct ViewState {
    patches: PatchList,
    visible: Visible,
    pub frame: Frame,
}

/// What a view draws in this frame.
#[derive(Default)]
pub(super) enum Frame {
    #[default]
    Nothing,
    Shadows(Draw),
    /// For each of [`Pass::all_of`].
    Lit(Vec<(Pass, Draw)>),
    /// In the main pass alone, in Escarp's own light.
    Debug(Draw),
}

enum Compiled {
    Soon(Task<Result<Arc<LightingPass>, LightingError>>),
    Ready(Arc<LightingPass>),
    Failed,
}

/// What one terrain's frame is made from.
struct Inputs<'a, 'w> {
    placement: &'a Placement,
    cameras: Vec<&'a CameraView<'a>>,
    shadows: Vec<ShadowView>,
    sun: Sun,
    seconds: f64,
    compiler: &'a Compiler<'w>,
}

pub(super) fn prepare_terrains(
    mut terrains: ResMut<RenderTerrains>,
    mut pending: ResMut<PendingCommandBuffers>,
    (views, compiler): (Views, Compiler),
    (device, time): (Res<RenderDevice>, Res<Time>),
) {
    let cameras = views.cameras();
    for terrain in terrains.0.values_mut() {
        let (Some(stage), placement, start) = (&mut terrain.stage, &terrain.placement, Instant::now()) else {
            continue;
        };
        let Placement { ref layers, is_visible, casts_shadows, .. } = *placement;
        let inputs = Inputs {
            placement,
            cameras: cameras.iter().filter(|camera| is_visible && camera.layers.intersects(layers)).collect(),
            shadows: if is_visible && casts_shadows { views.shadows(&cameras, layers) } else { Vec::new() },
            sun: views.sun(layers),
            seconds: time.elapsed_secs_f64(),
            compiler: &compiler,
        };
        let mut encoder = device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("escarp") });
        let prepared = stage.prepare(&mut encoder, &inputs);
        pending.push_encoder(encoder, "escarp");
        *terrain.cpu_time.get_mut() += start.elapsed();
        if let Err(error) = prepared {
            terrain.fail(&error);
        }
    }
}

pub(super) fn publish_stats(mut terrains: ResMut<RenderTerrains>) {
    for terrain in terrains.0.values_mut() {
        let mut stats = terrain.stage.as_mut().map(|stage| std::mem::take(&mut stage.stats)).unwrap_or_default();
        stats.cpu_time = std::mem::take(terrain.cpu_time.get_mut());
        stats.is_complete &= terrain.is_current;
        stats.error.clone_from(&terrain.error);
        *terrain.stats.lock() = stats;
    }
}

impl Stage {
    pub fn new(terrain: Terrain, renderer: Renderer, population: Population) -> Self {
        let (views, lightings, stats) = default();
        let shadow_distance = population.shadow_distance;
        Self { terrain, renderer, population, shadow_distance, views, lightings, stats }
    }

    fn prepare(&mut self, encoder: &mut wgpu::CommandEncoder, inputs: &Inputs) -> Result<(), LightingError> {
        self.select(inputs);
        self.set_look(inputs)?;
        for camera in &inputs.cameras {
            self.prepare_camera(encoder, camera, inputs)?;
        }
        for shadow in &inputs.shadows {
            self.prepare_shadow(encoder, shadow, inputs)?;
        }
        let streaming = self.terrain.stream_counters();
        self.stats.tile_bytes = streaming.bytes as u64;
        self.stats.pending += streaming.waiting as u32;
        self.stats.is_complete = self.stats.pending == 0 && !inputs.cameras.is_empty();
        Ok(())
    }

    fn select(&mut self, Inputs { placement, cameras, shadows, .. }: &Inputs) {
        _ = self.terrain.set_position(placement.position);
        self.terrain.settings.pixel_error = placement.settings.pixel_error;
        let mut before = std::mem::take(&mut self.views);
        let mut renewed = |entity| ViewState { frame: Frame::Nothing, ..before.remove(&entity).unwrap_or_default() };
        for camera in cameras {
            let mut state = renewed(camera.entity);
            self.terrain.select(&camera.view, &mut state.patches);
            self.views.insert(camera.entity, state);
        }
        if placement.settings.objects {
            self.population.plant_detail = placement.settings.plant_detail;
            self.population.update(&Vec::from_iter(self.views.values().map(|state| &state.patches)));
        }
        for shadow in shadows {
            let mut state = renewed(shadow.entity);
            self.terrain.select_casters(&shadow.in_range, &shadow.detail, &mut state.patches);
            self.views.insert(shadow.entity, state);
        }
    }

    fn set_look(&mut self, &Inputs { placement, sun, seconds, .. }: &Inputs) -> Result<(), escarp::RenderError> {
        let settings = &placement.settings;
        // Only full shading has grass.
        let is_full = settings.distant_light || settings.objects && !self.population.grass().is_empty();
        self.population.shadow_distance = if settings.distant_light { self.shadow_distance } else { 0.0 };
        self.renderer.set_time(seconds);
        self.renderer.set_lit_by_passes(settings.debug_view.is_none());
        self.renderer.set_look(Look {
            shading: if is_full { Shading::Full } else { Shading::Splat },
            sun,
            clouds: 0.0,
            wind: placement.wind,
            edge_mist: false,
            debug_view: settings.debug_view,
            memory_budget: settings.memory_budget,
            ..default()
        })
    }

    fn prepare_camera(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        camera: &CameraView,
        inputs: &Inputs,
    ) -> Result<(), LightingError> {
        let (settings, is_debug) = (&inputs.placement.settings, inputs.placement.settings.debug_view.is_some());
        if is_debug {
            self.renderer.set_targets(camera.targets());
        }
        let ViewState { patches, visible, .. } = self.views.entry(camera.entity).or_default();
        let draw = match settings.objects.then(|| self.population.cull(patches, visible)) {
            Some(seen) => self.renderer.prepare_populated(encoder, patches, seen)?,
            None => self.renderer.prepare(encoder, patches)?,
        };
        // Until its tiles have been planned for, a streamed view does not know that it lacks any.
        let is_unplanned = !self.terrain.snapshot().is_whole() && self.terrain.readiness(patches).is_none();
        self.stats.pending += u32::from(is_unplanned);
        let frame = if is_debug { Frame::Debug(draw) } else { self.light(draw, camera, inputs)? };
        self.finish(camera.entity, frame);
        Ok(())
    }

    /// Nothing is drawn until every pass can be, since a prepass alone would cut holes in the picture.
    fn light(&mut self, draw: Draw, camera: &CameraView, inputs: &Inputs) -> Result<Frame, LightingError> {
        let Placement { receives_shadows, settings, .. } = *inputs.placement;
        let (passes, mut lit) = (Pass::all_of(camera.key), Vec::new());
        for &pass in passes {
            let key =
                LightingKey { pass, view: camera.key, receives_shadows, has_distant_shadows: settings.distant_light };
            let start = || Compiled::Soon(inputs.compiler.start(key, draw.clone()));
            let compiled = self.lightings.entry(key).or_insert_with(start);
            if let Compiled::Soon(task) = compiled {
                match check_ready(task) {
                    None => {}
                    Some(Ok(lighting)) => *compiled = Compiled::Ready(lighting),
                    Some(Err(LightingError::NotYet)) => *compiled = start(),
                    Some(Err(error)) => {
                        *compiled = Compiled::Failed;
                        return Err(error);
                    }
                }
            }
            match compiled {
                Compiled::Ready(lighting) => lit.push((pass, lighting.light(&draw)?)),
                Compiled::Soon(_) | Compiled::Failed => self.stats.pending += 1,
            }
        }
        Ok(if lit.len() == passes.len() { Frame::Lit(lit) } else { Frame::Nothing })
    }

    fn prepare_shadow(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        shadow: &ShadowView,
        inputs: &Inputs,
    ) -> Result<(), LightingError> {
        let ViewState { patches, visible, .. } = self.views.entry(shadow.entity).or_default();
        let has_objects = inputs.placement.settings.objects && !self.population.models().is_empty();
        let draw = match has_objects.then(|| self.population.cull(patches, visible)) {
            Some(seen) => self.renderer.prepare_populated_from(encoder, patches, seen, &shadow.view)?,
            None if patches.runs().is_empty() => return Ok(()),
            None => self.renderer.prepare_from(encoder, patches, &shadow.view)?,
        };
        self.finish(shadow.entity, Frame::Shadows(draw));
        Ok(())
    }

    /// Keeps a view's frame, and counts it.
    fn finish(&mut self, view: Entity, frame: Frame) {
        let (state, stats) = (self.views.entry(view).or_default(), &mut self.stats);
        state.frame = frame;
        let counters = match &state.frame {
            Frame::Nothing => return,
            Frame::Shadows(draw) | Frame::Debug(draw) => draw.counters,
            Frame::Lit(passes) => passes.last().map(|(_, draw)| draw.counters).unwrap_or_default(),
        };
        stats.views += 1;
        stats.triangles += state.patches.triangles();
        stats.object_triangles += counters.object_triangles + u64::from(counters.grass_triangles);
        stats.draw_calls += counters.draw_calls;
        stats.pending += counters.pending;
        stats.gpu_bytes = stats.gpu_bytes.max(counters.map_bytes + counters.layer_bytes + counters.model_bytes);
    }
}
