//! The forms of waiting calls for a thread that cannot block, such as a browser's.

use std::io;
use std::path::Path;
use std::sync::Arc;

use escarp_files::{LateReader, Memory};
use escarp_stream::{Pack, PackError, hide_secrets};

use crate::{Error, LoadOptions, Terrain, World};

impl Terrain {
    /// Opens a pack whose reads complete later, and gives the world that it was baked from too. Errors call it `name`.
    ///
    /// It completes once the overview, the ground under any lakes and rivers, and all of the pack's files have arrived.
    /// From then on tiles stream as ever. It blocks only if the reader [does](LateReader::new).
    pub async fn open_later(
        name: &str,
        reader: &LateReader,
        options: &LoadOptions<'_>,
    ) -> Result<(World, Self), Error> {
        let mut known = None;
        let open = || -> Result<_, Error> {
            let pack = Pack::from_reader(name, reader.clone())?;
            let world = match &mut known {
                Some(world) => world,
                None => known.insert(world_with_its_files(&pack)?),
            };
            Ok((world.clone(), Self::from_pack(pack, world, options)?))
        };
        reader.retry(open).await.map_err(|cause| PackError::new(hide_secrets(name), cause.into()))?
    }

    /// Makes a call that waits for ground, such as [`Self::edit`], [`Self::wait_for`] or [`Hold::wait`](crate::Hold::wait),
    /// on a terrain whose reader [never waits](LateReader::never_waiting). The call is repeated as bytes arrive, for as
    /// long as it fails for want of them.
    pub async fn until_loaded<T>(&self, mut call: impl FnMut(&Self) -> Result<T, Error>) -> Result<T, Error> {
        loop {
            let arrival = match call(self) {
                Err(Error::Tile(error)) => error.arrival().cloned().ok_or(Error::Tile(error))?,
                outcome => return outcome,
            };
            arrival.arrived().await;
        }
    }
}

/// Textures and models are read where nothing can start again, so they are fetched first.
fn world_with_its_files(pack: &Pack) -> Result<World, Error> {
    let (mut world, files) = (World::of_pack(pack, None)?, pack.files());
    let failure = |cause| Error::Io { path: Path::new(pack.name()).into(), cause };
    // All are asked for before any is missed.
    let opened: Vec<_> = files.list("").map_err(failure)?.into_iter().map(|name| (files.open(&name), name)).collect();
    let opened = opened.into_iter().map(|(file, name)| Ok((name, file?)));
    world.origin.mounts.pack = Some(Arc::new(opened.collect::<io::Result<Memory>>().map_err(failure)?));
    Ok(world)
}
