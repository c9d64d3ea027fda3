//! The files that a pack of version 2 holds between its index and its tiles: a directory, and then their contents.

use std::collections::BTreeMap;
use std::io::{self, Seek, SeekFrom, Write};
use std::sync::Arc;

use escarp_files::{Archive, LARGEST_FILE, ReadAt, names_within, no_such_file};
use parking_lot::Mutex;
use twox_hash::XxHash64;

use super::{PackError, PackFault};

/// The directory's length and its checksum.
const PREAMBLE_BYTES: usize = 16;
/// Before its name: a file's length, its hash, and its name's length.
const ENTRY_BYTES: usize = 24;
pub const MOST_DIRECTORY_BYTES: usize = 16 << 20;
/// The first read, which holds most directories whole.
const OPENING_BYTES: usize = 16 << 10;

/// The directory of a pack that is being written.
#[derive(Default)]
pub struct Directory(Vec<u8>);

impl Directory {
    pub fn bytes_for(names: &[String]) -> usize {
        names.iter().map(|name| ENTRY_BYTES + name.len()).sum()
    }

    /// Leaves a gap in `out` for the directory of `names`.
    pub fn skip(out: &mut impl Seek, names: &[String]) -> io::Result<()> {
        out.seek(SeekFrom::Current((PREAMBLE_BYTES + Self::bytes_for(names)) as i64)).map(drop)
    }

    pub fn add(&mut self, name: &str, contents: &[u8]) {
        let words = [contents.len() as u64, XxHash64::oneshot(0, contents), name.len() as u64];
        self.0.extend(words.map(u64::to_le_bytes).as_flattened().iter().chain(name.as_bytes()));
    }

    pub fn hash(&self) -> u64 {
        XxHash64::oneshot(0, &self.0)
    }

    pub fn write(&self, out: &mut impl Write, identity: u64) -> io::Result<()> {
        out.write_all([self.0.len() as u64, self.hash() ^ identity].map(u64::to_le_bytes).as_flattened())?;
        out.write_all(&self.0)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Entry {
    offset: u64,
    length: u64,
    hash: u64,
}

type Entries = BTreeMap<String, Entry>;

/// A pack's files. Nothing is read until one is asked for.
pub(super) struct Files {
    pub pack: String,
    pub reader: Arc<dyn ReadAt>,
    /// Of the directory, unless the pack has none.
    pub offset: Option<u64>,
    pub identity: u64,
    pub entries: Mutex<Option<Arc<Entries>>>,
}

impl Files {
    fn entries(&self) -> io::Result<Arc<Entries>> {
        let (Some(offset), mut entries) = (self.offset, self.entries.lock()) else { return Ok(Arc::default()) };
        if entries.is_none() {
            *entries = Some(self.read_directory(offset).map_err(|fault| self.error(fault))?.into());
        }
        Ok(entries.clone().unwrap_or_default())
    }

    fn read_directory(&self, offset: u64) -> Result<Entries, PackFault> {
        let mut bytes = self.reader.read_at(offset, OPENING_BYTES)?;
        let [length, checksum] = take_words(&mut &bytes[..]).ok_or(PackFault::DamagedFile)?;
        if length > MOST_DIRECTORY_BYTES as u64 {
            return Err(PackFault::DamagedFile);
        }
        let end = PREAMBLE_BYTES + length as usize;
        if bytes.len() < end {
            bytes.extend(self.reader.read_at(offset + bytes.len() as u64, end - bytes.len())?);
        }
        let is_sound = |directory: &&[u8]| XxHash64::oneshot(0, directory) ^ self.identity == checksum;
        let directory = bytes.get(PREAMBLE_BYTES..end).filter(is_sound);
        directory.and_then(|directory| parse(directory, offset + end as u64)).ok_or(PackFault::DamagedFile)
    }

    fn read(&self, Entry { offset, length, hash }: Entry) -> Result<Vec<u8>, PackFault> {
        if offset + length > self.reader.size()? {
            return Err(PackFault::DamagedFile);
        }
        let bytes = if length > 0 { self.reader.read_at(offset, length as usize)? } else { Vec::new() };
        (XxHash64::oneshot(0, &bytes) == hash).then_some(bytes).ok_or(PackFault::DamagedFile)
    }

    fn error(&self, fault: PackFault) -> io::Error {
        io::Error::other(PackError { pack: self.pack.clone(), fault })
    }
}

impl Archive for Files {
    fn open(&self, name: &str) -> io::Result<Arc<dyn ReadAt>> {
        let entry = *self.entries()?.get(name).ok_or_else(no_such_file)?;
        Ok(Arc::new(self.read(entry).map_err(|fault| self.error(fault))?))
    }

    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        Ok(names_within(folder, self.entries()?.keys()))
    }
}

/// The first file's contents are at `offset`.
fn parse(mut directory: &[u8], mut offset: u64) -> Option<Entries> {
    let mut entries = Entries::new();
    while !directory.is_empty() {
        let [length, hash, name_length] =
            take_words::<3>(&mut directory).filter(|[length, ..]| *length <= LARGEST_FILE)?;
        let name = str::from_utf8(directory.split_off(..usize::try_from(name_length).ok()?)?).ok()?;
        entries.insert(name.into(), Entry { offset, length, hash });
        offset += length;
    }
    Some(entries)
}

fn take_words<const N: usize>(bytes: &mut &[u8]) -> Option<[u64; N]> {
    let words: &[[u8; 8]; N] = bytes.split_off(..8 * N)?.as_chunks().0.first_chunk()?;
    Some(words.map(u64::from_le_bytes))
}
