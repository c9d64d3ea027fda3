//! Why something could not be loaded or saved.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use escarp_files::Mounts;
use escarp_stream::{BakeError, PackError, Readiness, hide_secrets};

/// A failure to load or save. It displays as one line that names the file and the cause, and leaves out the
/// credentials and query of any URL.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read or written.
    #[error("{}: {cause}", shown(path))]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: std::io::Error,
    },
    /// A world file or a camera path has a mistake in it.
    #[error("{}{}: {}", shown(path), line.map(|line| format!(", line {line}")).unwrap_or_default(), hide_secrets(mistake))]
    File {
        /// The file.
        path: PathBuf,
        /// The line, counted from 1, if the mistake is on one.
        line: Option<usize>,
        /// What is wrong, and with which key.
        mistake: String,
    },
    /// A [`World`](crate::World) or a [`CameraPath`](crate::CameraPath) has a value that makes no sense.
    #[error("{}", hide_secrets(.0))]
    Value(String),
    /// A heightmap or a picture could not be read.
    #[error(transparent)]
    Heightmap(#[from] escarp_heightmap::Error),
    /// A landscape could not be generated.
    #[error(transparent)]
    Landscape(#[from] escarp_heightmap::LandscapeError),
    /// A layer's textures could not be read for a bake.
    #[error(transparent)]
    Texture(#[from] escarp_material::TextureError),
    /// A model could not be read.
    #[cfg(feature = "objects")]
    #[error(transparent)]
    Model(#[from] escarp_models::Error),
    /// Something cannot join a population.
    #[cfg(feature = "objects")]
    #[error(transparent)]
    Population(#[from] escarp_population::Error),
    /// The heights cannot be a terrain.
    #[error(transparent)]
    Heights(#[from] escarp_tiles::Error),
    /// A lake or a river makes no sense on its ground.
    #[error(transparent)]
    Water(#[from] escarp_water::Error),
    /// A pack could not be opened.
    #[error(transparent)]
    Pack(#[from] PackError),
    /// A pack could not be written.
    #[error(transparent)]
    Bake(#[from] BakeError),
    /// A tile could not be loaded.
    #[error(transparent)]
    Tile(Arc<escarp_stream::Error>),
    /// The ground that was asked for cannot all be in memory at once.
    #[error("that much ground does not fit in the memory budget")]
    OverBudget,
    /// An edit of objects is refused.
    #[error(transparent)]
    Alteration(#[from] escarp_tiles::AlterationError),
    /// A peer's change is refused.
    #[error(transparent)]
    Change(#[from] crate::ChangeError),
    /// [`Edits`](crate::Edits) belong to another terrain.
    #[error("{} made on a different terrain: {how}", path.as_ref().map_or("the edits were".into(), |path| format!("{} was", shown(path))))]
    DifferentBase {
        /// Their file, if they came from one.
        path: Option<PathBuf>,
        /// How that terrain differs.
        how: String,
    },
}

/// A URL may have been given where a path belongs.
fn shown(path: &Path) -> String {
    hide_secrets(&path.to_string_lossy())
}

/// This is what `unwrap` and `main` print, so it must keep the same secrets.
impl std::fmt::Debug for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_tuple("Error").field(&self.to_string()).finish()
    }
}

#[cfg(not(feature = "import"))]
impl Error {
    pub(crate) fn needs_import(files: &[PathBuf]) -> Self {
        let mistake = "this program reads only packs, since Escarp was built without its `import` feature".into();
        Self::File { path: files.first().cloned().unwrap_or_default(), line: None, mistake }
    }
}

impl From<escarp_stream::Error> for Error {
    fn from(error: escarp_stream::Error) -> Self {
        Self::Tile(error.into())
    }
}

/// Why something that has been waited for is not ready.
impl From<Readiness> for Error {
    fn from(readiness: Readiness) -> Self {
        readiness.failure.map_or(Self::OverBudget, Self::Tile)
    }
}

/// Neither kind of text file has a use for more.
const LONGEST_TEXT: u64 = 256 << 20;

pub(crate) fn read_text(path: &Path) -> Result<String, Error> {
    read_text_in(&Mounts::default(), path)
}

/// Reads UTF-8, or whatever a byte order mark says.
pub(crate) fn read_text_in(mounts: &Mounts, path: &Path) -> Result<String, Error> {
    use std::io::Read;
    if crate::world::is_on_web(path) {
        return Err(Error::File {
            path: path.into(),
            line: None,
            mistake: "only a pack can be a URL; download it".into(),
        });
    }
    let mut bytes = Vec::new();
    let read = mounts.stream(path).and_then(|file| file.take(LONGEST_TEXT + 1).read_to_end(&mut bytes));
    if read.map_err(|cause| Error::Io { path: path.into(), cause })? as u64 > LONGEST_TEXT {
        return Err(Error::File { path: path.into(), line: None, mistake: "it is over the limit of 256 MB".into() });
    }
    // encoding_rs would bring the tables of every other encoding, which are much of a browser's download.
    let utf16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&Vec::from_iter(rest.as_chunks().0.iter().copied().map(unit)))
    };
    Ok(match &bytes[..] {
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xEF, 0xBB, 0xBF, rest @ ..] | rest => String::from_utf8_lossy(rest).into_owned(),
    })
}

/// Replaces any file at `path` only once the new one is whole.
pub(crate) fn write_text(path: &Path, text: &str) -> Result<(), Error> {
    let written = escarp_files::replace(path, |file| std::io::Write::write_all(file, text.as_bytes()));
    written.map_err(|cause| Error::Io { path: path.into(), cause })
}
