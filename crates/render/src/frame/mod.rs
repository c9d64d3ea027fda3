//! Whole frames: post-processing, the compositor, offscreen drawing, films and the inspector.

mod accumulation;
pub(crate) mod compositor;
mod exposure;
pub(crate) mod film_camera;
pub(crate) mod offscreen;
mod passes;
pub(crate) mod post;
mod preview;
mod shot;
mod temporal;
mod tiling;
