//! What a store says of its progress.

use std::sync::Arc;

use crate::Error;

/// How streaming stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counters {
    /// Tiles in memory.
    pub tiles: usize,
    /// What they take, with `edit_bytes`.
    pub bytes: usize,
    /// The most that they may take. The default one stretches to hold those that are needed.
    pub budget: usize,
    /// Whether the budget leaves out tiles that are needed, so that detail is lower than was asked for, or edits
    /// have outgrown it.
    pub over_budget: bool,
    /// Tiles that are yet to arrive.
    pub waiting: usize,
    /// Those of them that have failed to load, and will be tried again.
    pub failing: usize,
    /// Tiles loaded so far.
    pub loaded: u64,
    /// Tiles evicted so far.
    pub evicted: u64,
    /// What the differences between edited tiles and their base take. They stay when a tile is evicted.
    pub edit_bytes: usize,
}

/// How far the tiles that something needs have come.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Readiness {
    /// Those that are here.
    pub loaded: usize,
    /// Those on their way. More may be found to be needed as these arrive.
    pub loading: usize,
    /// Whether some do not fit in the budget.
    pub over_budget: bool,
    /// Why some cannot be loaded.
    pub failure: Option<Arc<Error>>,
}

impl Readiness {
    /// Whether every tile is here.
    pub fn is_ready(&self) -> bool {
        self.loading == 0 && !self.over_budget && self.failure.is_none()
    }
}
