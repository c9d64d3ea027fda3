//! Toroidal clipmaps of the ground, after Tanner, Migdal and Jones, "The Clipmap: A Virtual Mipmap" (1998).

pub(crate) mod content;
pub(crate) mod levels;
pub(crate) mod pages;
pub(crate) mod placement;
pub(crate) mod surface_maps;
