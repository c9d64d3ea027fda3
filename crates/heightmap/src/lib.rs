//! Reads, writes and generates height grids, in metres.
//!
//! ```no_run
//! use escarp_heightmap::{ImportOptions, open, save};
//!
//! let import = open(&["N42E001.hgt", "N41E001.hgt.zip"], &ImportOptions::default())?;
//! for assumption in &import.assumptions {
//!     println!("{assumption}");
//! }
//! save("pyrenees.tif", &import.map, import.georeference.as_ref())?;
//! # Ok::<(), escarp_heightmap::Error>(())
//! ```

// Only the readers and writers of files use all of `geo` and `error`.
#![cfg_attr(not(feature = "import"), allow(dead_code, unused_imports))]

mod assumption;
mod error;
#[cfg(feature = "import")]
mod files;
mod geo;
mod grid;
mod import_scale;
mod landscape;
mod limits;
mod options;
mod picture_use;

pub use assumption::Assumption;
pub use error::{Error, Problem};
#[cfg(feature = "import")]
pub use files::*;
pub use geo::Georeference;
pub use grid::Heightmap;
pub use import_scale::ImportScale;
pub use landscape::{Landscape, LandscapeError, Roughness};
pub use limits::{MAX_BANDED_SAMPLES, MAX_SAMPLES, MAX_SIDE};
pub use options::{CellSize, Encoding, HeightUnit, ImportOptions, Nodata, Voids};
pub use picture_use::PictureUse;
