//! The triangles of level 0.

use glam::{DVec2, UVec2, Vec2};

use crate::grid::BLOCK;
use crate::measure::falls_east;
use crate::{Bounds, NodeId, Pyramid, TILE_CELLS, TileId};

impl Pyramid {
    /// The height of the surface, or `None` off the map, in holes and where it is not loaded.
    pub fn height_at(&self, x: f64, z: f64) -> Option<f32> {
        let at = DVec2::new(x, z);
        if !(at.cmpge(DVec2::ZERO).all() && at.cmple(self.extent()).all()) {
            return None;
        }
        let cell = (at / self.cell()).as_uvec2().min(self.size() - 2);
        let tile = self.tile(TileId { level: 0, at: cell / TILE_CELLS })?;
        if BLOCK.iter().any(|&corner| tile.mark(cell % TILE_CELLS + corner).hole) {
            return None;
        }
        self.height_in(cell, (at / self.cell() - cell.as_dvec2()).as_vec2())
    }

    /// The height a `share` of the way across a cell, whether or not it is a hole.
    fn height_in(&self, cell: UVec2, share: Vec2) -> Option<f32> {
        let tile = self.tile(TileId { level: 0, at: cell / TILE_CELLS })?;
        let [nw, ne, sw, se] = BLOCK.map(|corner| tile.heights[cell % TILE_CELLS + corner]);
        // Mirrored if need be, so that the diagonal runs from `a` to `d`.
        let (a, b, c, d, u) =
            if falls_east(cell) { (nw, ne, sw, se, share.x) } else { (ne, nw, se, sw, 1.0 - share.x) };
        let v = share.y;
        Some(if u > v { a + (b - a) * u + (d - b) * v } else { a + (c - a) * v + (d - c) * u })
    }

    /// Whether the tiles of level `finest` and coarser prove that all the ground between the corners `min` and
    /// `max`, in metres, is lower than `height`.
    pub fn is_below(&self, min: DVec2, max: DVec2, height: f32, finest: u32) -> bool {
        let area = [min, max].map(|corner| corner / self.cell());
        self.node_is_below(self.root(), self.bounds(), area, height, finest)
    }

    /// `area` is in samples.
    fn node_is_below(&self, id: NodeId, bounds: Bounds, area: [DVec2; 2], height: f32, finest: u32) -> bool {
        let [first, last] = area.map(|corner| corner.as_uvec2().min(self.size() - 2));
        let (first, last) = (first.max(id.origin()), last.min(id.origin() + id.side() - 1));
        if bounds.max < height || first.cmpgt(last).any() {
            return true;
        }
        if id.level > 0 {
            let Some(node) = self.node(id).filter(|_| id.level > finest) else { return false };
            return (0..4)
                .all(|index| self.node_is_below(id.child(index), node.quadrants[index], area, height, finest));
        }
        (first.y..=last.y).all(|z| (first.x..=last.x).all(|x| self.cell_is_below(UVec2::new(x, z), area, height)))
    }

    /// The cell's highest corner would not do: on a hillside, it is over the head of anyone who stands there.
    fn cell_is_below(&self, cell: UVec2, area: [DVec2; 2], height: f32) -> bool {
        let [min, max] = area.map(|corner| (corner - cell.as_dvec2()).as_vec2().max(Vec2::ZERO).min(Vec2::ONE));
        // The ground peaks at a corner of the area, or where the diagonal leaves it.
        let mirrored = |share: f32| if falls_east(cell) { share } else { 1.0 - share };
        let on_diagonal = |v: f32| Vec2::new(mirrored(v), v).max(min).min(max);
        let crossings = [min.y, max.y, mirrored(min.x), mirrored(max.x)].map(on_diagonal);
        let corners = [min, max, min.with_x(max.x), min.with_y(max.y)];
        corners.into_iter().chain(crossings).all(|share| self.height_in(cell, share).is_some_and(|at| at < height))
    }
}
