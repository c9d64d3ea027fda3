//! The renderer's optimisations that can be switched off.

use escarp_quadtree::Switch;

/// Draws distant ground in its layers' average colours.
pub const MATERIAL_LOD: Switch = Switch::new(16);
/// Paints a still sun's light into the colours of distant ground.
pub const BAKED_SUN: Switch = Switch::new(17);
/// Draws near foliage's depth before its colour.
pub const DEPTH_PREPASS: Switch = Switch::new(18);
/// Draws many meshes with one call.
pub const MULTI_DRAW: Switch = Switch::new(19);
/// Skips grass that is out of view, or has thinned away.
pub const GRASS_CULLING: Switch = Switch::new(24);
/// Draws distant trees as impostors.
pub const IMPOSTORS: Switch = Switch::new(27);
