//! Whole frames: post-processing, the compositor, offscreen drawing and the inspector.

pub(crate) mod compositor;
mod exposure;
pub(crate) mod offscreen;
mod passes;
pub(crate) mod post;
mod preview;
mod shot;
mod temporal;
