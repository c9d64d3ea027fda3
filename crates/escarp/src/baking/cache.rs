//! Keeps the packs of large heightmaps, so that each is baked once.

use std::path::{Path, PathBuf};

use escarp_heightmap::files_read;
use escarp_stream::Pack;
use twox_hash::XxHash64;

use crate::metadata::Metadata;
use crate::{Error, World};

/// The pack of a world's heights and pictures. Each world has one place in `folder`, so a change replaces it.
pub(crate) fn cached(world: &World, folder: &Path, progress: &(dyn Fn(f32) + Sync)) -> Result<Pack, Error> {
    let World { heightmap, import, splat_maps, colour_map, hole_mask, .. } = world.clone();
    let mut baked = World { heightmap, import, splat_maps, colour_map, hole_mask, ..World::default() };
    baked.paths_mut().for_each(|path| *path = path.canonicalize().unwrap_or_else(|_| path.clone()));
    let stamps: Vec<_> = baked.files().iter().flat_map(|input| files_read(input)).map(stamp).collect();
    let stamp = Some(hash(&(env!("CARGO_PKG_VERSION"), stamps)));

    let path = folder
        .join(hash(&(&baked.heightmap, &baked.import, &baked.splat_maps, &baked.colour_map, &baked.hole_mask)))
        .with_extension("escarp");
    if let Some(pack) = Pack::open(&path).ok().filter(|pack| Metadata::of(pack).is_ok_and(|it| it.stamp == stamp)) {
        return Ok(pack);
    }
    std::fs::create_dir_all(folder).map_err(|cause| Error::Io { path: folder.into(), cause })?;
    World { layers: world.layers.clone(), ..baked }.bake_with(
        &path,
        Metadata { stamp, ..Metadata::default() },
        progress,
    )?;
    Ok(Pack::open(&path)?)
}

fn hash(value: &impl std::fmt::Debug) -> String {
    format!("{:016x}", XxHash64::oneshot(0, format!("{value:?}").as_bytes()))
}

fn stamp(path: PathBuf) -> impl std::fmt::Debug {
    (path.metadata().ok().map(|file| (file.len(), file.modified().ok())), path)
}
