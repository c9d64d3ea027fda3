//! A rectangle of values, row by row.

use glam::UVec2;
use rayon::prelude::*;

#[derive(Clone, Debug)]
pub(crate) struct Grid<T> {
    pub size: UVec2,
    pub values: Vec<T>,
}

impl<T> Grid<T> {
    pub fn from_fn(size: UVec2, value: impl Fn(UVec2) -> T + Sync) -> Self
    where
        T: Send,
    {
        let at = |index: usize| UVec2::new((index % size.x as usize) as u32, (index / size.x as usize) as u32);
        let count = size.x as usize * size.y as usize;
        Self { size, values: (0..count).into_par_iter().map(|index| value(at(index))).collect() }
    }

    #[inline]
    pub fn row(&self, z: u32) -> &[T] {
        &self.values[z as usize * self.size.x as usize..][..self.size.x as usize]
    }

    #[inline]
    pub fn get(&self, at: UVec2) -> Option<&T> {
        at.cmplt(self.size).all().then(|| &self[at])
    }

    /// The value at `at`, with the last row and column repeated for ever.
    #[inline]
    pub fn clamped(&self, at: UVec2) -> &T {
        &self[at.min(self.size - 1)]
    }
}

impl<T> std::ops::Index<UVec2> for Grid<T> {
    type Output = T;

    #[inline]
    fn index(&self, at: UVec2) -> &T {
        &self.values[at.y as usize * self.size.x as usize + at.x as usize]
    }
}

/// The members of a 2×2 block, in the order that quadrants are stored.
pub(crate) const BLOCK: [UVec2; 4] = [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE];

/// How many blocks of `side` it takes to cover `size`.
pub(crate) fn blocks(size: UVec2, side: u32) -> UVec2 {
    size.map(|length| length.div_ceil(side))
}
