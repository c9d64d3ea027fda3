//! One of Bevy's asset sources, as an archive of Escarp's. Its calls block, so only background work makes them.

use std::collections::BTreeSet;
use std::io::{self, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bevy::asset::AssetServerMode;
use bevy::asset::io::{AssetReaderError, AssetSourceId, ErasedAssetReader, Reader};
use bevy::prelude::*;
use bevy::tasks::block_on;
use bevy::tasks::futures_lite::{AsyncReadExt, AsyncSeekExt, StreamExt};
use escarp::Archive;
use escarp::stream::ReadAt;
use escarp_files::{LARGEST_FILE, no_such_file};
use parking_lot::Mutex;

/// A link to a folder above it would otherwise be followed for ever.
const DEEPEST_FOLDER: usize = 16;

pub(super) struct AssetArchive {
    source: Source,
    /// All but packs.
    files_read: Mutex<BTreeSet<PathBuf>>,
}

#[derive(Clone)]
struct Source {
    server: AssetServer,
    id: AssetSourceId<'static>,
}

impl Source {
    fn reader(&self) -> io::Result<&dyn ErasedAssetReader> {
        let source = self.server.get_source(self.id.clone()).map_err(io::Error::other)?;
        match self.server.mode() {
            AssetServerMode::Unprocessed => Ok(source.reader()),
            AssetServerMode::Processed => source.processed_reader().map_err(io::Error::other),
        }
    }
}

impl AssetArchive {
    pub fn new(server: AssetServer, id: AssetSourceId<'static>) -> Self {
        Self { source: Source { server, id }, files_read: default() }
    }

    pub fn files_read(&self) -> BTreeSet<PathBuf> {
        self.files_read.lock().clone()
    }
}

impl Archive for AssetArchive {
    /// Only a pack is kept open, since Bevy limits how many files may be and a heightmap can have hundreds.
    fn open(&self, name: &str) -> io::Result<Arc<dyn ReadAt>> {
        let path = Path::new(name);
        let mut file = OpenFile::try_new((self.source.clone(), path.into()), |(source, path)| {
            block_on(source.reader()?.read(path)).map_err(io_error)
        })?;
        let is_pack = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("escarp"));
        if is_pack && file.with_dependent_mut(|_, reader| reader.seekable().is_ok()) {
            return Ok(Arc::new(std::sync::Mutex::new(file)));
        }
        let mut bytes = Vec::new();
        file.with_dependent_mut(|_, reader| block_on(reader.take(LARGEST_FILE + 1).read_to_end(&mut bytes)))?;
        if bytes.len() as u64 > LARGEST_FILE {
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, "it is over 1 GiB, so bake it to a pack"));
        }
        self.files_read.lock().insert(path.into());
        Ok(Arc::new(bytes))
    }

    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        let (reader, mut names) = (self.source.reader()?, Vec::new());
        let mut folders = vec![(PathBuf::from(folder), 0)];
        while let Some((folder, depth)) = folders.pop() {
            let Ok(entries) = block_on(reader.read_directory(&folder)) else { continue };
            for path in block_on(entries.collect::<Vec<_>>()) {
                if !block_on(reader.is_directory(&path)).map_err(io_error)? {
                    names.push(path.to_string_lossy().replace('\\', "/"));
                } else if depth < DEEPEST_FOLDER {
                    folders.push((path, depth + 1));
                }
            }
        }
        Ok(names)
    }
}

fn io_error(error: AssetReaderError) -> io::Error {
    match error {
        AssetReaderError::NotFound(_) | AssetReaderError::HttpError(404) => no_such_file(),
        AssetReaderError::Io(cause) => io::Error::new(cause.kind(), cause),
        other => io::Error::other(other),
    }
}

type BoxedReader<'a> = Box<dyn Reader + 'a>;

self_cell::self_cell! {
    /// A reader borrows its source and its path.
    struct OpenFile {
        owner: (Source, PathBuf),
        #[not_covariant]
        dependent: BoxedReader,
    }
}

impl io::Read for OpenFile {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.with_dependent_mut(|_, reader| block_on(reader.read(bytes)))
    }
}

impl io::Seek for OpenFile {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.with_dependent_mut(|_, reader| block_on(reader.seekable().map_err(io::Error::other)?.seek(to)))
    }
}
