//! The surface in small squares, for any physics engine.

use glam::{DVec2, DVec3, UVec2, Vec3};

use crate::grid::BLOCK;
use crate::measure::falls_east;
use crate::{Area, Grid, Layout, Miss, Pyramid, TILE_CELLS};

/// Cells along the side of a [`CollisionPatch`]. Those at the map's far edges may have fewer.
pub const COLLISION_CELLS: u32 = 16;

/// Names a [`CollisionPatch`] by its column and row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CollisionId(pub UVec2);

/// A square of the surface, exactly as it is drawn at full detail. Neighbours share a row of samples.
#[derive(Clone, Debug, PartialEq)]
pub struct CollisionPatch {
    /// What its heights and vertices are measured from: a point near the ground at its north-west corner.
    pub corner: DVec3,
    /// Metres between columns, and between rows.
    pub cell: DVec2,
    /// Metres above the `corner`, for each sample.
    pub heights: Grid<f32>,
    /// For each cell, whether it is missing.
    pub holes: Grid<bool>,
}

impl CollisionPatch {
    /// Whether a cell's diagonal runs from north-west to south-east, and not from north-east to south-west. They
    /// alternate like a chessboard, in the same way in every patch.
    pub fn falls_east(cell: UVec2) -> bool {
        falls_east(cell)
    }

    /// Each sample, from the `corner`, north row first.
    pub fn vertices(&self) -> Vec<Vec3> {
        let vertex = |at: UVec2| {
            let across = (at.as_dvec2() * self.cell).as_vec2();
            Vec3::new(across.x, self.heights[at], across.y)
        };
        Area::of_size(self.heights.size).iter().map(vertex).collect()
    }

    /// Indices into the [vertices](Self::vertices), anticlockwise from above. Holes are left out, so there may be none.
    pub fn triangles(&self) -> Vec<[u32; 3]> {
        let pair = |cell: UVec2| {
            let [nw, ne, sw, se] = BLOCK.map(|corner| (cell + corner).dot(UVec2::new(1, self.heights.size.x)));
            if falls_east(cell) { [[nw, sw, se], [nw, se, ne]] } else { [[nw, sw, ne], [ne, sw, se]] }
        };
        Area::of_size(self.holes.size).iter().filter(|&cell| !self.holes[cell]).flat_map(pair).collect()
    }
}

#[doc(hidden)]
impl Layout {
    /// The columns and rows of the collision patches that hold any of `area`.
    pub fn collision_patches(&self, area: Area) -> Area {
        area.touching(COLLISION_CELLS, (self.size() - 2) / COLLISION_CELLS + 1)
    }

    /// The samples of a collision patch, if there is such a patch.
    pub fn collision_area(&self, CollisionId(at): CollisionId) -> Option<Area> {
        let (first, edge) = (at.saturating_mul(UVec2::splat(COLLISION_CELLS)), self.size() - 1);
        first.cmplt(edge).all().then(|| Area { first, last: (first + COLLISION_CELLS).min(edge) })
    }
}

#[doc(hidden)]
impl Pyramid {
    /// A copy of a square of the surface. One that is all hole is not a miss, but has no triangles.
    pub fn collision_patch(&self, id: CollisionId) -> Result<CollisionPatch, Miss> {
        let area = self.layout().collision_area(id).ok_or(Miss::OffMap)?;
        let (tile, within) = (self.tile_of(area.first)?, area.first % TILE_CELLS);
        // Small numbers keep an engine that works in `f32` precise on a mountain.
        let (base, across) = (tile.heights[within].round(), area.first.as_dvec2() * self.cell());
        Ok(CollisionPatch {
            corner: DVec3::new(across.x, base.into(), across.y),
            cell: self.cell(),
            heights: Grid::from_fn(area.size(), |at| tile.heights[within + at] - base),
            holes: Grid::from_fn(area.size() - 1, |at| tile.is_hole(area.first + at)),
        })
    }
}
