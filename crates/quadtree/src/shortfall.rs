//! The screen-space error of ground that is drawn from coarser tiles than it needs.

use escarp_tiles::{Area, Bounds, Cover, NODE_CELLS, NodeId, Pyramid, TILE_CELLS, TILE_NODES, Tile, TileId};
use glam::UVec2;

use crate::detail::{Detail, LEAST_PIXEL_ERROR};
use crate::frustum::Frustum;
use crate::{Aabb, Selection, Visibility};

/// An estimate from above, in pixels. It is the selection's own setting if no tile is missed.
pub(crate) fn pixel_error(selection: &Selection) -> f32 {
    let Selection { pyramid, detail: view, settings, .. } = selection;
    let Some(detail) = selection.measure().filter(|_| !pyramid.is_whole()) else { return settings.pixel_error };
    let mut search = Search {
        pyramid,
        detail,
        frustum: Frustum::new(view, detail.origin),
        fixed_distance: detail.fixed_distance.filter(|_| view.is_orthographic()),
        worst: 1.0,
    };
    search.below(pyramid.layout().top());
    if search.worst == 1.0 {
        return settings.pixel_error;
    }
    (search.worst * settings.pixel_error.max(LEAST_PIXEL_ERROR)).min(view.size.as_vec2().length())
}

struct Search<'a> {
    pyramid: &'a Pyramid,
    detail: Detail,
    frustum: Frustum,
    fixed_distance: Option<f32>,
    /// So far, as a multiple of the setting.
    worst: f32,
}

impl Search<'_> {
    fn below(&mut self, id: TileId) {
        let Some(tile) = self.pyramid.tile(id).filter(|_| id.level > 0) else { return };
        for (index, finer) in tile.finer.iter().enumerate() {
            if self.pyramid.tile(id.child(index)).is_some() {
                self.below(id.child(index));
                continue;
            }
            let first = id.child(index).at % 2 * (TILE_NODES / 2);
            let quadrant = Area { first, last: first + TILE_NODES / 2 - 1 };
            quadrant.iter().for_each(|at| self.node(id, tile, at, finer.error));
        }
    }

    /// A node whose ground is drawn from `tile`'s own samples, which stray by `error` metres at most.
    fn node(&mut self, id: TileId, tile: &Tile, at: UVec2, error: f32) {
        let Some(node) = tile.nodes.get(at).filter(|node| node.bounds().cover < Cover::Empty) else { return };
        let error = error.min(node.centre.error);
        let whole = NodeId { level: id.level + 1, at: id.at * TILE_NODES + at };
        if self.error_in(&self.detail.node_aabb(whole, node.bounds()), error) <= self.worst {
            return;
        }
        for cell in Area::of_size(UVec2::splat(2 * NODE_CELLS)).iter().map(|cell| at * 2 * NODE_CELLS + cell) {
            let heights = glam::Vec4::from(
                [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE].map(|it| tile.heights.clamped(cell + it)),
            );
            let bounds = Bounds { min: heights.min_element(), max: heights.max_element(), cover: Cover::Solid };
            let first = id.at * TILE_CELLS + cell;
            let aabb = self.detail.aabb(first << id.level, (first + 1) << id.level, bounds);
            self.worst = self.worst.max(self.error_in(&aabb, error));
        }
    }

    fn error_in(&self, aabb: &Aabb, metres: f32) -> f32 {
        match self.frustum.classify(aabb, self.frustum.planes()) {
            Visibility::Outside => 0.0,
            _ => metres * self.detail.distance_per_error / self.fixed_distance.unwrap_or(aabb.nearest()),
        }
    }
}
