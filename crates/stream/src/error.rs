//! What can go wrong with packs and tiles.

use escarp_files::Arrival;
use escarp_tiles::{SourceError, TileId};

use crate::{PackError, PackFault};

/// Why a pack could not be written or read, or a tile could not be loaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A pack, or one of its tiles, could not be read.
    #[error(transparent)]
    Pack(#[from] PackError),
    /// A game's own source failed.
    #[error("{0} could not be made: {1}")]
    Source(TileId, SourceError),
}

impl Error {
    /// The read to wait for before trying again, if that is all that is wrong.
    pub fn arrival(&self) -> Option<&Arrival> {
        match self {
            Self::Pack(PackError { fault: PackFault::NotArrived(arrival), .. }) => Some(arrival),
            _ => None,
        }
    }
}
