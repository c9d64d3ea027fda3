//! Whole frames: post-processing, the compositor, offscreen drawing and the inspector.

pub(crate) mod compositor;
pub(crate) mod offscreen;
pub(crate) mod post;
pub(crate) mod preview;
