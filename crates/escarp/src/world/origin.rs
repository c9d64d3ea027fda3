//! Where a world was read from, to find its files and to name the line of a mistake.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use escarp_files::Mounts;
use toml::de::{DeTable, DeValue};

use crate::Error;

/// The text of a world file.
pub(super) struct Text {
    pub path: PathBuf,
    pub text: String,
}

impl Text {
    pub fn new(path: &Path, text: &str) -> Self {
        Self { path: path.into(), text: super::paths::with_windows_paths_mended(text).into() }
    }

    /// Counted from 1.
    pub fn line_of(&self, span: Range<usize>) -> usize {
        self.text.bytes().take(span.start).filter(|&byte| byte == b'\n').count() + 1
    }

    pub fn error_at(&self, span: Option<Range<usize>>, mistake: String) -> Error {
        Error::File { path: self.path.clone(), line: span.map(|span| self.line_of(span)), mistake }
    }

    /// At the value that `keys` lead to.
    pub fn error_under(&self, keys: &[String], mistake: String) -> Error {
        let root = DeTable::parse(&self.text).map(|table| DeValue::Table(table.into_inner()));
        self.error_at(root.ok().and_then(|root| span_of(&root, keys)), mistake)
    }
}

/// The span of the value that `keys` lead to, or of the nearest one around it.
fn span_of(value: &DeValue, keys: &[String]) -> Option<Range<usize>> {
    let (key, deeper) = keys.split_first()?;
    let inner = key.parse::<usize>().map_or_else(|_| value.get(key.as_str()), |index| value.get(index))?;
    span_of(inner.get_ref(), deeper).or(Some(inner.span()))
}

/// Where a world came from. Worlds never differ by it.
#[derive(Clone, Default)]
pub struct Origin {
    /// For the mistakes that show only once its files are read.
    pub(super) file: Option<Arc<Text>>,
    pub(crate) mounts: Mounts,
    /// The most splat channels that the pack it came out of has.
    pub(super) channels: usize,
}

impl PartialEq for Origin {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl std::fmt::Debug for Origin {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_tuple("Origin").finish_non_exhaustive()
    }
}
