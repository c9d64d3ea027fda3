//! Gathers the files that a pack must hold, and names them as they will be there.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use escarp_files::{Archive, Mounts, ReadAt, names_within, no_such_file};

use crate::world::is_model_file;
use crate::{CameraPath, Error, World};

/// Files under their names in a pack. They are read from where they are now.
#[derive(Default)]
pub(super) struct Assets {
    mounts: Mounts,
    paths: BTreeMap<String, PathBuf>,
}

impl Assets {
    /// All that `world` leads to, whose paths are changed to lead into the pack.
    pub fn take_from(world: &mut World, mounts: Mounts) -> Result<Self, Error> {
        let files = needed_by(world, &mounts)?;
        let named: Vec<_> = world.paths_mut().map(|path| path.clone()).collect();
        let names = Names::new(files.iter().chain(&named))?;
        let mut paths = BTreeMap::new();
        for file in files {
            let real = |path: &Path| path.canonicalize().ok();
            if let Some(other) = paths.insert(names.of(&file)?, file.clone()).filter(|it| real(it) != real(&file)) {
                let [file, other] = [&file, &other].map(|path| path.display());
                return Err(Error::Value(format!("{file} and {other} would have one name in the pack; rename one")));
            }
        }
        for path in world.paths_mut() {
            *path = Mounts::path(Mounts::PACK, &names.of(path)?);
        }
        Ok(Self { mounts, paths })
    }
}

impl Archive for Assets {
    fn open(&self, name: &str) -> io::Result<Arc<dyn ReadAt>> {
        self.mounts.open(self.paths.get(name).ok_or_else(no_such_file)?)
    }

    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        Ok(names_within(folder, self.paths.keys()))
    }
}

/// Each is tried, since a pack that could not be drawn is better refused than shipped.
fn needed_by(world: &World, mounts: &Mounts) -> Result<BTreeSet<PathBuf>, Error> {
    let (mut rest, mut files) = (world.clone(), BTreeSet::new());
    for texture in rest.layers.iter_mut().filter_map(|layer| layer.texture.take()) {
        files.extend(texture.mounted(mounts).checked_files()?);
    }
    world.tour.iter().try_for_each(|tour| CameraPath::read(mounts, tour).map(drop))?;
    for path in BTreeSet::from_iter(rest.paths_mut().map(std::mem::take)) {
        if is_model_file(&path) {
            files.extend(named_by_model(mounts, &path)?);
        }
        files.insert(path);
    }
    Ok(files)
}

#[cfg(feature = "objects")]
fn named_by_model(mounts: &Mounts, path: &Path) -> Result<Vec<PathBuf>, Error> {
    Ok(escarp_models::Model::files_named_by(mounts, path)?)
}

#[cfg(not(feature = "objects"))]
fn named_by_model(_: &Mounts, path: &Path) -> Result<Vec<PathBuf>, Error> {
    let mistake = "a model cannot be baked, since Escarp was built without its `objects` feature".into();
    Err(Error::File { path: path.into(), line: None, mistake })
}

/// Files keep their places beside one another, since a model finds its own that way, and lose the folders above.
struct Names {
    /// The deepest folder around all the paths, for each drive or archive that has any.
    tops: Vec<PathBuf>,
}

impl Names {
    fn new<'a>(paths: impl Iterator<Item = &'a PathBuf>) -> Result<Self, Error> {
        let mut tops = BTreeMap::<_, PathBuf>::new();
        for path in paths {
            let path = without_dots(path)?;
            let folder = path.parent().filter(|it| *it != Path::new("")).unwrap_or(&path);
            let top = tops.entry(PathBuf::from_iter(path.iter().next())).or_insert_with(|| folder.into());
            while !folder.starts_with(&*top) && top.pop() {}
        }
        Ok(Self { tops: tops.into_values().collect() })
    }

    fn of(&self, path: &Path) -> Result<String, Error> {
        let whole = without_dots(path)?;
        let under = |(number, top): (usize, &PathBuf)| {
            let parts = whole.strip_prefix(top).ok()?.iter().map(|part| part.to_str().filter(|it| !it.contains('\\')));
            let name = parts.collect::<Option<Vec<_>>>()?.join("/");
            Some(if self.tops.len() > 1 { format!("{number}/{name}") } else { name })
        };
        let mistake = "a name in a pack must be Unicode, with no backslash".into();
        self.tops.iter().enumerate().find_map(under).ok_or(Error::File { path: path.into(), line: None, mistake })
    }
}

/// Absolute, and with `..` taken at its word, as it is in a pack.
fn without_dots(path: &Path) -> Result<PathBuf, Error> {
    let whole = if Mounts::is_mounted(path) { Ok(path.into()) } else { std::path::absolute(path) };
    let mut plain = PathBuf::new();
    for part in whole.map_err(|cause| Error::Io { path: path.into(), cause })?.components() {
        match part {
            Component::ParentDir => _ = plain.pop(),
            part => plain.push(part),
        }
    }
    Ok(plain)
}
