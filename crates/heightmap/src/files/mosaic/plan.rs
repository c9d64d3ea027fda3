//! Where each file of a set lies in the whole.

use std::collections::BTreeMap;

use crate::files::formats::Input;
use crate::files::pixels::{checked_banded_size, checked_size};
use crate::geo::{Bounds, Warp};
use crate::limits::MAX_SPARSENESS;
use crate::{Assumption, Error};

/// A file, and the column and row of its north-west sample in the whole.
#[derive(Clone, Copy)]
pub(super) struct Slot<'a> {
    pub input: &'a Input<'a>,
    /// Which of the inputs that is.
    pub index: usize,
    pub at: [u64; 2],
}

impl Slot<'_> {
    pub fn size(&self) -> [u64; 2] {
        [self.input.raster.width as u64, self.input.raster.height as u64]
    }

    pub fn end(&self, axis: usize) -> u64 {
        self.at[axis].saturating_add(self.size()[axis])
    }
}

pub(super) struct Plan<'a> {
    /// From north to south, then from west to east.
    pub slots: Vec<Slot<'a>>,
    pub size: [usize; 2],
    /// In the order that they are laid on.
    pub foreign: Vec<Foreign<'a>>,
    pub assumptions: Vec<Assumption>,
}

/// Files that share a grid with each other, but not with the whole.
pub(super) struct Foreign<'a> {
    pub plan: Plan<'a>,
    /// From the whole's grid to theirs.
    pub warp: Warp,
    /// Where they lie in the whole.
    pub footprint: Bounds,
    /// They stand above the whole's own files, and do not just fill their voids.
    pub is_finer: bool,
}

impl Input<'_> {
    pub(super) fn far_from(&self, other: &Self) -> Error {
        self.mismatch(other, "they lie far apart, with little between them")
    }

    pub(super) fn disagrees_with(&self, other: &Self) -> Error {
        self.mismatch(other, "they cover the same ground with different values")
    }
}

impl<'a> Plan<'a> {
    pub fn new(mut slots: Vec<Slot<'a>>) -> Result<Self, Error> {
        slots.sort_by_key(|slot| [slot.at[1], slot.at[0]]);
        let size = [0, 1].map(|axis| slots.iter().map(|slot| slot.end(axis)).max().unwrap_or(0));
        let covered: u64 = slots.iter().map(|slot| slot.size()[0] * slot.size()[1]).sum();
        if size[0].saturating_mul(size[1]) / MAX_SPARSENESS > covered {
            let axis = usize::from(size[1] > size[0]);
            let ends = (slots.iter().min_by_key(|it| it.at[axis]), slots.iter().max_by_key(|it| it.at[axis]));
            if let (Some(first), Some(last)) = ends {
                return Err(first.input.far_from(last.input));
            }
        }
        let size = checked_banded_size(size).map_err(|problem| problem.in_file(&slots[0].input.source.path))?;
        Ok(Self { slots, size, foreign: Vec::new(), assumptions: Vec::new() })
    }

    pub fn check_can_be_held(&self) -> Result<(), Error> {
        let checked = checked_size(self.size.map(|side| side as u64));
        checked.map(drop).map_err(|problem| problem.in_file(&self.slots[0].input.source.path))
    }

    /// Any gap starts on the first row, or just below some tile.
    pub fn has_gaps(&self) -> bool {
        let mut rows: Vec<u64> = self.slots.iter().map(|slot| slot.end(1)).chain([0]).collect();
        rows.sort_unstable();
        rows.dedup();
        rows.into_iter().filter(|&row| row < self.size[1] as u64).any(|row| {
            let crossing = self.slots.iter().filter(|slot| (slot.at[1]..slot.end(1)).contains(&row));
            let mut spans: Vec<_> = crossing.map(|slot| (slot.at[0], slot.end(0))).collect();
            spans.sort_unstable();
            let reach =
                spans.iter().fold(0, |reach, &(start, end)| if start <= reach { end.max(reach) } else { reach });
            reach < self.size[0] as u64
        })
    }
}

/// The tiles by their x and y, not yet placed.
pub(super) type Named<'a> = BTreeMap<[i64; 2], Slot<'a>>;
