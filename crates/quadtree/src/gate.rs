//! Holds refinement back where tiles are missing or still blending in.

use escarp_tiles::{Node, NodeId, Pyramid, Side, TILE_NODES, Tile, TileId};

use crate::detail::Detail;

/// A tile's nodes, and how far they may refine: the centres over the first half of its fade, and then the edges.
#[derive(Clone, Copy)]
pub(crate) struct Gate<'a> {
    pub id: TileId,
    pub tile: Option<&'a Tile>,
    centres: f32,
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

    /// A node whose centre has begun to morph, and how far it has.
    #[inline(always)]
    pub fn refined(&self, detail: &Detail, id: NodeId) -> Option<(&'a Node, f32)> {
        let node = self.node(id)?;
        let centre = detail.morph(&node.centre, id.middle()).min(self.centres);
        (centre > 0.0).then_some((node, centre))
    }

    /// How far each of a node's edges has morphed.
    #[inline(always)]
    pub fn edges(&self, detail: &Detail, id: NodeId, node: &Node) -> [f32; 4] {
        let mut morphs = [0.0; 4];
        for side in Side::ALL {
            let midpoint = id.middle().wrapping_add_signed(side.outward() * (id.side() / 2) as i32);
            let beyond = (id.at % TILE_NODES).wrapping_add_signed(side.outward());
            let most =
                if beyond.max_element() < TILE_NODES { self.inner_edges } else { self.border_edges[side as usize] };
            morphs[side as usize] = detail.morph(&node.edges[side as usize], midpoint).min(most);
        }
        morphs
    }
}
