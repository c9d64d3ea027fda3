//! Finds and reads the files that a model names.

use std::io::Read;
use std::path::{Component, Path, PathBuf};

use super::quoted;
use crate::Flaw;
use crate::error::at_most;

pub(super) const LARGEST_FILE: usize = 1 << 30;

pub(super) fn read(path: &Path) -> Result<Vec<u8>, Flaw> {
    // A pipe or a device might never end.
    let file = path.metadata()?;
    if !file.is_file() {
        return Err(Flaw::Value("it is not a file"));
    }
    let length = file.len().try_into().unwrap_or(usize::MAX);
    at_most(length, LARGEST_FILE, "bytes")?;
    let mut bytes = Vec::with_capacity(length);
    std::fs::File::open(path)?.take(LARGEST_FILE as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The data in a URI, or in the file that it names.
pub(super) fn fetch(uri: &str, folder: &Path) -> Result<Vec<u8>, Flaw> {
    let failed = |cause: String| Flaw::Resource { name: quoted(uri), cause };
    match data_url::DataUrl::process(uri) {
        Ok(data) => data.decode_to_vec().map(|(bytes, _)| bytes).map_err(|error| failed(error.to_string())),
        Err(_) => locate(uri, folder).and_then(|path| read(&path)).map_err(|flaw| failed(flaw.to_string())),
    }
}

/// Exporters write URIs with and without escapes, and those on Windows write its paths.
fn locate(uri: &str, folder: &Path) -> Result<PathBuf, Flaw> {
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
    let found = spellings.iter().find_map(|file| in_any_case(folder, file.as_ref()));
    Ok(found.unwrap_or_else(|| folder.join(&spellings[0])))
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

/// The `file` within `folder`, as a file system that ignores case would find it.
fn in_any_case(folder: &Path, file: &Path) -> Option<PathBuf> {
    file.iter().try_fold(Path::new(".").join(folder), |folder, name| {
        Some(folder.join(name)).filter(|exact| exact.exists()).or_else(|| {
            let entries = folder.read_dir().ok()?.flatten();
            entries.filter(|entry| entry.file_name().eq_ignore_ascii_case(name)).map(|entry| entry.path()).min()
        })
    })
}
