//! Heightmaps and pictures in files. Each module imports only those before it in this order:
//!
//! 1. `sample`, `pixels`, `markers`, `format`, `raster`, `foreign` and `survey` describe what files hold.
//! 2. `source`, `archive`, `gzip` and `find` get at their bytes.
//! 3. `formats` decodes one file, `resample` changes grids, and `mosaic` joins several.
//! 4. `scale`, `heights` and `repair` make heights of that.
//! 5. `import` and `bands`, which resample for each other, `picture`, `export` and `dependencies` are what callers use.

mod archive;
mod bands;
mod dependencies;
mod export;
mod find;
mod foreign;
mod format;
mod formats;
mod gzip;
mod heights;
mod import;
mod markers;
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
pub use dependencies::files_read;
pub use export::{Export, ExportFormat, is_own_export, save, save_bands, write_geotiff};
pub use format::Format;
pub use import::{Found, Import, open, open_bytes, open_if};
pub use picture::{Canvas, Picture, open_picture, open_picture_bytes, open_picture_on};
pub use sample::SampleType;
