//! The sun, sky light, the terrain's shadows and ambient occlusion.
//!
//! [`cascades`] is the way in. Background jobs paint [`pages`] of what does not depend on the sun, and the GPU casts
//! [`shadow_heights`] from them.

mod ambient_occlusion;
mod cascade;
pub(crate) mod cascades;
pub(crate) mod cloud_layer;
pub(crate) mod daylight;
mod grid;
pub(crate) mod layouts;
mod page_table;
mod pages;
pub(crate) mod shadow_heights;
pub(crate) mod shape;
mod sweep;
pub(crate) mod uniform;
pub(crate) mod water_depth;
mod window;
