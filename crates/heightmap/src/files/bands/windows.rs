//! Reads files that are too large to hold, in two passes.
//!
//! The first finds the range, the voids that stay open and an overview. The second mends the map a window at a
//! time. Windows overlap, and each fades in from the one before, so they leave no seam. Where a void crosses a
//! window's border it is pinned to the overview, which knows the ground on its far side.

use std::mem;

use super::band::Band;
use crate::files::import::{Settled, settle};
use crate::files::mosaic::Mosaic;
use crate::files::repair::{self, Flood, OpenVoids, Overview};
use crate::files::scale::rescale;
use crate::files::survey::Survey;
use crate::{Assumption, Error, Heightmap, ImportOptions, Problem, Voids};

/// The rows that each window finishes.
const STEP: usize = 256;
/// The rows below those, over which the next window takes over.
const FADE: usize = 64;
/// The rows at each end of a window that only steer the others.
const MARGIN: usize = 64;

pub(super) struct Windows {
    mosaic: Mosaic<'static, f32>,
    scale: f64,
    /// `None` if there are no voids.
    overview: Option<Overview>,
    open: OpenVoids,
    voids: Option<Voids>,
    terrace: Option<f32>,
    /// The first row that has not been finished.
    top: usize,
    /// The last window's rows that the next one has too, as they were read.
    shared: Vec<f32>,
    /// What the last window made of the rows that the next one starts with.
    fading: Vec<f32>,
    /// Finished rows, and how many of their samples have been handed out.
    ready: (Band, usize),
}

impl Windows {
    /// Makes the first pass.
    pub fn open(
        mut mosaic: Mosaic<'static, f32>,
        options: &ImportOptions,
        assumptions: &mut Vec<Assumption>,
    ) -> Result<(Self, Settled), Error> {
        let [width, height] = mosaic.size;
        let (mut survey, mut flood, mut overview) =
            (Survey::EMPTY, Flood::new(mosaic.size), Overview::new(mosaic.size));
        let mut band = Vec::new();
        for top in (0..height).step_by(Overview::BAND_ROWS) {
            band.resize(width * Overview::BAND_ROWS.min(height - top), 0.0);
            mosaic.read_into(&mut band)?;
            survey = survey.and(Survey::of(&band));
            repair::find_runs(&band, width).iter().for_each(|runs| flood.add_row(runs));
            overview.add_band(&band);
        }
        let (mut settled, open) = (settle(&mosaic, survey, options, assumptions)?, flood.finish());
        settled.found.filled = match options.voids {
            Some(Voids::Fill) => survey.holes,
            Some(Voids::Hole) => 0,
            None => survey.holes - open.samples,
        };
        let mut overview = (survey.holes > 0).then_some(overview);
        overview.iter_mut().for_each(Overview::finish);
        let (scale, terrace, voids) = (settled.scale, settled.terrace, options.voids);
        let (shared, fading, ready) = Default::default();
        Ok((Self { mosaic, scale, overview, open, voids, terrace, top: 0, shared, fading, ready }, settled))
    }

    /// The next `count` rows, which the map must have.
    pub fn next_rows(&mut self, count: usize) -> Result<Band, Error> {
        let band = if self.overview.is_none() && self.terrace.is_none() {
            let mut heights = self.mosaic.next_rows(count)?;
            rescale(&mut heights, self.scale);
            Band { heights, holes: None }
        } else {
            self.next_mended(count * self.mosaic.size[0])?
        };
        if !Survey::of(&band.heights).is_finite() {
            return Err(self.mosaic.blame(Problem::Broken("it changed while it was being read".into())));
        }
        Ok(band)
    }

    fn next_mended(&mut self, samples: usize) -> Result<Band, Error> {
        let mut band = Band { heights: Vec::with_capacity(samples), holes: None };
        while band.heights.len() < samples {
            if self.ready.1 == self.ready.0.heights.len() {
                // The last window's memory is used again.
                let spare = mem::take(&mut self.ready).0.heights;
                self.ready = (self.next_window(spare)?, 0);
            }
            let (ready, used) = &mut self.ready;
            let end = ready.heights.len().min(*used + samples - band.heights.len());
            band.append(ready, mem::replace(used, end)..end);
        }
        Ok(band)
    }

    fn next_window(&mut self, mut heights: Vec<f32>) -> Result<Band, Error> {
        let ([width, height], top) = (self.mosaic.size, self.top);
        let rows = top.saturating_sub(MARGIN)..(top + STEP + FADE + MARGIN).min(height);
        let start_of = |row: usize| (row.min(rows.end) - rows.start) * width;
        self.top += STEP;
        heights.clear();
        heights.reserve_exact((STEP + FADE + 2 * MARGIN).min(height) * width);
        heights.extend_from_slice(&self.shared);
        heights.resize(start_of(rows.end), 0.0);
        if heights.len() > self.shared.len() {
            self.mosaic.read_into(&mut heights[self.shared.len()..])?;
        }
        heights[start_of(self.top - MARGIN)..].clone_into(&mut self.shared);
        let finished = start_of(top)..start_of(self.top);
        let holes = self.find_holes(&heights[finished.clone()]);

        let mut window = Heightmap { width: width as u32, height: rows.len() as u32, cell: [1.0; 2], heights };
        if let Some(overview) = &self.overview {
            for y in [(rows.start > 0).then_some(rows.start), (rows.end < height).then_some(rows.end - 1)]
                .into_iter()
                .flatten()
            {
                overview.pin(y, &mut window.heights[start_of(y)..][..width]);
            }
        }
        self.mend(&mut window);
        let mut heights = window.heights;
        fade_in(&mut heights[finished.start..], &self.fading, width);
        heights[finished.end..start_of(self.top + FADE)].clone_into(&mut self.fading);
        heights.truncate(finished.end);
        heights.drain(..finished.start);
        Ok(Band { heights, holes })
    }

    fn mend(&self, window: &mut Heightmap) {
        rescale(&mut window.heights, self.scale);
        if let Some(level) = self.terrace {
            repair::remove_terraces(window, level);
        }
        if self.overview.is_some() {
            repair::fill_all_voids(window);
        }
    }

    /// Which samples of the next rows stay holes.
    fn find_holes(&mut self, heights: &[f32]) -> Option<Vec<bool>> {
        if self.overview.is_none() || self.voids == Some(Voids::Fill) {
            return None;
        }
        let (width, mut holes) = (self.mosaic.size[0], vec![false; heights.len()]);
        for (runs, holes) in repair::find_runs(heights, width).iter().zip(holes.chunks_exact_mut(width)) {
            for (run, is_open) in self.open.next_row(runs) {
                holes[run.start as usize..run.end as usize].fill(*is_open || self.voids == Some(Voids::Hole));
            }
        }
        Some(holes)
    }
}

/// Eases from the rows of `before` to those of `heights`. Where the two agree, nothing changes.
fn fade_in(heights: &mut [f32], before: &[f32], width: usize) {
    for (y, (row, before)) in heights.chunks_exact_mut(width).zip(before.chunks_exact(width)).enumerate() {
        let left = 1.0 - (y as f32 + 0.5) / FADE as f32;
        let share = left * left * (3.0 - 2.0 * left);
        row.iter_mut().zip(before).for_each(|(height, before)| *height += (before - *height) * share);
    }
}
