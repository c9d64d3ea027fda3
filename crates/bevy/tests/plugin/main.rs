//! The plugin's tests. Those that draw need an adapter, and fail without one.

mod assets;
mod extras;
mod game;
mod gameplay;
mod ground;
mod leaks;
#[cfg(any(feature = "avian", feature = "rapier"))]
mod physics;
mod picture;
mod surface;
