//! The sections and values of a world file.

use std::path::PathBuf;
use std::str::FromStr;
use std::sync::LazyLock;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};

use super::World;

/// The files or folders that make up one map. In TOML, a string or a list of them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "OneOrMany", into = "OneOrMany")]
pub struct Paths(pub Vec<PathBuf>);

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a path or a list of paths")]
enum OneOrMany {
    One(PathBuf),
    Many(Vec<PathBuf>),
}

impl From<OneOrMany> for Paths {
    fn from(written: OneOrMany) -> Self {
        match written {
            OneOrMany::One(path) => Self(vec![path]),
            OneOrMany::Many(paths) => Self(paths),
        }
    }
}

impl From<Paths> for OneOrMany {
    fn from(Paths(paths): Paths) -> Self {
        <[_; 1]>::try_from(paths).map_or_else(Self::Many, |[path]| Self::One(path))
    }
}

/// Reads a list of maps, or the path of the only one.
pub(super) fn one_map_or_many<'de, D: Deserializer<'de>>(written: D) -> Result<Vec<Paths>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a list of paths")]
    enum Maps {
        One(PathBuf),
        Many(Vec<Paths>),
    }
    Ok(match Maps::deserialize(written)? {
        Maps::One(path) => vec![Paths(vec![path])],
        Maps::Many(maps) => maps,
    })
}

/// A ready-made set of layers, with its sun, sky and water.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Preset {
    /// Meadow, forest, rock and snow.
    #[default]
    Alpine,
    /// Sand and sandstone.
    Desert,
    /// Beaches and lush forest in a sea.
    Island,
    /// Hillshade and height tint, for survey data.
    Relief,
}

impl Preset {
    /// Every preset.
    pub const ALL: [Self; 4] = [Self::Alpine, Self::Desert, Self::Island, Self::Relief];

    /// Its name in files and on the command line.
    pub fn name(self) -> &'static str {
        ["alpine", "desert", "island", "relief"][self as usize]
    }

    /// What it stands for.
    pub fn world(self) -> &'static World {
        use escarp_assets::{ALPINE, DESERT, ISLAND, RELIEF};
        static WORLDS: LazyLock<[World; 4]> = LazyLock::new(|| {
            [ALPINE, DESERT, ISLAND, RELIEF]
                .map(|text| World::parse(text, "preset".as_ref()).expect("presets are tested"))
        });
        &WORLDS[self as usize]
    }
}

/// The height of the water. In TOML, metres, `"auto"`, `"none"` or a percentage such as `"15%"`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "NumberOrWord", into = "NumberOrWord")]
pub enum WaterLevel {
    /// Sea level, if the map seems to have a sea.
    Auto,
    /// No water.
    None,
    /// This height, before exaggeration.
    Metres(f32),
    /// This far from the map's lowest point to its highest.
    Percent(f32),
}

impl FromStr for WaterLevel {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let level = match (text, text.strip_suffix('%')) {
            ("auto", _) => Ok(Self::Auto),
            ("none", _) => Ok(Self::None),
            (_, Some(percent)) => percent.trim().parse().map(Self::Percent),
            (_, None) => text.parse().map(Self::Metres),
        };
        level.map_err(|_| "expected metres, auto, none, or a percentage such as 15%")
    }
}

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "expected metres, \"auto\", \"none\", or a percentage such as \"15%\"")]
enum NumberOrWord {
    Number(f32),
    Word(String),
}

impl TryFrom<NumberOrWord> for WaterLevel {
    type Error = &'static str;

    fn try_from(written: NumberOrWord) -> Result<Self, Self::Error> {
        match written {
            NumberOrWord::Number(metres) => Ok(Self::Metres(metres)),
            NumberOrWord::Word(word) => word.parse(),
        }
    }
}

impl From<WaterLevel> for NumberOrWord {
    fn from(level: WaterLevel) -> Self {
        match level {
            WaterLevel::Auto => Self::Word("auto".into()),
            WaterLevel::None => Self::Word("none".into()),
            WaterLevel::Metres(metres) => Self::Number(metres),
            WaterLevel::Percent(percent) => Self::Word(format!("{percent}%")),
        }
    }
}

/// A generated landscape. The default is the built-in one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case", deny_unknown_fields)]
pub struct LandscapeSection {
    /// Each gives another landscape, which is the same on every machine.
    pub seed: u64,
    /// Samples along a side. One that is too large for the memory budget is made on demand.
    pub size: u32,
    /// Metres between samples.
    pub cell_size: f64,
    /// Whether the sea goes all round it.
    pub island: bool,
}

impl LandscapeSection {
    pub(super) const LARGEST: u32 = 1_048_577;
}

impl Default for LandscapeSection {
    fn default() -> Self {
        Self { seed: 7, size: 2049, cell_size: 8.0, island: false }
    }
}

/// Where the sun is. If any of these is given, none comes from the preset.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SunSection {
    /// The hour of the day, from 0 to 24. In TOML, also a time such as `"16:30"`.
    #[serde(default, deserialize_with = "hour_or_time")]
    pub time: Option<f32>,
    /// Degrees north of the equator, which with the day gives the sun's path.
    pub latitude: Option<f32>,
    /// The day of the year, from 1 to 366. By default, one in late spring.
    pub day: Option<u16>,
    /// Degrees clockwise from north, in place of the time's.
    pub azimuth: Option<f32>,
    /// Degrees above the horizon, in place of the time's.
    pub elevation: Option<f32>,
    /// Whether there is no sun and no moon, whatever the rest say.
    pub off: Option<bool>,
}

impl SunSection {
    /// The same place and day, at another `time`.
    #[doc(hidden)]
    pub fn at(self, time: f32) -> Self {
        Self { time: Some(time), latitude: self.latitude, day: self.day, ..Self::default() }
    }

    /// The hour that `16.5`, `16:30` or `16:30:00` stands for.
    #[doc(hidden)]
    pub fn hour(text: &str) -> Option<f32> {
        let mut parts = text.splitn(3, ':').map(|part| part.trim().parse::<f32>().ok());
        let hours = parts.next()??;
        let mut sixtieths = || parts.next().unwrap_or(Some(0.0)).filter(|count| (0.0..60.0).contains(count));
        let hour = hours + sixtieths()? / 60.0 + sixtieths()? / 3600.0;
        (hours.is_sign_positive() && hour <= 24.0).then_some(hour)
    }
}

fn hour_or_time<'de, D: Deserializer<'de>>(written: D) -> Result<Option<f32>, D::Error> {
    let Some(value) = Option::<toml::Value>::deserialize(written)? else { return Ok(None) };
    let hour = match value {
        toml::Value::String(text) => SunSection::hour(&text),
        toml::Value::Datetime(time) => SunSection::hour(&time.to_string()),
        number => number.try_into().ok(),
    };
    hour.map(Some).ok_or_else(|| D::Error::custom("expected an hour from 0 to 24, or a time of day"))
}

/// The air and the clouds. Each is the field of [`Look`](crate::Look) with its name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct SkySection {
    /// How hazy the air is. 1 is a clear day.
    pub haze: Option<f32>,
    /// The share of the sky under cloud.
    pub clouds: Option<f32>,
    /// Picks other clouds.
    pub cloud_seed: Option<u32>,
    /// Stops brighter than usual for the time of day. By default, it adapts to what is in view.
    pub exposure: Option<f32>,
    /// The speed of the wind, in metres a second.
    pub wind: Option<f32>,
    /// Whether water mirrors the land.
    pub reflections: Option<bool>,
    /// Whether the map's edge is hidden, by land and sea that go on into the haze.
    pub edge_mist: Option<bool>,
}
