//! What the user can say about a file.

use std::ops::Not;
use std::str::FromStr;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Error;

/// Settles what files leave unsaid, or overrides what they say. The default takes them as they are.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct ImportOptions {
    /// Metres on the ground between samples.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cell_size: Option<CellSize>,
    /// Metres per stored unit, in place of the file's own scale and offset.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub height_scale: Option<f64>,
    /// The heights of the least and greatest value of the sample type; of 0 and 1 for floats.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub height_range: Option<[f64; 2]>,
    /// The unit of the file's heights, or of `height_scale` or `height_range` where one is given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub height_unit: Option<HeightUnit>,
    /// The width and height of a file with no header.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub raw_size: Option<[u32; 2]>,
    /// A file that states no byte order has its most significant byte first.
    #[serde(skip_serializing_if = "Not::not")]
    pub big_endian: bool,
    /// How heights are packed into a colour image.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub encoding: Option<Encoding>,
    /// The columns of a table of points that hold east, north and height, counted from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub columns: Option<[u32; 3]>,
    /// The value that marks voids, in place of the one that the file declares or seems to use.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nodata: Option<Nodata>,
    /// What becomes of voids. By default they are filled, except those that reach the map's edge.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub voids: Option<Voids>,
    /// The y in tiles' names counts from south to north.
    #[serde(skip_serializing_if = "Not::not")]
    pub flip_y: bool,
    /// How many rows and columns neighbouring tiles share. By default, as their edges or their size show.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tile_overlap: Option<u32>,
    /// Gives an 8-bit map's stored values, terraces and all.
    #[serde(skip_serializing_if = "Not::not")]
    pub keep_terraces: bool,
    /// Gives the same ground cells of at most this many metres. Finer ones keep every sample, and curve smoothly
    /// between them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resample: Option<f64>,
    /// Adds natural relief to slopes that `resample` has made finer, of at most this many metres up or down.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub roughen: Option<f64>,
    /// The archives that paths may lead into.
    #[serde(skip)]
    #[doc(hidden)]
    pub mounts: escarp_files::Mounts,
}

#[doc(hidden)]
impl ImportOptions {
    /// Checks the values, without reading a file.
    ///
    /// # Errors
    ///
    /// If one makes no sense. The message names it as a command-line option.
    pub fn check(&self) -> Result<(), Error> {
        let length = |metres: f64| crate::limits::CELLS.contains(&metres);
        let height = |metres: f64| metres.abs() <= 1e9;
        let complaint = if self.cell_size.is_some_and(|cell| !cell.metres().into_iter().all(length)) {
            "--cell-size must be between 0.000001 and 10000000 metres"
        } else if self.height_scale.is_some_and(|scale| scale == 0.0 || !height(scale)) {
            "--height-scale must be a number within ±1e9, other than zero"
        } else if self.height_range.is_some_and(|[min, max]| min == max || !height(min) || !height(max)) {
            "--height-range must be two different numbers within ±1e9"
        } else if self.height_scale.is_some() && self.height_range.is_some() {
            "give --height-scale or --height-range, not both"
        } else if self.encoding.is_some() && self.height_range.is_some() {
            "--encoding gives heights in metres, so --height-range does not apply"
        } else if self.raw_size.is_some_and(|size| size.contains(&0)) {
            "--raw-size cannot be zero"
        } else if self.columns.is_some_and(|[x, y, z]| x.min(y).min(z) == 0 || x == y || y == z || x == z) {
            "--columns must be three different columns, counted from 1"
        } else if self.resample.is_some_and(|metres| !(1e-3..=1e6).contains(&metres)) {
            "--resample must be between 0.001 and 1000000 metres"
        } else if self.roughen.is_some_and(|metres| !(0.0..=1e3).contains(&metres)) {
            "--roughen must be between 0 and 1000 metres"
        } else if self.roughen.is_some() && self.resample.is_none() {
            "--roughen adds relief between a map's own samples, so it needs --resample"
        } else {
            return Ok(());
        };
        Err(Error::Arguments(complaint))
    }
}

/// Metres between samples. Serialises as one number or a pair.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected metres, as one number or as [x, z]")]
pub enum CellSize {
    /// The same both ways.
    Square(f64),
    /// Between columns, and between rows.
    Oblong([f64; 2]),
}

#[doc(hidden)]
impl CellSize {
    /// Metres between columns, and between rows.
    pub fn metres(self) -> [f64; 2] {
        match self {
            Self::Square(side) => [side; 2],
            Self::Oblong(sides) => sides,
        }
    }
}

/// A unit of height.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum HeightUnit {
    /// The metre.
    #[serde(alias = "m", alias = "meters")]
    Metres,
    /// The international foot.
    #[serde(alias = "ft")]
    Feet,
    /// The US survey foot.
    #[serde(alias = "us-ft")]
    UsFeet,
}

#[doc(hidden)]
impl HeightUnit {
    /// The unit's length in metres.
    pub const fn metres(self) -> f64 {
        match self {
            Self::Metres => 1.0,
            Self::Feet => 0.3048,
            Self::UsFeet => 1200.0 / 3937.0,
        }
    }
}

/// A way to pack heights into the red, green and blue of an 8-bit image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Encoding {
    /// Mapbox's: steps of 0.1 m from −10,000 m.
    TerrainRgb,
    /// Mapzen's: steps of 1/256 m from −32,768 m.
    Terrarium,
}

impl Encoding {
    /// The metres in one step, and the height of black.
    pub(crate) fn line(self) -> [f64; 2] {
        match self {
            Self::TerrainRgb => [0.1, -10_000.0],
            Self::Terrarium => [1.0 / 256.0, -32_768.0],
        }
    }

    /// Red, green and blue for a height, as one number.
    pub(crate) fn pack(self, height: f64) -> f64 {
        let [step, floor] = self.line();
        ((height - floor) / step).round()
    }
}

/// Which value marks voids. Serialises as the number, or as `"none"`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Nodata {
    /// Every number is a height.
    None,
    /// This stored value, before any scale. With an [`Encoding`], it is a height in metres.
    Value(f64),
}

impl FromStr for Nodata {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let text = text.trim().replace('−', "-");
        match text.parse() {
            Ok(value) => Ok(Self::marked_by(value)),
            _ if text.eq_ignore_ascii_case("none") => Ok(Self::None),
            _ => Err(Error::Arguments("nodata is a number, such as -9999, or \"none\"")),
        }
    }
}

impl Nodata {
    /// Values that are not finite are always void.
    fn marked_by(value: f64) -> Self {
        if value.is_finite() { Self::Value(value) } else { Self::None }
    }
}

impl Serialize for Nodata {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self::None => serializer.serialize_str("none"),
            Self::Value(value) => serializer.serialize_f64(value),
        }
    }
}

impl<'de> Deserialize<'de> for Nodata {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged, expecting = "nodata is a number, such as -9999, or \"none\"")]
        enum Written {
            Number(f64),
            Word(String),
        }
        match Written::deserialize(deserializer)? {
            Written::Number(value) => Ok(Self::marked_by(value)),
            Written::Word(word) => word.parse().map_err(D::Error::custom),
        }
    }
}

/// What becomes of every void.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Voids {
    /// Filled smoothly from the heights around it.
    Fill,
    /// Left open, as NaN.
    Hole,
}
