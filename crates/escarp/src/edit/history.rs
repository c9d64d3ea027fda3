//! What has been edited, and how to take it back.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use escarp_tiles::Tile;

/// The oldest steps are forgotten once all take more than this many bytes.
const UNDO_BYTES: usize = 64 << 20;

/// Something of each of some finest tiles, by row and then column.
pub(super) type ByTile<T> = BTreeMap<[u32; 2], T>;

/// The tiles that one edit replaced.
pub(super) type UndoStep = ByTile<Arc<Tile>>;

/// A finest tile that has been edited.
#[derive(Clone, Debug)]
pub(super) struct Changed {
    pub base: Arc<Tile>,
    pub now: Arc<Tile>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct History {
    pub(super) changed: ByTile<Changed>,
    pub(super) redo: Vec<UndoStep>,
    pub(super) undo: VecDeque<UndoStep>,
    undo_bytes: usize,
}

impl History {
    pub(super) fn push(&mut self, step: UndoStep) {
        self.undo_bytes += bytes(&step);
        self.undo.push_back(step);
        while self.undo_bytes > UNDO_BYTES && self.undo.len() > 1 {
            self.undo_bytes -= self.undo.pop_front().as_ref().map_or(0, bytes);
        }
    }

    pub(super) fn pop(&mut self) -> Option<UndoStep> {
        self.undo.pop_back().inspect(|step| self.undo_bytes -= bytes(step))
    }

    pub(super) fn forget_steps(&mut self) {
        *self = Self { changed: std::mem::take(&mut self.changed), ..Self::default() };
    }
}

fn bytes(step: &UndoStep) -> usize {
    step.values().map(|tile| tile.bytes()).sum()
}
