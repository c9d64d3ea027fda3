//! How low and how high the surface goes within a rectangle.

use std::collections::BinaryHeap;

use glam::DVec2;

use crate::surface::Quad;
use crate::{Area, Bounds, Cover, Miss, NodeId, Pyramid};

/// A rectangle on the map.
#[derive(Clone, Copy)]
struct Region {
    /// Its corners, in samples.
    min: DVec2,
    max: DVec2,
    /// The cells that it reaches into.
    cells: Area,
}

impl Region {
    fn cells_in(&self, id: NodeId) -> Option<Area> {
        self.cells.overlap(Area { first: id.origin(), last: id.origin() + id.side() - 1 })
    }
}

#[doc(hidden)]
impl Pyramid {
    /// The lowest and the highest point of the surface between the corners `min` and `max`, in metres, leaving out
    /// holes and what is off the map. It needs only the tiles that could hold one of the two.
    pub fn height_bounds(&self, min: DVec2, max: DVec2) -> Result<[f64; 2], Miss> {
        self.layout().area(min, max).ok_or(Miss::OffMap)?;
        let region = self.region(min, max);
        Ok([-self.farthest(region, -1.0)?, self.farthest(region, 1.0)?])
    }

    /// Whether the tiles of level `finest` and coarser prove that all the ground between the corners `min` and
    /// `max`, in metres, is lower than `height`.
    pub fn is_below(&self, min: DVec2, max: DVec2, height: f32, finest: u32) -> bool {
        self.node_is_below(self.root(), self.bounds(), &self.region(min, max), height, finest)
    }

    fn node_is_below(&self, id: NodeId, bounds: Bounds, region: &Region, height: f32, finest: u32) -> bool {
        let Some(cells) = region.cells_in(id).filter(|_| bounds.max >= height || height.is_nan()) else { return true };
        if id.level > 0 {
            let Some(node) = self.node(id).filter(|_| id.level > finest) else { return false };
            return (0..4)
                .all(|index| self.node_is_below(id.child(index), node.quadrants[index], region, height, finest));
        }
        // A cell's highest corner would not do: on a hillside, it is over the head of anyone who stands there.
        self.heights_in(cells, region, true).is_ok_and(|mut heights| heights.all(|at| at < height.into()))
    }

    /// The greatest of the heights times `up`. The node that promises most goes first, and of equals the finest,
    /// so that level ground ends the search at once.
    fn farthest(&self, region: Region, up: f32) -> Result<f64, Miss> {
        let mut best = f64::NEG_INFINITY;
        let mut open = BinaryHeap::from([Promise { height: f32::INFINITY, id: self.root(), cells: region.cells }]);
        while let Some(Promise { id, cells, .. }) = open.pop().filter(|next| f64::from(next.height) > best) {
            if id.level == 0 {
                best = self.heights_in(cells, &region, false)?.map(|at| at * f64::from(up)).fold(best, f64::max);
                continue;
            }
            let quadrants = self.node(id).ok_or(Miss::lacking(cells.first))?.quadrants.into_iter().enumerate();
            open.extend(quadrants.filter(|(_, bounds)| bounds.cover < Cover::Empty).filter_map(|(index, bounds)| {
                let (id, height) = (id.child(index), (bounds.min * up).max(bounds.max * up));
                Some(Promise { height, id, cells: region.cells_in(id)? })
            }));
        }
        if best.is_finite() { Ok(best) } else { Err(Miss::Hole) }
    }

    fn region(&self, min: DVec2, max: DVec2) -> Region {
        let (min, max) = (min / self.cell(), max / self.cell());
        Region { min, max, cells: Area { first: self.cell_at(min), last: self.cell_at(max) } }
    }

    /// The [`Quad::extremes`] of some `cells` of one tile.
    fn heights_in(&self, cells: Area, region: &Region, with_holes: bool) -> Result<impl Iterator<Item = f64>, Miss> {
        let tile = self.tile_of(cells.first)?;
        Ok(cells.iter().filter(move |&cell| with_holes || !tile.is_hole(cell)).flat_map(move |cell| {
            Quad::new(tile, cell).extremes(region.min - cell.as_dvec2(), region.max - cell.as_dvec2())
        }))
    }
}

/// A node that is yet to be searched, and the most that it can hold.
struct Promise {
    height: f32,
    id: NodeId,
    cells: Area,
}

impl Ord for Promise {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.height.total_cmp(&other.height).then(other.id.level.cmp(&self.id.level))
    }
}

impl PartialOrd for Promise {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Promise {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Promise {}
