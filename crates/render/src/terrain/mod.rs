//! Patches, the height atlas, clipmaps and the layers' textures.

pub(crate) mod advice;
pub(crate) mod batch;
pub(crate) mod clipmap;
pub(crate) mod decals;
pub(crate) mod game;
pub(crate) mod ground;
pub(crate) mod height_atlas;
pub(crate) mod layer_textures;
mod patch_ring;
pub(crate) mod pipelines;
pub(crate) mod resident;
