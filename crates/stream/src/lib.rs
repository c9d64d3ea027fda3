//! Bakes heights into packs, and keeps the tiles that are wanted in memory within a budget.

mod bake;
mod error;
mod pack;
mod store;
mod supply;

pub use bake::{Bake, BakeError, Pictures, Rows, bake, bake_with_files};
pub use error::Error;
pub use escarp_files::ReadAt;
#[cfg(target_family = "wasm")]
pub use pack::Fetch;
#[cfg(all(feature = "http", not(target_family = "wasm")))]
pub use pack::{HttpOptions, Web};
pub use pack::{Pack, PackError, PackFault, PackRows, hide_secrets, is_pack, is_url, packed_height, without_secrets};
pub use store::{Counters, DEFAULT_BUDGET, Delta, Deltas, Difference, Readiness, Store, Urgency};
pub use supply::Supply;
