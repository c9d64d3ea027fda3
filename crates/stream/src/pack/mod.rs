//! Packs: a whole pyramid in one file, read a tile at a time. `docs/packs.md` has the format.

#[cfg(any(feature = "http", target_family = "wasm"))]
mod content_range;
mod error;
#[cfg(target_family = "wasm")]
mod fetch;
pub(crate) mod files;
pub(crate) mod header;
mod heights;
#[cfg(all(feature = "http", not(target_family = "wasm")))]
mod http;
pub(crate) mod index;
mod marks;
mod numbers;
pub(crate) mod pictures;
pub(crate) mod record;
mod rows;
mod urls;

use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use escarp_files::{Archive, ReadAt};
use escarp_tiles::{Layout, Tile, TileId};
use quick_cache::sync::Cache;

pub use self::error::{PackError, PackFault};
#[cfg(target_family = "wasm")]
pub use self::fetch::Fetch;
use self::header::{HEADER_BYTES, Header, MAGIC};
pub use self::heights::packed_height;
#[cfg(all(feature = "http", not(target_family = "wasm")))]
pub use self::http::{HttpOptions, Web};
use self::index::{ENTRY_BYTES, Entry};
pub use self::rows::PackRows;
pub use self::urls::{hide_secrets, is_url, without_secrets};
use crate::{Error, Supply};

/// The first read. It holds the header, and usually the metadata and the index of every level of up to 32×32 tiles.
const OPENING_BYTES: usize = 32 << 10;
/// Pages of the index, of 16 KB at most.
const CACHED_PAGES: usize = 128;

/// An open pack. Its memory does not depend on the size of its world.
pub struct Pack {
    name: String,
    reader: Arc<dyn ReadAt>,
    header: Header,
    metadata: Vec<u8>,
    /// By the number of their first entry.
    pages: Cache<u64, Arc<[u8]>>,
    /// Made when a tile first fails.
    spare: LazyLock<Option<Box<Pack>>, MakeSpare>,
}

type MakeSpare = Box<dyn FnOnce() -> Option<Box<Pack>> + Send>;

/// Whether `path` is a file that starts as a pack of any version does.
pub fn is_pack(path: &Path) -> bool {
    open_file(path).and_then(|file| file.read_at(0, MAGIC.len())).is_ok_and(|start| start == MAGIC)
}

/// Opening a pipe could wait for ever.
fn open_file(path: &Path) -> io::Result<File> {
    if path.metadata()?.is_file() { File::open(path) } else { Err(io::Error::other(PackFault::NotAPack)) }
}

impl Pack {
    /// Opens a file or, with the `http` feature, an http(s) URL.
    pub fn open(location: impl AsRef<Path>) -> Result<Self, PackError> {
        let path = location.as_ref();
        match path.to_str().filter(|location| is_url(location)) {
            #[cfg(all(feature = "http", not(target_family = "wasm")))]
            Some(url) => Self::open_url(url, HttpOptions::default()),
            #[cfg(target_family = "wasm")]
            Some(_) => Err(PackError { pack: "the URL".into(), fault: PackFault::CannotWait }),
            #[cfg(not(any(feature = "http", target_family = "wasm")))]
            Some(_) => Err(PackError { pack: "the URL".into(), fault: PackFault::NoHttp }),
            None => match (open_file(path), path.display().to_string()) {
                (Ok(file), name) => Self::from_reader(name, file),
                (Err(error), name) => Err(PackError { pack: hide_secrets(&name), fault: error.into() }),
            },
        }
    }

    /// Opens a pack on any host that answers range requests.
    #[cfg(all(feature = "http", not(target_family = "wasm")))]
    pub fn open_url(url: &str, options: HttpOptions) -> Result<Self, PackError> {
        let remote = http::Remote::new(url, options).map_err(|fault| PackError { pack: "the URL".into(), fault })?;
        Self::from_reader(remote.name(), remote)
    }

    /// Opens a pack from any bytes. Errors call it `name`.
    pub fn from_reader(name: impl Into<String>, reader: impl ReadAt + 'static) -> Result<Self, PackError> {
        let name = name.into();
        let (header, start) = read_start(&reader).map_err(|fault| PackError { pack: name.clone(), fault })?;
        let (metadata, entries) = start[HEADER_BYTES..].split_at(header.metadata_bytes);
        let pages = Cache::new(CACHED_PAGES);
        for level in 0..=header.layout.top().level {
            let (_, page) = index::locate(&header.layout, TileId { level, at: Default::default() });
            if page.end <= (entries.len() / ENTRY_BYTES) as u64 {
                pages.insert(
                    page.start,
                    entries[page.start as usize * ENTRY_BYTES..page.end as usize * ENTRY_BYTES].into(),
                );
            }
        }
        let spare = LazyLock::new(Box::new(|| None) as MakeSpare);
        Ok(Self { name, reader: Arc::new(reader), header, metadata: metadata.to_vec(), pages, spare })
    }

    /// The same pack, whose damaged tiles come from a copy that `make` is asked for when the first is found. A copy
    /// with other tiles is of no use, and is ignored.
    #[doc(hidden)]
    #[must_use]
    pub fn with_spare(self, make: impl FnOnce() -> Option<Self> + Send + 'static) -> Self {
        let Header { layout, identity, .. } = self.header;
        let make =
            move || make().filter(|spare| (spare.layout(), spare.identity()) == (layout, identity)).map(Box::new);
        Self { spare: LazyLock::new(Box::new(make)), ..self }
    }

    /// What errors call it. A URL's credentials and query are left out.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What was given as [`Bake::metadata`](crate::Bake::metadata).
    #[doc(hidden)]
    pub fn metadata(&self) -> &[u8] {
        &self.metadata
    }

    /// The textures, models and other files that it holds. Each is fetched when it is opened, and not before.
    pub fn files(&self) -> Arc<dyn Archive> {
        Arc::new(files::Files {
            pack: self.name.clone(),
            reader: self.reader.clone(),
            offset: self.header.has_files.then(|| self.header.index_end()),
            identity: self.header.identity,
            entries: Default::default(),
        })
    }

    /// A hash of every tile and file, which tells this pack from any other.
    #[doc(hidden)]
    pub fn identity(&self) -> u64 {
        self.header.identity
    }

    /// The length of the whole pack.
    pub fn file_bytes(&self) -> u64 {
        self.header.file_bytes
    }

    fn tile(&self, id: TileId, parent: Option<&Tile>) -> Result<Tile, PackFault> {
        let layout = &self.header.layout;
        let parent_size = || (id != layout.top()).then(|| layout.samples(id.parent()));
        if !layout.has(id) || parent.map(|parent| parent.heights.size) != parent_size() {
            return Err(PackFault::BadRequest(id));
        }
        let (number, page) = index::locate(layout, id);
        let read_page = || {
            let offset = self.header.index_offset() + page.start * ENTRY_BYTES as u64;
            self.reader.read_at(offset, (page.end - page.start) as usize * ENTRY_BYTES).map(Arc::from)
        };
        let entries = self.pages.get_or_insert_with(&page.start, read_page)?;
        let entry = entries.as_chunks().0.get((number - page.start) as usize).copied().map(Entry::from_bytes);
        if let Some(record) = entry.map(|entry| self.read_record(number, entry)).transpose()?.flatten() {
            return record::decode(layout, id, &record, parent).ok_or(PackFault::DamagedTile(id));
        }
        // The fault may lie in the page, and may not recur.
        self.pages.remove(&page.start);
        Err(if self.has_changed()? { PackFault::Changed } else { PackFault::DamagedTile(id) })
    }

    /// `None` if the entry makes no sense, or the record fails its checksum.
    fn read_record(&self, number: u64, Entry { offset, length, checksum }: Entry) -> io::Result<Option<Vec<u8>>> {
        let is_within = offset.saturating_add(length.into()) <= self.header.file_bytes;
        if !is_within || !(1..=record::MOST_BYTES).contains(&(length as usize)) {
            return Ok(None);
        }
        let record = self.reader.read_at(offset, length as usize)?;
        let is_sound = checksum == (index::hash(number, &record) ^ self.header.identity) as u32;
        Ok((is_sound || cfg!(fuzzing)).then_some(record))
    }

    fn has_changed(&self) -> io::Result<bool> {
        let start = self.reader.read_at(0, HEADER_BYTES)?;
        let was = self.header.to_bytes(&self.metadata);
        Ok(start != was[..HEADER_BYTES] || self.reader.size()? < self.header.file_bytes)
    }
}

/// The checked header, and the pack's first bytes as far as the end of the metadata at least.
fn read_start(reader: &impl ReadAt) -> Result<(Header, Vec<u8>), PackFault> {
    let mut start = reader.read_at(0, OPENING_BYTES)?;
    let (header, found) = (Header::parse(&start)?, reader.size()?);
    let end = header.index_offset() as usize;
    if start.len() < end && end as u64 <= found {
        start.extend(reader.read_at(start.len() as u64, end - start.len())?);
    }
    let is_sound =
        start.get(HEADER_BYTES..end).map(|metadata| cfg!(fuzzing) || header.to_bytes(metadata) == start[..end]);
    match is_sound {
        Some(true) | None if found < header.file_bytes => Err(PackFault::CutOff { found, expected: header.file_bytes }),
        Some(true) if header.index_end() <= header.file_bytes => Ok((header, start)),
        _ => Err(PackFault::DamagedHeader),
    }
}

impl Supply for Pack {
    fn layout(&self) -> Layout {
        self.header.layout
    }

    fn load(&self, id: TileId, parent: Option<&Tile>) -> Result<Tile, Error> {
        self.tile(id, parent).or_else(|fault| match &*self.spare {
            Some(spare) => spare.load(id, parent),
            None => Err(PackError { pack: self.name.clone(), fault }.into()),
        })
    }

    fn concurrency(&self) -> usize {
        self.reader.concurrency().max(1)
    }
}

impl std::fmt::Debug for Pack {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Pack").field("name", &self.name).field("header", &self.header).finish_non_exhaustive()
    }
}
