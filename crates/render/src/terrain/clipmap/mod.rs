//! Toroidal clipmaps of the ground, after Tanner, Migdal and Jones, "The Clipmap: A Virtual Mipmap" (1998).
//!
//! They have no mips, since a level's second mip would be the next level.

pub(crate) mod content;
mod levels;
mod page_set;
pub(crate) mod pages;
pub(crate) mod placement;
pub(crate) mod shape;
pub(crate) mod surface_maps;
