//! Where tiles come from.

use escarp_tiles::{Declared, Layout, Tile, TileId};

use crate::Error;

/// Supplies finished tiles, to several threads at once.
pub trait Supply: Send + Sync {
    /// How the map divides into tiles.
    fn layout(&self) -> Layout;

    /// Loads a tile. Its `parent` is given unless it is the coarsest.
    fn load(&self, id: TileId, parent: Option<&Tile>) -> Result<Tile, Error>;

    /// How many tiles are worth loading at once.
    fn concurrency(&self) -> usize {
        std::thread::available_parallelism().map_or(1, |cores| cores.get().min(8))
    }
}

impl Supply for Declared {
    fn layout(&self) -> Layout {
        self.layout()
    }

    fn load(&self, id: TileId, parent: Option<&Tile>) -> Result<Tile, Error> {
        self.tile(id, parent).map_err(|cause| Error::Source(id, cause))
    }
}
