#![doc = include_str!("guide.md")]

#[cfg(feature = "import")]
mod baking;
mod camera_path;
mod curves;
mod edit;
mod error;
mod flight;
#[doc(hidden)]
pub mod governor;
mod mesh;
mod metadata;
#[cfg(feature = "objects")]
mod obstacles;
mod optimisation;
#[cfg(feature = "rapier")]
mod physics;
mod pilot;
#[cfg(feature = "objects")]
mod populate;
mod queries;
#[cfg(feature = "objects")]
mod solid;
mod spline;
#[cfg(feature = "objects")]
mod standing;
mod terrain;
mod tour;
#[cfg(feature = "import")]
mod track;
mod wording;
mod world;

#[cfg(feature = "import")]
pub use baking::{Inputs, WorldRows};
pub use camera_path::{CameraPath, Pose};
#[cfg(feature = "objects")]
pub use edit::PlantStroke;
pub use edit::{Brush, BrushTip, ChangeError, Edit, Edited, Edits, Outbox, Road, Stroke, StrokeTool, UndoHistory};
pub use error::Error;
pub use escarp_files::Archive;
#[cfg(feature = "objects")]
pub use escarp_models::{self as models, BuiltIn, Model};
#[cfg(feature = "objects")]
pub use escarp_population::{
    Error as PopulationError, Footing, Lamp, ModelId, ObjectEvent, Population, Prop, Scatter, Seen,
};
pub use escarp_quadtree::{Counters, Optimisations, Patch, PatchList, Run, Settings, View, ViewError, Visibility};
#[cfg(feature = "render")]
pub use escarp_render::{
    AntiAliasing, Compositor, DebugView, DepthTarget, Draw, DrawCounters, DrawInfo, Error as RenderError, FrameTimes,
    Gpu, Lighting, Look, Offscreen, PassInfo, PassTime, Post, Renderer, Shading, Sky, Step, Sun, Targets, Water,
    optional_features, required_limits,
};
#[cfg(feature = "render")]
pub use escarp_render::{Decal, DecalImage, FilmCamera, FilmFormat, LightingPass, Photo, Subframe, SurfaceHook};
#[cfg(all(feature = "render", feature = "objects"))]
pub use escarp_render::{MeshPass, MeshShader, OwnMeshes};
#[cfg(feature = "objects")]
pub use escarp_scene::{self as scene, Visible};
pub use escarp_stream::{Counters as StreamCounters, Pack, Readiness};
pub use escarp_tasks::Scheduler;
pub use escarp_tiles::{Alteration, AlterationError, Alterations, Clearing, ObjectKey, Placement};
pub use escarp_tiles::{CollisionId, CollisionPatch, Hit, Miss, SourceError, TileSource, Window};
pub use escarp_water::{Lake, River};
pub use flight::Flight;
pub use glam;
pub use mesh::{MeshOptions, TerrainMesh};
#[cfg(feature = "objects")]
pub use obstacles::Obstacles;
pub use optimisation::Optimisation;
#[cfg(feature = "rapier")]
pub use physics::Ground;
#[cfg(all(feature = "objects", feature = "rapier"))]
pub use physics::Solid;
pub use pilot::{Pilot, PilotMode};
pub use queries::Queries;
#[cfg(feature = "rapier")]
pub use rapier3d;
#[cfg(feature = "objects")]
pub use standing::Standing;
pub use terrain::{Hold, LoadOptions, Terrain, WaterPoint};
#[cfg(feature = "import")]
pub use track::Track;
#[cfg(feature = "render")]
pub use wgpu;
pub use world::{MapSize, Paths, Preset, WaterLevel, World};

/// The kinds of [`Archive`] that a world can be opened in.
pub mod archive {
    #[cfg(feature = "zip")]
    pub use escarp_files::Zip;
    pub use escarp_files::{Folder, Memory};
    #[cfg(all(feature = "http", not(target_family = "wasm")))]
    pub use escarp_stream::Web;
}

/// Reads, writes and generates height grids, in metres. The manual's `formats.md` has examples.
pub mod heightmap {
    pub use escarp_heightmap::{
        Assumption, CellSize, Encoding, Error, Georeference, HeightUnit, Heightmap, ImportOptions, ImportScale,
        Landscape, LandscapeError, Nodata, Problem, Voids,
    };
    #[cfg(feature = "import")]
    pub use escarp_heightmap::{
        Band, Bands, Canvas, Export, ExportFormat, Import, Picture, PictureUse, is_own_export, open, open_bands,
        open_bytes, open_if, open_picture, open_picture_bytes, open_picture_on, save, write_geotiff,
    };
}

/// The layers of a [`World`], the rules that place them, and why their textures can fail to load.
pub mod material {
    pub use escarp_material::{
        Band, Generated, Grass, Layer, LayerError, NormalConvention, Patches, Strip, Surface, TextureError,
        TextureFiles, TextureSource,
    };
}

/// The sections of a [`World`], which are the tables of a world file.
pub mod sections {
    // A world file has these. A program says the same to a `Population`.
    pub use crate::world::population::{
        AntiPortalSection, LightSection, ModelSection, ObjectSection, Position, Scale, ScatterSection, TriggerSection,
        VisibilitySection,
    };
    pub use crate::world::values::{LandscapeSection, SkySection, SunSection};
}

/// Where a [`Pack`] is read from, and why that can fail.
pub mod stream {
    pub use escarp_files::{Arrival, LateReader, Part, ReadLater, Reply};
    #[cfg(target_family = "wasm")]
    pub use escarp_stream::Fetch;
    #[cfg(all(feature = "http", not(target_family = "wasm")))]
    pub use escarp_stream::HttpOptions;
    pub use escarp_stream::{BakeError, Error, PackError, PackFault, ReadAt, hide_secrets, is_url, without_secrets};
}

/// Why a [`Lake`] or a [`River`] cannot be made.
pub mod water {
    pub use escarp_water::{Error, LakeProblem, RiverProblem};
}

/// The samples behind a [`Terrain::snapshot`] and a [`CollisionPatch`].
pub mod tiles {
    pub use escarp_tiles::{Error, Grid, Layout, Pyramid};
}
