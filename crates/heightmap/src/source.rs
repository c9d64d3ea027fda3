//! Finds the files behind the user's input, on disk, in memory or in a zip archive, and reads them alike.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufReader, Cursor, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use encoding_rs_io::DecodeReaderBytesBuilder;
use rayon::prelude::*;
use walkdir::WalkDir;

use crate::archive::{Packed, unzip};
use crate::{Error, Problem, formats};

/// Extensions of files that describe the raster beside them.
const SIDECARS: [&str; 10] = ["hdr", "prj", "wld", "tfw", "pgw", "jgw", "blw", "stx", "xml", "ovr"];
const MAX_SIDECAR_BYTES: u64 = 1 << 20;

pub(crate) trait ReadSeek: Read + Seek + Send {}
impl<T: Read + Seek + Send> ReadSeek for T {}
pub(crate) type Reader<'a> = BufReader<Box<dyn ReadSeek + 'a>>;

pub(crate) type MemoryFiles<'a> = BTreeMap<PathBuf, Contents<'a>>;

/// A file that is not on disk.
pub(crate) enum Contents<'a> {
    Ready(Bytes<'a>),
    Packed(Packed<'a>),
}

#[derive(Clone)]
pub(crate) enum Bytes<'a> {
    Borrowed(&'a [u8]),
    Shared(Arc<Vec<u8>>),
}

impl AsRef<[u8]> for Bytes<'_> {
    fn as_ref(&self) -> &[u8] {
        match self {
            Self::Borrowed(bytes) => bytes,
            Self::Shared(bytes) => bytes,
        }
    }
}

/// One input file. It holds no handle, so a set may have more files than a process can keep open.
pub(crate) struct Source<'a> {
    pub path: PathBuf,
    pub len: u64,
    /// The file and its neighbours, unless they are on disk.
    memory: Option<Arc<MemoryFiles<'a>>>,
}

impl<'a> Source<'a> {
    /// A reader with a position of its own, so each thread can have one.
    pub fn reader(&self) -> io::Result<Reader<'a>> {
        Ok(BufReader::with_capacity(self.len.min(1 << 16) as usize, self.open(&self.path)?))
    }

    /// The file's contents as UTF-8.
    pub fn text(&self) -> io::Result<impl Read + '_> {
        self.open(&self.path).map(as_text)
    }

    /// The text of the file beside this one with the given extension, in lower or upper case.
    pub fn sidecar(&self, extension: &str) -> Result<Option<String>, Problem> {
        for spelling in [extension.to_owned(), extension.to_uppercase()] {
            let mut text = Vec::new();
            let path = self.path.with_extension(spelling);
            match self.open(&path).and_then(|file| as_text(file).take(MAX_SIDECAR_BYTES).read_to_end(&mut text)) {
                Ok(_) => return Ok(Some(String::from_utf8_lossy(&text).into_owned())),
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                Err(error) => return Err(io::Error::new(error.kind(), format!("its .{extension}: {error}")).into()),
            }
        }
        Ok(None)
    }

    /// Refuses a header that promises more `bytes` than the file could hold at its format's best compression.
    pub fn must_hold(&self, bytes: u64, best_ratio: u64) -> Result<(), Problem> {
        if bytes > self.len.saturating_mul(best_ratio) { Err(Problem::CutOff) } else { Ok(()) }
    }

    /// Frees what was unpacked to read this file, until it is read again.
    pub fn release(&self) {
        if let Some(Contents::Packed(packed)) = self.memory.as_ref().and_then(|files| files.get(&self.path)) {
            packed.release();
        }
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn ReadSeek + 'a>> {
        Ok(match &self.memory {
            Some(files) => Box::new(Cursor::new(match files.get(path).ok_or(io::ErrorKind::NotFound)? {
                Contents::Ready(bytes) => bytes.clone(),
                Contents::Packed(packed) => Bytes::Shared(packed.unpack()?),
            })),
            None => Box::new(File::open(path)?),
        })
    }
}

fn as_text(bytes: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes)
}

/// The extension in lower case, or nothing.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The rasters among `paths` and in the folders among them.
pub(crate) fn from_disk(paths: &[impl AsRef<Path>]) -> Result<Vec<Source<'static>>, Error> {
    let mut files = Vec::new();
    for path in paths.iter().map(AsRef::as_ref) {
        if path.is_dir() {
            files.extend(rasters_in_folder(path).map_err(|problem| problem.in_file(path))?);
        } else {
            files.push(path.to_owned());
        }
    }
    let sources = files.into_iter().map(|path| match fs::metadata(&path) {
        Ok(file) if file.is_file() => Ok(Source { len: file.len(), path, memory: None }),
        Ok(_) => Err(Problem::Unsupported("this is not a regular file".into()).in_file(&path)),
        Err(error) => Err(Problem::from(error).in_file(&path)),
    });
    rasters(sources.collect::<Result<_, _>>()?)
}

/// The files whose contents decide what opening a file or folder gives: its rasters, and those that describe them.
pub fn files_read(path: &Path) -> Vec<PathBuf> {
    let mut rasters = if path.is_dir() { rasters_in_folder(path).unwrap_or_default() } else { vec![path.into()] };
    rasters.sort();
    let extensions = SIDECARS.into_iter().flat_map(|extension| [extension.into(), extension.to_uppercase()]);
    let beside = |raster: &PathBuf| {
        let names =
            extensions.clone().flat_map(|it: String| [raster.with_extension(&it), raster.with_added_extension(&it)]);
        names.filter(|sidecar| sidecar.exists()).chain([raster.clone()]).collect::<Vec<_>>()
    };
    rasters.iter().flat_map(beside).collect()
}

/// The rasters among named `files`.
pub(crate) fn from_memory<'a>(files: &'a [(impl AsRef<Path>, impl AsRef<[u8]>)]) -> Result<Vec<Source<'a>>, Error> {
    let named: MemoryFiles = files
        .iter()
        .map(|(name, bytes)| (name.as_ref().into(), Contents::Ready(Bytes::Borrowed(bytes.as_ref()))))
        .collect();
    if named.len() < files.len() {
        return Err(Error::Arguments("two of the files have the same name"));
    }
    rasters(in_memory(named))
}

pub(crate) fn in_memory(files: MemoryFiles<'_>) -> Vec<Source<'_>> {
    let files = Arc::new(files);
    let memory = || Some(Arc::clone(&files));
    let len = |contents: &Contents| match contents {
        Contents::Ready(bytes) => bytes.as_ref().len() as u64,
        Contents::Packed(packed) => packed.len,
    };
    files.iter().map(|(path, contents)| Source { path: path.clone(), len: len(contents), memory: memory() }).collect()
}

/// Opens archives, and drops the sidecars that a shell's `*` brings along. Sorted, so order never matters.
fn rasters(mut sources: Vec<Source<'_>>) -> Result<Vec<Source<'_>>, Error> {
    let first = sources.first().ok_or(Error::Arguments("no input file was given"))?.path.clone();
    sources.retain(|source| !is_sidecar(&source.path));
    if sources.is_empty() {
        return Err(Problem::Unsupported("this only describes a raster; open the one beside it".into()).in_file(&first));
    }
    let (archives, mut sources): (Vec<_>, Vec<_>) = sources.into_iter().partition(|it| extension(&it.path) == "zip");
    let unzipped = archives
        .into_par_iter()
        .map(Arc::new)
        .map(|archive| unzip(&archive).map_err(|problem| problem.in_file(&archive.path)));
    for files in unzipped.collect::<Vec<_>>() {
        sources.extend(files?);
    }
    sources.sort_by(|a, b| a.path.cmp(&b.path));
    sources.dedup_by(|a, b| a.path == b.path);
    Ok(sources)
}

pub(crate) fn is_sidecar(path: &Path) -> bool {
    SIDECARS.contains(&extension(path).as_str())
}

/// Such as the `._name.tif` that macOS leaves beside `name.tif`.
pub(crate) fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

fn rasters_in_folder(folder: &Path) -> Result<Vec<PathBuf>, Problem> {
    let entries = WalkDir::new(folder).min_depth(1).into_iter().filter_entry(|entry| !is_hidden(entry.path()));
    let paths: Vec<_> = entries.map(|entry| Ok(entry?.into_path())).collect::<io::Result<_>>()?;
    let is_input = |path: &PathBuf| (formats::has_raster_extension(path) || extension(path) == "zip") && !path.is_dir();
    let (files, others): (Vec<_>, Vec<_>) = paths.into_iter().partition(is_input);
    if files.is_empty() { Err(no_raster_among(&others)) } else { Ok(files) }
}

pub(crate) fn no_raster_among(paths: &[PathBuf]) -> Problem {
    if paths.iter().any(|path| formats::has_point_cloud_extension(path)) {
        return Problem::PointCloud;
    }
    Problem::Unsupported("it holds no heightmap in a known format".into())
}
