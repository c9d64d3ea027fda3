//! Camera paths, and their JSON files.

use std::path::Path;

use escarp_files::Mounts;
use escarp_quadtree::{View, ViewError};
use glam::{DVec3, FloatExt, Mat3, UVec2};
use serde::{Deserialize, Serialize};
use serde_json::error::Category;

use crate::Error;
use crate::error::{read_text_in, write_text};
use crate::wording::plainly;

/// Version 2 adds `ease`, and a pose's own field of view, roll and hour.
const LATEST_VERSION: u32 = 2;
const EXAMPLE: &str = r#"{"poses": [{"eye": [100, 900, 200], "target": [800, 600, 900]}]}"#;
/// A day, in seconds.
pub(crate) const LONGEST: f64 = 86_400.0;
/// Between poses that have no times to go by.
const SECONDS_A_POSE: f64 = 4.0;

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
    /// Its vertical field of view in degrees, in place of the path's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fov_y_deg: Option<f32>,
    /// Degrees by which it banks to the right, up to [`Self::MOST_ROLL`] either way.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub roll_deg: Option<f32>,
    /// The time of day, in place of the world's. It counts on past 24 into the next days, to [`Self::LATEST_HOUR`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hour: Option<f32>,
}

impl Pose {
    /// Ten turns, in degrees.
    pub const MOST_ROLL: f32 = 3600.0;
    /// Ten days, in hours.
    pub const LATEST_HOUR: f32 = 240.0;

    /// An upright one, with no time, field of view or hour of its own.
    pub const fn new(eye: DVec3, target: DVec3) -> Self {
        Self { eye, target, time: None, fov_y_deg: None, roll_deg: None, hour: None }
    }

    /// The view from here. Unless it has its own, its vertical field of view is `fov_y_deg`.
    pub fn view(&self, fov_y_deg: f32, size: UVec2) -> Result<View, ViewError> {
        let view = View::look_at(self.eye, self.target, self.fov_y_deg.unwrap_or(fov_y_deg).to_radians(), size)?;
        let Some(roll) = self.roll_deg else { return Ok(view) };
        View { basis: view.basis * Mat3::from_rotation_z(-roll.to_radians()), ..view }.checked()
    }

    /// Where the sun of a `world` stands over `terrain` at its hour, if it has one.
    #[cfg(feature = "render")]
    pub fn sun(&self, world: &crate::World, terrain: &crate::Terrain) -> Option<crate::Sun> {
        let then = crate::World { sun: world.sun.at(self.hour?.rem_euclid(24.0)), ..crate::World::default() };
        Some(then.look_over(terrain).sun)
    }

    pub(crate) fn has_own_settings(&self) -> bool {
        self.fov_y_deg.or(self.roll_deg).or(self.hour).is_some()
    }

    fn check(&self, fov_y_deg: f32) -> Result<(), String> {
        if self.roll_deg.is_some_and(|roll| !(0.0..=Self::MOST_ROLL).contains(&roll.abs())) {
            return Err(format!("its roll must be within {} degrees either way", Self::MOST_ROLL));
        }
        if self.hour.is_some_and(|hour| !(0.0..=Self::LATEST_HOUR).contains(&hour)) {
            return Err(format!("its hour must be from 0 to {}", Self::LATEST_HOUR));
        }
        if self.time.is_some_and(|time| !(0.0..=LONGEST).contains(&time)) {
            return Err(format!("its time must be from 0 to {LONGEST} seconds"));
        }
        self.view(fov_y_deg, UVec2::ONE).map(drop).map_err(|error| error.to_string())
    }
}

/// A list of poses: stills, or the keys of a [`Flight`](crate::Flight).
#[derive(Clone, Debug, PartialEq)]
pub struct CameraPath {
    /// The vertical field of view, in degrees, of poses that have none of their own.
    pub fov_y_deg: f32,
    /// Whether a flight starts from rest and comes to rest, or is at speed throughout.
    pub ease: bool,
    /// At least one. Those that have times have them in order.
    pub poses: Vec<Pose>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    version: Option<u32>,
    fov_y_deg: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ease: Option<bool>,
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
            true => parse(text).map(|poses| Self { version: None, fov_y_deg: None, ease: None, poses }),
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

    /// With the default field of view. It eases in and out.
    pub fn new(poses: Vec<Pose>) -> Self {
        Self { fov_y_deg: Self::DEFAULT_FOV, ease: true, poses }
    }

    /// Reads and checks a JSON file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::read(&Mounts::default(), path.as_ref())
    }

    pub(crate) fn read(mounts: &Mounts, path: &Path) -> Result<Self, Error> {
        let text = read_text_in(mounts, path)?;
        let at = |line, mistake| Error::File { path: path.into(), line, mistake };
        let written = Written::parse(&text).map_err(|Mistake { line, what }| at(Some(line), what))?;
        let version = written.version.unwrap_or(1);
        if !(1..=LATEST_VERSION).contains(&version) {
            return Err(at(None, format!("this Escarp reads camera paths of version 1 to {LATEST_VERSION}")));
        }
        let camera_path = Self {
            fov_y_deg: written.fov_y_deg.unwrap_or(Self::DEFAULT_FOV),
            ease: written.ease.unwrap_or(version > 1),
            poses: written.poses,
        };
        camera_path.check().map_err(|error| at(None, error.to_string()))?;
        Ok(camera_path)
    }

    /// Writes a JSON file, with a pose on each line. It is of version 1 if that can hold it.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.check()?;
        let needs_latest = self.ease || self.poses.iter().any(Pose::has_own_settings);
        let written = Written {
            version: Some(if needs_latest { LATEST_VERSION } else { 1 }),
            fov_y_deg: Some(self.fov_y_deg),
            ease: needs_latest.then_some(self.ease),
            poses: self.poses.clone(),
        };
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
            pose.check(self.fov_y_deg).map_err(|cause| mistake(&cause))?;
            let Some(time) = pose.time else { continue };
            if time < latest + 1e-6 {
                return Err(mistake(&"its time must be later than the one before"));
            }
            latest = time;
        }
        Ok(())
    }

    /// When a flight passes each pose, in seconds from the first. Poses with no time are spread evenly between those
    /// that have one, and are otherwise 4 seconds apart.
    pub fn times(&self) -> Vec<f64> {
        let timed = (0..).zip(&self.poses).filter_map(|(index, pose)| Some((f64::from(index), pose.time?)));
        let known: Vec<_> = timed.collect();
        let time = |index: f64| {
            let after = known.partition_point(|&(known, _)| known < index);
            match (known[..after].last(), known.get(after)) {
                (Some(&(i, earlier)), Some(&(j, later))) => index.remap(i, j, earlier, later),
                (Some(&(i, time)), None) | (None, Some(&(i, time))) => time + (index - i) * SECONDS_A_POSE,
                (None, None) => index * SECONDS_A_POSE,
            }
        };
        (0..self.poses.len()).map(|index| time(index as f64) - time(0.0)).collect()
    }
}
