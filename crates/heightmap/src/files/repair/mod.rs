//! Mends what storage did to a surface: voids, and the terraces of 8-bit heights.

mod flood;
mod membrane;
mod overview;
mod runs;
mod terraces;
mod voids;

pub(crate) use flood::{Flood, OpenVoids};
pub(crate) use overview::Overview;
pub(crate) use runs::find_runs;
pub(crate) use terraces::remove_terraces;
pub(crate) use voids::{fill_all_voids, fill_enclosed_voids};
