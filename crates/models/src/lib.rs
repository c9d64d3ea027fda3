//! Models for the things that stand on terrain: read from glTF files, or built in.
//!
//! A [`Model`] is triangles and materials in memory, at one or more levels of detail. It is in metres, with Y up, and
//! its origin is where it meets the ground.

mod built_in;
#[cfg(all(target_family = "wasm", target_os = "unknown"))]
mod cpp_allocator;
mod error;
mod gltf_file;
mod impostor;
mod model;
mod plant;
mod simplify;

pub use built_in::BuiltIn;
pub use error::{Error, Flaw};
pub use image::RgbaImage as Picture;
#[doc(hidden)]
pub use impostor::Impostor;
pub use model::{Level, Material, Model, Part, Sampler, Vertex, Wrap};
