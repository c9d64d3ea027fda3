//! Bakes heights into packs, and keeps the tiles that are wanted in memory within a budget.

mod bake;
mod error;
mod pack;
mod store;
mod supply;

pub use bake::{Bake, BakeError, Pictures, Rows, bake};
pub use error::Error;
#[cfg(feature = "http")]
pub use pack::HttpOptions;
pub use pack::{Pack, PackError, PackFault, ReadAt, hide_secrets, is_pack, is_url, packed_height, without_secrets};
pub use store::{Counters, DEFAULT_BUDGET, Readiness, Store, Urgency};
pub use supply::Supply;
