//! One module per file format. Each reads a header into a raster, and later decodes its rows.

mod cursor;
mod esri;
mod exr;
mod flat;
mod hgt;
mod input;
mod photo;
mod png;
mod prj;
mod raw;
mod text;
pub(crate) mod tiff;
mod web;
mod xyz;

pub(crate) use cursor::Cursor;
pub(crate) use input::{Input, Unpacked, read_headers};
