//! Reads a whole pack from north to south, holding one row of tiles of each level.

use escarp_tiles::{Grid, Mark, TILE_CELLS, Tile, TileId};
use glam::UVec2;
use rayon::prelude::*;

use crate::{Error, Pack, Rows, Supply};

/// A pack's samples, as [`bake`](crate::bake()) took them. Its memory follows the map's width, and not its area.
pub struct PackRows {
    pack: Pack,
    next_row: u32,
    /// Finest first.
    levels: Vec<TileRow>,
}

#[derive(Default)]
struct TileRow {
    z: Option<u32>,
    tiles: Vec<Tile>,
}

type Pictures = Vec<Grid<[u8; 4]>>;

impl PackRows {
    /// At the north edge.
    pub fn new(pack: Pack) -> Self {
        Self { levels: (0..=pack.layout().top().level).map(|_| TileRow::default()).collect(), pack, next_row: 0 }
    }

    /// The next `count` rows, or as many as are left. `found` is given each tile's pictures once, no later than the
    /// first row that the tile has to itself.
    pub fn next(&mut self, count: u32, mut found: impl FnMut(TileId, Pictures)) -> Result<Rows, Error> {
        let (layout, mut rows) = (self.pack.layout(), Rows::default());
        let end = self.next_row.saturating_add(count).min(layout.size().y);
        for row in self.next_row..end {
            let z = (row / TILE_CELLS).min(layout.tiles(0).y - 1);
            self.load(0, z, &mut found)?;
            for (x, tile) in self.levels[0].tiles.iter().enumerate() {
                // A tile's west rim is its neighbour's east.
                append(&mut rows, tile, row - z * TILE_CELLS, usize::from(x > 0));
            }
        }
        self.next_row = end;
        Ok(rows)
    }

    fn load(&mut self, level: u32, z: u32, found: &mut impl FnMut(TileId, Pictures)) -> Result<(), Error> {
        if self.levels.get(level as usize).is_none_or(|row| row.z == Some(z)) {
            return Ok(());
        }
        self.load(level + 1, z / 2, found)?;
        self.levels[level as usize] = TileRow::default();
        let (parents, id) = (self.levels.get(level as usize + 1), |x| TileId { level, at: UVec2::new(x, z) });
        let load = |x| self.pack.load(id(x), parents.map(|row| &row.tiles[x as usize / 2]));
        let mut tiles: Vec<_> =
            (0..self.pack.layout().tiles(level).x).into_par_iter().map(load).collect::<Result<_, _>>()?;
        (0..).zip(&mut tiles).for_each(|(x, tile)| found(id(x), std::mem::take(&mut tile.pictures)));
        self.levels[level as usize] = TileRow { z: Some(z), tiles };
        Ok(())
    }
}

fn append(rows: &mut Rows, tile: &Tile, row: u32, first_column: usize) {
    if let Some(marks) = &tile.marks {
        let all = rows.marks.get_or_insert_with(|| vec![Mark::default(); rows.heights.len()]);
        all.extend(&marks.row(row)[first_column..]);
    }
    rows.heights.extend(&tile.heights.row(row)[first_column..]);
    rows.marks.iter_mut().for_each(|marks| marks.resize(rows.heights.len(), Mark::default()));
}
