//! What can be wrong with a layer's textures.

use super::{TextureSet, map::LARGEST_SIDE};
use std::path::PathBuf;

/// Why a file cannot be read, from whichever decoder gave up.
pub(super) type Cause = Box<dyn std::error::Error + Send + Sync>;

pub(super) const CUT_OFF: &str = "the file is cut off";

/// Why a [`TextureSet`] cannot be loaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TextureError {
    /// There are no layers, or too many.
    #[error("{0} layers: there must be from 1 to {most}", most = TextureSet::MAX_LAYERS)]
    LayerCount(usize),
    /// A layer names neither an albedo file nor a folder.
    #[error("a layer's textures need an `albedo` file or a `folder`")]
    NoAlbedo,
    /// A file or folder is missing, damaged or in a format that is not supported.
    #[error("cannot read {}: {cause}", path.display())]
    Read {
        /// The file or folder.
        path: PathBuf,
        /// What is wrong with it.
        cause: Cause,
    },
    /// An image is empty or too large.
    #[error("{} is {}x{}: each side must be from 1 to {LARGEST_SIDE}", path.display(), size[0], size[1])]
    Size {
        /// The image.
        path: PathBuf,
        /// Its width and height.
        size: [u32; 2],
    },
    /// No file in a folder is named as a colour map.
    #[error("{} has no image named like `*_color`, `*_diff` or `*_albedo`: name one with `albedo`", .0.display())]
    NoAlbedoInFolder(PathBuf),
    /// Two files in a folder are named as the same map.
    #[error("{} and {} could both be the {key} map: choose one with `{key}`", files[0].display(), files[1].display())]
    Ambiguous {
        /// The [`TextureFiles`](super::TextureFiles) key that would settle it.
        key: &'static str,
        /// The two files.
        files: [PathBuf; 2],
    },
}
