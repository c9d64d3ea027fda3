//! A set of the pages of one window, a bit for each.

use glam::IVec2;

use crate::terrain::clipmap::shape::{PAGE, WINDOWS};

const SIDE: usize = (WINDOWS[0] / PAGE) as usize;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct PageSet {
    /// The page of the first row's lowest bit.
    corner: IVec2,
    rows: [u16; SIDE],
}

impl PageSet {
    /// The pages from `first` to `last` that pass a `test`. They are no more than a window apart.
    pub fn of([first, last]: [IVec2; 2], mut test: impl FnMut(IVec2) -> bool) -> Self {
        let mut set = Self { corner: first, ..Self::default() };
        for z in first.y..=last.y {
            (first.x..=last.x).map(|x| IVec2::new(x, z)).for_each(|page| set.set(page, test(page)));
        }
        set
    }

    /// Those of its own that pass a `test`.
    pub fn filtered(&self, mut test: impl FnMut(IVec2) -> bool) -> Self {
        let mut set = *self;
        self.iter().for_each(|page| set.set(page, test(page)));
        set
    }

    /// With no pages, and room for the same ones.
    pub fn emptied(&self) -> Self {
        Self { corner: self.corner, ..Self::default() }
    }

    pub fn set(&mut self, page: IVec2, is_in: bool) {
        let [x, z] = (page - self.corner).to_array().map(|at| at as usize);
        if x < SIDE && z < SIDE {
            self.rows[z] = self.rows[z] & !(1 << x) | u16::from(is_in) << x;
        }
    }

    pub fn contains(&self, page: IVec2) -> bool {
        self.within([page; 2]).next().is_some()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.rows == [0; SIDE]
    }

    pub fn len(&self) -> u32 {
        self.rows.iter().map(|row| row.count_ones()).sum()
    }

    pub fn iter(&self) -> impl Iterator<Item = IVec2> + use<> {
        self.within([self.corner, self.corner + SIDE as i32])
    }

    /// Its pages from `first` to `last`.
    #[inline]
    pub fn within(&self, [first, last]: [IVec2; 2]) -> impl Iterator<Item = IVec2> + use<> {
        let Self { corner, rows } = *self;
        let [from, to] = [first - corner, last - corner + 1].map(|at| at.clamp(IVec2::ZERO, IVec2::splat(SIDE as i32)));
        let columns = (((1_u32 << to.x) - 1) >> from.x << from.x) as u16;
        (from.y..to.y).flat_map(move |z| {
            let mut row = rows[z as usize] & columns;
            std::iter::from_fn(move || {
                let x = (row != 0).then(|| row.trailing_zeros())?;
                row &= row - 1;
                Some(corner + IVec2::new(x as i32, z))
            })
        })
    }
}
