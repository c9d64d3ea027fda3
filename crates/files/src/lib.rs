//! Replaces a file whole or not at all, by an atomic rename, and keeps caches to a size.

mod cache;
mod partial;

use std::fs::File;
use std::io::{self, BufWriter};
use std::path::Path;

pub use cache::Cache;
use partial::Partial;
pub use partial::PartialFolder;

/// Writes beside `path`, and renames on success. On failure the partial file is removed, and if the program is
/// killed, a later write to that folder removes it.
pub fn replace<T, E: From<io::Error>>(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<&File>) -> Result<T, E>,
) -> Result<T, E> {
    let partial = Partial::beside(path)?;
    let mut out = BufWriter::with_capacity(1 << 16, partial.file.as_file());
    let written = write(&mut out)?;
    out.into_inner().map_err(io::IntoInnerError::into_error)?.sync_all()?;
    partial.replace_with(partial.file.path())?;
    Ok(written)
}
