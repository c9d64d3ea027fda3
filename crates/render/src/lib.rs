//! The wgpu front end: draws patch lists, and optionally sky, water and post-processing, on screen or off.
//!
//! [`Renderer`], [`Sky`], [`Water`] and [`Post`] draw into passes and targets that the caller owns.
//! [`Compositor`] joins them into a whole frame, and [`Offscreen`] reads that frame back.

mod batch;
mod clipmap;
mod compositor;
mod daylight;
mod environment;
mod error;
mod frame;
mod gpu;
mod height_atlas;
mod layer_textures;
mod light_map;
mod look;
mod offscreen;
mod pipeline;
mod post;
mod renderer;
mod shadow;
mod sky;
mod surface_maps;
mod texture;
mod water;

pub use compositor::Compositor;
pub use daylight::Sun;
pub use error::Error;
pub use gpu::Gpu;
pub use light_map::LightMap;
pub use look::{DebugView, Look, Shading};
pub use offscreen::Offscreen;
pub use pipeline::Targets;
pub use post::Post;
pub use renderer::{Draw, DrawCounters, Renderer};
pub use sky::Sky;
pub use water::Water;
