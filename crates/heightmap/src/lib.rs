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

mod archive;
mod assumption;
mod bands;
mod error;
mod export;
mod formats;
mod geo;
mod grid;
mod import;
mod landscape;
mod mosaic;
mod options;
mod picture;
mod raster;
mod repair;
mod sample;
mod scale;
mod source;
mod survey;

pub use assumption::Assumption;
pub use bands::{Band, Bands, open_bands, open_bands_holding};
pub use error::{Error, Problem};
pub use export::{Export, ExportFormat, replace, save, write_geotiff};
pub use formats::Format;
pub use geo::Georeference;
pub use grid::Heightmap;
pub use import::{Found, Import, open, open_bytes, open_if};
pub use landscape::{Landscape, LandscapeError, Roughness};
pub use options::{CellSize, Encoding, HeightUnit, ImportOptions, Voids};
pub use picture::{Picture, open_picture, open_picture_bytes};
pub use raster::{MAX_BANDED_SAMPLES, MAX_SAMPLES, MAX_SIDE};
pub use sample::SampleType;
pub use source::files_read;
