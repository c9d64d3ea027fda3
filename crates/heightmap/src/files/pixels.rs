//! What files are decoded into, and the buffers that hold it.

use std::io;

use bytemuck::Pod;
use rayon::prelude::*;

use crate::{MAX_BANDED_SAMPLES, MAX_SAMPLES, MAX_SIDE, Problem};

/// Less work than this many samples is not worth handing to another thread.
pub(crate) const SAMPLES_PER_TASK: usize = 1 << 16;

/// A size that can be held in memory.
pub(crate) fn checked_size(size: [u64; 2]) -> Result<[usize; 2], Problem> {
    size_within(size, MAX_SAMPLES)
}

pub(crate) fn checked_banded_size(size: [u64; 2]) -> Result<[usize; 2], Problem> {
    size_within(size, MAX_BANDED_SAMPLES.min(usize::MAX as u64))
}

fn size_within([width, height]: [u64; 2], limit: u64) -> Result<[usize; 2], Problem> {
    if width == 0 || height == 0 {
        Err(Problem::Broken(format!("a size of {width}x{height} holds no samples")))
    } else if width.max(height) > MAX_SIDE || width * height > limit {
        Err(Problem::TooLarge { width, height, limit })
    } else {
        Ok([width as usize, height as usize])
    }
}

/// Zeros that cost nothing until written, and an error where `vec!` would abort.
pub(crate) fn zeroed<T: Pod>(len: usize) -> Result<Vec<T>, Problem> {
    bytemuck::try_zeroed_vec(len).map_err(|()| Problem::Io(io::ErrorKind::OutOfMemory.into()))
}

/// Gives a buffer that is about to be overwritten a length, in the memory that it has if that is enough.
pub(crate) fn reuse<T: Pod>(buffer: &mut Vec<T>, len: usize) -> Result<(), Problem> {
    if len > buffer.capacity() {
        *buffer = Vec::new();
        *buffer = zeroed(len)?;
    }
    buffer.resize(len, T::zeroed());
    Ok(())
}

/// What stored samples are decoded into: a height or a colour.
pub(crate) trait Pixel: Pod + Send + Sync {
    const VOID: Self;
    fn is_void(self) -> bool;
    /// How unlike two pixels are; zero where either is unknown.
    fn distance(self, other: Self) -> f32;
}

impl Pixel for f32 {
    const VOID: Self = f32::NAN;

    fn is_void(self) -> bool {
        self.is_nan()
    }

    fn distance(self, other: Self) -> f32 {
        (self - other).abs().max(0.0)
    }
}

/// Eight bits of a mask.
impl Pixel for u8 {
    const VOID: Self = 0;

    fn is_void(self) -> bool {
        self == Self::VOID
    }

    fn distance(self, other: Self) -> f32 {
        self.abs_diff(other).into()
    }
}

impl Pixel for [u8; 4] {
    const VOID: Self = [0; 4];

    fn is_void(self) -> bool {
        self == Self::VOID
    }

    fn distance(self, other: Self) -> f32 {
        self.iter().zip(other).map(|(a, b)| a.distance(b)).sum()
    }
}

/// Turns a run of stored, native-endian pixels into as many `P`.
pub(crate) type Convert<'a, P> = &'a (dyn Fn(&[u8], &mut [P]) + Sync);

/// Converts an image that had to be decoded whole.
pub(crate) fn convert_all<P: Pixel>(stored: &[u8], rows: &mut [&mut [P]], convert: Convert<P>) {
    let stored = stored.par_chunks_exact(stored.len() / rows.len());
    stored.zip(rows).with_min_len(64).for_each(|(stored, row)| convert(stored, row));
}
