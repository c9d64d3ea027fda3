//! Pastes a VRT's sources into its rows.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry as Slot;
use std::ops::Range;
use std::path::Path;

use super::in_source;
use super::layout::{Entry, Window};
use crate::files::formats::{Cursor, Input};
use crate::files::pixels::{Convert, Pixel, reuse};
use crate::{Problem, SampleType};

/// About this many of a source's samples are decoded at a time.
const BAND_SAMPLES: usize = 1 << 22;

/// The sources of a VRT. A later one covers an earlier one, except where it is void.
pub(crate) struct Canvas<'a> {
    pub(super) parts: Vec<Part<'a>>,
    pub(super) transfer: Transfer,
}

/// How the pixels of the sources become those of the VRT.
#[derive(Clone, Copy)]
pub(super) enum Transfer {
    /// The sources are all alike, and their pixels pass unchanged.
    AsStored,
    /// One band of each becomes floats, with scaled values rounded to this type if there is one.
    AsFloats(Option<SampleType>),
}

pub(super) struct Part<'a> {
    pub input: Input<'a>,
    pub entry: Entry,
    /// The VRT's columns and rows that it covers.
    pub spans: [Range<usize>; 2],
    /// Its own column and row at the start of those.
    from: [usize; 2],
}

impl<'a> Part<'a> {
    /// Clips the entry's window to the source, and to a VRT of `size`. `None` if nothing is left.
    pub fn new(input: Input<'a>, entry: Entry, size: [usize; 2]) -> Option<Self> {
        let own = [input.raster.width as i64, input.raster.height as i64];
        let Window { from, to, size: wanted } = entry.window.unwrap_or(Window { from: [0; 2], to: [0; 2], size: own });
        let skipped = [0, 1].map(|axis| -from[axis].min(to[axis]).min(0));
        let end = [0, 1].map(|axis| wanted[axis].min(own[axis] - from[axis]).min(size[axis] as i64 - to[axis]));
        (0..2).all(|axis| skipped[axis] < end[axis]).then(|| Self {
            input,
            entry,
            spans: [0, 1].map(|axis| (to[axis] + skipped[axis]) as usize..(to[axis] + end[axis]) as usize),
            from: [0, 1].map(|axis| (from[axis] + skipped[axis]) as usize),
        })
    }

    fn paste<P: Pixel>(
        &self,
        cursor: &mut Cursor<'a, P>,
        rows: &mut [&mut [P]],
        convert: Convert<P>,
    ) -> Result<(), Problem> {
        let (width, mut band) = (self.input.raster.width, Vec::new());
        for rows in rows.chunks_mut(BAND_SAMPLES.div_ceil(width)) {
            reuse(&mut band, width * rows.len())?;
            cursor.read(&self.input, &mut band, convert)?;
            for (row, own) in rows.iter_mut().zip(band.chunks_exact(width)) {
                let pairs = row[self.spans[0].clone()].iter_mut().zip(&own[self.from[0]..]);
                pairs.for_each(|(old, &new)| *old = if new.is_void() { *old } else { new });
            }
        }
        Ok(())
    }

    fn floats(&self, stored: &[u8], integers: Option<SampleType>) -> Vec<f32> {
        let (raster, Entry { band, nodata, line, .. }) = (&self.input.raster, &self.entry);
        let nodata = nodata.map_or(f32::NAN, |value| raster.sample.as_stored(value));
        let scaled = |value: f32, [scale, offset]: [f64; 2]| {
            let value = f64::from(value) * scale + offset;
            integers.map(SampleType::range).map_or(value, |[least, greatest]| value.round().clamp(least, greatest))
                as f32
        };
        let mut values = vec![0.0; stored.len() / raster.pixel_bytes()];
        raster.sample.zip_channel(stored, (*band, raster.channels.count()), &mut values, |to, value| {
            *to = if value == nodata { f32::NAN } else { line.map_or(value, |line| scaled(value, line)) };
        });
        values
    }
}

impl<'a> Canvas<'a> {
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.parts.iter().map(|part| part.entry.path.as_path())
    }

    /// Decodes `rows`, which start at row `first` and follow the last ones. `cursors` keeps the place in each source.
    pub fn decode<P: Pixel>(
        &self,
        cursors: &mut BTreeMap<usize, Cursor<'a, P>>,
        first: usize,
        rows: &mut [&mut [P]],
        convert: Convert<P>,
    ) -> Result<(), Problem> {
        rows.iter_mut().for_each(|row| row.fill(P::VOID));
        for (index, part) in self.parts.iter().enumerate() {
            let shared = part.spans[1].start.max(first)..part.spans[1].end.min(first + rows.len());
            if shared.is_empty() {
                continue;
            }
            let convert = |stored: &[u8], out: &mut [P]| match self.transfer {
                Transfer::AsStored => convert(stored, out),
                Transfer::AsFloats(integers) => convert(bytemuck::cast_slice(&part.floats(stored, integers)), out),
            };
            let blame = |problem| in_source(&part.entry.path, problem);
            let cursor = match cursors.entry(index) {
                Slot::Occupied(cursor) => cursor.into_mut(),
                Slot::Vacant(slot) => slot.insert(Cursor::at(&part.input, part.from[1], &convert).map_err(blame)?),
            };
            part.paste(cursor, &mut rows[shared.start - first..shared.end - first], &convert).map_err(blame)?;
            if shared.end == part.spans[1].end {
                cursors.remove(&index);
                part.input.source.release();
            }
        }
        Ok(())
    }
}
