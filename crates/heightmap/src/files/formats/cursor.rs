//! Reads a file's rows in turn from the north, holding no more of them than its format forces.

use std::collections::BTreeMap;
use std::ops::Range;

use rayon::prelude::*;

use super::input::{Decoder, Input};
use super::{photo, png};
use crate::Problem;
use crate::files::pixels::{Convert, Pixel, SAMPLES_PER_TASK, checked_size, convert_all, reuse};
use crate::geo::Placement;

/// A PNG up to this many samples is decoded whole, so that a row of small tiles keeps no files open.
const SMALL_PNG: usize = 1 << 19;

/// How far one file has been read.
pub(crate) struct Cursor<'a, P> {
    next: usize,
    /// Rows that were decoded before they were asked for.
    held: Range<usize>,
    pixels: Vec<P>,
    png: Option<Box<png::Rows<'a>>>,
    /// The places in those of a VRT's sources that are being read.
    sources: BTreeMap<usize, Self>,
}

impl<P> Default for Cursor<'_, P> {
    fn default() -> Self {
        Self { next: 0, held: 0..0, pixels: Vec::new(), png: None, sources: BTreeMap::new() }
    }
}

impl<P> Cursor<'_, P> {
    /// At the start of a file whose `height` rows have all been decoded already.
    pub fn holding(pixels: Vec<P>, height: usize) -> Self {
        Self { held: 0..height, pixels, ..Self::default() }
    }
}

impl<'a, P: Pixel> Cursor<'a, P> {
    /// A cursor whose next row is `row`.
    pub(super) fn at(input: &Input<'a>, row: usize, convert: Convert<P>) -> Result<Self, Problem> {
        let start = if matches!(input.decoder, Decoder::Png(_)) { 0 } else { input.block_around(row).start };
        let (mut cursor, mut skipped) = (Self { next: start, ..Self::default() }, vec![P::VOID; input.raster.width]);
        (start..row).try_for_each(|_| cursor.read(input, &mut skipped, convert))?;
        Ok(cursor)
    }

    /// Fills `out` with the next rows, turned north up.
    pub fn read(&mut self, input: &Input<'a>, mut out: &mut [P], convert: Convert<P>) -> Result<(), Problem> {
        let (width, height) = (input.raster.width, input.raster.height);
        let end = self.next + out.len() / width;
        while self.next < end {
            let last_block = input.block_around(end - 1);
            let whole_blocks_end = if last_block.end == end { end } else { last_block.start };
            let stop = if self.held.contains(&self.next) { self.held.end.min(end) } else { whole_blocks_end };
            if stop <= self.next {
                checked_size([width as u64, last_block.len() as u64])?;
                let mut pixels = std::mem::take(&mut self.pixels);
                reuse(&mut pixels, width * last_block.len())?;
                self.decode(input, last_block.start, &mut pixels, convert)?;
                (self.held, self.pixels) = (last_block, pixels);
                continue;
            }
            let (rows, rest) = out.split_at_mut((stop - self.next) * width);
            if self.held.contains(&self.next) {
                let held = self.pixels[(self.next - self.held.start) * width..].par_chunks(SAMPLES_PER_TASK);
                rows.par_chunks_mut(SAMPLES_PER_TASK)
                    .zip(held)
                    .for_each(|(to, from)| to.copy_from_slice(&from[..to.len()]));
            } else {
                self.decode(input, self.next, rows, convert)?;
            }
            (self.next, out) = (stop, rest);
        }
        if self.next == height {
            *self = Self::default();
            input.source.release();
        }
        Ok(())
    }

    /// Decodes whole blocks into `pixels`, from the north-up row `top`.
    fn decode(&mut self, input: &Input<'a>, top: usize, pixels: &mut [P], convert: Convert<P>) -> Result<(), Problem> {
        let Input { source, raster, decoder, mask } = input;
        let [westward, northward] = input.reversed();
        let mut rows: Vec<&mut [P]> = pixels.chunks_exact_mut(raster.width).collect();
        let first = if northward { raster.height - top - rows.len() } else { top };
        if northward {
            rows.reverse();
        }
        match decoder {
            Decoder::Tiff(image) => image.decode(source, first, &mut rows, convert)?,
            Decoder::Flat(layout) => layout.decode(source, raster, first, &mut rows, convert)?,
            Decoder::Png(_) => {
                let reader = self.png.take().map_or_else(|| png::Rows::open(source).map(Box::new), Ok)?;
                self.png.insert(reader).decode(raster, first, &mut rows, convert)?;
            }
            Decoder::Photo => photo::decode(source, raster.format, &mut rows, convert)?,
            Decoder::Exr(selection) => selection.decode(source, &mut rows, convert)?,
            Decoder::EsriAscii(body) => body.decode(source, raster, &mut rows, convert)?,
            Decoder::Points(heights) => convert_all(bytemuck::cast_slice(heights), &mut rows, convert),
            Decoder::Vrt(canvas) => canvas.decode(&mut self.sources, first, &mut rows, convert)?,
        }
        if let Some(mask) = mask {
            mask.apply(first, &mut rows)?;
        }
        if westward {
            rows.iter_mut().for_each(|row| row.reverse());
        }
        Ok(())
    }
}

impl Input<'_> {
    fn reversed(&self) -> [bool; 2] {
        self.raster.placement.as_ref().map(Placement::reversed).unwrap_or_default()
    }

    /// The north-up rows that have to be decoded along with `row`.
    fn block_around(&self, row: usize) -> Range<usize> {
        let (height, [_, northward]) = (self.raster.height, self.reversed());
        let block_rows = match &self.decoder {
            Decoder::Tiff(image) => image.chunk_rows(),
            Decoder::Flat(_) => 1,
            Decoder::Png(png::Order::ByRow) if !northward && self.raster.width * height > SMALL_PNG => 1,
            Decoder::Vrt(_) if !northward => 1,
            _ => height,
        };
        let start = if northward { height - 1 - row } else { row } / block_rows * block_rows;
        let end = (start + block_rows).min(height);
        if northward { height - end..height - start } else { start..end }
    }
}
