//! What had to be guessed about a file.

use std::fmt;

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
    /// The coordinates are in feet, but the heights have no declared unit.
    HeightsInMetres,
    /// A file with no stated byte order is smooth only when read as big-endian.
    BigEndian,
    /// Points with this height were taken as voids.
    VoidMarker(f32),
    /// Tiles named with x and y repeat this many of their neighbours' rows and columns.
    TileOverlap(u32),
    /// Tiles named with x and y match only with y counting northward.
    FlippedY,
    /// Of several zoom levels, only this one was read.
    Zoom(u32),
    /// The files or points do not cover their bounding rectangle.
    Gaps,
    /// The encoding that was given makes the heights span this range, which no ground does.
    UnlikelyHeights([f32; 2]),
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
            Self::HeightsInMetres => {
                f.write_str("the map is in feet, but its heights have no unit: assumed metres; --height-unit sets it")
            }
            Self::BigEndian => f.write_str("the samples are smooth only as big-endian: assumed --big-endian"),
            Self::VoidMarker(value) => write!(f, "assumed that a height of {value} marks a void"),
            Self::TileOverlap(0) => f.write_str("assumed that tiles share no edge row; --tile-overlap sets it"),
            Self::TileOverlap(rows) => write!(f, "assumed that tiles share {rows} edge row; --tile-overlap sets it"),
            Self::FlippedY => f.write_str("the tiles match only with y counting northward: assumed --flip-y"),
            Self::Zoom(zoom) => write!(f, "read only zoom {zoom}, the deepest; name one zoom's folder for another"),
            Self::Gaps => f.write_str("the input leaves gaps in its rectangle: assumed they are voids; see --voids"),
            Self::UnlikelyHeights([low, high]) => write!(
                f,
                "assumed that heights of {low:.0} to {high:.0} m are meant; more likely, the other --encoding is right"
            ),
        }
    }
}
