//! Reads files alike, whether they are on disk, in memory or in an archive.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufReader, Cursor, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::{Error, Problem};

const MAX_SIDECAR_BYTES: u64 = 1 << 20;

pub(crate) trait ReadSeek: Read + Seek + Send {}
impl<T: Read + Seek + Send> ReadSeek for T {}
pub(crate) type Reader<'a> = BufReader<Box<dyn ReadSeek + 'a>>;

pub(crate) type MemoryFiles<'a> = BTreeMap<PathBuf, Contents<'a>>;

/// A file that is not on disk.
pub(crate) enum Contents<'a> {
    Ready(Bytes<'a>),
    Packed(Box<dyn Packed + 'a>),
}

/// A large file in an archive.
pub(crate) trait Packed: Send + Sync {
    fn bytes(&self) -> u64;
    /// The contents, which are kept until [`release`](Self::release).
    fn unpack(&self) -> io::Result<Arc<Vec<u8>>>;
    fn release(&self);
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
    pub fn on_disk(path: PathBuf) -> Result<Self, Error> {
        match fs::metadata(&path) {
            Ok(file) if file.is_file() => Ok(Self { len: file.len(), path, memory: None }),
            Ok(_) => Err(Problem::Unsupported("this is not a regular file".into()).in_file(&path)),
            Err(error) => Err(Problem::from(error).in_file(&path)),
        }
    }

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

pub(crate) fn in_memory(files: MemoryFiles<'_>) -> Vec<Source<'_>> {
    let files = Arc::new(files);
    let memory = || Some(Arc::clone(&files));
    let len = |contents: &Contents| match contents {
        Contents::Ready(bytes) => bytes.as_ref().len() as u64,
        Contents::Packed(packed) => packed.bytes(),
    };
    files.iter().map(|(path, contents)| Source { path: path.clone(), len: len(contents), memory: memory() }).collect()
}
