//! Rectangles of one level's samples, which light and water are worked out on.

use escarp_material::Surface;
use escarp_tiles::{Area, Cover, Layout, Pyramid};
use glam::{DVec2, UVec2, Vec2};

/// Origins are multiples of this many samples.
const SNAP: u32 = 64;

/// Some of a level's samples. It never reaches past the level's last.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Window {
    pub level: u32,
    pub origin: UVec2,
    pub size: UVec2,
    /// Metres between its samples.
    pub cell: DVec2,
}

/// Samples along the sides of a whole level.
pub(crate) fn samples(layout: &Layout, level: u32) -> UVec2 {
    ((layout.size() - 2) >> level.min(31)) + 2
}

impl Window {
    /// Up to `side` samples a side, with the point `middle` in the middle as nearly as the map's edges allow.
    pub fn around(layout: &Layout, level: u32, side: u32, middle: DVec2) -> Self {
        let origin = (Self::ideal_origin(layout, level, side, middle) / f64::from(SNAP)).round().as_uvec2() * SNAP;
        let size = (samples(layout, level) - origin).min(UVec2::splat(side));
        Self { level, origin, size, cell: layout.cell() * f64::from(level).exp2() }
    }

    /// Where the origin would be if it were not snapped.
    pub fn ideal_origin(layout: &Layout, level: u32, side: u32, middle: DVec2) -> DVec2 {
        let farthest = samples(layout, level).map(|count| count.saturating_sub(side).next_multiple_of(SNAP));
        let origin = middle / layout.cell() / f64::from(level).exp2() - f64::from(side / 2);
        origin.max(DVec2::ZERO).min(farthest.as_dvec2())
    }

    /// The same ground, `levels` coarser. That is at most 6.
    pub fn coarsened(self, levels: u32) -> Self {
        let (origin, size) = (self.origin >> levels, ((self.size - 2) >> levels) + 2);
        Self { level: self.level + levels, origin, size, cell: self.cell * f64::from(1 << levels) }
    }

    pub fn holds_the_map(self, layout: &Layout) -> bool {
        self.size == samples(layout, self.level)
    }

    /// Where its first sample is, in metres.
    pub fn corner(self) -> DVec2 {
        self.origin.as_dvec2() * self.cell
    }

    pub fn middle(self) -> DVec2 {
        self.corner() + self.size.as_dvec2() / 2.0 * self.cell
    }

    /// For each tile that it has more than an edge of, the finest level that is loaded there.
    pub fn loaded(self, pyramid: &Pyramid) -> Vec<u32> {
        let (layout, level) = (pyramid.layout(), self.level.min(pyramid.layout().top().level));
        let inside = |area: Area| Area { first: area.first + 1, last: area.last - 1 };
        let [first, last] = [self.origin, self.origin + self.size - 1].map(|at| at << self.level);
        let tiles = layout.tiles_over(level, inside(Area { first, last })).filter(|_| !pyramid.is_whole());
        tiles.map(|tile| pyramid.finest_loaded(level, inside(tile.area()))).collect()
    }

    /// The heights, with `in_holes` for the holes.
    pub fn heights(self, pyramid: &Pyramid, in_holes: f32) -> Field {
        let (origin, width) = (self.origin.as_ivec2(), self.size.x as usize);
        let mut values = vec![0.0; self.size.element_product() as usize];
        pyramid.read_heights(self.level, origin, width, &mut values);
        if pyramid.bounds().cover >= Cover::Holed {
            let mut holes = vec![false; values.len()];
            pyramid.read_holes(self.level, origin, width, &mut holes);
            values.iter_mut().zip(holes).filter(|(_, hole)| *hole).for_each(|(height, _)| *height = in_holes);
        }
        Field { window: self, values }
    }

    /// What light falls on: the ground, or the water over it. Holes cast no shadow.
    pub fn lit_surface(self, surface: &Surface) -> Field {
        let mut field = self.heights(&surface.pyramid, surface.relief[0]);
        if let Some(water) = surface.water_level {
            field.values.iter_mut().for_each(|height| *height = height.max(water));
        }
        field
    }
}

/// A value at each sample of a window, north row first.
pub(crate) struct Field {
    pub window: Window,
    pub values: Vec<f32>,
}

impl Field {
    /// Where the point `ground`, in metres, is among its samples.
    pub fn locate(&self, ground: DVec2) -> Vec2 {
        (ground / self.window.cell - self.window.origin.as_dvec2()).as_vec2()
    }

    /// Between the samples around `at`. `None` outside the window.
    #[inline]
    pub fn between(&self, at: Vec2) -> Option<f32> {
        let size = self.window.size.as_ivec2();
        if !(at.cmpge(Vec2::ZERO).all() && at.cmple((size - 1).as_vec2()).all()) {
            return None;
        }
        let first = at.as_ivec2().min(size - 2);
        let (share, index) = (at - first.as_vec2(), (first.y * size.x + first.x) as usize);
        let row = |index: usize| self.values[index] + (self.values[index + 1] - self.values[index]) * share.x;
        Some(row(index) + (row(index + size.x as usize) - row(index)) * share.y)
    }
}
