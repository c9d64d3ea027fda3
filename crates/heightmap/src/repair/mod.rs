//! Mends what storage did to a surface: voids, and the terraces of 8-bit heights.

mod membrane;
mod terraces;
mod voids;

pub(crate) use terraces::remove_terraces;
pub(crate) use voids::{fill_all_voids, fill_enclosed_voids};
