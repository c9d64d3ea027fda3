//! Replaces a file whole or not at all, by an atomic rename.

use std::fs::File;
use std::io::{self, BufWriter};
use std::path::Path;

/// Writes beside `path`, and renames on success. On failure the partial file is removed.
pub fn replace<T, E: From<io::Error>>(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<&File>) -> Result<T, E>,
) -> Result<T, E> {
    // Through a link, it is the target that gets replaced.
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    // A plain new file has the usual permissions, where a temporary one would be private.
    let partial = tempfile::Builder::new().prefix(".escarp-").make_in(folder, |path| File::create_new(path))?;
    let mut out = BufWriter::with_capacity(1 << 16, partial.as_file());
    let written = write(&mut out)?;
    out.into_inner().map_err(io::IntoInnerError::into_error)?.sync_all()?;
    if let Ok(old) = path.metadata() {
        partial.as_file().set_permissions(old.permissions())?;
    }
    partial.persist(&path).map_err(|failure| failure.error)?;
    Ok(written)
}
