//! A terrain rendering engine on wgpu.
//!
//! A [`Terrain`] is a heightmap with its layers. Each frame, it selects the patches for a [`View`], and a
//! [`Renderer`] draws them into a pass that the caller owns:
//!
//! ```
//! use escarp::glam::{DVec3, UVec2};
//! use escarp::{Look, PatchList, Renderer, Shading, Targets, Terrain, View, wgpu};
//!
//! fn play(
//!     (device, queue): (&wgpu::Device, &wgpu::Queue),
//!     encoder: &mut wgpu::CommandEncoder,
//!     pass: &mut wgpu::RenderPass,
//! ) -> Result<(), Box<dyn std::error::Error>> {
//!     let terrain = Terrain::open("alps.tif")?;
//!     let targets = Targets::new(wgpu::TextureFormat::Bgra8UnormSrgb);
//!     let look = Look { shading: Shading::Splat, ..Look::default() };
//!     let mut renderer = Renderer::new(device, queue, &terrain, targets, look)?;
//!     let mut patches = PatchList::default();
//!
//!     // Each frame:
//!     let ground = terrain.queries().height_at(500.0, 500.0)?;
//!     let eye = DVec3::new(500.0, ground + 1.8, 500.0);
//!     let view = View::look_at(eye, eye + DVec3::X, 1.0, UVec2::new(1280, 720))?;
//!     terrain.select(&view, &mut patches);
//!     let draw = renderer.prepare(encoder, &patches)?;
//!     renderer.render(pass, &draw);
//!     Ok(())
//! }
//! ```
//!
//! Depth is reversed, so clear it to 0. [`Sky`], [`Water`] and [`Post`] are optional passes; [`Compositor`] joins
//! them all into a frame, and [`Offscreen`] draws that with no window. A [`World`] is the description that a
//! terrain is loaded from, and can be kept in a TOML file.
//!
//! The world is right-handed and in metres, with Y up and north at −Z. The sample in column `c` and row `r`
//! stands at `x = c × cell`, `z = r × cell`.

mod baking;
mod camera_path;
mod edit;
mod error;
mod flight;
#[cfg(feature = "rapier")]
mod physics;
mod queries;
mod terrain;
mod tour;
mod world;

pub use baking::WorldRows;
pub use camera_path::{CameraPath, Pose};
pub use edit::{Brush, Edit, Edits, Road};
pub use error::Error;
pub use escarp_heightmap as heightmap;
pub use escarp_material as material;
pub use escarp_quadtree::{
    Counters, Optimisation, Optimisations, Patch, PatchList, Settings, View, ViewError, Visibility,
};
#[cfg(feature = "render")]
pub use escarp_render::{
    Compositor, DebugView, DepthTarget, Draw, DrawCounters, Error as RenderError, Gpu, LightMap, Lighting, Look,
    Offscreen, Post, Renderer, Shading, Sky, Sun, Targets, Water, required_limits,
};
pub use escarp_stream::{self as stream, Counters as StreamCounters, Pack, Readiness};
pub use escarp_tiles::{self as tiles, CollisionId, CollisionPatch, Hit, Miss, SourceError, TileSource, Window};
pub use flight::Flight;
pub use glam;
#[cfg(feature = "rapier")]
pub use physics::Ground;
pub use queries::Queries;
#[cfg(feature = "rapier")]
pub use rapier3d;
pub use terrain::{Hold, LoadOptions, Terrain};
#[cfg(feature = "render")]
pub use wgpu;
pub use world::{LandscapeSection, Paths, Preset, SkySection, SunSection, WaterLevel, World};
