//! The triangles of level 0, and what they answer at a point.

use glam::{DVec2, UVec2, Vec3};

use crate::grid::BLOCK;
use crate::measure::{falls_east, greater, lesser};
use crate::{Area, Grid, Mark, Pyramid, TILE_CELLS, Tile, TileId};

/// Why a query has no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Miss {
    /// The place is beyond the map's edge, or is NaN.
    #[error("the place is off the map")]
    OffMap,
    /// There is no ground there.
    #[error("the place is in a hole")]
    Hole,
    /// The answer depends on these samples, and perhaps on more after them.
    #[error("the ground there is not loaded")]
    NotLoaded(Area),
}

impl Miss {
    #[inline]
    pub(crate) fn lacking(cell: UVec2) -> Self {
        Self::NotLoaded(Area { first: cell, last: cell + 1 })
    }
}

/// The two triangles of a cell. Positions in it are shares of the way across, from its north-west corner.
#[derive(Clone, Copy)]
pub(crate) struct Quad {
    /// Mirrored from east to west if need be, so that the diagonal runs from the first to the last.
    corners: [f32; 4],
    /// The share of the way east at which the diagonal meets the north edge: 0 or 1.
    start: f64,
}

impl Quad {
    /// `cell` is counted across the map, and lies in `tile`.
    #[inline]
    pub fn new(tile: &Tile, cell: UVec2) -> Self {
        let (within, width) = (cell % TILE_CELLS, tile.heights.size.x as usize);
        let first = within.y as usize * width + within.x as usize;
        let rows = &tile.heights.values[first..first + width + 2];
        let (north, south) = (&rows[..2], &rows[width..]);
        // Mirroring by index leaves no branch to mispredict.
        let start = usize::from(!falls_east(cell));
        Self { corners: [north[start], north[1 - start], south[start], south[1 - start]], start: start as f64 }
    }

    #[inline]
    pub fn top(&self) -> f64 {
        let [a, b, c, d] = self.corners;
        greater(greater(a, b), greater(c, d)).into()
    }

    #[inline]
    pub fn height(&self, share: DVec2) -> f64 {
        let ([a, b, c, d], u, v) = (self.corners.map(f64::from), self.mirrored(share.x), share.y);
        a + (b - a) * u + (c - a) * v + (a - b + (d - c)) * lesser(u, v)
    }

    /// Positive in the triangle on the north edge, negative in the other, and linear.
    #[inline]
    pub fn past_diagonal(&self, share: DVec2) -> f64 {
        self.mirrored(share.x) - share.y
    }

    /// Of the triangle at `share`, in a cell of `size` metres.
    #[inline]
    pub fn normal(&self, share: DVec2, size: DVec2) -> Vec3 {
        let [a, b, c, d] = self.corners;
        let rises = [[d - c, c - a], [b - a, d - b]][usize::from(self.past_diagonal(share) > 0.0)];
        let (eastward, size) = (1.0 - 2.0 * self.start as f32, size.as_vec2());
        Vec3::new(-rises[0] * eastward * size.y, size.x * size.y, -rises[1] * size.x).normalize()
    }

    /// Heights among which are the lowest and the highest between the corners `min` and `max`. They are at those
    /// corners, or where the diagonal leaves them.
    pub fn extremes(&self, min: DVec2, max: DVec2) -> [f64; 8] {
        let [min, max] = [min, max].map(|corner| corner.max(DVec2::ZERO).min(DVec2::ONE));
        let on_diagonal = |v: f64| DVec2::new(self.mirrored(v), v).max(min).min(max);
        let [a, b, c, d] = [min.y, max.y, self.mirrored(min.x), self.mirrored(max.x)].map(on_diagonal);
        [a, b, c, d, min, max, min.with_x(max.x), min.with_y(max.y)].map(|share| self.height(share))
    }

    #[inline]
    fn mirrored(&self, east: f64) -> f64 {
        (east - self.start).abs()
    }
}

impl Tile {
    /// Whether a `cell`, counted across the map, has a hole at any corner.
    #[inline]
    pub(crate) fn is_hole(&self, cell: UVec2) -> bool {
        // Out of line, so that the queries around it are small enough to be inlined.
        #[inline(never)]
        fn is_marked_so(marks: &Grid<Mark>, cell: UVec2) -> bool {
            BLOCK.iter().any(|&corner| marks[cell % TILE_CELLS + corner].hole)
        }
        self.marks.as_ref().is_some_and(|marks| is_marked_so(marks, cell))
    }
}

#[doc(hidden)]
impl Pyramid {
    /// The height of the surface.
    #[inline(always)]
    pub fn height_at(&self, x: f64, z: f64) -> Result<f64, Miss> {
        self.locate(DVec2::new(x, z)).map(|(quad, share)| quad.height(share))
    }

    /// The upward unit normal of the triangle there.
    #[inline]
    pub fn normal_at(&self, x: f64, z: f64) -> Result<Vec3, Miss> {
        self.locate(DVec2::new(x, z)).map(|(quad, share)| quad.normal(share, self.cell()))
    }

    /// The angle of the triangle there, in radians from level.
    pub fn slope_at(&self, x: f64, z: f64) -> Result<f32, Miss> {
        self.normal_at(x, z).map(|normal| normal.x.hypot(normal.z).atan2(normal.y))
    }

    #[inline(always)]
    fn locate(&self, at: DVec2) -> Result<(Quad, DVec2), Miss> {
        if !(at.cmpge(DVec2::ZERO).all() && at.cmple(self.extent()).all()) {
            return Err(Miss::OffMap);
        }
        let at = at / self.cell();
        let cell = self.cell_at(at);
        let tile = self.tile_of(cell)?;
        if tile.is_hole(cell) { Err(Miss::Hole) } else { Ok((Quad::new(tile, cell), at - cell.as_dvec2())) }
    }

    /// The cell that is nearest to a position in samples.
    #[inline]
    pub(crate) fn cell_at(&self, at: DVec2) -> UVec2 {
        at.as_uvec2().min(self.size() - 2)
    }

    #[inline]
    pub(crate) fn tile_of(&self, cell: UVec2) -> Result<&Tile, Miss> {
        self.tile(TileId { level: 0, at: cell / TILE_CELLS }).map(|tile| &**tile).ok_or(Miss::lacking(cell))
    }
}
