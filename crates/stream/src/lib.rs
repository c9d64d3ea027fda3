//! Bakes heights into packs, and keeps the tiles that are wanted in memory within a budget.

mod error;
mod supply;

pub use error::Error;
pub use supply::Supply;
