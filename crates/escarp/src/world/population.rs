//! The sections of a world file that populate it. `docs/objects.md` is their reference.
//!
//! They are there without the `objects` feature too, so that any world or pack opens.

use std::path::{Path, PathBuf};

use escarp_material::Strip;
use glam::{DVec2, DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::Paths;

/// A model with a name of its own, and what comes with each object that uses it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
#[doc(hidden)]
pub struct ModelSection {
    /// What objects and scatter call it.
    pub name: String,
    /// A built-in model, a glTF file, or a file for each level of detail, finest first.
    pub from: Paths,
    /// For each level but the last, the pixels that the model's radius spans when it gives way.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pixels: Vec<f32>,
    /// Lights, in the model's own space.
    #[serde(default, rename = "light", skip_serializing_if = "Vec::is_empty")]
    pub lights: Vec<LightSection>,
    /// The corners of a box inside it that hides what is behind it.
    pub anti_portal: Option<[DVec3; 2]>,
    /// Whether a building from a file gets walls under it, for slopes. By default it does, unless it is ever raised.
    pub footing: Option<bool>,
}

/// One object, or a row of them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
#[doc(hidden)]
pub struct ObjectSection {
    /// A [`ModelSection`]'s name, a built-in model, or a glTF file.
    pub model: PathBuf,
    /// Where it is.
    pub at: Option<Position>,
    /// Whether the height of `at` is from 0, and not from the ground.
    pub absolute: Option<bool>,
    /// In place of `at`: a path on the ground to put a row along, each with its X toward the next.
    pub along: Option<Vec<DVec2>>,
    /// About how many metres apart those are. By default they meet end to end.
    pub every: Option<f64>,
    /// Degrees, clockwise from above.
    pub turn: Option<f32>,
    /// Multiplies its size.
    pub scale: Option<Scale>,
    /// Metres from the eye at which it has shrunk away.
    pub draw_distance: Option<f32>,
}

/// `[x, z]` on the ground, or `[x, height, z]`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected [x, z] or [x, height, z]")]
#[doc(hidden)]
pub enum Position {
    /// With a height of 0.
    Ground(DVec2),
    /// With a height.
    Space(DVec3),
}

impl From<Position> for DVec3 {
    fn from(position: Position) -> Self {
        match position {
            Position::Ground(at) => Self::new(at.x, 0.0, at.y),
            Position::Space(at) => at,
        }
    }
}

/// One factor, or one for each axis.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a number or [x, y, z]")]
#[doc(hidden)]
pub enum Scale {
    /// The same along every axis.
    Even(f32),
    /// A negative one mirrors.
    Axes(Vec3),
}

impl From<Scale> for Vec3 {
    fn from(scale: Scale) -> Self {
        match scale {
            Scale::Even(factor) => Self::splat(factor),
            Scale::Axes(factors) => factors,
        }
    }
}

escarp_material::with_rules! {
    /// A model to scatter. Each other key is the field of [`Scatter`](crate::Scatter) with its name.
    #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
    #[serde(rename_all = "kebab-case", deny_unknown_fields)]
    #[doc(hidden)]
    pub struct ScatterSection {
        /// As for [`ObjectSection::model`], or a list to choose among.
        pub model: Paths,
        pub density: f32,
        /// By default, its place in the list.
        pub seed: Option<u64>,
        pub scale: Option<[f32; 2]>,
        pub lean: Option<f32>,
        pub area: Option<[DVec2; 2]>,
        pub draw_distance: Option<f32>,
    } + rules + {
        pub layer: Option<usize>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub clearings: Vec<Strip>,
    }
}

/// A point or spot light.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
#[doc(hidden)]
pub struct LightSection {
    /// Where it is.
    pub at: DVec3,
    /// Whether the height of `at` is from 0, and not from the ground.
    pub absolute: Option<bool>,
    /// In sRGB. By default, that of a flame.
    #[serde(default, deserialize_with = "escarp_material::read_colour")]
    pub colour: Option<[u8; 3]>,
    /// What a white surface gives back a metre away, where full sun gives about 3.
    pub intensity: Option<f32>,
    /// It lights nothing farther off than this many metres.
    pub range: Option<f64>,
    /// Makes it a spot light.
    pub direction: Option<Vec3>,
    /// A spot's degrees from its axis to its edge.
    pub angle: Option<f32>,
    /// Whether it casts shadows.
    pub shadows: Option<bool>,
    /// Whether it stays on while the sun is up. By default it does, unless it comes with a model whose own glow goes out.
    pub by_day: Option<bool>,
    /// What triggers call it.
    pub name: Option<String>,
    /// It is drawn only while the camera is between these corners.
    #[serde(rename = "box")]
    pub camera_box: Option<[DVec3; 2]>,
}

/// A convex shape that hides what is behind it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[doc(hidden)]
pub struct AntiPortalSection {
    /// Its corners; or just two, for the box between them.
    pub points: Vec<DVec3>,
}

/// A box that hides lights while the camera is inside it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[doc(hidden)]
pub struct TriggerSection {
    /// Its corners.
    #[serde(rename = "box")]
    pub volume: [DVec3; 2],
    /// The lights' names.
    pub hides: Vec<String>,
}

/// Precomputed visibility, and how far shadows reach.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
#[doc(hidden)]
pub struct VisibilitySection {
    /// Whether to bake the cubes.
    pub cubes: Option<bool>,
    /// [`CubeSettings::side`](crate::scene::CubeSettings::side).
    pub side: Option<f64>,
    /// [`CubeSettings::range`](crate::scene::CubeSettings::range).
    pub range: Option<u32>,
    /// [`CubeSettings::mesh_error`](crate::scene::CubeSettings::mesh_error).
    pub mesh_error: Option<f32>,
    /// [`CubeSettings::stature`](crate::scene::CubeSettings::stature).
    pub stature: Option<f32>,
    /// [`Population::shadow_distance`](crate::Population::shadow_distance).
    pub shadow_distance: Option<f32>,
}

pub(crate) fn is_model_file(name: &Path) -> bool {
    name.extension().is_some_and(|extension| ["gltf", "glb"].iter().any(|known| extension.eq_ignore_ascii_case(known)))
}
