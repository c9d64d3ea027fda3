//! The sun, sky light, shadows and ambient occlusion.

pub(crate) mod cascades;
pub(crate) mod daylight;
pub(crate) mod light_map;
pub(crate) mod surroundings;
pub(crate) mod sweep;
pub(crate) mod water_depth;
pub(crate) mod window;
