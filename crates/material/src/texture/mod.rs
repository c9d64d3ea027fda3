//! Layer textures, generated or read from files, laid out for two GPU texture arrays.

mod container;
mod error;
mod folder;
mod generated;
mod layer;
mod map;
mod name;
mod set;
mod source;
mod texels;

pub use error::TextureError;
pub use generated::Generated;
pub use layer::{LayerAverage, LayerScales};
pub use set::{TextureArray, TextureFormat, TextureSet};
pub use source::{NormalConvention, TextureFiles, TextureSource};
