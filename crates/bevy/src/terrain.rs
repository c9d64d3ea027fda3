//! The components of a terrain's entity.

use std::sync::Arc;

use bevy::prelude::*;
use escarp::{DebugView, Look, Population, Settings, Terrain};

use crate::diagnostics::SharedStats;
use crate::layers::Textures;
use crate::{TerrainAsset, TerrainStats};

/// A terrain, whose north-west corner is at its entity's translation. It reaches along +X and +Z, and cannot be rotated
/// or scaled. Entities that share an asset share its edits.
#[derive(Component, Clone, Debug, Default, Deref, DerefMut, PartialEq, Eq, Reflect)]
#[reflect(Component, Default)]
#[require(Transform, Visibility, TerrainSettings, TerrainStats, Textures)]
pub struct Terrain3d(pub Handle<TerrainAsset>);

/// How a terrain is drawn.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component, Default)]
pub struct TerrainSettings {
    /// No drawn point is more than this many pixels from the true surface. The default is 2.
    pub pixel_error: f32,
    /// Whether Escarp darkens valleys, and carries the sun's shadows on from Bevy's last cascade to the horizon. Those
    /// shadows need a forward camera, and exactly one directional light that has shadows.
    pub distant_light: bool,
    /// Whether the world's trees, grass, rocks and buildings are drawn.
    pub objects: bool,
    /// From 0 to 1, which is the default. With less, plants are drawn less far and less densely.
    pub plant_detail: f32,
    /// The wind that moves plants, in metres a second. With `None`, it is the world's.
    pub wind: Option<f32>,
    /// The most bytes of GPU memory, as [`Look::memory_budget`].
    pub memory_budget: u64,
    /// Shows how it is drawn instead, in Escarp's own light and with no prepass.
    #[reflect(ignore)]
    pub debug_view: Option<DebugView>,
}

impl Default for TerrainSettings {
    fn default() -> Self {
        Self {
            pixel_error: Settings::default().pixel_error,
            distant_light: true,
            objects: true,
            plant_detail: 1.0,
            wind: None,
            memory_budget: Look::default().memory_budget,
            debug_view: None,
        }
    }
}

/// Escarp's own [`Terrain`], in Bevy's world space. A [`Terrain3d`] gains it once its asset has loaded, and gets another
/// when that is reloaded.
#[derive(Component, Deref)]
pub struct LoadedTerrain {
    #[deref]
    pub(crate) terrain: Terrain,
    /// Its asset's, which also tells one load from another.
    pub(crate) population: Arc<Population>,
    pub(crate) wind: f32,
    pub(crate) stats: SharedStats,
}

impl LoadedTerrain {
    /// What stands on it, for [`objects_in`](escarp::Queries::objects_in).
    pub fn population(&self) -> &Population {
        &self.population
    }

    fn place(&self, transform: &GlobalTransform) {
        if !transform.affine().matrix3.abs_diff_eq(default(), 1e-4) {
            warn_once!(
                "A terrain's rotation and scale are ignored. Give its world a `cell-size` or an `exaggeration`."
            );
        }
        if let Err(error) = self.set_position(transform.translation().as_dvec3()) {
            error_once!("{error}");
        }
    }
}

pub(crate) fn load(
    mut commands: Commands,
    assets: Res<Assets<TerrainAsset>>,
    terrains: Query<(Entity, &Terrain3d, &GlobalTransform, Option<&LoadedTerrain>)>,
) {
    for (entity, handle, transform, loaded) in &terrains {
        match (assets.get(&handle.0), loaded) {
            (Some(asset), Some(loaded)) if Arc::ptr_eq(&asset.population, &loaded.population) => {}
            (Some(asset), _) => {
                let loaded = LoadedTerrain {
                    terrain: asset.terrain().instance(),
                    population: asset.population.clone(),
                    wind: asset.world().look().wind,
                    stats: default(),
                };
                loaded.place(transform);
                commands.entity(entity).try_insert(loaded);
            }
            (None, Some(_)) => _ = commands.entity(entity).try_remove::<LoadedTerrain>(),
            (None, None) => {}
        }
    }
}

pub(crate) fn unload(removed: On<Remove<Terrain3d>>, mut commands: Commands) {
    commands.entity(removed.entity).try_remove::<(LoadedTerrain, Textures, TerrainStats)>();
}

pub(crate) fn follow_transforms(terrains: Query<(&LoadedTerrain, &GlobalTransform), Changed<GlobalTransform>>) {
    terrains.iter().for_each(|(terrain, transform)| terrain.place(transform));
}

/// Coarser ground stands in for a tile that fails, and it is tried again.
pub(crate) fn report_errors(terrains: Query<&LoadedTerrain>) {
    terrains.iter().flat_map(|terrain| terrain.take_errors()).for_each(|error| warn!("{error}"));
}
