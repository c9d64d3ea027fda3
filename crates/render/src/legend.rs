//! What the debug views show, and in which colours.

use crate::DebugView;

pub(crate) const RED: [u8; 3] = [235, 90, 80];
pub(crate) const AMBER: [u8; 3] = [245, 180, 60];
pub(crate) const GREEN: [u8; 3] = [100, 205, 100];
pub(crate) const BLUE: [u8; 3] = [95, 140, 240];
/// As `terrain/debug.wesl` has them.
const LEVELS: [[u8; 3]; 6] = [RED, AMBER, GREEN, [80, 210, 215], BLUE, [200, 110, 225]];

impl DebugView {
    /// What it shows, in a line.
    pub fn description(self) -> &'static str {
        match self {
            Self::Wireframe => "The edges of the ground's triangles",
            Self::Lod => "Levels of detail. 0 is the finest, and half steps are darker",
            Self::Visibility => "Where each patch lay in the frustum",
            Self::Material => "Which shader draws each patch",
            Self::Overdraw => "Times that each pixel is shaded",
            Self::Bounds => "A box around each patch",
            Self::Spheres => "A sphere around each object that passed culling",
            Self::LightBoxes => "Boxes around each lamp's light",
            Self::Cubes => "Visibility cubes on the ground, if the world has any",
            Self::AntiPortals => "Shapes that hide what is behind them, if the world has any",
        }
    }

    /// The sRGB colours that it tells things apart by, each with its meaning.
    pub fn legend(self) -> Vec<([u8; 3], &'static str)> {
        let (colours, meanings): (&[_], &[_]) = match self {
            Self::Lod => (&LEVELS, &["0, 6", "1, 7", "2, 8", "3, 9", "4, 10", "5, 11"]),
            Self::Visibility => (&[GREEN, AMBER], &["wholly inside", "across an edge"]),
            Self::Material => (&[RED, BLUE], &["textures", "average colours"]),
            Self::Overdraw => (&Self::OVERDRAW_COLOURS, &["0", "1", "2", "3", "4", "5", "6", "7", "8+"]),
            Self::LightBoxes => (&[BLUE, AMBER], &["range", "tight box"]),
            Self::Cubes => (&[GREEN, RED], &["may be seen", "hidden"]),
            Self::Wireframe | Self::Bounds | Self::Spheres | Self::AntiPortals => (&[], &[]),
        };
        colours.iter().copied().zip(meanings.iter().copied()).collect()
    }
}
