//! The wgpu front end: draws patch lists, and optionally sky, water and post-processing, on screen or off.
//!
//! [`Renderer`], [`Sky`], [`Water`] and [`Post`] draw into passes and targets that the caller owns.
//! [`Compositor`] joins them into a whole frame, and [`Offscreen`] reads that frame back.

mod backdrop;
mod batch;
mod budget;
mod cascades;
mod clipmap;
mod compositor;
mod content;
mod daylight;
mod draw;
mod error;
mod frame;
mod gpu;
mod ground;
mod height_atlas;
mod inspection;
mod layer_textures;
mod light_map;
mod look;
mod offscreen;
mod pages;
mod patch_pipelines;
mod pipeline;
mod placement;
mod post;
mod preview;
mod props;
mod recorder;
mod renderer;
mod shadow;
mod shared;
mod soundings;
mod surface_maps;
mod surroundings;
mod texture;
mod timer;
mod upload;
mod view_state;
mod window;

pub use backdrop::{Sky, Water};
pub use compositor::Compositor;
pub use daylight::Sun;
pub use draw::{Draw, DrawCounters};
pub use error::Error;
pub use gpu::{Gpu, optional_features, required_limits};
pub use inspection::{DrawInfo, PassInfo, Step};
pub use light_map::LightMap;
pub use look::{DebugView, Look, Shading};
pub use offscreen::Offscreen;
pub use patch_pipelines::Lighting;
pub use pipeline::{DepthTarget, Targets};
pub use post::Post;
pub use renderer::Renderer;
pub use timer::{FrameTimes, PassTime};
