//! Patches, the height atlas, clipmaps and the layers' textures.

pub(crate) mod batch;
pub(crate) mod clipmap;
pub(crate) mod ground;
pub(crate) mod height_atlas;
pub(crate) mod layer_textures;
pub(crate) mod pipelines;
