//! What the render world keeps of each terrain.

use std::sync::Arc;
use std::time::{Duration, Instant};

use bevy::camera::visibility::RenderLayers;
use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::query::QueryData;
use bevy::light::{NotShadowCaster, NotShadowReceiver};
use bevy::prelude::*;
use bevy::render::Extract;
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::tasks::Task;
use bevy::tasks::futures::check_ready;
use escarp::material::Surface;
use escarp::{Look, Optimisation, Population, Renderer, Targets, wgpu};
use parking_lot::Mutex;

use super::prepare::Stage;
use crate::asset::in_background;
use crate::diagnostics::SharedStats;
use crate::layers::{LayerTextures, Retextured, Textures};
use crate::{LoadedTerrain, TerrainSettings};

/// By their entities in the main world.
#[derive(Resource, Default)]
pub(super) struct RenderTerrains(pub EntityHashMap<RenderTerrain>);

#[derive(Default)]
pub(super) struct RenderTerrain {
    pub placement: Placement,
    /// It goes on being drawn while another is made, after a reload.
    pub stage: Option<Stage>,
    /// Whether that is for the latest asset and images.
    pub is_current: bool,
    pub error: Option<Arc<str>>,
    pub stats: SharedStats,
    /// What this frame has taken so far.
    pub cpu_time: Mutex<Duration>,
    /// What the latest stage is, or is being, made from.
    source: Option<Source>,
    making: Option<Task<Result<Stage, Box<dyn std::error::Error + Send + Sync>>>>,
}

/// All that may change from frame to frame.
#[derive(Default)]
pub(super) struct Placement {
    pub position: bevy::math::DVec3,
    pub settings: TerrainSettings,
    pub wind: f32,
    pub layers: RenderLayers,
    pub is_visible: bool,
    pub casts_shadows: bool,
    pub receives_shadows: bool,
}

struct Source {
    population: Arc<Population>,
    textures: Arc<[LayerTextures]>,
}

#[derive(QueryData)]
pub(super) struct MainTerrain {
    entity: Entity,
    loaded: &'static LoadedTerrain,
    settings: &'static TerrainSettings,
    textures: &'static Textures,
    visibility: &'static InheritedVisibility,
    layers: Option<&'static RenderLayers>,
    casts_none: Has<NotShadowCaster>,
    receives_none: Has<NotShadowReceiver>,
}

pub(super) fn extract_terrains(
    main: Extract<Query<MainTerrain>>,
    terrains: Option<ResMut<RenderTerrains>>,
    (device, queue): (Res<RenderDevice>, Res<RenderQueue>),
) {
    let Some(mut terrains) = terrains else { return };
    terrains.0.retain(|&entity, _| main.contains(entity));
    for item in &main {
        let (terrain, start) = (terrains.0.entry(item.entity).or_default(), Instant::now());
        terrain.stats = item.loaded.stats.clone();
        terrain.placement = Placement {
            position: item.loaded.position(),
            settings: *item.settings,
            wind: item.settings.wind.unwrap_or(item.loaded.wind),
            layers: item.layers.cloned().unwrap_or_default(),
            is_visible: item.visibility.get(),
            casts_shadows: !item.casts_none,
            receives_shadows: !item.receives_none,
        };
        if let Some(textures) = &item.textures.0 {
            terrain.make_stage(item.loaded, textures, device.wgpu_device(), &queue);
        }
        terrain.take_stage();
        terrain.is_current = item.textures.0.is_some() && terrain.making.is_none() && terrain.error.is_none();
        *terrain.cpu_time.get_mut() += start.elapsed();
    }
}

impl RenderTerrain {
    /// Starts on another if the asset or the images are new. It is done apart, since textures take seconds to load.
    fn make_stage(
        &mut self,
        loaded: &LoadedTerrain,
        textures: &Arc<[LayerTextures]>,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
    ) {
        let is_same =
            |it: &Source| Arc::ptr_eq(&it.population, &loaded.population) && Arc::ptr_eq(&it.textures, textures);
        if self.source.as_ref().is_some_and(is_same) {
            return;
        }
        self.source = Some(Source { population: loaded.population.clone(), textures: textures.clone() });
        let (mut terrain, population, textures) = (loaded.instance(), loaded.population.clone(), textures.clone());
        // Once Bevy has drawn a mesh, lavapipe cuts multi-draws short. They save a software rasteriser nothing anyway.
        let is_software = device.adapter_info().device_type == wgpu::DeviceType::Cpu;
        terrain.settings.optimisations = terrain.settings.optimisations.with(Optimisation::MultiDraw, !is_software);
        let (device, queue) = (device.clone(), queue.clone());
        self.making = Some(in_background(move || {
            let surface = Retextured::new(Surface::clone(terrain.as_ref()), &textures)?;
            let targets = Targets::new(wgpu::TextureFormat::Rgba16Float);
            let renderer = Renderer::new(&device, &queue, &surface, targets, Look::default())?;
            Ok(Stage::new(terrain, renderer, Population::clone(&population)))
        }));
    }

    fn take_stage(&mut self) {
        let Some(made) = self.making.as_mut().and_then(check_ready) else { return };
        self.making = None;
        match made {
            Ok(stage) => (self.stage, self.error) = (Some(stage), None),
            Err(error) => self.fail(&error),
        }
    }

    /// Logs an error, unless it is the last one again.
    pub fn fail(&mut self, error: &dyn std::fmt::Display) {
        let message = error.to_string();
        if self.error.as_deref() != Some(&message) {
            error!("A terrain cannot be drawn: {message}");
            self.error = Some(message.into());
        }
    }
}
