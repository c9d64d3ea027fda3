//! A rectangle of values, row by row.

use std::sync::Arc;

use glam::UVec2;

use crate::Area;

/// A rectangle of values. Clones share them until one is changed.
#[derive(Clone, Debug, PartialEq)]
pub struct Grid<T> {
    /// Columns and rows.
    pub size: UVec2,
    /// As many as `size` holds, north row first.
    pub values: Arc<[T]>,
}

#[doc(hidden)]
impl<T: Copy> Grid<T> {
    /// Asks for each value, north row first.
    #[inline]
    pub fn from_fn(size: UVec2, mut value: impl FnMut(UVec2) -> T) -> Self {
        let mut next = UVec2::ZERO;
        let step = |_| {
            let at = next;
            next = if at.x + 1 == size.x { UVec2::new(0, at.y + 1) } else { at + UVec2::X };
            value(at)
        };
        Self { size, values: (0..size.element_product()).map(step).collect() }
    }

    /// With one value throughout.
    pub fn filled(size: UVec2, value: T) -> Self {
        Self { size, values: std::iter::repeat_n(value, size.element_product() as usize).collect() }
    }

    /// A copy of `area` of some `rows` that are `width` long.
    pub fn cut_from(rows: &[T], width: u32, area: Area) -> Self {
        let start = |z: u32| z as usize * width as usize + area.first.x as usize;
        let mut grid = Self::filled(area.size(), rows[start(area.first.y)]);
        for (z, row) in (area.first.y..).zip(Arc::make_mut(&mut grid.values).chunks_mut(area.size().x as usize)) {
            row.copy_from_slice(&rows[start(z)..][..row.len()]);
        }
        grid
    }

    /// A copy of `area`.
    #[must_use]
    pub fn cropped(&self, area: Area) -> Self {
        if area.size() == self.size { self.clone() } else { Self::cut_from(&self.values, self.size.x, area) }
    }

    /// One row.
    #[inline]
    pub fn row(&self, z: u32) -> &[T] {
        &self.values[z as usize * self.size.x as usize..][..self.size.x as usize]
    }

    /// The value at `at`, if that is within it.
    #[inline]
    pub fn get(&self, at: UVec2) -> Option<&T> {
        at.cmplt(self.size).all().then(|| &self[at])
    }

    /// The value at `at`, with the last row and column repeated for ever.
    #[inline]
    pub fn clamped(&self, at: UVec2) -> T {
        self[at.min(self.size - 1)]
    }

    /// Replaces each value in `area` by what `change` makes of it. Values stay shared if none differs.
    #[inline]
    pub(crate) fn update(&mut self, area: Area, change: impl Fn(UVec2, T) -> T) -> bool
    where
        T: PartialEq,
    {
        let differs = area.iter().any(|at| change(at, self[at]) != self[at]);
        if differs {
            let (width, values) = (self.size.x as usize, Arc::make_mut(&mut self.values));
            for z in area.first.y..=area.last.y {
                let row = &mut values[z as usize * width..][area.first.x as usize..=area.last.x as usize];
                (area.first.x..).zip(row).for_each(|(x, value)| *value = change(UVec2::new(x, z), *value));
            }
        }
        differs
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
#[inline]
pub(crate) fn blocks(size: UVec2, side: u32) -> UVec2 {
    size.map(|length| length.div_ceil(side))
}
