#![doc = include_str!("../README.md")]

mod asset;
mod diagnostics;
mod edit;
mod layers;
#[cfg(any(feature = "avian", feature = "rapier"))]
mod physics;
#[cfg(feature = "picking")]
mod picking;
mod queries;
mod render;
mod scatter;
mod terrain;

use bevy::asset::AssetTrackingSystems;
use bevy::prelude::*;

pub use asset::{AddTerrain, TerrainAsset, TerrainError, TerrainLoader, TerrainLoaderSettings};
pub use diagnostics::{TerrainDiagnosticsPlugin, TerrainStats};
pub use edit::{EditTerrain, TerrainEdited};
pub use escarp;
pub use layers::{LayerImage, LayerImages};
#[cfg(feature = "avian")]
pub use physics::AvianGroundPlugin;
#[cfg(feature = "rapier")]
pub use physics::RapierGroundPlugin;
#[cfg(any(feature = "avian", feature = "rapier"))]
pub use physics::{NeedsGround, TerrainCollider, WaitingForGround};
pub use queries::{TerrainHit, Terrains};
pub use scatter::{Scattered, ScatteredScenes, SceneScatter};
pub use terrain::{LoadedTerrain, Terrain3d, TerrainSettings};

/// What most games use.
pub mod prelude {
    pub use escarp::{Brush, Edit, World as TerrainWorld};

    #[cfg(feature = "avian")]
    pub use crate::AvianGroundPlugin;
    #[cfg(any(feature = "avian", feature = "rapier"))]
    pub use crate::NeedsGround;
    #[cfg(feature = "rapier")]
    pub use crate::RapierGroundPlugin;
    pub use crate::{
        AddTerrain, EditTerrain, EscarpPlugin, LoadedTerrain, Terrain3d, TerrainAsset, TerrainSettings, Terrains,
    };
}

/// Loads, draws and edits each [`Terrain3d`]. Add it after `DefaultPlugins`. A server needs only `MinimalPlugins`,
/// `AssetPlugin` and `TransformPlugin`.
#[derive(Default)]
pub struct EscarpPlugin;

/// When the plugin's work is done.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TerrainSystems {
    /// In `PreUpdate`: gives each terrain whose asset has arrived its [`LoadedTerrain`].
    Load,
    /// In `PostUpdate`: makes the edits that [`EditTerrain`] asks for.
    Edit,
}

impl Plugin for EscarpPlugin {
    fn build(&self, app: &mut App) {
        app.init_asset::<TerrainAsset>()
            .init_asset_loader::<TerrainLoader>()
            .register_type::<Terrain3d>()
            .register_type::<TerrainSettings>()
            .add_message::<EditTerrain>()
            .add_message::<TerrainEdited>()
            .add_observer(terrain::unload)
            .configure_sets(PreUpdate, TerrainSystems::Load.after(AssetTrackingSystems))
            .configure_sets(PostUpdate, TerrainSystems::Edit.before(TransformSystems::Propagate))
            .add_systems(PreUpdate, (terrain::load, diagnostics::collect).chain().in_set(TerrainSystems::Load))
            .add_systems(
                PostUpdate,
                (
                    edit::apply.in_set(TerrainSystems::Edit),
                    scatter::spawn_scenes.after(TerrainSystems::Edit).before(TransformSystems::Propagate),
                    terrain::follow_transforms.after(TransformSystems::Propagate),
                    terrain::report_errors,
                ),
            )
            .add_plugins(render::plugin);
        #[cfg(feature = "picking")]
        app.add_plugins(picking::plugin);
    }
}
