//! Files in memory.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;

use super::{Archive, names_within, no_such_file};
use crate::ReadAt;

/// An [`Archive`] of files in memory, collected from pairs of a name and its bytes. Those from `include_bytes!` are
/// not copied.
#[derive(Clone, Default)]
pub struct Memory(BTreeMap<String, Arc<dyn ReadAt>>);

impl<N: Into<String>, B: ReadAt + 'static> FromIterator<(N, B)> for Memory {
    fn from_iter<I: IntoIterator<Item = (N, B)>>(files: I) -> Self {
        Self(files.into_iter().map(|(name, bytes)| (name.into(), Arc::new(bytes) as _)).collect())
    }
}

impl Archive for Memory {
    fn open(&self, name: &str) -> io::Result<Arc<dyn ReadAt>> {
        self.0.get(name).cloned().ok_or_else(no_such_file)
    }

    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        Ok(names_within(folder, self.0.keys()))
    }
}

impl std::fmt::Debug for Memory {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_set().entries(self.0.keys()).finish()
    }
}
