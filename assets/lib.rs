//! The world files that Escarp is built with.

/// Meadow, forest, rock and snow.
pub const ALPINE: &str = include_str!("presets/alpine.toml");
/// Sand and sandstone.
pub const DESERT: &str = include_str!("presets/desert.toml");
/// Beaches and lush forest in a sea.
pub const ISLAND: &str = include_str!("presets/island.toml");
/// Hillshade and height tint, for survey data.
pub const RELIEF: &str = include_str!("presets/relief.toml");
/// The lake and the rivers of the built-in landscape.
pub const BUILT_IN_WATER: &str = include_str!("built-in-water.toml");
