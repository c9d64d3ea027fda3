//! Zip archives, read in place.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use zip::{CompressionMethod, ZipArchive};

use super::{Archive, LARGEST_FILE, names_within, no_such_file, plain_name};
use crate::{ReadAt, Reader};

/// Any zip may hold this much.
const UNSUSPECTED_BYTES: u64 = 256 << 20;
/// Past that, one that holds more than so many times its own size is taken for a bomb.
const MOST_RATIO: u64 = 100;
/// The end-of-directory record starts so, and with the longest comment takes so many bytes.
const END_SIGNATURE: &[u8] = b"PK\x05\x06";
const END_BYTES: usize = 22 + u16::MAX as usize;

/// An [`Archive`] of the files in a zip.
///
/// A file that is stored as it is, is read a range at a time, so a pack streams. A deflated one is unpacked into memory
/// for as long as it is in use, and may be up to 1 GiB. Links, and names that lead out of the zip, are left out.
pub struct Zip {
    bytes: Arc<dyn ReadAt>,
    directory: ZipArchive<Reader>,
    entries: BTreeMap<String, Entry>,
}

struct Entry {
    index: usize,
    unpacked: Mutex<Weak<Vec<u8>>>,
}

impl Zip {
    /// Reads the directory of a zip in a [`File`](std::fs::File), in memory or in another archive.
    ///
    /// # Errors
    /// If it is damaged, or holds more than 256 MiB and more than 100 times its own size.
    pub fn new(bytes: impl ReadAt + 'static) -> io::Result<Self> {
        let bytes: Arc<dyn ReadAt> = Arc::new(bytes);
        check_end(&bytes)?;
        let directory = ZipArchive::new(Reader::new(bytes.clone()))?;
        let (mut entries, mut held) = (BTreeMap::new(), 0u64);
        for index in 0..directory.len() {
            let entry = directory.by_index_data(index)?;
            held = held.saturating_add(entry.size());
            if let (true, Ok(name)) = (entry.is_file(), plain_name(&entry.name()?)) {
                entries.insert(name, Entry { index, unpacked: Mutex::default() });
            }
        }
        if held > UNSUSPECTED_BYTES.max(bytes.size()?.saturating_mul(MOST_RATIO)) {
            return Err(refusal("the zip unpacks to more than 256 MiB and 100 times its size"));
        }
        Ok(Self { bytes, directory, entries })
    }

    fn unpack(&self, index: usize) -> io::Result<Vec<u8>> {
        let mut directory = self.directory.clone();
        let (file, mut bytes) = (directory.by_index(index)?, Vec::new());
        let size = file.size();
        if size > LARGEST_FILE {
            return Err(refusal("it unpacks to more than 1 GiB; store it in the zip without compression"));
        }
        // Asking for a byte too many has the checksum compared, and shows up a size that is a lie.
        match file.take(size + 1).read_to_end(&mut bytes)? as u64 == size {
            true => Ok(bytes),
            false => Err(refusal("it is not of the size that the zip says")),
        }
    }

    fn in_place(&self, index: usize) -> io::Result<Stored> {
        let mut directory = self.directory.clone();
        let file = directory.by_index_raw(index)?;
        let (size, checksum, end) = (file.size(), file.crc32(), self.bytes.size()?);
        let start = file.data_start().filter(|start| start.checked_add(size).is_some_and(|it| it <= end));
        Ok(Stored { zip: self.bytes.clone(), start: start.ok_or_else(|| refusal("it is cut off"))?, size, checksum })
    }
}

impl Archive for Zip {
    fn open(&self, name: &str) -> io::Result<Arc<dyn ReadAt>> {
        let Entry { index, unpacked } = self.entries.get(name).ok_or_else(no_such_file)?;
        let facts = self.directory.by_index_data(*index)?;
        if facts.compression() == CompressionMethod::Stored && !facts.encrypted() {
            return Ok(Arc::new(self.in_place(*index)?));
        }
        let mut unpacked = unpacked.lock().unwrap_or_else(PoisonError::into_inner);
        let bytes = unpacked.upgrade().map_or_else(|| self.unpack(*index).map(Arc::new), Ok)?;
        *unpacked = Arc::downgrade(&bytes);
        Ok(bytes)
    }

    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        Ok(names_within(folder, self.entries.keys()))
    }
}

impl std::fmt::Debug for Zip {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_set().entries(self.entries.keys()).finish()
    }
}

/// Spares a search through the whole of a file that is no zip, which may be large and far away.
fn check_end(bytes: &dyn ReadAt) -> io::Result<()> {
    // A size is known only after a read.
    bytes.read_at(0, 1)?;
    let end = bytes.read_at(bytes.size()?.saturating_sub(END_BYTES as u64), END_BYTES)?;
    let is_there = end.windows(END_SIGNATURE.len()).any(|bytes| bytes == END_SIGNATURE);
    if is_there { Ok(()) } else { Err(refusal("this is not a zip, or its end is cut off")) }
}

/// A file that is not compressed.
struct Stored {
    zip: Arc<dyn ReadAt>,
    start: u64,
    size: u64,
    /// Of all of it, so only a read of all of it can be checked.
    checksum: u32,
}

impl ReadAt for Stored {
    fn read_at(&self, offset: u64, length: usize) -> io::Result<Vec<u8>> {
        let length = self.size.saturating_sub(offset).min(length as u64);
        let bytes = if length > 0 { self.zip.read_at(self.start + offset, length as usize)? } else { Vec::new() };
        match length == self.size && crc32fast::hash(&bytes) != self.checksum {
            true => Err(refusal("it is damaged")),
            false => Ok(bytes),
        }
    }

    fn size(&self) -> io::Result<u64> {
        Ok(self.size)
    }

    fn concurrency(&self) -> usize {
        self.zip.concurrency()
    }
}

fn refusal(why: &'static str) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, why)
}
