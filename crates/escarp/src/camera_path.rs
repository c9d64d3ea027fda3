//! Camera paths, and their JSON files.

use std::path::Path;

use escarp_files::Mounts;
use escarp_quadtree::{View, ViewError};
use glam::{DVec3, UVec2};
use serde::{Deserialize, Serialize};
use serde_json::error::Category;

use crate::Error;
use crate::error::{read_text_in, write_text};
use crate::wording::plainly;

const VERSION: u32 = 1;
const EXAMPLE: &str = r#"{"poses": [{"eye": [100, 900, 200], "target": [800, 600, 900]}]}"#;
/// A day, in seconds.
pub(crate) const LONGEST: f64 = 86_400.0;

/// Where a camera is, and what it looks at.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pose {
    /// Where it is.
    pub eye: DVec3,
    /// A point straight ahead of it.
    pub target: DVec3,
    /// When it is there, in seconds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<f64>,
}

impl Pose {
    /// The view from here, with a vertical field of view in degrees.
    pub fn view(&self, fov_y_deg: f32, size: UVec2) -> Result<View, ViewError> {
        View::look_at(self.eye, self.target, fov_y_deg.to_radians(), size)
    }
}

/// A list of poses: stills, or the keys of a [`Flight`](crate::Flight).
#[derive(Clone, Debug, PartialEq)]
pub struct CameraPath {
    /// The vertical field of view, in degrees.
    pub fov_y_deg: f32,
    /// At least one. Those that have times have them in order.
    pub poses: Vec<Pose>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    version: Option<u32>,
    fov_y_deg: Option<f32>,
    poses: Vec<Pose>,
}

struct Mistake {
    line: usize,
    what: String,
}

impl Written {
    fn parse(text: &str) -> Result<Self, Mistake> {
        let is_list_of_poses = text.trim_start().strip_prefix('[').is_some_and(|it| it.trim_start().starts_with('{'));
        match is_list_of_poses {
            true => parse(text).map(|poses| Self { version: None, fov_y_deg: None, poses }),
            false => parse(text),
        }
    }
}

fn parse<T: serde::de::DeserializeOwned>(text: &str) -> Result<T, Mistake> {
    let mut json = serde_json::Deserializer::from_str(text);
    let value =
        serde_path_to_error::deserialize(&mut json).map_err(|it| explain(text, it.inner(), it.path().to_string()))?;
    json.end().map(|()| value).map_err(|error| explain(text, &error, String::new()))
}

fn explain(text: &str, error: &serde_json::Error, keys: String) -> Mistake {
    let (line, column, message) = (error.line(), error.column(), error.to_string());
    let message = message.trim_end_matches(&format!(" at line {line} column {column}"));
    let rest = text.lines().nth(line.saturating_sub(1)).and_then(|line| line.get(column.saturating_sub(1)..));
    // Python writes these, although JSON has no such numbers.
    let is_not_finite = rest.is_some_and(|rest| ["nan", "inf"].iter().any(|it| rest.to_lowercase().starts_with(it)));
    let what = match error.classify() {
        _ if is_not_finite => "NaN and infinity are not positions".into(),
        Category::Data if keys == "." => plainly(message, "an object"),
        Category::Data => format!("`{keys}`: {}", plainly(message, "an object")),
        Category::Eof => "the JSON ends too soon".into(),
        _ => format!("it is not JSON at column {column}: {}", message.replace("a string", "in double quotes")),
    };
    Mistake { line, what: format!("{what}; a camera path is written like `{EXAMPLE}`") }
}

impl CameraPath {
    /// The field of view, in degrees, where none is given.
    pub const DEFAULT_FOV: f32 = 60.0;

    /// Reads and checks a JSON file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::read(&Mounts::default(), path.as_ref())
    }

    pub(crate) fn read(mounts: &Mounts, path: &Path) -> Result<Self, Error> {
        let text = read_text_in(mounts, path)?;
        let at = |line, mistake| Error::File { path: path.into(), line, mistake };
        let written = Written::parse(&text).map_err(|Mistake { line, what }| at(Some(line), what))?;
        if written.version.is_some_and(|version| version != VERSION) {
            return Err(at(None, format!("this Escarp reads only camera paths of version {VERSION}")));
        }
        let camera_path = Self { fov_y_deg: written.fov_y_deg.unwrap_or(Self::DEFAULT_FOV), poses: written.poses };
        camera_path.check().map_err(|error| at(None, error.to_string()))?;
        Ok(camera_path)
    }

    /// Writes a JSON file, with a pose on each line.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.check()?;
        let written = Written { version: Some(VERSION), fov_y_deg: Some(self.fov_y_deg), poses: self.poses.clone() };
        let text = serde_json::to_string(&written).map_err(|error| Error::Value(error.to_string()))?;
        write_text(path.as_ref(), &(text.replace("{\"eye\"", "\n  {\"eye\"") + "\n"))
    }

    /// Checks that every pose is a camera, and that times increase.
    pub fn check(&self) -> Result<(), Error> {
        if self.poses.is_empty() {
            return Err(Error::Value("the camera path has no poses".into()));
        }
        let mut latest = f64::NEG_INFINITY;
        for (index, pose) in self.poses.iter().enumerate() {
            let mistake = |cause: &dyn std::fmt::Display| Error::Value(format!("pose {index}: {cause}"));
            pose.view(self.fov_y_deg, UVec2::ONE).map_err(|error| mistake(&error))?;
            let Some(time) = pose.time else { continue };
            if !(0.0..=LONGEST).contains(&time) {
                return Err(mistake(&format_args!("its time must be from 0 to {LONGEST} seconds")));
            }
            if time < latest + 1e-6 {
                return Err(mistake(&"its time must be later than the one before"));
            }
            latest = time;
        }
        Ok(())
    }
}
