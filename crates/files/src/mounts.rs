//! Paths that lead into archives, as mount points do: `archive:/rock.png`, or `pack:/rock.png`.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::archive::plain_name;
use crate::read_at::OnDisk;
use crate::{Archive, LARGEST_FILE, ReadAt, Reader};

/// What paths lead to: one of these archives if they start with its root, and otherwise the disk. A path that starts
/// in an archive never reaches the disk, whatever is joined to it.
///
/// It says where things are and not what they are, so all are equal.
#[derive(Clone, Default)]
pub struct Mounts {
    /// At [`Self::ARCHIVE`].
    pub archive: Option<Arc<dyn Archive>>,
    /// At [`Self::PACK`].
    pub pack: Option<Arc<dyn Archive>>,
}

/// Where in an archive a path leads.
struct Inside<'a> {
    root: &'static str,
    archive: &'a dyn Archive,
    name: String,
}

impl Mounts {
    /// The root of the archive that a world was opened in.
    pub const ARCHIVE: &str = "archive:";
    /// The root of the files in a world's pack.
    pub const PACK: &str = "pack:";

    /// With `archive` mounted, and the path of `name` in it.
    pub fn with_archive(archive: impl Archive + 'static, name: &str) -> (Self, PathBuf) {
        (Self { archive: Some(Arc::new(archive)), pack: None }, Self::path(Self::ARCHIVE, name))
    }

    /// The path of `name` under `root`.
    pub fn path(root: &str, name: &str) -> PathBuf {
        format!("{root}/{}", name.trim_start_matches('/')).into()
    }

    /// Whether `path` starts in an archive.
    pub fn is_mounted(path: &Path) -> bool {
        split(path).is_some()
    }

    /// Whether `path` starts in an archive, and stays in it.
    pub fn is_confined(path: &Path) -> bool {
        split(path).is_some_and(|(_, name)| name.is_ok())
    }

    /// Opens a regular file. It holds no handle, so any number may be open.
    pub fn open(&self, path: &Path) -> io::Result<Arc<dyn ReadAt>> {
        match self.inside(path)? {
            Some(Inside { archive, name, .. }) => archive.open(&name),
            None => Ok(Arc::new(OnDisk::new(path.into())?)),
        }
    }

    /// Opens a file to be read once through, which on disk may be a pipe.
    pub fn stream(&self, path: &Path) -> io::Result<Box<dyn Read>> {
        Ok(if Self::is_mounted(path) { Box::new(Reader::new(self.open(path)?)) } else { Box::new(File::open(path)?) })
    }

    /// The paths of what is directly in `folder`. In an archive, those are only files.
    pub fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        if !Self::is_mounted(folder) {
            return folder.read_dir()?.map(|entry| Ok(entry?.path())).collect();
        }
        Ok(self.walk(folder)?.into_iter().filter(|path| path.parent() == Some(folder)).collect())
    }

    /// The paths of the files within a `folder` of an archive, at any depth and in order. There is at least one.
    pub fn walk(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let Inside { root, archive, name } = self.inside(folder)?.ok_or(io::ErrorKind::InvalidInput)?;
        let real = Self::path(root, &name);
        let spelt = |file: String| Some(folder.join(Self::path(root, &file).strip_prefix(&real).ok()?));
        let mut paths: Vec<_> = archive.list(&name)?.into_iter().filter_map(spelt).collect();
        paths.sort();
        if paths.is_empty() {
            Err(io::Error::new(io::ErrorKind::NotFound, "there is no such folder"))
        } else {
            Ok(paths)
        }
    }

    fn inside(&self, path: &Path) -> io::Result<Option<Inside<'_>>> {
        let Some((root, name)) = split(path) else { return Ok(None) };
        let archive = if root == Self::PACK { &self.pack } else { &self.archive }.as_deref();
        let absent = || io::Error::other(format!("the world has no {}", root.trim_end_matches(':')));
        Ok(Some(Inside { root, archive: archive.ok_or_else(absent)?, name: name? }))
    }
}

fn split(path: &Path) -> Option<(&'static str, io::Result<String>)> {
    let under = |root| Some((root, plain_name(&path.strip_prefix(root).ok()?.to_string_lossy())));
    [Mounts::ARCHIVE, Mounts::PACK].into_iter().find_map(under)
}

/// All of a file, of up to [`LARGEST_FILE`].
pub fn read_whole(file: &dyn ReadAt) -> io::Result<Vec<u8>> {
    match file.size()? {
        size @ ..=LARGEST_FILE => file.read_at(0, size as usize),
        _ => Err(io::Error::new(io::ErrorKind::FileTooLarge, "it is over the limit of 1 GiB")),
    }
}

impl PartialEq for Mounts {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl std::fmt::Debug for Mounts {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Mounts").finish_non_exhaustive()
    }
}
