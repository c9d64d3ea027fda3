//! Heightmaps and pictures in files. Each module imports only those before it in this order:
//!
//! 1. `sample`, `pixels`, `format`, `raster` and `survey` describe what files hold.
//! 2. `source`, `archive` and `find` get at their bytes.
//! 3. `formats` decodes one file, `resample` changes grids, and `mosaic` joins several.
//! 4. `scale` and `repair` make heights of that.
//! 5. `import`, `picture`, `bands` and `export` are what callers use.

mod archive;
mod bands;
mod export;
mod find;
mod format;
mod formats;
mod import;
mod mosaic;
mod picture;
mod pixels;
mod raster;
mod repair;
mod resample;
mod sample;
mod scale;
mod source;
mod survey;

pub use bands::{Band, Bands, open_bands, open_bands_holding};
pub use export::{Export, ExportFormat, save, write_geotiff};
pub use find::files_read;
pub use format::Format;
pub use import::{Found, Import, open, open_bytes, open_if};
pub use picture::{Ground, Picture, open_picture, open_picture_bytes, open_picture_on};
pub use sample::SampleType;
