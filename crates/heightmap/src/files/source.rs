//! Reads files alike, whether they are on disk, in memory or in an archive.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufReader, Cursor, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use encoding_rs_io::DecodeReaderBytesBuilder;
use escarp_files::{Mounts, ReadAt};
use flate2::read::MultiGzDecoder;

use crate::files::format::without_gz;
use crate::{Error, Problem};

/// The most that an archive or a gzipped file may hold.
pub(crate) const MAX_UNPACKED_BYTES: u64 = 1 << 33;
/// Room for a VRT of a hundred thousand files.
const MAX_TEXT_BYTES: u64 = 1 << 26;

pub(crate) trait ReadSeek: Read + Seek + Send {}
impl<T: Read + Seek + Send> ReadSeek for T {}
pub(crate) type Reader<'a> = BufReader<Box<dyn ReadSeek + 'a>>;

pub(crate) type MemoryFiles<'a> = BTreeMap<PathBuf, Contents<'a>>;

/// A file that is not on disk.
pub(crate) enum Contents<'a> {
    Ready(Bytes<'a>),
    Packed(Packed<'a>),
}

/// A compressed file, whose contents are kept from when they are read until they are released.
pub(crate) struct Packed<'a> {
    len: u64,
    unpack: Box<dyn Fn() -> Result<Vec<u8>, Problem> + Send + Sync + 'a>,
    unpacked: Mutex<Option<Arc<Vec<u8>>>>,
}

impl<'a> Packed<'a> {
    pub fn new(len: u64, unpack: impl Fn() -> Result<Vec<u8>, Problem> + Send + Sync + 'a) -> Self {
        Self { len, unpack: Box::new(unpack), unpacked: Mutex::default() }
    }

    fn bytes(&self) -> io::Result<Bytes<'a>> {
        let mut unpacked = self.unpacked.lock().unwrap_or_else(PoisonError::into_inner);
        let bytes = unpacked.take().map_or_else(|| (self.unpack)().map(Arc::new), Ok).map_err(io::Error::other)?;
        Ok(Bytes::Shared(Arc::clone(unpacked.insert(bytes))))
    }

    fn release(&self) {
        *self.unpacked.lock().unwrap_or_else(PoisonError::into_inner) = None;
    }
}

impl Contents<'_> {
    fn len(&self) -> u64 {
        match self {
            Self::Ready(bytes) => bytes.as_ref().len() as u64,
            Self::Packed(packed) => packed.len,
        }
    }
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
    place: Place<'a>,
    /// What is read in place of the file, if that is gzipped.
    unpacked: Option<Arc<Packed<'a>>>,
}

/// Where a file and its neighbours are.
#[derive(Clone)]
enum Place<'a> {
    Disk,
    Memory(Arc<MemoryFiles<'a>>),
    /// The file itself stays open, since opening it may mean fetching or unpacking it.
    Archive(Mounts, Arc<dyn ReadAt>),
}

impl<'a> Source<'a> {
    pub fn at(path: PathBuf, mounts: &Mounts) -> Result<Self, Error> {
        let source = if Mounts::is_mounted(&path) { Self::in_archive(&path, mounts) } else { Self::on_disk(&path) };
        source.map_err(|problem| problem.in_file(&path))
    }

    pub fn on_disk(path: &Path) -> Result<Self, Problem> {
        Ok(Self { path: path.into(), len: len_on_disk(path)?, place: Place::Disk, unpacked: None })
    }

    fn in_archive(path: &Path, mounts: &Mounts) -> Result<Self, Problem> {
        let file = open_in_archive(path, mounts)?;
        Ok(Self { path: path.into(), len: file.size()?, place: Place::Archive(mounts.clone(), file), unpacked: None })
    }

    /// A reader with a position of its own, so each thread can have one.
    pub fn reader(&self) -> io::Result<Reader<'a>> {
        Ok(BufReader::with_capacity(self.len.min(1 << 16) as usize, self.open(&self.path)?))
    }

    /// The file's contents as UTF-8.
    pub fn text(&self) -> io::Result<impl Read + '_> {
        self.open(&self.path).map(as_text)
    }

    /// All of a file of XML or the like.
    pub fn whole_text(&self) -> Result<String, Problem> {
        Ok(read_text(self.open(&self.path)?)?)
    }

    /// The text of the file beside this one with the given extension, in lower or upper case.
    pub fn sidecar(&self, extension: &str) -> Result<Option<String>, Problem> {
        let name = without_gz(&self.path);
        let lower = self.text_at(&name.with_extension(extension))?;
        lower.map_or_else(|| self.text_at(&name.with_extension(extension.to_uppercase())), |text| Ok(Some(text)))
    }

    /// Like [`sidecar`](Self::sidecar), for one that adds its extension to this file's.
    pub fn sidecar_after_name(&self, extension: &str) -> Result<Option<String>, Problem> {
        self.text_at(&without_gz(&self.path).with_added_extension(extension))
    }

    /// The text of another file in the same place as this one, if it is there. If this one is gzipped, so may that be.
    pub fn text_at(&self, path: &Path) -> Result<Option<String>, Problem> {
        let text = self.open(path).and_then(read_text).or_else(|error| match error.kind() {
            io::ErrorKind::NotFound if self.unpacked.is_some() => {
                read_text(MultiGzDecoder::new(self.open(&path.with_added_extension("gz"))?))
            }
            _ => Err(error),
        });
        match text {
            Ok(text) => Ok(Some(text)),
            // A name that is too long for the file system cannot be there either.
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::InvalidFilename) => Ok(None),
            Err(error) => {
                Err(Problem::Broken(format!("{:?} beside it: {error}", path.file_name().unwrap_or_default())))
            }
        }
    }

    /// Another file in the same place as this one: on disk, in memory or in the same archive.
    pub fn neighbour(&self, path: PathBuf) -> Result<Self, Problem> {
        match &self.place {
            Place::Disk => Self::on_disk(&path),
            Place::Archive(mounts, _) => Self::in_archive(&path, mounts),
            Place::Memory(files) => {
                let len = files.get(&path).ok_or(io::Error::from(io::ErrorKind::NotFound))?.len();
                Ok(Self { path, len, place: self.place.clone(), unpacked: None })
            }
        }
    }

    /// The `len` bytes that `unpack` makes of this file, under the same name.
    pub fn unpacked_by(self, len: u64, unpack: impl Fn(&Self) -> Result<Vec<u8>, Problem> + Send + Sync + 'a) -> Self {
        let (path, place) = (self.path.clone(), self.place.clone());
        Self { path, len, place, unpacked: Some(Arc::new(Packed::new(len, move || unpack(&self)))) }
    }

    /// Refuses a header that promises more `bytes` than the file could hold at its format's best compression.
    pub fn must_hold(&self, bytes: u64, best_ratio: u64) -> Result<(), Problem> {
        if bytes > self.len.saturating_mul(best_ratio) { Err(Problem::CutOff) } else { Ok(()) }
    }

    /// Frees what was unpacked to read this file, until it is read again.
    pub fn release(&self) {
        self.unpacked.iter().for_each(|packed| packed.release());
        if let Place::Memory(files) = &self.place
            && let Some(Contents::Packed(packed)) = files.get(&self.path)
        {
            packed.release();
        }
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn ReadSeek + 'a>> {
        if let Some(packed) = self.unpacked.as_ref().filter(|_| path == self.path) {
            return Ok(Box::new(Cursor::new(packed.bytes()?)));
        }
        Ok(match &self.place {
            Place::Memory(files) => Box::new(Cursor::new(match files.get(path).ok_or(io::ErrorKind::NotFound)? {
                Contents::Ready(bytes) => bytes.clone(),
                Contents::Packed(packed) => packed.bytes()?,
            })),
            Place::Archive(_, file) if path == self.path => Box::new(escarp_files::Reader::new(file.clone())),
            Place::Archive(mounts, _) => Box::new(escarp_files::Reader::new(open_in_archive(path, mounts)?)),
            Place::Disk => Box::new(File::open(path)?),
        })
    }
}

/// A file in an archive may name another by any path, but the disk is not there for it.
fn open_in_archive(path: &Path, mounts: &Mounts) -> io::Result<Arc<dyn ReadAt>> {
    if Mounts::is_confined(path) { mounts.open(path) } else { Err(escarp_files::no_such_file()) }
}

fn as_text(bytes: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes)
}

fn read_text(file: impl Read) -> io::Result<String> {
    let mut text = Vec::new();
    as_text(file).take(MAX_TEXT_BYTES).read_to_end(&mut text)?;
    Ok(String::from_utf8_lossy(&text).into_owned())
}

fn len_on_disk(path: &Path) -> Result<u64, Problem> {
    let file = fs::metadata(path)?;
    if file.is_file() { Ok(file.len()) } else { Err(Problem::Unsupported("this is not a regular file".into())) }
}

pub(crate) fn in_memory(files: MemoryFiles<'_>) -> Vec<Source<'_>> {
    let files = Arc::new(files);
    let source = |(path, contents): (&PathBuf, &Contents)| Source {
        path: path.clone(),
        len: contents.len(),
        place: Place::Memory(Arc::clone(&files)),
        unpacked: None,
    };
    files.iter().map(source).collect()
}
