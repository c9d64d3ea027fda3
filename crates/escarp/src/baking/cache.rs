//! Keeps the packs of large heightmaps, so that each is baked once.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use escarp_files::Cache;
use escarp_heightmap::files_read;
use escarp_stream::{Pack, ReadAt};
use twox_hash::XxHash64;

use super::Assets;
use crate::metadata::Metadata;
use crate::{Error, World};

const MOST_BYTES: u64 = 8 << 30;
/// So many blocks, of so many bytes, stand for the contents of a world's files.
const SAMPLES: u64 = 256;
const SAMPLE_BYTES: usize = 16 << 10;

/// The pack of a world's heights and pictures. Each world has one place in `folder`, so a change replaces it.
///
/// Checking every tile now would take as long as the world is large, so damage is mended when it is met.
pub(crate) fn cached(world: &World, folder: &Path, progress: &(dyn Fn(f32) + Sync)) -> Result<Pack, Error> {
    let entry = Entry::new(world, folder);
    let pack = entry.open().map_or_else(|| entry.bake(progress), Ok)?;
    Ok(pack.with_spare(move || entry.bake_again()))
}

/// One world's place in the cache.
struct Entry {
    world: World,
    folder: PathBuf,
    key: u64,
}

impl Entry {
    fn new(world: &World, folder: &Path) -> Self {
        let World { heightmap, import, splat_maps, colour_map, hole_mask, layers, .. } = world.clone();
        let mut world = World { heightmap, import, splat_maps, colour_map, hole_mask, layers, ..World::default() };
        world.paths_mut().for_each(|path| *path = path.canonicalize().unwrap_or_else(|_| path.clone()));
        let key = hash(&(&world.heightmap, &world.import, &world.splat_maps, &world.colour_map, &world.hole_mask));
        Self { world, folder: folder.into(), key }
    }

    fn cache(&self) -> Cache<'_> {
        Cache { folder: &self.folder, extension: "escarp", most_bytes: MOST_BYTES }
    }

    /// `None` if there is no pack of the files as they are now.
    fn open(&self) -> Option<Pack> {
        let pack = Pack::open(self.cache().use_file(self.key)).ok()?;
        (Metadata::of(&pack).ok()?.stamp? == self.stamp()).then_some(pack)
    }

    fn bake(&self, progress: &(dyn Fn(f32) + Sync)) -> Result<Pack, Error> {
        fs::create_dir_all(&self.folder).map_err(|cause| Error::Io { path: self.folder.clone(), cause })?;
        let path = self.cache().use_file(self.key);
        let metadata = Metadata { stamp: Some(self.stamp()), ..Metadata::default() };
        self.world.bake_with(&path, self.world.rows()?, metadata, &Assets::default(), progress)?;
        let pack = Pack::open(path)?;
        self.cache().trim_around(self.key);
        Ok(pack)
    }

    fn bake_again(&self) -> Option<Pack> {
        // If this bake is cut short, the next opening must not take the damaged pack for sound.
        _ = fs::remove_file(self.cache().use_file(self.key));
        // Other reads are waiting for this one, and may hold every thread of a game's pool, so it has its own.
        let bake = || rayon::ThreadPoolBuilder::new().build().ok()?.install(|| self.bake(&drop).ok());
        std::thread::scope(|scope| std::thread::Builder::new().spawn_scoped(scope, bake).ok()?.join().ok()?)
    }

    /// Changes when the files that are baked do.
    fn stamp(&self) -> String {
        let inputs = World { layers: Vec::new(), ..self.world.clone() }.files();
        let files: Vec<_> = inputs.iter().flat_map(|input| files_read(input)).collect();
        let facts: Vec<_> = files.iter().map(|path| path.metadata().ok().map(size_and_times)).collect();
        format!("{:016x}", hash(&(env!("CARGO_PKG_VERSION"), &files, facts, hash_contents(&files))))
    }
}

fn hash(value: &impl std::fmt::Debug) -> u64 {
    XxHash64::oneshot(0, format!("{value:?}").as_bytes())
}

/// Copying or unpacking a file may keep its time of modification, but cannot set Unix's time of last change.
fn size_and_times(file: fs::Metadata) -> impl std::fmt::Debug {
    #[cfg(unix)]
    let changed = [std::os::unix::fs::MetadataExt::ctime(&file), std::os::unix::fs::MetadataExt::ctime_nsec(&file)];
    #[cfg(not(unix))]
    let changed = ();
    (file.len(), file.modified().ok(), changed)
}

/// On Unix, of samples spread through all the files, for the few file systems that keep no time of last change.
/// Elsewhere there is no such time to be had, so of every byte.
fn hash_contents(paths: &[PathBuf]) -> u64 {
    let lengths: Vec<_> = paths.iter().map(|path| path.metadata().map_or(0, |file| file.len())).collect();
    let gap = if cfg!(unix) { (lengths.iter().sum::<u64>() / SAMPLES).saturating_sub(SAMPLE_BYTES as u64) } else { 0 };
    let (mut hash, mut offset) = (0, 0);
    for (path, length) in paths.iter().zip(lengths) {
        let file = std::cell::LazyCell::new(|| File::open(path).ok());
        while offset < length {
            let sample = file.as_ref().and_then(|file| file.read_at(offset, SAMPLE_BYTES).ok());
            hash = XxHash64::oneshot(hash, &sample.unwrap_or_default());
            offset = length.min(offset + SAMPLE_BYTES as u64) + gap;
        }
        offset -= length;
    }
    hash
}
