//! Bytes that are read a range at a time.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

/// Bytes that any thread can read at any place.
///
/// It is implemented for a [`File`], for bytes in memory, and for a [`Mutex`] around anything that can [`Read`] and
/// [`Seek`], such as an entry in a game's archive.
pub trait ReadAt: Send + Sync {
    /// The `length` bytes from `offset` on, or as many of them as there are.
    fn read_at(&self, offset: u64, length: usize) -> io::Result<Vec<u8>>;

    /// How many bytes there are. It is asked only after a read, or of a file from an [`Archive`](crate::Archive).
    fn size(&self) -> io::Result<u64>;

    /// How many reads are worth making at once.
    fn concurrency(&self) -> usize {
        std::thread::available_parallelism().map_or(1, |cores| cores.get().min(8))
    }
}

impl ReadAt for File {
    fn read_at(&self, offset: u64, length: usize) -> io::Result<Vec<u8>> {
        read_up_to(FileFrom { file: self, offset }, length)
    }

    fn size(&self) -> io::Result<u64> {
        Ok(self.metadata()?.len())
    }
}

impl<R: Read + Seek + Send> ReadAt for Mutex<R> {
    fn read_at(&self, offset: u64, length: usize) -> io::Result<Vec<u8>> {
        let mut reader = self.lock().unwrap_or_else(PoisonError::into_inner);
        reader.seek(SeekFrom::Start(offset))?;
        read_up_to(&mut *reader, length)
    }

    fn size(&self) -> io::Result<u64> {
        self.lock().unwrap_or_else(PoisonError::into_inner).seek(SeekFrom::End(0))
    }
}

impl ReadAt for Arc<dyn ReadAt> {
    fn read_at(&self, offset: u64, length: usize) -> io::Result<Vec<u8>> {
        (**self).read_at(offset, length)
    }

    fn size(&self) -> io::Result<u64> {
        (**self).size()
    }

    fn concurrency(&self) -> usize {
        (**self).concurrency()
    }
}

/// A file that is opened for each read, so that there may be more of them than a process can keep open.
pub(crate) struct OnDisk(PathBuf);

impl OnDisk {
    /// Refuses a pipe or a device, which might never end.
    pub fn new(path: PathBuf) -> io::Result<Self> {
        if path.metadata()?.is_file() { Ok(Self(path)) } else { Err(io::Error::other("it is not a file")) }
    }
}

impl ReadAt for OnDisk {
    fn read_at(&self, offset: u64, length: usize) -> io::Result<Vec<u8>> {
        File::open(&self.0)?.read_at(offset, length)
    }

    fn size(&self) -> io::Result<u64> {
        Ok(self.0.metadata()?.len())
    }
}

macro_rules! read_bytes_at {
    ($($bytes:ty),*) => {$(
        impl ReadAt for $bytes {
            fn read_at(&self, offset: u64, length: usize) -> io::Result<Vec<u8>> {
                read_up_to(&self[offset.min(self.len() as u64) as usize..], length)
            }

            fn size(&self) -> io::Result<u64> {
                Ok(self.len() as u64)
            }
        }
    )*};
}

read_bytes_at!(Vec<u8>, Arc<[u8]>, &'static [u8]);

/// The next `length` bytes, or as many of them as there are.
pub fn read_up_to(reader: impl Read, length: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(length);
    reader.take(length as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Reads a file without relying on its cursor, which all threads share.
struct FileFrom<'a> {
    file: &'a File,
    offset: u64,
}

impl Read for FileFrom<'_> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        #[cfg(not(any(unix, windows)))]
        let count = self.file.seek(SeekFrom::Start(self.offset)).and_then(|_| self.file.read(bytes))?;
        #[cfg(unix)]
        let count = std::os::unix::fs::FileExt::read_at(self.file, bytes, self.offset)?;
        #[cfg(windows)]
        let count = std::os::windows::fs::FileExt::seek_read(self.file, bytes, self.offset)?;
        self.offset += count as u64;
        Ok(count)
    }
}
