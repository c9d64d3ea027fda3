//! Keeps a job from writing over what it reads.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use escarp_heightmap::files_read;

use crate::{Error, World};

/// The files that a job reads, however their paths were spelt.
#[doc(hidden)]
pub struct Inputs(HashSet<PathBuf>);

impl Inputs {
    /// All that `world` leads to, and some `others`.
    pub fn new<'a>(world: &'a World, others: impl IntoIterator<Item = &'a PathBuf>) -> Self {
        let of_world = world.files().into_iter().flat_map(|path| files_read(&path).into_iter().chain([path]));
        let all = of_world.chain(others.into_iter().chain(&world.edits).cloned());
        Self(all.filter_map(|path| path.canonicalize().ok()).collect())
    }

    /// Fails if `path` is one of them.
    pub fn check_output(&self, path: &Path) -> Result<(), Error> {
        match path.canonicalize().is_ok_and(|path| self.0.contains(&path)) {
            true => Err(Error::Value(format!("{} is being read, so it cannot be written too", path.display()))),
            false => Ok(()),
        }
    }
}
