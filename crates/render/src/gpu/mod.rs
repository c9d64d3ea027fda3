//! Pipelines, textures, uploads and timing. It knows nothing of terrain.

pub(crate) mod attachments;
pub(crate) mod bind_group;
pub(crate) mod context;
pub(crate) mod device;
pub(crate) mod inspection;
#[cfg(test)]
pub(crate) mod layout_check;
pub(crate) mod pipeline;
mod readback;
pub(crate) mod recorder;
pub(crate) mod squeeze;
pub(crate) mod texture;
pub(crate) mod timer;
pub(crate) mod upload;
