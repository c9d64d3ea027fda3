//! What is kept of one cube, in memory and on disk alike.

use glam::UVec2;

use super::Lattice;

/// The most cubes at the bottom of a column that four bits can count.
const MOST_HIDDEN: i64 = 15;
const DISTANCE_BYTES: usize = size_of::<f32>();

/// The farthest visible distance, and then four bits for each column in range: how many of its cubes are hidden.
#[derive(Clone, Copy)]
pub(super) struct Record<'a>(pub &'a [u8]);

impl Record<'_> {
    /// How many columns it has room for.
    pub fn slots(lattice: &Lattice) -> usize {
        (2 * lattice.range as usize + 1).pow(2)
    }

    /// Where a cube over the column `from` keeps the column `to`, which is in range.
    #[inline]
    pub fn slot(lattice: &Lattice, from: UVec2, to: UVec2) -> usize {
        let at = to + lattice.range - from;
        (at.y * (2 * lattice.range + 1) + at.x) as usize
    }

    /// In bytes.
    pub fn size(lattice: &Lattice) -> usize {
        DISTANCE_BYTES + Self::slots(lattice).div_ceil(2)
    }

    /// Fills `bytes`, which are zero. `hidden` has a count for each slot that it names.
    pub fn write(bytes: &mut [u8], farthest: f32, hidden: impl Iterator<Item = (usize, i64)>) {
        bytes[..DISTANCE_BYTES].copy_from_slice(&farthest.to_le_bytes());
        hidden.for_each(|(slot, count)| {
            bytes[DISTANCE_BYTES + slot / 2] |= (count.clamp(0, MOST_HIDDEN) as u8) << (slot % 2 * 4);
        });
    }

    pub fn farthest(self) -> f32 {
        self.0.first_chunk().map_or(f32::INFINITY, |bytes| f32::from_le_bytes(*bytes))
    }

    #[inline]
    pub fn hidden(self, slot: usize) -> i64 {
        i64::from(self.0[DISTANCE_BYTES + slot / 2] >> (slot % 2 * 4) & 15)
    }
}
