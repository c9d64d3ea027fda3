//! Moves edits, with their undo and redo, to a terrain that was loaded afresh.

use std::sync::Arc;

use escarp_tiles::{Grid, Tile, TileId};
use glam::UVec2;

use super::history::{ByTile, Changed, UndoStep};
use super::own_area;
use crate::{Error, Terrain};

impl Terrain {
    /// Makes the edits of `old`, which has the same base, so that they can be undone and redone as they could there.
    #[doc(hidden)]
    pub fn take_over_edits(&self, old: &Terrain) -> Result<(), Error> {
        let (edits, history) = (old.edits(), old.shared.history.lock().clone());
        // With nothing to lose but redo, another ground is welcome.
        if edits.is_empty() && (history.changed.is_empty() || self.apply_edits(&edits).is_err()) {
            return Ok(());
        }
        edits.check_layout(self.as_ref().pyramid.layout())?;
        let bases = history.changed.keys().map(|&at| Ok((at, self.finest_tile(at)?)));
        let bases = bases.collect::<Result<ByTile<_>, Error>>()?;
        self.apply_edits(&edits)?;

        let factor = self.shared.exaggeration / old.shared.exaggeration;
        let carry = |step: &UndoStep| {
            step.iter().map(|(at, tile)| (*at, rebased(tile, &history.changed[at], &bases[at], factor))).collect()
        };
        let mut own = self.shared.history.lock();
        history.undo.iter().for_each(|step| own.push(carry(step)));
        own.redo = history.redo.iter().map(carry).collect();
        Ok(())
    }

    /// The tile at a row and column, once it has loaded.
    pub(super) fn finest_tile(&self, [z, x]: [u32; 2]) -> Result<Arc<Tile>, Error> {
        let (id, layout) = (TileId { level: 0, at: UVec2::new(x, z) }, self.as_ref().pyramid.layout());
        let hold = self.hold(own_area(layout, id));
        hold.wait()?;
        self.snapshot().tile(id).cloned().ok_or(Error::OverBudget)
    }
}

/// The samples of `tile` over a new `base`. Those that were not edited are the base's own, to the bit.
fn rebased(tile: &Tile, old: &Changed, base: &Tile, factor: f32) -> Arc<Tile> {
    let height =
        |at| if tile.heights[at] == old.base.heights[at] { base.heights[at] } else { tile.heights[at] * factor };
    let mark = |at| if tile.mark(at) == old.base.mark(at) { base.mark(at) } else { tile.mark(at) };
    let size = base.heights.size;
    let marks = (tile.marks.is_some() || base.marks.is_some()).then(|| Grid::from_fn(size, mark));
    Arc::new(Tile { heights: Grid::from_fn(size, height), marks, ..base.clone() })
}
