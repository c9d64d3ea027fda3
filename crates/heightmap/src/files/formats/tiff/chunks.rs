//! Decodes a TIFF's strips or tiles, each on any core.

use std::io::Read;

use rayon::prelude::*;

use super::codec::{Codec, Decompressor};
use super::predictor::Predictor;
use super::shape::Shape;
use crate::Problem;
use crate::files::pixels::{Convert, Pixel, SAMPLES_PER_TASK, zeroed};
use crate::files::source::{Reader, Source};

/// A 512² tile of floats for each eight bytes of its entry: what a wholly sparse file comes to.
const SPARSE_RATIO: u64 = 1 << 17;

/// The strips or tiles of an image, west to east, then north to south, then plane by plane.
pub(super) struct Chunks {
    pub shape: Shape,
    pub across: usize,
    /// One, or as many as there are bands where each is stored apart.
    pub planes: usize,
    pub codec: Codec,
    pub predictor: Predictor,
    /// The offset and length of each. A sparse file gives no length to those that hold nothing.
    pub extents: Vec<(u64, u64)>,
    /// Those are void if the file has a nodata value, and else zero.
    pub sparse_is_void: bool,
}

/// What a thread keeps from one chunk to the next.
struct Worker<'a> {
    reader: Reader<'a>,
    position: u64,
    decompressor: Decompressor,
    compressed: Vec<u8>,
    /// The plane that was decoded last.
    plane: Vec<u8>,
    /// All planes, interleaved.
    pixels: Vec<u8>,
    spare_row: Vec<u8>,
}

impl Chunks {
    /// Makes each row of uncompressed strips a chunk, as some writers put a whole image in one strip.
    pub fn split_plain_strips(&mut self, image_height: usize) {
        if matches!(self.codec, Codec::None)
            && self.planes == 1
            && self.shape.width * self.shape.height > SAMPLES_PER_TASK
        {
            let row_bytes = self.shape.row_bytes() as u64;
            let row = |row: usize| {
                let ((offset, len), above) =
                    (self.extents[row / self.shape.height], (row % self.shape.height) as u64 * row_bytes);
                // A row past the end of a short strip keeps a byte, so that it is not taken for sparse.
                (offset.saturating_add(above), len.saturating_sub(above).clamp(len.min(1), row_bytes))
            };
            self.extents = (0..image_height).map(row).collect();
            self.shape.height = 1;
        }
    }

    /// Refuses a file that is cut off, or too short for what it claims, before anything is allocated for it.
    pub fn check_against(&self, source: &Source) -> Result<(), Problem> {
        for &(offset, len) in &self.extents {
            source.must_hold(offset.saturating_add(len), 1)?;
        }
        let chunk_bytes = self.shape.row_bytes() as u64 * self.shape.height as u64;
        source.must_hold(chunk_bytes, self.codec.best_ratio().max(1024))?;
        let written = self.extents.iter().filter(|(_, len)| *len > 0).count() as u64;
        // The last strip of each plane may be short.
        source.must_hold(
            chunk_bytes.saturating_mul(written.saturating_sub(self.planes as u64)),
            self.codec.best_ratio(),
        )?;
        source.must_hold(chunk_bytes.saturating_mul(self.extents.len() as u64), SPARSE_RATIO)
    }

    /// Decodes `rows`, which start at the file's row `first`.
    pub fn decode<P: Pixel>(
        &self,
        source: &Source,
        first: usize,
        rows: &mut [&mut [P]],
        convert: Convert<P>,
    ) -> Result<(), Problem> {
        // Each chunk gets its own pieces of the rows that it crosses.
        let (mut shares, first_band) = (Vec::<Vec<&mut [P]>>::new(), first / self.shape.height);
        for (y, row) in (first..).zip(rows) {
            let band = y / self.shape.height - first_band;
            shares.resize_with((band + 1) * self.across, Vec::new);
            shares[band * self.across..]
                .iter_mut()
                .zip(row.chunks_mut(self.shape.width))
                .for_each(|(share, piece)| share.push(piece));
        }
        let shares = shares
            .into_par_iter()
            .enumerate()
            .with_min_len(SAMPLES_PER_TASK.div_ceil(self.shape.height * self.shape.width));
        shares.try_for_each_init(Option::default, |worker, (index, mut pieces)| {
            let worker = match worker {
                Some(worker) => worker,
                None => worker.insert(self.worker(source)?),
            };
            let skipped = if index < self.across { first % self.shape.height } else { 0 };
            self.decode_chunk(worker, first_band * self.across + index, skipped, &mut pieces, convert)
        })
    }

    /// Fills `rows` from one chunk, passing over the top `skipped` rows of it.
    fn decode_chunk<P: Pixel>(
        &self,
        worker: &mut Worker,
        index: usize,
        skipped: usize,
        rows: &mut [&mut [P]],
        convert: Convert<P>,
    ) -> Result<(), Problem> {
        if self.extents[index].1 == 0 && self.sparse_is_void {
            rows.iter_mut().for_each(|row| row.fill(P::VOID));
            return Ok(());
        }
        self.read_pixels(worker, index, skipped + rows.len())?;
        let pixels = if self.planes == 1 { &worker.plane } else { &worker.pixels };
        let pixel_bytes = self.planes * self.shape.bands_per_plane * self.shape.sample.bytes();
        for ((y, stored), row) in pixels.chunks(self.shape.width * pixel_bytes).enumerate().skip(skipped).zip(rows) {
            convert(&stored[..row.len() * pixel_bytes], row);
            worker.decompressor.hide_masked(y * self.shape.width, row);
        }
        Ok(())
    }

    fn worker<'a>(&self, source: &'a Source) -> Result<Worker<'a>, Problem> {
        let plane_bytes = self.shape.row_bytes() * self.shape.height;
        Ok(Worker {
            reader: source.reader()?,
            position: 0,
            decompressor: Decompressor::default(),
            compressed: Vec::new(),
            plane: zeroed(plane_bytes)?,
            pixels: zeroed(if self.planes > 1 { plane_bytes * self.planes } else { 0 })?,
            spare_row: Vec::new(),
        })
    }

    /// Decodes at least the top `rows` of every plane of a chunk.
    fn read_pixels(&self, worker: &mut Worker, index: usize, rows: usize) -> Result<(), Problem> {
        let size = self.shape.sample.bytes();
        for plane in 0..self.planes {
            self.read_plane(worker, self.extents[plane * (self.extents.len() / self.planes) + index], rows)?;
            for (pixel, sample) in worker.pixels.chunks_exact_mut(size * self.planes).zip(worker.plane.chunks(size)) {
                pixel[plane * size..][..size].copy_from_slice(sample);
            }
        }
        Ok(())
    }

    fn read_plane(&self, worker: &mut Worker, (offset, len): (u64, u64), rows: usize) -> Result<(), Problem> {
        let wanted = rows * self.shape.row_bytes();
        worker.decompressor.forget_mask();
        if len == 0 {
            worker.plane.fill(0);
            return Ok(());
        }
        // Unlike `seek`, this keeps the buffer, which serves many small strips with one read.
        worker.reader.seek_relative(offset as i64 - worker.position as i64)?;
        let decoded = if matches!(self.codec, Codec::None) {
            let len = wanted.min(len as usize);
            worker.reader.read_exact(&mut worker.plane[..len])?;
            worker.position = offset + len as u64;
            len
        } else {
            worker.compressed.resize(len as usize, 0);
            worker.reader.read_exact(&mut worker.compressed)?;
            worker.position = offset + len;
            worker.decompressor.run(&self.codec, &self.shape, &worker.compressed, &mut worker.plane)?
        };
        if decoded < wanted {
            return Err(Problem::damaged("TIFF", "a strip or tile holds too few samples"));
        }
        for row in worker.plane[..wanted].chunks_exact_mut(self.shape.row_bytes()) {
            self.predictor.undo(&self.shape, row, &mut worker.spare_row);
        }
        Ok(())
    }
}
