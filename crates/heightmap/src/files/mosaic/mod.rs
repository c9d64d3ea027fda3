//! Joins several files into one grid, by their coordinates or by their names, and reads that from north to south.

mod mixed;
mod named;
mod placed;
mod plan;
mod resampled;
mod seams;
mod web;

use std::ops::Range;

use plan::Plan;
use rayon::prelude::*;
use resampled::Resampled;
use seams::Read;

use crate::files::formats::{Cursor, Input};
use crate::files::pixels::{Pixel, checked_size, reuse, zeroed};
use crate::files::resample::Blend;
use crate::geo::Placement;
use crate::{Assumption, Error, ImportOptions, Problem};

/// One file or several, as one north-up grid.
pub(crate) struct Mosaic<'a, P> {
    pub inputs: Vec<Input<'a>>,
    pub size: [usize; 2],
    pub placement: Option<Placement>,
    options: ImportOptions,
    read: Read<P>,
    sheet: Sheet<'a, P>,
    resampled: Vec<Resampled<'a, P>>,
}

/// What it takes to decode any tile.
#[derive(Clone, Copy)]
struct Files<'m, 'a, P> {
    inputs: &'m [Input<'a>],
    options: &'m ImportOptions,
    read: Read<P>,
}

/// Tiles whose samples share a lattice.
struct Sheet<'a, P> {
    size: [usize; 2],
    /// From north to south, then from west to east.
    tiles: Vec<Tile<'a, P>>,
    next_row: usize,
}

/// A file's part in the whole.
struct Tile<'a, P> {
    input: usize,
    /// The columns, and the rows.
    spans: [Range<usize>; 2],
    cursor: Cursor<'a, P>,
    /// How many of its samples so far differ from another file's at the same place.
    disputed: usize,
}

/// The size of the whole, from the headers. Named tiles are taken to share no edge unless the options say so.
pub(crate) fn measure(inputs: &[Input], options: &ImportOptions) -> Result<[usize; 2], Error> {
    match by_coordinates(inputs)? {
        Some((plan, _)) => Ok(plan.size),
        None => Ok(named::as_told(inputs, options)?.size),
    }
}

/// `None` if the files have to be joined by their names.
fn by_coordinates<'a>(inputs: &'a [Input]) -> Result<Option<(Plan<'a>, Option<Placement>)>, Error> {
    let north_up =
        |Input { raster, .. }: &Input| Some(raster.placement.as_ref()?.north_up([raster.width, raster.height]));
    if let [only] = inputs {
        return Ok(Some((Plan::new(vec![plan::Slot { input: only, index: 0, at: [0; 2] }])?, north_up(only))));
    }
    let Some(placements) = inputs.iter().map(north_up).collect::<Option<Vec<_>>>() else { return Ok(None) };
    placed::arrange(inputs, placements).map(|(plan, placement)| Some((plan, Some(placement))))
}

fn span_shared(a: &Range<usize>, b: &Range<usize>) -> Range<usize> {
    a.start.max(b.start)..a.end.min(b.end)
}

impl<'a, P: Blend> Mosaic<'a, P> {
    /// Named tiles are decoded to look at their seams. If the whole is to be `held` anyway, they are kept.
    pub fn new(
        mut inputs: Vec<Input<'a>>,
        options: &ImportOptions,
        assumptions: &mut Vec<Assumption>,
        read: Read<P>,
        held: bool,
    ) -> Result<Self, Error> {
        let mut cursors: Vec<Cursor<P>> = inputs.iter().map(|_| Cursor::default()).collect();
        web::orient(&mut inputs, options, assumptions, read, held.then_some(&mut cursors))?;
        let (plan, placement) = match by_coordinates(&inputs)? {
            Some(placed) => placed,
            None => {
                let told = named::as_told(&inputs, options)?;
                if held {
                    told.check_can_be_held()?;
                }
                let rims = || seams::read_rims(&inputs, options, read, held.then_some(&mut cursors));
                (named::by_seams(&inputs, options, assumptions, rims)?, None)
            }
        };
        plan.assumptions.iter().for_each(|it| it.clone().add_to(assumptions));
        if !assumptions.contains(&Assumption::Gaps) && plan.foreign.is_empty() && plan.has_gaps() {
            assumptions.push(Assumption::Gaps);
        }
        let (sheet, size) = (Sheet::new(&plan, &mut cursors), plan.size);
        let resampled = plan.foreign.iter().map(|it| Resampled::new(it, &sheet, &mut cursors)).collect();
        Ok(Self { inputs, size, placement, options: options.clone(), read, sheet, resampled })
    }

    /// A problem with the whole is put down to its first file.
    pub fn blame(&self, problem: Problem) -> Error {
        problem.in_file(&self.inputs[0].source.path)
    }

    /// The next `count` rows. After the last row, reading starts again from the first.
    pub fn next_rows(&mut self, count: usize) -> Result<Vec<P>, Error> {
        let pixels = checked_size([self.size[0] as u64, count as u64]).and_then(|_| zeroed(self.size[0] * count));
        let mut pixels = pixels.map_err(|problem| self.blame(problem))?;
        self.read_into(&mut pixels)?;
        Ok(pixels)
    }

    /// Like [`next_rows`](Self::next_rows), for as many as `out` holds.
    pub fn read_into(&mut self, out: &mut [P]) -> Result<(), Error> {
        self.read_from(self.sheet.next_row, out)
    }

    /// The same, from a row `top` that is the next one, or the first again.
    pub fn read_from(&mut self, top: usize, out: &mut [P]) -> Result<(), Error> {
        let files = Files { inputs: &self.inputs, options: &self.options, read: self.read };
        self.sheet.read(files, top, out)?;
        self.resampled.iter_mut().try_for_each(|it| it.lay_on(files, top, out))
    }
}

impl<'a, P: Pixel> Sheet<'a, P> {
    fn new(plan: &Plan, cursors: &mut [Cursor<'a, P>]) -> Self {
        let tiles = plan.slots.iter().map(|slot| Tile {
            input: slot.index,
            spans: [0, 1].map(|axis| slot.at[axis] as usize..slot.end(axis) as usize),
            cursor: std::mem::take(&mut cursors[slot.index]),
            disputed: 0,
        });
        Self { size: plan.size, tiles: tiles.collect(), next_row: 0 }
    }

    /// Fills `out` with the rows from `top`, which is the next one or the first again.
    fn read(&mut self, files: Files<'_, 'a, P>, top: usize, out: &mut [P]) -> Result<(), Error> {
        if top != self.next_row {
            self.tiles.iter_mut().for_each(|tile| tile.cursor = Cursor::default());
        }
        if top == 0 {
            self.tiles.iter_mut().for_each(|tile| tile.disputed = 0);
        }
        let rows = top..top + out.len() / self.size[0];
        self.next_row = rows.end % self.size[1];
        if let [only] = &mut self.tiles[..]
            && only.spans == self.size.map(|side| 0..side)
        {
            let input = &files.inputs[only.input];
            return (files.read)(input, &mut only.cursor, files.options, out)
                .map_err(|it| it.in_file(&input.source.path));
        }
        self.paste_tiles(files, rows, out)?;
        self.tiles.iter().try_for_each(|tile| self.check_disputes(files.inputs, tile))
    }

    fn paste_tiles(&mut self, files: Files<'_, 'a, P>, rows: Range<usize>, out: &mut [P]) -> Result<(), Error> {
        let width = self.size[0];
        let crossed = self.tiles.iter_mut().map(|tile| (span_shared(&tile.spans[1], &rows), tile));
        let mut crossed: Vec<_> = crossed.filter(|(shared, _)| !shared.is_empty()).collect();
        // Rows are made void only as they are reached, and take no memory until then.
        let mut cleared = 0;
        // A few at a time, so that memory holds little more than the result.
        let mut parts = vec![Vec::new(); rayon::current_num_threads()];
        for batch in crossed.chunks_mut(parts.len()) {
            let results = batch.par_iter_mut().zip(&mut parts).map(|((shared, tile), part)| {
                let input = &files.inputs[tile.input];
                let read = reuse(part, input.raster.width * shared.len())
                    .and_then(|()| (files.read)(input, &mut tile.cursor, files.options, part));
                read.map_err(|problem| problem.in_file(&input.source.path))
            });
            results.collect::<Vec<_>>().into_iter().collect::<Result<(), _>>()?;
            for (part, (shared, tile)) in parts.iter().zip(batch) {
                let [start, end] = [shared.start, shared.end].map(|row| (row - rows.start) * width);
                out[cleared..end.max(cleared)].fill(P::VOID);
                cleared = end.max(cleared);
                tile.paste(part, out[start..end].chunks_exact_mut(width));
            }
        }
        out[cleared..].fill(P::VOID);
        Ok(())
    }

    /// Margins may differ a little. Two surveys of the same ground must not be mixed.
    fn check_disputes(&self, inputs: &[Input], tile: &Tile<P>) -> Result<(), Error> {
        let [width, height] = [0, 1].map(|axis| tile.spans[axis].len());
        if tile.disputed <= width * height / 4 + width + height {
            return Ok(());
        }
        let shared = |other: &Tile<P>, axis: usize| span_shared(&other.spans[axis], &tile.spans[axis]).len();
        let others = self.tiles.iter().filter(|other| other.input != tile.input);
        let other = others.max_by_key(|other| shared(other, 0) * shared(other, 1)).map_or(tile.input, |it| it.input);
        Err(inputs[other].disagrees_with(&inputs[tile.input]))
    }
}

impl<P: Pixel> Tile<'_, P> {
    /// Where tiles overlap, the first that is not void stands.
    fn paste<'b>(&mut self, part: &[P], rows: impl Iterator<Item = &'b mut [P]>) {
        let mut disputed = 0;
        for (row, from) in rows.zip(part.chunks_exact(self.spans[0].len())) {
            for (old, &new) in row[self.spans[0].start..].iter_mut().zip(from) {
                disputed += usize::from(!old.is_void() & (old.distance(new) > 0.0));
                *old = if old.is_void() { new } else { *old };
            }
        }
        self.disputed += disputed;
    }
}
