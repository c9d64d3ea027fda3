//! Named files, wherever they are kept.

mod folder;
mod memory;
#[cfg(feature = "zip")]
mod zip;

use std::io;
use std::sync::Arc;

pub use self::folder::Folder;
pub use self::memory::Memory;
#[cfg(feature = "zip")]
pub use self::zip::Zip;
use crate::ReadAt;

/// The most bytes in a file that is read into memory whole.
pub const LARGEST_FILE: u64 = 1 << 30;

/// Named files, which a world and all that it needs can be loaded from.
///
/// Escarp asks only for names such as `textures/rock.png`: with `/` between their parts, none of which is empty, `.`
/// or `..`, or has a backslash in it.
pub trait Archive: Send + Sync {
    /// The file of that name. If there is none, the error's kind is [`NotFound`](io::ErrorKind::NotFound).
    fn open(&self, name: &str) -> io::Result<Arc<dyn ReadAt>>;

    /// The whole names of the files within `folder`, at any depth. The top folder is `""`.
    ///
    /// Without it, a world can name files but not folders.
    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        _ = folder;
        Err(io::Error::new(io::ErrorKind::Unsupported, "this archive cannot list a folder, so name each file"))
    }
}

impl<A: Archive + ?Sized> Archive for Arc<A> {
    fn open(&self, name: &str) -> io::Result<Arc<dyn ReadAt>> {
        (**self).open(name)
    }

    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        (**self).list(folder)
    }
}

/// The name as an [`Archive`] is asked for it, unless it leads out of the archive.
pub fn plain_name(name: &str) -> io::Result<String> {
    let outside = || io::Error::new(io::ErrorKind::InvalidInput, "it leads out of the archive");
    if name.starts_with(['/', '\\']) {
        return Err(outside());
    }
    let mut parts = Vec::new();
    for part in name.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop().ok_or_else(outside)?,
            _ => parts.push(part),
        }
    }
    Ok(parts.join("/"))
}

/// Those of the `names` that are within `folder`.
pub fn names_within<'a>(folder: &str, names: impl IntoIterator<Item = &'a String>) -> Vec<String> {
    let start = if folder.is_empty() { String::new() } else { format!("{folder}/") };
    names.into_iter().filter(|name| name.starts_with(&start)).cloned().collect()
}

/// What an [`Archive`] says of a name that it lacks.
pub fn no_such_file() -> io::Error {
    io::Error::new(io::ErrorKind::NotFound, "there is no such file")
}
