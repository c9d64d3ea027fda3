//! A folder on disk, as an archive.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use super::{Archive, plain_name};
use crate::ReadAt;
use crate::read_at::OnDisk;

/// An [`Archive`] of the files in a folder. Nothing outside it can be read, even through a link.
#[derive(Clone, Debug)]
pub struct Folder(PathBuf);

impl Folder {
    /// The folder at `path`.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self(std::path::Path::new(".").join(path.into()))
    }

    fn locate(&self, name: &str) -> io::Result<PathBuf> {
        let real = self.0.join(plain_name(name)?).canonicalize()?;
        match real.starts_with(self.0.canonicalize()?) {
            true => Ok(real),
            false => Err(io::Error::new(io::ErrorKind::InvalidInput, "it leads out of the folder")),
        }
    }
}

impl Archive for Folder {
    fn open(&self, name: &str) -> io::Result<Arc<dyn ReadAt>> {
        Ok(Arc::new(OnDisk::new(self.locate(name)?)?))
    }

    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        let (mut names, mut unread) = (Vec::new(), vec![plain_name(folder)?]);
        while let Some(folder) = unread.pop() {
            for entry in self.locate(&folder)?.read_dir()? {
                let entry = entry?;
                let Some(own) = entry.file_name().into_string().ok().filter(|it| !it.contains('\\')) else { continue };
                let name = if folder.is_empty() { own } else { format!("{folder}/{own}") };
                // A link to a folder is not followed, so no walk can go round in a circle.
                if entry.file_type()?.is_dir() { &mut unread } else { &mut names }.push(name);
            }
        }
        Ok(names)
    }
}
