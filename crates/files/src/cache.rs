//! A folder of files that can be made again, kept to a size by removing the least recently used.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// The files in a folder that are named by a key and one extension. No others are counted or touched.
#[derive(Clone, Copy, Debug)]
pub struct Cache<'a> {
    /// Where they are.
    pub folder: &'a Path,
    /// How their names end.
    pub extension: &'a str,
    /// The most that they take once trimmed, unless the one in use is larger alone.
    pub most_bytes: u64,
}

impl Cache<'_> {
    /// The path for `key`. Any file there becomes the most recently used.
    pub fn use_file(&self, key: u64) -> PathBuf {
        let path = self.path(key);
        // Many systems keep no time of access, so the time of change stands for it.
        _ = File::options().write(true).open(&path).and_then(|file| file.set_modified(SystemTime::now()));
        path
    }

    /// Removes the least recently used files until the rest fit, but never that of `key`.
    pub fn trim_around(&self, key: u64) {
        let (kept, entries) = (self.path(key), self.folder.read_dir().into_iter().flatten().flatten());
        let own = entries.map(|entry| entry.path()).filter(|path| self.holds(path));
        let mut files: Vec<_> = own.filter_map(|path| Some((path.metadata().ok()?, path))).collect();
        files.sort_by_key(|(file, path)| Reverse((*path == kept, file.modified().ok())));
        let mut bytes = 0;
        for (file, path) in files {
            bytes += file.len();
            if bytes > self.most_bytes && path != kept {
                _ = fs::remove_file(path);
            }
        }
    }

    fn path(&self, key: u64) -> PathBuf {
        self.folder.join(format!("{key:016x}.{}", self.extension))
    }

    fn holds(&self, path: &Path) -> bool {
        let key = path.file_stem().and_then(|stem| u64::from_str_radix(stem.to_str()?, 16).ok());
        key.is_some_and(|key| self.path(key) == path)
    }
}
