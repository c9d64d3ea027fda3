//! Worlds whose files are in archives and packs.

use std::path::Path;

use escarp_files::{Archive, Mounts};
use escarp_stream::Pack;

use super::{Paths, World, is_on_web, names_pack};
use crate::Error;

impl World {
    /// Opens the world file, pack or heightmap called `name` in an archive. All that it names comes from the same
    /// archive when it is needed, nothing is written to disk, and a name that leads out of the archive is an error.
    ///
    /// Its paths start with `archive:/`. Any other path that it is given later is on disk.
    pub fn open_in(archive: impl Archive + 'static, name: &str) -> Result<Self, Error> {
        let (mounts, path) = Mounts::with_archive(archive, name);
        let mut world = match &path {
            path if names_pack(path) => Self::open_pack(&mounts, path)?.0,
            path if Self::is_world_file(path) => Self::parse(&crate::error::read_text_in(&mounts, path)?, path)?,
            _ => Self { heightmap: Some(Paths(vec![path])), ..Self::default() },
        };
        world.origin.mounts.archive = mounts.archive;
        Ok(world)
    }

    /// What its paths lead to. A world file that names its pack's files has that pack opened for them.
    pub(crate) fn mounts(&self) -> Result<Mounts, Error> {
        let mut mounts = self.origin.mounts.clone();
        if mounts.pack.is_none() && self.find_path(|path| path.starts_with(Mounts::PACK)).is_some() {
            mounts.pack = self.open_own_pack()?.as_ref().map(Pack::files);
        }
        Ok(mounts)
    }

    /// The pack that its heights come from, if any.
    pub(crate) fn open_own_pack(&self) -> Result<Option<Pack>, Error> {
        self.pack().map(|location| open_pack_at(&self.origin.mounts, location)).transpose()
    }

    /// Its options for reading heightmaps and pictures, wherever those are.
    #[cfg(feature = "import")]
    pub(crate) fn import_options(&self) -> escarp_heightmap::ImportOptions {
        escarp_heightmap::ImportOptions { mounts: self.origin.mounts.clone(), ..self.import.clone() }
    }

    /// The first of its paths that `is_wanted`.
    pub(crate) fn find_path(&self, is_wanted: impl Fn(&Path) -> bool) -> Option<std::path::PathBuf> {
        self.clone().paths_mut().find(|path| is_wanted(path)).cloned()
    }

    /// A path or URL that a world in an archive may not name.
    pub(super) fn find_escape(&self) -> Option<std::path::PathBuf> {
        let url = self.pack().filter(|location| is_on_web(location));
        url.map(Into::into).or_else(|| self.find_path(|path| !Mounts::is_confined(path)))
    }
}

pub(crate) fn open_pack_at(mounts: &Mounts, location: &Path) -> Result<Pack, Error> {
    if !Mounts::is_mounted(location) {
        return Ok(Pack::open(location)?);
    }
    let file = mounts.open(location).map_err(|cause| Error::Io { path: location.into(), cause })?;
    Ok(Pack::from_reader(location.display().to_string(), file)?)
}
