//! Keeps the packs of large heightmaps, so that each is baked once.

use std::path::{Path, PathBuf};

use escarp_stream::Pack;
use twox_hash::XxHash64;

use super::Metadata;
use crate::{Error, World};

/// The pack of a world's heights and pictures. Each world has one place in `folder`, so a change replaces it.
pub(crate) fn cached(world: &World, folder: &Path, progress: &(dyn Fn(f32) + Sync)) -> Result<Pack, Error> {
    let World { heightmap, import, splat_maps, colour_map, hole_mask, .. } = world.clone();
    let mut baked = World { heightmap, import, splat_maps, colour_map, hole_mask, ..World::default() };
    baked.paths_mut().for_each(|path| *path = path.canonicalize().unwrap_or_else(|_| path.clone()));
    let inputs = baked.files();
    let stamps: Vec<_> = inputs.iter().flat_map(|input| with_companions(input)).map(stamp).collect();
    let stamp = Some(hash(&(env!("CARGO_PKG_VERSION"), &baked.import, &baked.splat_maps, &baked.colour_map, stamps)));

    let path = folder.join(hash(&baked.heightmap)).with_extension("escarp");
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

/// All that is in a folder; or a file with the headers and world files that may describe it.
fn with_companions(input: &Path) -> Vec<PathBuf> {
    if input.is_dir() {
        let entries = walkdir::WalkDir::new(input).follow_links(true).sort_by_file_name().into_iter().flatten();
        return entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path).collect();
    }
    let extensions =
        ["hdr", "prj", "tfw", "pgw", "jgw", "blw", "wld"].into_iter().flat_map(|it| [it.into(), it.to_uppercase()]);
    let companions = extensions.flat_map(|it: String| [input.with_extension(&it), input.with_added_extension(&it)]);
    companions.filter(|path| path.exists()).chain([input.into()]).collect()
}
