//! Why a file could not be read or written.

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

use crate::limits::MAX_SIDE;

/// A failure to read or write. It displays as one line that names the file and the cause.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Something is wrong with one file or folder.
    #[error("{}: {problem}", path.display())]
    File {
        /// The file or folder.
        path: PathBuf,
        /// What is wrong with it.
        problem: Problem,
    },
    /// Two files cannot be parts of one map.
    #[error("{} and {} do not fit together: {why}", first.display(), second.display())]
    Mismatch {
        /// One of the files.
        first: PathBuf,
        /// The other.
        second: PathBuf,
        /// How they differ.
        why: String,
    },
    /// The arguments make no sense, whatever the files hold.
    #[error("{0}")]
    Arguments(&'static str),
    /// Resampling would make too many samples.
    #[error(
        "--resample {metres} makes {width}x{height} samples, past the limit of {MAX_SIDE} a side and {limit} in all"
    )]
    TooFine {
        /// The cell that was asked for.
        metres: f64,
        /// Samples from west to east.
        width: u64,
        /// Samples from north to south.
        height: u64,
        /// As in [`Problem::TooLarge`].
        limit: u64,
    },
    /// A picture and a map have different coordinate systems.
    #[error("the picture is in {picture} but the map is in {map}; `open_picture_on` reprojects it")]
    OtherCoordinates {
        /// The picture's coordinate system.
        picture: String,
        /// The map's coordinate system.
        map: String,
    },
}

/// What is wrong with one file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Problem {
    /// The operating system refused.
    #[error("{0}")]
    Io(io::Error),
    /// The file is shorter than its header says.
    #[error("the file is cut off, or its header claims more than it holds")]
    CutOff,
    /// The file breaks its format's rules.
    #[error("{0}")]
    Broken(String),
    /// The file is sound, but of a kind that is not read or written.
    #[error("{0}")]
    Unsupported(String),
    /// The file can be read in more than one way. The message names what settles it.
    #[error("{0}")]
    Ambiguous(String),
    /// Every sample is void.
    #[error("it holds no heights: every sample is void")]
    NoHeights,
    /// The file holds scattered points.
    #[error(
        "this is a point cloud, not a grid; grid it first, as with \
         `pdal translate points.laz dem.tif --writers.gdal.resolution=1 --writers.gdal.output_type=idw`"
    )]
    PointCloud,
    /// The rows do not run east and west.
    #[error("the raster is rotated or sheared; turn it north up first, as with `gdalwarp in.tif out.tif`")]
    Rotated,
    /// The map has too many samples, or more than [`MAX_SIDE`] along a side.
    #[error("{width}x{height} samples is past the limit of {MAX_SIDE} a side and {limit} in all")]
    TooLarge {
        /// Samples from west to east.
        width: u64,
        /// Samples from north to south.
        height: u64,
        /// [`MAX_SAMPLES`](crate::MAX_SAMPLES) if they had to be held at once, else
        /// [`MAX_BANDED_SAMPLES`](crate::MAX_BANDED_SAMPLES).
        limit: u64,
    },
}

impl Problem {
    /// Wraps a decoder's complaint about a file in `format`.
    pub(crate) fn damaged(format: &str, cause: impl Display) -> Self {
        Self::Broken(format!("damaged {format}: {}", cause.to_string().replace('\n', " ").trim()))
    }

    pub(crate) fn in_file(self, path: &Path) -> Error {
        Error::File { path: path.to_owned(), problem: self }
    }
}

impl From<io::Error> for Problem {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::UnexpectedEof { Self::CutOff } else { Self::Io(error) }
    }
}
