//! Switches that turn optimisations off, to prove or to measure them, and those of selection itself.

/// Skips nodes outside the view.
pub const FRUSTUM: Switch = Switch::new(0);
/// Tests a node against only those planes that its parent crosses.
pub const TRI_STATE: Switch = Switch::new(1);
/// Draws fewer vertices with distance.
pub const VERTEX_SKIPPING: Switch = Switch::new(2);
/// Skips nodes that nearer ground hides.
pub const HORIZON: Switch = Switch::new(3);
/// Back-face culling and silhouette edges, patch by patch.
pub const CRESTS: Switch = Switch::new(4);
/// Lists near patches first.
pub const FRONT_TO_BACK: Switch = Switch::new(5);

/// One optimisation. A selection carries the switches of whatever uses it, so each of those crates declares its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Switch(u32);

impl Switch {
    /// No two may have the same `bit`. This crate's start at 0, a scene's at 8, and the renderer's at 16.
    pub const fn new(bit: u32) -> Self {
        Self(1 << bit)
    }
}

/// Which optimisations are on. By default, all are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Optimisations {
    off: u32,
}

impl Optimisations {
    /// Whether `optimisation` is on.
    #[inline]
    pub fn has(self, optimisation: impl Into<Switch>) -> bool {
        self.off & optimisation.into().0 == 0
    }

    /// The same, with `optimisation` on or off.
    #[must_use]
    pub fn with(self, optimisation: impl Into<Switch>, on: bool) -> Self {
        let Switch(bit) = optimisation.into();
        Self { off: if on { self.off & !bit } else { self.off | bit } }
    }
}
