//! What had to be guessed about a file.

use std::fmt;
use std::path::PathBuf;

/// Something that the files left unsaid. It displays as one line that names the option that sets it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Assumption {
    /// The stored values have no unit.
    HeightScale {
        /// The chosen metres per stored unit.
        scale: f64,
        /// The metres from the lowest point to the highest that this gives.
        relief: f64,
    },
    /// The distance between samples is not given, and was taken as this many metres.
    CellSize(f64),
    /// There is no coordinate system, and the coordinates look like longitude and latitude.
    Degrees,
    /// There is no coordinate system, and the coordinates were taken as metres.
    Metres,
    /// The map's projection is not one that is known, and its units were taken as true on the ground.
    TrueToScale,
    /// On the ground, the map's rows and columns are this many degrees from square.
    Sheared(f64),
    /// A coordinate system that is not known was taken to be the same as another with its units.
    SameSystem([String; 2]),
    /// A datum that is not known was taken to be the same as another on its ellipsoid.
    SameDatum([String; 2]),
    /// Coordinates went from one datum to another by one shift for the whole datum, and not by a grid of shifts.
    DatumShift([String; 2]),
    /// An equirectangular projection of an ellipsoid was taken to space its parallels evenly, as on a sphere.
    SphericalEquirectangular,
    /// Files with other cells or coordinates were resampled.
    Resampled {
        /// How many.
        files: usize,
        /// A file on the grid that they were brought to.
        onto: PathBuf,
    },
    /// A picture's bands have no colours, and the first three were taken as red, green and blue.
    BandOrder,
    /// A picture's values use little of their type's range, and these two were taken as none and full.
    Levels([f32; 2]),
    /// The coordinates are in feet, but the heights have no declared unit.
    HeightsInMetres,
    /// A file with no stated byte order is smooth only when read as big-endian.
    BigEndian,
    /// A file with no header was taken to have this width and height, and samples of this many bits.
    RawSize([u32; 2], u32),
    /// A `.hdr` does not say whether its integers have a sign.
    Unsigned,
    /// These columns of a table, counted from 1, were taken for east, north and height.
    Columns([u32; 3]),
    /// Of several bands or channels, the one of this number or name was taken for the heights.
    Band(String),
    /// The files of these names came with the heights, but do not seem to hold any.
    PassedOver(Vec<String>),
    /// Samples of this value were taken as voids.
    VoidMarker(f32),
    /// Tiles repeat this many of their neighbours' rows and columns.
    TileOverlap(u32),
    /// Tiles match only with y counting northward.
    FlippedY,
    /// No seam shows which way the tiles' y counts, but they come with a `tilemapresource.xml`.
    DeclaredTms,
    /// Nothing shows which way the tiles' y counts.
    UnflippedY,
    /// Of several zoom levels, only this one was read.
    Zoom(u32),
    /// The files or points do not cover their bounding rectangle.
    Gaps,
    /// The encoding that was given makes the heights span this range, which no ground does.
    UnlikelyHeights([f32; 2]),
}

impl Assumption {
    /// Adds it to a list, unless it is there already.
    pub(crate) fn add_to(self, assumptions: &mut Vec<Self>) {
        if !assumptions.contains(&self) {
            assumptions.push(self);
        }
    }
}

impl fmt::Display for Assumption {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::HeightScale { scale, relief } => write!(
                f,
                "no height scale in the file: assumed {scale} m per stored unit, for {relief:.0} m of relief; \
                 --height-scale or --height-range sets it"
            ),
            Self::CellSize(cell) => write!(f, "no cell size in the file: assumed {cell} m; --cell-size sets it"),
            Self::Degrees => f.write_str("no coordinate system: assumed degrees; a .prj file or --cell-size sets it"),
            Self::Metres => f.write_str("no coordinate system: assumed metres; a .prj file or --cell-size sets it"),
            Self::TrueToScale => f.write_str("unknown projection: assumed it is true to scale; --cell-size sets it"),
            Self::Sheared(degrees) => write!(
                f,
                "the projection shears this ground by {degrees:.0}°: assumed square cells; gdalwarp to a UTM zone undoes it"
            ),
            Self::SameSystem([one, other]) => {
                write!(f, "cannot compare {one} with {other}: assumed they are one system; a .prj file sets it")
            }
            Self::SameDatum([one, other]) => {
                write!(f, "assumed that {one} and {other} are one datum; TOWGS84 in a .prj file sets a shift")
            }
            Self::DatumShift([from, to]) => write!(
                f,
                "assumed the usual shift from {from} to {to}, which may be metres out; gdalwarp can use a grid of shifts"
            ),
            Self::SphericalEquirectangular => f.write_str(
                "assumed that the equirectangular projection spaces its parallels evenly; gdalwarp to another settles it",
            ),
            Self::Resampled { files, onto } => write!(
                f,
                "the files' grids differ: assumed that of {}, and resampled {files} to it; gdalwarp sets another",
                onto.display()
            ),
            Self::BandOrder => f.write_str(
                "its bands have no colours: assumed red, green and blue come first; gdal_translate -b picks others",
            ),
            Self::Levels([none, full]) => {
                write!(f, "assumed that its values run from {none} to {full}; gdal_translate -ot Byte -scale sets them")
            }
            Self::HeightsInMetres => {
                f.write_str("the map is in feet, but its heights have no unit: assumed metres; --height-unit sets it")
            }
            Self::BigEndian => f.write_str("the samples are smooth only as big-endian: assumed --big-endian"),
            Self::RawSize([width, height], bits) => {
                write!(f, "no size in the file: assumed {width}x{height} samples of {bits} bits; --raw-size sets it")
            }
            Self::Unsigned => f.write_str("no PIXELTYPE in the .hdr: assumed unsigned; PIXELTYPE SIGNEDINT sets it"),
            Self::Columns([x, y, z]) => write!(
                f,
                "assumed that east, north and height are columns {x}, {y} and {z}; --columns {x},{y},{z} sets them"
            ),
            Self::Band(band) => {
                write!(f, "of several bands, assumed that {band} holds the heights; gdal_translate -b picks another")
            }
            Self::PassedOver(names) => {
                let (shown, rest) = names.split_at(names.len().min(4));
                let more = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
                write!(
                    f,
                    "passed over {}{more}: assumed not to hold heights; name a file alone to open it",
                    shown.join(", ")
                )
            }
            Self::VoidMarker(value) => {
                write!(
                    f,
                    "assumed that {value} marks a void; --nodata sets the value, and --nodata none keeps it as a height"
                )
            }
            Self::TileOverlap(0) => f.write_str("assumed that tiles share no edge row; --tile-overlap sets it"),
            Self::TileOverlap(1) => f.write_str("assumed that tiles share 1 edge row; --tile-overlap sets it"),
            Self::TileOverlap(rows) => write!(f, "assumed that tiles share {rows} edge rows; --tile-overlap sets it"),
            Self::FlippedY => f.write_str("the tiles match only with y counting northward: assumed --flip-y"),
            Self::DeclaredTms => {
                f.write_str("the tiles have a tilemapresource.xml, so y counts northward: assumed --flip-y")
            }
            Self::UnflippedY => {
                f.write_str("no seam shows which way the tiles' y counts: assumed southward; --flip-y sets it")
            }
            Self::Zoom(zoom) => write!(f, "read only zoom {zoom}, the deepest; name one zoom's folder for another"),
            Self::Gaps => f.write_str("the input leaves gaps in its rectangle: assumed they are voids; see --voids"),
            Self::UnlikelyHeights([low, high]) => write!(
                f,
                "assumed that heights of {low:.0} to {high:.0} m are meant; more likely, the other --encoding is right"
            ),
        }
    }
}
