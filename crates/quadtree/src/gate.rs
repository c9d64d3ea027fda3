//! Holds refinement back where tiles are missing or still blending in.

use escarp_tiles::{Node, NodeId, Pyramid, Side, TILE_NODES, Tile, TileId};

/// A tile's nodes, and how far they may refine: the centres over the first half of its fade, and then the edges.
#[derive(Clone, Copy)]
pub(crate) struct Gate<'a> {
    pub id: TileId,
    tile: Option<&'a Tile>,
    pub centres: f32,
    inner_edges: f32,
    /// An edge on the tile's border waits for the neighbour too.
    border_edges: [f32; 4],
}

impl<'a> Gate<'a> {
    pub fn new(pyramid: &'a Pyramid, id: TileId, now: f64) -> Self {
        let tile = pyramid.tile(id).map(|tile| &**tile);
        if pyramid.is_whole() {
            return Self { id, tile, centres: 1.0, inner_edges: 1.0, border_edges: [1.0; 4] };
        }
        let (fade, edges) = (pyramid.fade(id, now), |fade: f32| (2.0 * fade - 1.0).max(0.0));
        let border_edges = Side::ALL.map(|side| {
            let neighbour = TileId { at: id.at.wrapping_add_signed(side.outward()), ..id };
            edges(if pyramid.layout().has(neighbour) { fade.min(pyramid.fade(neighbour, now)) } else { fade })
        });
        Self { id, tile, centres: (2.0 * fade).min(1.0), inner_edges: edges(fade), border_edges }
    }

    #[inline]
    pub fn node(&self, id: NodeId) -> Option<&'a Node> {
        self.tile?.nodes.get(id.at % TILE_NODES)
    }

    #[inline]
    pub fn edge(&self, id: NodeId, side: Side) -> f32 {
        let beyond = (id.at % TILE_NODES).wrapping_add_signed(side.outward());
        if beyond.max_element() < TILE_NODES { self.inner_edges } else { self.border_edges[side as usize] }
    }
}
