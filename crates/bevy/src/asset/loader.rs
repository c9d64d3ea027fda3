//! Loads heightmaps, world files and packs through the asset server.

use std::sync::Arc;

use bevy::asset::io::Reader;
use bevy::asset::{AssetLoader, AssetPath, LoadContext};
use bevy::prelude::*;
use escarp::heightmap::ImportOptions;
use escarp::{LoadOptions, Preset, Terrain};
use serde::{Deserialize, Serialize};

use super::archive::AssetArchive;
use super::{TerrainAsset, TerrainError, in_background};

/// Loads a [`TerrainAsset`] from any file that Escarp opens, whatever its extension.
#[derive(TypePath)]
pub struct TerrainLoader(AssetServer);

/// What a file leaves unsaid, or should have said. A world file can say all this and more.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct TerrainLoaderSettings {
    /// A heightmap's scale and encoding.
    pub import: Option<ImportOptions>,
    /// The layers and plants to start from.
    pub preset: Option<Preset>,
    /// The most bytes that streamed tiles may take, as [`LoadOptions::memory_budget`].
    pub memory_budget: Option<usize>,
}

impl FromWorld for TerrainLoader {
    fn from_world(world: &mut World) -> Self {
        Self(world.resource::<AssetServer>().clone())
    }
}

impl AssetLoader for TerrainLoader {
    type Asset = TerrainAsset;
    type Settings = TerrainLoaderSettings;
    type Error = TerrainError;

    async fn load(
        &self,
        _: &mut dyn Reader,
        settings: &TerrainLoaderSettings,
        context: &mut LoadContext<'_>,
    ) -> Result<TerrainAsset, TerrainError> {
        let path = context.path().clone();
        let archive = Arc::new(AssetArchive::new(self.0.clone(), path.source().clone_owned()));
        let (files, name, settings) = (archive.clone(), path.path().to_string_lossy().into_owned(), settings.clone());
        let asset = in_background(move || load(files, &name, settings)).await?;
        if self.0.watching_for_changes() {
            // Reading a file is the only way to have Bevy watch it.
            for file in archive.files_read().into_iter().filter(|file| file != path.path()) {
                _ = context.read_asset_bytes(AssetPath::from(file).with_source(path.source().clone_owned())).await;
            }
        }
        Ok(asset)
    }

    /// Only those that no other loader is likely to claim. A typed load needs none.
    fn extensions(&self) -> &[&str] {
        &["escarp", "terrain.toml", "hgt", "asc", "r16", "r32"]
    }
}

fn load(archive: Arc<AssetArchive>, name: &str, settings: TerrainLoaderSettings) -> Result<TerrainAsset, TerrainError> {
    let mut world = escarp::World::open_in(archive, name)?;
    world.import = settings.import.unwrap_or(world.import);
    world.preset = settings.preset.or(world.preset);
    let usual = TerrainAsset::load_options();
    let options = LoadOptions { memory_budget: settings.memory_budget.unwrap_or(usual.memory_budget), ..usual };
    TerrainAsset::new(Terrain::load_with(&world, &options)?, world)
}
