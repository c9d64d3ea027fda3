//! Gives a map finer or coarser cells as it is read, by separable interpolation: along each row, then down the columns.

mod axis;
mod relief;

use std::collections::VecDeque;
use std::ops::Range;

use axis::{Axis, Taps};
use glam::DVec2;
use rayon::prelude::*;
use relief::Relief;

use super::{Band, Bands, Rows};
use crate::files::formats::Input;
use crate::geo::Lattice;
use crate::{Error, Heightmap, Import, ImportOptions, MAX_BANDED_SAMPLES, MAX_SAMPLES, MAX_SIDE};

/// The rows that are read, or made, at a time.
const STRIP_ROWS: usize = 64;

pub(super) struct Resampler {
    /// Metres between the source's rows.
    old_depth: f32,
    columns: Vec<Taps>,
    down: Axis,
    /// The source's rows from `first_held` on, each at the new width.
    held: VecDeque<Band>,
    first_held: usize,
    relief: Option<Relief>,
    /// The source's, which no height leaves. So no shore dips under a sea that is the map's lowest level.
    pub range: [f32; 2],
}

impl Bands {
    /// With cells of at most `metres`, and added relief of at most `roughen` metres.
    pub(crate) fn resampled(mut self, metres: f64, roughen: Option<f64>) -> Result<Self, Error> {
        let axes @ [across, down] = axes(self.size, self.cell, metres);
        let (size, ratio) = (checked_size(axes.map(Axis::samples), metres, MAX_BANDED_SAMPLES)?, axes.map(Axis::ratio));
        let cell = [0, 1].map(|axis| self.cell[axis] * ratio[axis]);
        let georeference = self.georeference.take().map(|it| it.resampled(ratio));
        let (assumptions, found) = (std::mem::take(&mut self.assumptions), self.found.take());
        let resampler = Resampler {
            old_depth: self.cell[1] as f32,
            columns: (0..size[0] as usize).map(|column| across.taps(column)).collect(),
            down,
            held: VecDeque::new(),
            first_held: 0,
            relief: roughen.map(|height| Relief::new(height, self.cell.into(), cell.into())),
            range: self.range().unwrap_or_default(),
        };
        let rows = Rows::Resampled(Box::new(self), Box::new(resampler));
        Ok(Self { georeference, assumptions, found, ..Self::new(size, cell, rows) })
    }

    /// All the rows of files that have been resampled to `metres`.
    pub(crate) fn into_import(mut self, metres: f64) -> Result<Import, Error> {
        let [width, height] = checked_size(self.size.map(u64::from), metres, MAX_SAMPLES)?;
        let map = Heightmap { width, height, cell: self.cell, heights: self.next_rows(height)?.into_holed() };
        let found = self.found.expect("it comes from files");
        Ok(Import { map, georeference: self.georeference, assumptions: self.assumptions, found })
    }
}

/// The size that a map will have once it is resampled to `metres`, from its headers alone, or an error if that is past
/// the limits. `None` if it depends on a cell that is yet to be assumed.
pub(crate) fn foreseen_size(
    inputs: &[Input],
    size: [usize; 2],
    metres: f64,
    options: &ImportOptions,
) -> Result<Option<[u32; 2]>, Error> {
    let own_cell = |Input { raster, .. }: &Input| {
        let placement = raster.placement.clone().filter(|it| it.crs.units.is_some())?;
        Some(DVec2::from(Lattice { placement, size: [raster.width, raster.height] }.ground_cell(&mut Vec::new())))
    };
    let finest = || inputs.iter().filter_map(own_cell).reduce(DVec2::min).map(Into::into);
    let cell = options.cell_size.map(|cell| cell.metres()).or_else(finest);
    let resampled = |cell| axes(size.map(|side| side as u32), cell, metres).map(Axis::samples);
    cell.map(|cell| checked_size(resampled(cell), metres, MAX_BANDED_SAMPLES)).transpose()
}

fn axes(size: [u32; 2], cell: [f64; 2], metres: f64) -> [Axis; 2] {
    [0, 1].map(|axis| Axis::new(size[axis], cell[axis], metres))
}

fn checked_size([width, height]: [u64; 2], metres: f64, limit: u64) -> Result<[u32; 2], Error> {
    match width.max(height) <= MAX_SIDE && width * height <= limit {
        true => Ok([width as u32, height as u32]),
        false => Err(Error::TooFine { metres, width, height, limit }),
    }
}

impl Resampler {
    /// `rows` must follow those of the last call.
    pub fn read(&mut self, source: &mut Bands, rows: Range<usize>) -> Result<Band, Error> {
        let width = self.columns.len();
        let mut band = Band { heights: vec![0.0; rows.len() * width], holes: None };
        for top in rows.clone().step_by(STRIP_ROWS) {
            let taps: Vec<_> = (top..rows.end.min(top + STRIP_ROWS)).map(|row| self.down.taps(row)).collect();
            self.hold(source, taps[0].samples().start..taps[taps.len() - 1].samples().end)?;
            let start = (top - rows.start) * width;
            let strip = band.heights[start..].par_chunks_mut(width).zip(&taps).enumerate();
            strip.for_each(|(index, (heights, taps))| self.make_row(top + index, taps, heights));
            if self.held.iter().any(|row| row.holes.is_some()) {
                let holes = band.holes.get_or_insert_with(|| vec![false; rows.len() * width]);
                holes[start..].par_chunks_mut(width).zip(&taps).for_each(|(holes, taps)| self.find_holes(taps, holes));
            }
        }
        band.holes.take_if(|holes| !holes.contains(&true));
        Ok(band)
    }

    fn hold(&mut self, source: &mut Bands, rows: Range<usize>) -> Result<(), Error> {
        while self.first_held + self.held.len() < rows.end {
            let (strip, width) = (source.next_rows(STRIP_ROWS as u32)?, source.width);
            let widen = |(row, heights): (usize, &[f32])| {
                let holes = strip.holes.as_ref().map(|holes| &holes[row * width..][..width]);
                Band {
                    heights: self.columns.iter().map(|taps| taps.apply(|at| heights[at]).height).collect(),
                    holes: holes.map(|holes| self.columns.iter().map(|taps| taps.is_hole(|at| holes[at])).collect()),
                }
            };
            self.held.extend(strip.heights.par_chunks(width).enumerate().map(widen).collect::<Vec<_>>());
        }
        self.held.drain(..rows.start - self.first_held);
        self.first_held = rows.start;
        Ok(())
    }

    fn make_row(&self, row: usize, taps: &Taps, heights: &mut [f32]) {
        let first = taps.samples().start;
        let rows: Vec<_> = taps.samples().map(|row| &self.held[row - self.first_held].heights[..]).collect();
        let points: Vec<_> = (0..heights.len()).map(|column| taps.apply(|row| rows[row - first][column])).collect();
        heights.iter_mut().zip(&points).for_each(|(height, point)| *height = point.height);
        if let Some(relief) = &self.relief {
            relief.add_to(row, heights, points.iter().map(|point| point.rise / self.old_depth));
        }
        let [low, high] = self.range;
        heights.iter_mut().for_each(|height| *height = height.max(low).min(high));
    }

    fn find_holes(&self, taps: &Taps, holes: &mut [bool]) {
        for (column, hole) in holes.iter_mut().enumerate() {
            *hole = taps.is_hole(|row| self.held[row - self.first_held].holes.as_ref().is_some_and(|it| it[column]));
        }
    }
}
