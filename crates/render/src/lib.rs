//! The wgpu front end: draws patch lists, and optionally sky, water and post-processing, on screen or off.
//!
//! [`Renderer`], [`Sky`], [`Water`] and [`Post`] draw into passes and targets that the caller owns.
//! [`Compositor`] joins them into a whole frame, and [`Offscreen`] reads that frame back.

// Parts of `gpu` and of the renderer serve objects alone.
#![cfg_attr(not(feature = "objects"), allow(dead_code))]

mod counters;
mod environment;
mod error;
mod frame;
mod gpu;
mod legend;
mod lighting;
mod look;
#[cfg_attr(not(feature = "objects"), path = "objects/absent.rs")]
mod objects;
mod renderer;
pub mod switches;
mod terrain;

pub use counters::DrawCounters;
pub use environment::{Sky, Water};
pub use error::Error;
pub use frame::compositor::Compositor;
pub use frame::film_camera::{FilmCamera, FilmFormat, Photo, Subframe};
pub use frame::offscreen::Offscreen;
pub use frame::post::Post;
pub use gpu::device::{Gpu, optional_features, required_limits};
pub use gpu::inspection::{DrawInfo, PassInfo, Step};
pub use gpu::pipeline::{DepthTarget, Targets};
pub use gpu::timer::{FrameTimes, PassTime};
pub use lighting::daylight::Sun;
pub use look::{AntiAliasing, DebugView, Look, Shading};
#[cfg(feature = "objects")]
pub use objects::{MeshPass, MeshShader, OwnMeshes};
pub use renderer::Renderer;
pub use renderer::draw::Draw;
pub use renderer::lighting_pass::LightingPass;
pub use terrain::decals::{Decal, DecalImage};
pub use terrain::game::{Lighting, SurfaceHook};
