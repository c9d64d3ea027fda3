//! Finds the files behind the user's input, on disk, in memory or in a zip archive, and reads them alike.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufReader, Cursor, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use encoding_rs_io::DecodeReaderBytesBuilder;
use rayon::prelude::*;
use walkdir::WalkDir;

use crate::formats::{self, DEFLATE_RATIO};
use crate::{Error, Problem};

/// Extensions of files that describe the raster beside them.
const SIDECARS: [&str; 10] = ["hdr", "prj", "wld", "tfw", "pgw", "jgw", "blw", "stx", "xml", "ovr"];
const MAX_SIDECAR_BYTES: u64 = 1 << 20;
const MAX_UNZIPPED_BYTES: u64 = 1 << 33;

pub(crate) trait ReadSeek: Read + Seek + Send {}
impl<T: Read + Seek + Send> ReadSeek for T {}
pub(crate) type Reader<'a> = BufReader<Box<dyn ReadSeek + 'a>>;

type MemoryFiles<'a> = BTreeMap<PathBuf, Cow<'a, [u8]>>;

/// One input file. It holds no handle, so a set may have more files than a process can keep open.
pub(crate) struct Source<'a> {
    pub path: PathBuf,
    pub len: u64,
    /// The file and its neighbours, unless they are on disk.
    memory: Option<Arc<MemoryFiles<'a>>>,
}

impl Source<'_> {
    /// A reader with a position of its own, so each thread can have one.
    pub fn reader(&self) -> io::Result<Reader<'_>> {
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

    fn open(&self, path: &Path) -> io::Result<Box<dyn ReadSeek + '_>> {
        Ok(match &self.memory {
            Some(files) => Box::new(Cursor::new(&**files.get(path).ok_or(io::ErrorKind::NotFound)?)),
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

/// The rasters among named `files`.
pub(crate) fn from_memory<'a>(files: &'a [(impl AsRef<Path>, impl AsRef<[u8]>)]) -> Result<Vec<Source<'a>>, Error> {
    let named: MemoryFiles = files.iter().map(|(name, bytes)| (name.as_ref().into(), bytes.as_ref().into())).collect();
    if named.len() < files.len() {
        return Err(Error::Arguments("two of the files have the same name"));
    }
    rasters(in_memory(named))
}

fn in_memory(files: MemoryFiles<'_>) -> Vec<Source<'_>> {
    let files = Arc::new(files);
    let memory = || Some(Arc::clone(&files));
    files.iter().map(|(path, bytes)| Source { path: path.clone(), len: bytes.len() as u64, memory: memory() }).collect()
}

/// Opens archives, and drops the sidecars that a shell's `*` brings along. Sorted, so order never matters.
fn rasters(mut sources: Vec<Source<'_>>) -> Result<Vec<Source<'_>>, Error> {
    let first = sources.first().ok_or(Error::Arguments("no input file was given"))?.path.clone();
    sources.retain(|source| !is_sidecar(&source.path));
    if sources.is_empty() {
        return Err(Problem::Unsupported("this only describes a raster; open the one beside it".into()).in_file(&first));
    }
    let (archives, mut sources): (Vec<_>, Vec<_>) = sources.into_iter().partition(|it| extension(&it.path) == "zip");
    let unzipped = archives.par_iter().map(|archive| unzip(archive).map_err(|problem| problem.in_file(&archive.path)));
    for files in unzipped.collect::<Vec<_>>() {
        sources.extend(files?);
    }
    sources.sort_by(|a, b| a.path.cmp(&b.path));
    sources.dedup_by(|a, b| a.path == b.path);
    Ok(sources)
}

fn is_sidecar(path: &Path) -> bool {
    SIDECARS.contains(&extension(path).as_str())
}

/// Such as the `._name.tif` that macOS leaves beside `name.tif`.
fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

fn rasters_in_folder(folder: &Path) -> Result<Vec<PathBuf>, Problem> {
    let entries = WalkDir::new(folder).min_depth(1).into_iter().filter_entry(|entry| !is_hidden(entry.path()));
    let paths: Vec<_> = entries.map(|entry| Ok(entry?.into_path())).collect::<io::Result<_>>()?;
    let is_input = |path: &PathBuf| (formats::has_raster_extension(path) || extension(path) == "zip") && !path.is_dir();
    let (files, others): (Vec<_>, Vec<_>) = paths.into_iter().partition(is_input);
    if files.is_empty() { Err(no_raster_among(&others)) } else { Ok(files) }
}

fn no_raster_among(paths: &[PathBuf]) -> Problem {
    if paths.iter().any(|path| formats::has_point_cloud_extension(path)) {
        return Problem::PointCloud;
    }
    Problem::Unsupported("it holds no heightmap in a known format".into())
}

fn unzip(source: &Source) -> Result<Vec<Source<'static>>, Problem> {
    let damaged = |error: &dyn std::error::Error| Problem::damaged("zip archive", error);
    let mut archive = zip::ZipArchive::new(source.reader()?).map_err(|error| damaged(&error))?;
    let (mut files, mut others, mut total) = (MemoryFiles::new(), Vec::new(), 0u64);
    for index in 0..archive.len() {
        let mut entry = archive.by_index(index).map_err(|error| damaged(&error))?;
        let Some(name) = entry.enclosed_name() else { continue };
        if is_hidden(&name) || !(formats::has_raster_extension(&name) || is_sidecar(&name)) {
            others.push(name);
            continue;
        }
        total = total.saturating_add(entry.size());
        source.must_hold(total, DEFLATE_RATIO)?;
        if total > MAX_UNZIPPED_BYTES {
            return Err(Problem::Unsupported("the archive holds more than 8 GiB; unzip it first".into()));
        }
        let mut bytes = crate::raster::zeroed(entry.size() as usize)?;
        // The checksum is only compared on reading past the end.
        entry.read_exact(&mut bytes).and_then(|()| entry.read(&mut [0])).map_err(|error| damaged(&error))?;
        files.insert(source.path.join(name), bytes.into());
    }
    let mut sources = in_memory(files);
    sources.retain(|source| !is_sidecar(&source.path));
    if sources.is_empty() { Err(no_raster_among(&others)) } else { Ok(sources) }
}
