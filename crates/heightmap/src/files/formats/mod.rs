//! One module per file format. Each reads a header into a raster, and later decodes its rows.

mod cursor;
mod esri;
mod exr;
mod extras;
mod flat;
mod hgt;
mod input;
mod mask;
mod pam;
mod photo;
mod png;
mod prj;
mod raw;
mod stride;
mod text;
pub(crate) mod tiff;
pub(crate) mod vrt;
pub(crate) mod web;
mod webp;
mod xyz;

pub(crate) use cursor::Cursor;
pub(crate) use input::{Input, Unpacked, read_headers};
