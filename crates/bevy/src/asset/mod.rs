//! Terrains as assets.

mod archive;
mod loader;

use std::sync::{Arc, LazyLock};

use bevy::prelude::*;
use bevy::tasks::{AsyncComputeTaskPool, IoTaskPool, Task, TaskPool};
use escarp::heightmap::Heightmap;
use escarp::material::Surface;
use escarp::{LoadOptions, Population, Scheduler, Terrain, World};

pub use loader::{TerrainLoader, TerrainLoaderSettings};

/// Why a terrain could not be loaded or edited.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TerrainError {
    /// Escarp refused it.
    #[error(transparent)]
    Escarp(#[from] escarp::Error),
    /// The entity has no terrain, or its asset has yet to arrive.
    #[error("{0} has no loaded terrain")]
    NotLoaded(Entity),
}

/// Heights, layers and whatever stands on them. The asset server loads one from a heightmap, a world file or a pack.
#[derive(Asset, TypePath)]
pub struct TerrainAsset {
    world: World,
    terrain: Terrain,
    pub(crate) population: Arc<Population>,
}

impl TerrainAsset {
    /// From heights in memory, with everything else from `world`.
    pub fn from_heightmap(heights: Heightmap, world: World) -> Result<Self, TerrainError> {
        Self::new(Terrain::new_with(heights, &world, &Self::load_options())?, world)
    }

    /// From a terrain that was loaded from `world` in any of Escarp's ways, with [`Self::load_options`].
    pub fn new(terrain: Terrain, world: World) -> Result<Self, TerrainError> {
        let surface: &Surface = terrain.as_ref();
        for texture in surface.layers.iter().flat_map(|layer| &layer.texture) {
            texture.checked_files().map_err(escarp::Error::from)?;
        }
        let population = world.populate(&terrain, None)?;
        terrain.assumptions().iter().chain(&population.notes).for_each(|note| info!("{note}"));
        Ok(Self { world, terrain, population: population.into() })
    }

    /// Options that put a terrain's background work on Bevy's task pools.
    pub fn load_options() -> LoadOptions<'static> {
        static ON_POOLS: LazyLock<Scheduler> = LazyLock::new(|| {
            let (compute, io) = (compute_pool(), IoTaskPool::get_or_init(TaskPool::new));
            Scheduler::on(compute.thread_num(), move |work| compute.spawn(async { work() }).detach())
                .with_readers(move |work| io.spawn(async { work() }).detach())
        });
        LoadOptions { scheduler: Some(&ON_POOLS), ..default() }
    }

    /// What it was loaded from.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// Escarp's own terrain, in its own space. An entity's [`LoadedTerrain`](crate::LoadedTerrain) is in Bevy's.
    pub fn terrain(&self) -> &Terrain {
        &self.terrain
    }
}

/// Lets the asset server load a world that is a value, and not a file.
pub trait AddTerrain {
    /// Generates or opens `world` in the background. Any paths in it are on disk, and not among the assets.
    fn add_terrain(&self, world: World) -> Handle<TerrainAsset>;
}

impl AddTerrain for AssetServer {
    fn add_terrain(&self, world: World) -> Handle<TerrainAsset> {
        self.add_async(in_background(|| {
            TerrainAsset::new(Terrain::load_with(&world, &TerrainAsset::load_options())?, world)
        }))
    }
}

fn compute_pool() -> &'static AsyncComputeTaskPool {
    AsyncComputeTaskPool::get_or_init(TaskPool::new)
}

/// For work that may wait for reads. On the pool that does those, it could wait for itself.
pub(crate) fn in_background<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Task<T> {
    compute_pool().spawn(async { work() })
}
