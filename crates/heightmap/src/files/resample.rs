//! Brings pixels from one grid to another by bilinear interpolation, from north to south.
//!
//! Each pixel of the target looks up its place in the source, of which only the rows under the present strip are held.

use std::collections::VecDeque;
use std::ops::Range;
use std::path::{Path, PathBuf};

use glam::DVec2;
use rayon::prelude::*;

use crate::Error;
use crate::files::pixels::{Pixel, checked_size, zeroed};
use crate::geo::{Bounds, Warp};

/// About this many of the target's pixels are made at a time.
const STRIP_PIXELS: usize = 1 << 19;
/// The source's rows that are read, and let go, together.
const BLOCK_ROWS: usize = 64;
/// In pixels. Grids that meet must leave no crack for rounding to fall through.
const OVERHANG: f64 = 0.01;

/// A pixel that can be interpolated.
pub(crate) trait Blend: Pixel {
    /// How far apart two files may put flat ground, and still be of the same thing.
    const SLACK: f32;

    /// This `share` of the way to `other`. Neither is void.
    fn blend(self, other: Self, share: f32) -> Self;
}

impl Blend for f32 {
    const SLACK: f32 = 50.0;

    fn blend(self, other: Self, share: f32) -> Self {
        self + (other - self) * share
    }
}

impl Blend for [u8; 4] {
    const SLACK: f32 = f32::INFINITY;

    fn blend(self, other: Self, share: f32) -> Self {
        std::array::from_fn(|band| (f32::from(self[band]).blend(other[band].into(), share) + 0.5) as u8)
    }
}

/// Fills a buffer with the source's rows from a given one on. That is the next row, or the first again.
pub(crate) type Fetch<'a, P> = &'a mut dyn FnMut(usize, &mut [P]) -> Result<(), Error>;

pub(crate) struct Resampler<P> {
    /// From the target to the source.
    warp: Warp,
    /// The target's columns and rows that the source may reach.
    spans: [Range<usize>; 2],
    window: Window<P>,
}

impl<P: Blend> Resampler<P> {
    /// For a source at `path` that lies within a `footprint` on the target.
    pub fn new(warp: Warp, footprint: Bounds, path: &Path) -> Self {
        // An edge may bulge between the points that it was found by.
        let Bounds { min, max } = footprint.grown(footprint.size() * 0.002 + 1.0);
        let spans = [0, 1].map(|axis| {
            let within = |at: f64| (at as usize).min(warp.from.size[axis]);
            within(min[axis])..within(max[axis] + 1.0)
        });
        let window =
            Window { size: warp.to.size, path: path.into(), first: 0, blocks: VecDeque::new(), keeps_all: false };
        Self { warp, spans, window }
    }

    /// Calls `lay` with each pixel of `out` that the source covers, and the source's value there. `out` holds the
    /// target's rows from `top` on. Returns how often `lay` said yes.
    pub fn paint(
        &mut self,
        top: usize,
        out: &mut [P],
        fetch: Fetch<P>,
        lay: impl Fn(&mut P, P) -> bool + Sync,
    ) -> Result<usize, Error> {
        let (width, [columns, rows]) = (self.warp.from.size[0], self.spans.clone());
        let rows = rows.start.max(top)..rows.end.min(top + out.len() / width);
        if rows.is_empty() || columns.is_empty() {
            return Ok(0);
        }
        let strip_rows = (STRIP_PIXELS / columns.len()).clamp(1, BLOCK_ROWS);
        let strips = out[(rows.start - top) * width..(rows.end - top) * width].chunks_mut(strip_rows * width);
        let (mut places, mut count) = (Vec::new(), 0);
        for (top, strip) in rows.clone().step_by(strip_rows).zip(strips) {
            places.resize(strip.len() / width * columns.len(), DVec2::NAN);
            let Some(needed) = self.find_places(top, &mut places) else { continue };
            self.window.hold(needed, fetch)?;
            let paint_row = |(row, places): (&mut [P], &[DVec2])| {
                let covered = row[columns.clone()].iter_mut().zip(places).filter(|(_, place)| !place.is_nan());
                covered.map(|(pixel, &place)| usize::from(lay(pixel, self.window.at(place)))).sum::<usize>()
            };
            count += strip.par_chunks_mut(width).zip(places.par_chunks(columns.len())).map(paint_row).sum::<usize>();
        }
        if rows.end == self.spans[1].end {
            self.window.clear();
        }
        Ok(count)
    }

    /// Where the pixels of the rows from `top` on lie in the source, or NaN if outside. Returns the rows they need.
    fn find_places(&self, top: usize, places: &mut [DVec2]) -> Option<Range<usize>> {
        let (columns, edges) = (&self.spans[0], self.warp.to.bounds());
        let (reach, last) = (edges.grown(DVec2::splat(OVERHANG)), edges.max - 0.5);
        let find_row = |(row, places): (usize, &mut [DVec2])| {
            self.warp.along_row(DVec2::new(columns.start as f64, (top + row) as f64), places);
            for place in places.iter_mut() {
                *place = if reach.contains(*place) { place.clamp(DVec2::ZERO, last) } else { DVec2::NAN };
            }
            Bounds::around(places.iter().copied().filter(|place| !place.is_nan()))
        };
        let used = places.par_chunks_mut(columns.len()).enumerate().filter_map(find_row).reduce_with(Bounds::union)?;
        Some(used.min.y as usize..(used.max.y as usize + 2).min(self.window.size[1]))
    }
}

/// The rows of the source that are held.
struct Window<P> {
    size: [usize; 2],
    path: PathBuf,
    /// The number of the first of the `blocks`.
    first: usize,
    blocks: VecDeque<Vec<P>>,
    /// The target turned out to run up the source, as it may near a pole.
    keeps_all: bool,
}

impl<P: Blend> Window<P> {
    fn clear(&mut self) {
        (self.first, self.blocks, self.keeps_all) = Default::default();
    }

    fn hold(&mut self, rows: Range<usize>, fetch: Fetch<P>) -> Result<(), Error> {
        let [width, height] = self.size;
        if rows.start < self.first * BLOCK_ROWS {
            self.clear();
            self.keeps_all = true;
        }
        // One block to spare, as the next strip may reach a little higher.
        let first = if self.keeps_all { 0 } else { (rows.start / BLOCK_ROWS).saturating_sub(1) };
        checked_size([width as u64, (rows.end - first * BLOCK_ROWS) as u64]).map_err(|it| it.in_file(&self.path))?;
        loop {
            while self.first < first && self.blocks.pop_front().is_some() {
                self.first += 1;
            }
            let top = (self.first + self.blocks.len()) * BLOCK_ROWS;
            if top >= rows.end {
                return Ok(());
            }
            let mut block = zeroed(width * BLOCK_ROWS.min(height - top)).map_err(|it| it.in_file(&self.path))?;
            fetch(top, &mut block)?;
            self.blocks.push_back(block);
        }
    }

    /// Void where the nearest pixel is. Other voids are left out of the blend.
    fn at(&self, place: DVec2) -> P {
        let ([width, height], [x, y]) = (self.size, place.as_usizevec2().into());
        let row = |y: usize| &self.blocks[y / BLOCK_ROWS - self.first][y % BLOCK_ROWS * width..][..width];
        let rows = [row(y), row((y + 1).min(height - 1))];
        let (columns, share) = ([x, (x + 1).min(width - 1)], (place - DVec2::new(x as f64, y as f64)).as_vec2());
        if rows[usize::from(share.y > 0.5)][columns[usize::from(share.x > 0.5)]].is_void() {
            return P::VOID;
        }
        blend_known(rows.map(|row| blend_known(columns.map(|x| row[x]), share.x)), share.y)
    }
}

fn blend_known<P: Blend>([first, second]: [P; 2], share: f32) -> P {
    match (first.is_void(), second.is_void()) {
        (false, false) => first.blend(second, share),
        (false, true) => first,
        (true, _) => second,
    }
}
