//! Joins several files into one grid, by their coordinates or by their names.

mod named;
mod placed;
mod web;

use rayon::prelude::*;
pub(crate) use web::{keep_deepest_zoom, place_web_tile};

use crate::formats::Input;
use crate::geo::Placement;
use crate::raster::{Grid, Pixel, checked_size, zeroed};
use crate::{Assumption, Error, ImportOptions, Problem};

/// Files that cover less than one part in this many of their rectangle are of different places.
const MAX_SPARSENESS: u64 = 16;

/// Decodes one file.
type Read<'a, P> = &'a (dyn Fn(&Input) -> Result<Grid<P>, Problem> + Sync);

/// A file, and the column and row of its north-west sample in the whole.
#[derive(Clone, Copy)]
struct Slot<'a> {
    input: &'a Input<'a>,
    at: [u64; 2],
}

impl Slot<'_> {
    fn size(&self) -> [u64; 2] {
        [self.input.raster.width as u64, self.input.raster.height as u64]
    }

    fn end(&self, axis: usize) -> u64 {
        self.at[axis].saturating_add(self.size()[axis])
    }
}

/// All of `inputs` as one north-up grid, and where that lies.
pub(crate) fn join<P: Pixel>(
    inputs: &[Input],
    options: &ImportOptions,
    assumptions: &mut Vec<Assumption>,
    read: Read<P>,
) -> Result<(Grid<P>, Option<Placement>), Error> {
    if let [only] = inputs {
        return Ok((read(only).map_err(|problem| problem.in_file(&only.source.path))?, north_up(only)));
    }
    let Some(placements) = inputs.iter().map(north_up).collect::<Option<Vec<_>>>() else {
        return Ok((named::join(inputs, options, assumptions, read)?, None));
    };
    let (mut slots, placement) = placed::arrange(inputs, &placements)?;
    slots.sort_by_key(|slot| [slot.at[1], slot.at[0]]);
    let mut canvas = Canvas::around(&slots)?;
    // A few at a time, so that memory holds little more than the result.
    for batch in slots.chunks(rayon::current_num_threads()) {
        for (slot, tile) in batch.iter().zip(read_all(batch.iter().map(|slot| slot.input), read)?) {
            canvas.paste(slot, &tile)?;
        }
    }
    Ok((canvas.finish(assumptions), Some(placement)))
}

fn north_up(input: &Input) -> Option<Placement> {
    Some(input.raster.placement.as_ref()?.north_up([input.raster.width, input.raster.height]))
}

fn read_all<'a, P: Pixel>(inputs: impl Iterator<Item = &'a Input<'a>>, read: Read<P>) -> Result<Vec<Grid<P>>, Error> {
    let read = |input: &Input| read(input).map_err(|problem| problem.in_file(&input.source.path));
    inputs.collect::<Vec<_>>().into_par_iter().map(read).collect::<Vec<_>>().into_iter().collect()
}

/// The whole grid, while tiles are pasted into it.
struct Canvas<'a, P> {
    slots: &'a [Slot<'a>],
    grid: Grid<P>,
    /// The rows above this have been made void. Those below are untouched, and take no memory yet.
    cleared: usize,
}

impl<'a, P: Pixel> Canvas<'a, P> {
    fn around(slots: &'a [Slot<'a>]) -> Result<Self, Error> {
        let size = [0, 1].map(|axis| slots.iter().map(|slot| slot.end(axis)).max().unwrap_or(0));
        let covered: u64 = slots.iter().map(|slot| slot.size()[0] * slot.size()[1]).sum();
        if size[0].saturating_mul(size[1]) / MAX_SPARSENESS > covered {
            let axis = usize::from(size[1] > size[0]);
            let ends = (slots.iter().min_by_key(|it| it.at[axis]), slots.iter().max_by_key(|it| it.at[axis]));
            if let (Some(first), Some(last)) = ends {
                return Err(first.input.mismatch(last.input, "they lie far apart, with little between them"));
            }
        }
        let grid =
            checked_size(size).and_then(|[width, height]| Ok(Grid { width, height, pixels: zeroed(width * height)? }));
        Ok(Self { slots, grid: grid.map_err(|problem| problem.in_file(&slots[0].input.source.path))?, cleared: 0 })
    }

    /// Where tiles overlap, the first that is not void stands.
    fn paste(&mut self, slot: &Slot, tile: &Grid<P>) -> Result<(), Error> {
        let (width, [left, top]) = (self.grid.width, slot.at.map(|it| it as usize));
        let bottom = (top + tile.height).max(self.cleared);
        self.grid.pixels[self.cleared * width..bottom * width].fill(P::VOID);
        self.cleared = bottom;

        let mut disputed = 0;
        for (row, from) in self.grid.pixels.chunks_exact_mut(width).skip(top).zip(tile.pixels.chunks_exact(tile.width))
        {
            for (old, &new) in row[left..].iter_mut().zip(from) {
                disputed += usize::from(!old.is_void() & (old.distance(new) > 0.0));
                *old = if old.is_void() { new } else { *old };
            }
        }
        // Margins may differ a little. Two surveys of the same ground must not be mixed.
        if disputed <= tile.pixels.len() / 4 + tile.width + tile.height {
            return Ok(());
        }
        let shared = |other: &Slot, axis: usize| {
            other.end(axis).min(slot.end(axis)).saturating_sub(other.at[axis].max(slot.at[axis]))
        };
        let others = self.slots.iter().filter(|other| other.input.source.path != slot.input.source.path);
        let other = others.max_by_key(|other| shared(other, 0) * shared(other, 1)).unwrap_or(slot);
        Err(other.input.mismatch(slot.input, "they cover the same ground with different values"))
    }

    fn finish(self, assumptions: &mut Vec<Assumption>) -> Grid<P> {
        if !assumptions.contains(&Assumption::Gaps) && self.has_gaps() {
            assumptions.push(Assumption::Gaps);
        }
        self.grid
    }

    /// Any gap starts on the first row, or just below some tile.
    fn has_gaps(&self) -> bool {
        let mut rows: Vec<u64> = self.slots.iter().map(|slot| slot.end(1)).chain([0]).collect();
        rows.sort_unstable();
        rows.dedup();
        rows.into_iter().filter(|&row| row < self.grid.height as u64).any(|row| {
            let crossing = self.slots.iter().filter(|slot| (slot.at[1]..slot.end(1)).contains(&row));
            let mut spans: Vec<_> = crossing.map(|slot| (slot.at[0], slot.end(0))).collect();
            spans.sort_unstable();
            let reach =
                spans.iter().fold(0, |reach, &(start, end)| if start <= reach { end.max(reach) } else { reach });
            reach < self.grid.width as u64
        })
    }
}
