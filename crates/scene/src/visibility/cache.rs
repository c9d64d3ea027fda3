//! Keeps bakes in files, named for everything that they depend on.

use std::fs::{self, File};
use std::hash::Hasher;
use std::io::{self, Read, Write};
use std::path::Path;

use escarp_files::Cache;
use twox_hash::XxHash64;

use super::{Lattice, Relief};

const MAGIC: &[u8; 8] = b"ESCUBES\0";
/// Changes with the layout of a record, and with what a bake would put in one.
const VERSION: u64 = 1;
const MOST_BYTES: u64 = 1 << 30;

/// How [`Cubes::open`](super::Cubes::open) came by its cubes.
#[derive(Debug)]
pub enum Cached {
    /// From the cache.
    Loaded,
    /// They were baked, and are now in the cache.
    Saved,
    /// They were baked, but could not be saved.
    Unsaved(io::Error),
}

/// The place in a cache for one bake. Its file is the magic number, version, key and checksum, and then the records.
pub(super) struct Entry<'a> {
    cache: Cache<'a>,
    key: u64,
}

impl<'a> Entry<'a> {
    pub fn new(folder: &'a Path, lattice: &Lattice, relief: &Relief) -> Self {
        let Lattice { side, columns, range, mesh_error, stature, level: _ } = *lattice;
        let (mut key, mut row) = (XxHash64::with_seed(VERSION), Vec::new());
        let settings = [side, columns.x.into(), columns.y.into(), range.into(), mesh_error.into(), stature.into()];
        key.write(settings.map(f64::to_le_bytes).as_flattened());
        for squares in relief.squares.values.chunks(relief.squares.size.x as usize) {
            row.clear();
            row.extend(squares.iter().map(|bounds| [bounds.min, bounds.max].map(f32::to_le_bytes)));
            key.write(row.as_flattened().as_flattened());
        }
        Self { cache: Cache { folder, extension: "cubes", most_bytes: MOST_BYTES }, key: key.finish() }
    }

    /// The records, which take so many `bytes`, unless the file is missing or damaged.
    pub fn load(&self, bytes: u64) -> Option<Vec<u8>> {
        let (path, mut header) = (self.cache.use_file(self.key), [[0; 8]; 4]);
        fs::metadata(&path).ok().filter(|file| file.len() == size_of_val(&header) as u64 + bytes)?;
        let (mut file, mut records) = (File::open(path).ok()?, vec![0; bytes as usize]);
        file.read_exact(header.as_flattened_mut()).and_then(|()| file.read_exact(&mut records)).ok()?;
        (header == self.header(&records)).then_some(records)
    }

    pub fn save(&self, records: &[u8]) -> io::Result<()> {
        fs::create_dir_all(self.cache.folder)?;
        escarp_files::replace(&self.cache.use_file(self.key), |file| {
            file.write_all(self.header(records).as_flattened())?;
            file.write_all(records)
        })?;
        self.cache.trim_around(self.key);
        Ok(())
    }

    fn header(&self, records: &[u8]) -> [[u8; 8]; 4] {
        [*MAGIC, VERSION.to_le_bytes(), self.key.to_le_bytes(), XxHash64::oneshot(self.key, records).to_le_bytes()]
    }
}
