//! Reads the files that lie on another grid than the whole, and lays them on it.

use super::plan::Foreign;
use super::{Files, Sheet};
use crate::Error;
use crate::files::formats::Cursor;
use crate::files::resample::{Blend, Resampler};

/// Across one cell, two surveys of steep ground may differ by this share of its width.
const SLACK_PER_METRE: f64 = 0.25;

pub(super) struct Resampled<'a, P> {
    sheet: Sheet<'a, P>,
    resampler: Resampler<P>,
    is_finer: bool,
    /// Values further apart than this are not of the same thing.
    slack: f32,
    /// How many samples were so far, and how many may be.
    disputed: usize,
    most_disputed: usize,
    /// An input that is on the whole's own lattice.
    rival: usize,
}

impl<'a, P: Blend> Resampled<'a, P> {
    pub fn new(foreign: &Foreign, whole: &Sheet<P>, cursors: &mut [Cursor<'a, P>]) -> Self {
        let Foreign { plan, warp, footprint, is_finer } = foreign;
        let cell = [&warp.from, &warp.to].iter().flat_map(|it| it.ground_cell(&mut Vec::new())).fold(0.0, f64::max);
        let own_samples: usize = whole.tiles.iter().map(|tile| tile.spans[0].len() * tile.spans[1].len()).sum();
        Self {
            sheet: Sheet::new(plan, cursors),
            resampler: Resampler::new(warp.clone(), *footprint, &plan.slots[0].input.source.path),
            is_finer: *is_finer,
            slack: P::SLACK + (cell * SLACK_PER_METRE) as f32,
            disputed: 0,
            most_disputed: own_samples.min(footprint.area() as usize) / 4 + footprint.size().element_sum() as usize,
            rival: whole.tiles[0].input,
        }
    }

    /// Lays its part on `out`, which holds the whole's rows from `top` on.
    pub fn lay_on(&mut self, files: Files<'_, 'a, P>, top: usize, out: &mut [P]) -> Result<(), Error> {
        let (is_finer, slack) = (self.is_finer, self.slack);
        let lay = |old: &mut P, new: P| {
            let is_disputed = old.distance(new) > slack;
            *old = if old.is_void() || is_finer && !new.is_void() { new } else { *old };
            is_disputed
        };
        let disputed = self.resampler.paint(top, out, &mut |top, rows| self.sheet.read(files, top, rows), lay)?;
        self.disputed = disputed + if top == 0 { 0 } else { self.disputed };
        if self.disputed > self.most_disputed {
            return Err(files.inputs[self.rival].disagrees_with(&files.inputs[self.sheet.tiles[0].input]));
        }
        Ok(())
    }
}
