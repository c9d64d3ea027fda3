//! Reads files from archives, replaces a file whole or not at all, by an atomic rename, and keeps caches to a size.

mod archive;
mod cache;
mod late;
mod mounts;
mod partial;
mod read_at;
mod reader;

use std::fs::File;
use std::io::{self, BufWriter};
use std::path::Path;

#[cfg(feature = "zip")]
pub use archive::Zip;
pub use archive::{Archive, Folder, LARGEST_FILE, Memory, names_within, no_such_file, plain_name};
pub use cache::Cache;
pub use late::{Arrival, LateReader, Part, ReadLater, Reply};
pub use mounts::{Mounts, read_whole};
use partial::Partial;
pub use partial::PartialFolder;
pub use read_at::{ReadAt, read_up_to};
pub use reader::Reader;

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
