//! Finds and reads the files that a model names.

use std::cell::RefCell;
use std::io;
use std::path::{Component, Path, PathBuf};

use escarp_files::{Mounts, ReadAt};

use super::quoted;
use crate::Flaw;
use crate::error::at_most;

pub(super) const LARGEST_FILE: usize = escarp_files::LARGEST_FILE as usize;

pub(super) fn read(file: &dyn ReadAt) -> Result<Vec<u8>, Flaw> {
    let length = file.size()?.try_into().unwrap_or(usize::MAX);
    at_most(length, LARGEST_FILE, "bytes")?;
    Ok(file.read_at(0, length)?)
}

/// The folder that a model is in.
pub(super) struct Folder<'a> {
    mounts: &'a Mounts,
    path: &'a Path,
    /// The files that have been read from it.
    pub fetched: RefCell<Vec<PathBuf>>,
}

impl<'a> Folder<'a> {
    pub fn new(mounts: &'a Mounts, path: &'a Path) -> Self {
        Self { mounts, path, fetched: RefCell::default() }
    }

    /// The data in a URI, or in the file that it names.
    pub fn fetch(&self, uri: &str) -> Result<Vec<u8>, Flaw> {
        let failed = |cause: String| Flaw::Resource { name: quoted(uri), cause };
        match data_url::DataUrl::process(uri) {
            Ok(data) => data.decode_to_vec().map(|(bytes, _)| bytes).map_err(|error| failed(error.to_string())),
            Err(_) => self.read_named(uri).map_err(|flaw| failed(flaw.to_string())),
        }
    }

    fn read_named(&self, uri: &str) -> Result<Vec<u8>, Flaw> {
        let spellings = spellings(uri)?;
        let as_written = spellings.iter().map(|file| self.path.join(file));
        let mut missing = None;
        for path in as_written.chain(spellings.iter().filter_map(|file| self.in_any_case(file.as_ref()))) {
            match self.mounts.open(&path) {
                Ok(file) => return read(&file).inspect(|_| self.fetched.borrow_mut().push(path)),
                Err(error) if error.kind() == io::ErrorKind::NotFound => missing = Some(error),
                Err(error) => return Err(error.into()),
            }
        }
        Err(missing.unwrap_or_else(escarp_files::no_such_file).into())
    }

    /// The `file` within it, as a file system that ignores case would find it.
    fn in_any_case(&self, file: &Path) -> Option<PathBuf> {
        if !Mounts::is_mounted(self.path) {
            return on_disk_in_any_case(self.path, file);
        }
        let file = PathBuf::from_iter(file.components().filter(|part| *part != Component::CurDir));
        let around = if file.starts_with("..") { self.path.join("..") } else { self.path.into() };
        let wanted = self.path.join(file);
        let is_alike = |path: &PathBuf| {
            path.iter().count() == wanted.iter().count()
                && path.iter().zip(&wanted).all(|(a, b)| a.eq_ignore_ascii_case(b))
        };
        self.mounts.walk(&around).ok()?.into_iter().find(is_alike)
    }
}

/// Exporters write URIs with and without escapes, and those on Windows write its paths.
fn spellings(uri: &str) -> Result<[String; 2], Flaw> {
    if uri.starts_with("http://") || uri.starts_with("https://") {
        return Err(Flaw::Value("a model's files are not downloaded; save it beside the model, and name it there"));
    }
    let decoded = percent_encoding::percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
    let spellings = match name_on_drive(&decoded) {
        Some(name) => [name.into(), format!("textures/{name}")],
        None => [decoded, uri.replace('\\', "/")],
    };
    if !spellings.iter().all(|file| is_nearby(file.as_ref())) {
        return Err(Flaw::Value("a model may name files only in its own folder, or in those beside it"));
    }
    Ok(spellings)
}

/// The file's name, in a path such as `C:/Users/…` that means something only on its author's machine.
fn name_on_drive(path: &str) -> Option<&str> {
    let is_on_drive = matches!(path.trim_start_matches("file:///").as_bytes(), [_, b':', b'/', ..]);
    path.rsplit('/').next().filter(|_| is_on_drive)
}

/// A model from a stranger must not reach all over the disk, but `../textures` is how many are laid out.
fn is_nearby(file: &Path) -> bool {
    let file = file.strip_prefix(".").unwrap_or(file);
    let inside = file.strip_prefix("..").unwrap_or(file);
    inside.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}

fn on_disk_in_any_case(folder: &Path, file: &Path) -> Option<PathBuf> {
    file.iter().try_fold(Path::new(".").join(folder), |folder, name| {
        Some(folder.join(name)).filter(|exact| exact.exists()).or_else(|| {
            let entries = folder.read_dir().ok()?.flatten();
            entries.filter(|entry| entry.file_name().eq_ignore_ascii_case(name)).map(|entry| entry.path()).min()
        })
    })
}
