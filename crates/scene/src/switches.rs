//! The optimisations of a scene that can be switched off.

use escarp_quadtree::Switch;

/// Skips objects that cannot be seen.
pub const OBJECT_CULLING: Switch = Switch::new(8);
/// Skips what the potentially visible set leaves out.
pub const PVS: Switch = Switch::new(9);
/// Keeps each light, and its shadows, to what it reaches and what is seen.
pub const LIGHT_BOUNDS: Switch = Switch::new(10);
/// Skips what lies behind anti-portals.
pub const ANTI_PORTALS: Switch = Switch::new(11);
