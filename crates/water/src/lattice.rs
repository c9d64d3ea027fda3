//! The terrain's samples and triangles, and values on a few of them.

use escarp_tiles::{Area, Layout};
use glam::{DVec2, IVec2, UVec2, Vec3};
use rustc_hash::FxHashMap;

/// Samples along a page's side.
pub(crate) const PAGE: u32 = 16;
const PAGE_AREA: usize = (PAGE * PAGE) as usize;

/// The four along the axes come first.
const STEPS: [[i32; 2]; 8] = [[1, 0], [-1, 0], [0, 1], [0, -1], [1, 1], [-1, 1], [1, -1], [-1, -1]];

/// The diagonals of the cells run through every other sample.
fn has_diagonals(at: UVec2) -> bool {
    (at.x + at.y).is_multiple_of(2)
}

/// The samples that share a triangle's edge with `at`.
pub(crate) fn joined(at: UVec2, size: UVec2) -> impl Iterator<Item = UVec2> {
    around(at, size, if has_diagonals(at) { 8 } else { 4 })
}

/// Those of the nearest 4 or 8 samples that are on a map of `size`.
pub(crate) fn around(at: UVec2, size: UVec2, count: usize) -> impl Iterator<Item = UVec2> {
    let steps = STEPS[..count].iter().map(move |&step| at.wrapping_add_signed(step.into()));
    steps.filter(move |next| next.cmplt(size).all())
}

/// The two triangles of a cell. Each has its right angle first, then the corner along X, then that along Z.
pub(crate) fn triangles(cell: UVec2) -> [[UVec2; 3]; 2] {
    let [north_west, north_east, south_west, south_east] = [cell, cell + UVec2::X, cell + UVec2::Y, cell + 1];
    match has_diagonals(cell) {
        true => [[north_east, north_west, south_east], [south_west, south_east, north_west]],
        false => [[north_west, north_east, south_west], [south_east, south_west, north_east]],
    }
}

/// A point, as the corners of its triangle and their barycentric weights.
pub(crate) struct Within {
    pub corners: [UVec2; 3],
    pub weights: Vec3,
}

impl Within {
    /// For `at` in metres, or the nearest point on the map.
    pub fn new(layout: &Layout, at: DVec2) -> Self {
        let at = (at / layout.cell()).max(DVec2::ZERO).min((layout.size() - 1).as_dvec2());
        let [first, second] = triangles(at.as_uvec2().min(layout.size() - 2)).map(|corners| {
            let along = (at - corners[0].as_dvec2()).abs().as_vec2();
            Self { corners, weights: Vec3::new(1.0 - along.x - along.y, along.x, along.y) }
        });
        if first.weights.x >= 0.0 { first } else { second }
    }

    /// Interpolates, and is exact where the `values` are all the same.
    pub fn blend(&self, [a, b, c]: [f32; 3]) -> f32 {
        a + (b - a) * self.weights.y + (c - a) * self.weights.z
    }
}

/// A value for every sample, kept in pages. Nearly all are the default, which takes no room.
#[derive(Clone, Default)]
pub(crate) struct Sparse<T> {
    pages: FxHashMap<UVec2, Box<[T; PAGE_AREA]>>,
}

fn index(at: UVec2) -> usize {
    (at.y % PAGE * PAGE + at.x % PAGE) as usize
}

fn page_area(page: UVec2) -> Area {
    Area { first: page * PAGE, last: page * PAGE + (PAGE - 1) }
}

impl<T: Copy + Default> Sparse<T> {
    #[inline]
    pub fn get(&self, at: UVec2) -> T {
        self.pages.get(&(at / PAGE)).map_or_else(T::default, |page| page[index(at)])
    }

    #[inline]
    pub fn slot(&mut self, at: UVec2) -> &mut T {
        &mut self.page(at / PAGE)[index(at)]
    }

    /// Has `change` look at each sample of `area`.
    pub fn update(&mut self, area: Area, mut change: impl FnMut(UVec2, &mut T)) {
        for at in (Area { first: area.first / PAGE, last: area.last / PAGE }).iter() {
            let (page, part) = (self.page(at), page_area(at).overlap(area).unwrap_or(area));
            part.iter().for_each(|at| change(at, &mut page[index(at)]));
        }
    }

    fn page(&mut self, at: UVec2) -> &mut [T; PAGE_AREA] {
        self.pages.entry(at).or_insert_with(|| Box::new([T::default(); PAGE_AREA]))
    }

    /// How many samples take room.
    pub fn len(&self) -> usize {
        self.pages.len() * PAGE_AREA
    }

    /// Whether any of `area` takes room. It looks at no more pages than there are.
    pub fn reaches(&self, area: Area) -> bool {
        let pages = Area { first: area.first / PAGE, last: area.last / PAGE };
        match pages.size().as_u64vec2().element_product() < self.pages.len() as u64 {
            true => pages.iter().any(|at| self.pages.contains_key(&at)),
            false => self.pages.keys().any(|&at| pages.contains(at)),
        }
    }

    /// The samples of each page that takes room, north row first.
    pub fn areas(&self) -> Vec<Area> {
        let mut areas: Vec<_> = self.pages.keys().copied().map(page_area).collect();
        areas.sort_unstable_by_key(|area| (area.first.y, area.first.x));
        areas
    }
}

/// The full-resolution sample that a sample of `level` is, with the map's edge repeated.
pub(crate) fn at_full_resolution(layout: &Layout, level: u32, at: IVec2) -> UVec2 {
    (at.max(IVec2::ZERO).as_u64vec2() << level.min(31)).min((layout.size() - 1).as_u64vec2()).as_uvec2()
}
