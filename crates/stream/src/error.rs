//! What can go wrong with packs and tiles.

use escarp_tiles::{SourceError, TileId};

/// Why a pack could not be written or read, or a tile could not be loaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A pack, or one of its tiles, could not be read.
    #[error(transparent)]
    Pack(#[from] crate::PackError),
    /// A game's own source failed.
    #[error("{0} could not be made: {1}")]
    Source(TileId, SourceError),
}
