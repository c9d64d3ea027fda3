//! ESRI's grids. The ASCII kind and the `.hdr` of the binary kind share one header of keys and values.

mod ascii;
mod binary;
mod header;

pub(crate) use ascii::Body;
pub(super) use ascii::read_header as read_ascii_header;
pub(super) use binary::read_header as read_binary_header;
pub(super) use header::starts_with_header;
