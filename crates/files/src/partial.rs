//! Files that are still being written, and the removal of those whose writers were killed.
//!
//! A writer keeps its partial file locked, and the system drops the lock when the writer dies. So whoever can take the
//! lock may remove the file, and any folder that goes with it.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use tempfile::NamedTempFile;

const PREFIX: &str = ".escarp-";
const SUFFIX: &str = ".partial";
/// A larger folder is not swept at every write, or filling it with pictures would take quadratic time.
const NAMES_READ_PER_WRITE: usize = 64;

/// A locked file beside its target. Dropping it removes it.
pub struct Partial {
    pub file: NamedTempFile,
    target: PathBuf,
}

impl Partial {
    pub fn beside(target: &Path) -> io::Result<Self> {
        // Through a link, it is what the link leads to that gets replaced.
        let target = target.canonicalize().or_else(|_| std::path::absolute(target))?;
        let folder = target.parent().unwrap_or(&target);
        sweep_if_due(folder);
        let file = tempfile::Builder::new().prefix(PREFIX).suffix(SUFFIX).make_in(folder, create_locked)?;
        Ok(Self { file, target })
    }

    pub fn replace_with(&self, finished: &Path) -> io::Result<()> {
        if let Ok(old) = self.target.metadata() {
            fs::set_permissions(finished, old.permissions())?;
        }
        // Unlike `NamedTempFile::persist`, this replaces a file that is open on Windows too.
        fs::rename(finished, &self.target)
    }
}

/// An empty folder beside a target, for another program to write its replacement in. Dropping it removes it, and if
/// this program is killed, a later write beside it does.
pub struct PartialFolder {
    path: PathBuf,
    lock: Partial,
}

impl PartialFolder {
    /// Makes one in the folder of `target`.
    pub fn beside(target: &Path) -> io::Result<Self> {
        let lock = Partial::beside(target)?;
        let path = folder_of(lock.file.path());
        fs::create_dir(&path)?;
        Ok(Self { path, lock })
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Puts a `finished` file from this folder in the target's place.
    pub fn replace_with(&self, finished: &Path) -> io::Result<()> {
        self.lock.replace_with(finished)
    }
}

impl Drop for PartialFolder {
    fn drop(&mut self) {
        _ = fs::remove_dir_all(&self.path);
    }
}

fn folder_of(partial: &Path) -> PathBuf {
    partial.with_added_extension("d")
}

fn create_locked(path: &Path) -> io::Result<File> {
    // A plain new file has the usual permissions, where a temporary one would be private.
    let file = File::create_new(path)?;
    // Where there are no locks, no sweep can take one either.
    _ = file.lock();
    // A sweep may have come before the lock. This error has `tempfile` try another name.
    if path.exists() { Ok(file) } else { Err(io::ErrorKind::AlreadyExists.into()) }
}

fn sweep_if_due(folder: &Path) {
    static WRITES_UNTIL_DUE: Mutex<BTreeMap<PathBuf, usize>> = Mutex::new(BTreeMap::new());
    let waits = || WRITES_UNTIL_DUE.lock().unwrap_or_else(PoisonError::into_inner);
    let wait = waits().remove(folder);
    let wait = wait.map_or_else(|| sweep(folder) / NAMES_READ_PER_WRITE, |wait| wait - 1);
    if wait > 0 {
        waits().insert(folder.into(), wait);
    }
}

/// Removes what killed writers have left, and says how many names it had to read.
fn sweep(folder: &Path) -> usize {
    let mut names = 0;
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        names += 1;
        let is_partial = entry.file_name().to_str().is_some_and(|it| it.starts_with(PREFIX) && it.ends_with(SUFFIX));
        if is_partial && entry.file_type().is_ok_and(|kind| kind.is_file()) {
            _ = remove_if_abandoned(&entry.path());
        }
    }
    names
}

fn remove_if_abandoned(partial: &Path) -> io::Result<()> {
    // NFS locks only a file that is open for writing.
    let file = File::options().write(true).open(partial)?;
    file.try_lock()?;
    match fs::remove_dir_all(folder_of(partial)) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
        _ => fs::remove_file(partial),
    }
}
