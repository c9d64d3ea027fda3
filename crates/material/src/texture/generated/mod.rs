//! The built-in layer textures. Each is modelled in metres, and its normals follow from its heights.

mod canvas;
mod cover;
mod drifts;
mod field;
mod joints;
mod stone;

use super::texels::Texels;
use serde::{Deserialize, Serialize};

/// Texels a side.
pub(super) const SIDE: usize = 1024;

/// A built-in texture that tiles, 1024 texels a side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Generated {
    /// Tufts of meadow grass.
    Grass,
    /// Brown earth with pebbles.
    Dirt,
    /// Grey, fractured rock.
    Rock,
    /// Wind-packed snow.
    Snow,
    /// Rippled sand.
    Sand,
    /// Red, layered rock. Its beds run across the image.
    Sandstone,
    /// Dark tree crowns and undergrowth, for distant slopes.
    Forest,
    /// The floor of a wood: needles, twigs and moss. Its layer's colour is that of the treetops, and where no trees are
    /// scattered, it is drawn as [`Self::Forest`].
    Woodland,
}

impl Generated {
    /// Every kind.
    pub const ALL: [Self; 8] =
        [Self::Grass, Self::Dirt, Self::Rock, Self::Snow, Self::Sand, Self::Sandstone, Self::Forest, Self::Woodland];

    /// The metres of ground that one repeat covers at its natural size.
    #[doc(hidden)]
    pub fn repeat(self) -> f32 {
        match self {
            Self::Grass | Self::Dirt | Self::Snow | Self::Sand | Self::Woodland => 4.0,
            Self::Rock | Self::Sandstone => 16.0,
            Self::Forest => 32.0,
        }
    }

    /// The sRGB colour that it averages to, for showing it without making it.
    #[doc(hidden)]
    pub fn swatch(self) -> [u8; 3] {
        let averages = [
            [89, 102, 52],
            [113, 97, 80],
            [124, 120, 115],
            [230, 234, 239],
            [182, 161, 130],
            [156, 115, 87],
            [49, 66, 36],
            [85, 77, 54],
        ];
        averages[self as usize]
    }

    /// The albedo image and the surface image.
    pub(super) fn paint(self) -> (Texels, Texels) {
        let rng = &mut fastrand::Rng::with_seed(self as u64 + 1);
        // Leaves stand far apart in height, but light reaches them as if they were a gentler surface.
        let (canvas, relief) = match self {
            Self::Grass => (cover::grass(rng), 0.14),
            Self::Dirt => (cover::dirt(rng), 1.0),
            Self::Forest => (cover::forest(rng), 0.3),
            Self::Woodland => (cover::woodland(rng), 0.5),
            Self::Rock => (stone::rock(rng), 1.0),
            Self::Sandstone => (stone::sandstone(rng), 1.0),
            Self::Snow => (drifts::snow(rng), 1.0),
            Self::Sand => (drifts::sand(rng), 1.0),
        };
        canvas.finish(relief * SIDE as f32 / self.repeat())
    }
}
