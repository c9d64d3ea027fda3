//! What a caller can choose about selection.

use crate::Optimisations;

/// How patches are selected.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// No drawn point is more than this many pixels, on screen, from the surface above or below it. Zero or
    /// less draws the surface exactly.
    #[doc(alias = "screen-space error")]
    pub pixel_error: f32,
    /// Which optimisations are on.
    pub optimisations: Optimisations,
}

impl Default for Settings {
    fn default() -> Self {
        Self { pixel_error: 2.0, optimisations: Optimisations::default() }
    }
}
