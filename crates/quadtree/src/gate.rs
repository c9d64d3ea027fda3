//! Holds refinement back where tiles are missing or still blending in: a tile's centres morph over the first half of
//! its fade, and then its edges.

use escarp_tiles::{NodeId, Pyramid, Side, TILE_NODES, TileId};

/// How far a tile has blended in by the time `now`.
#[inline]
pub(crate) fn fade(pyramid: &Pyramid, id: TileId, now: f64) -> f32 {
    if pyramid.is_whole() { 1.0 } else { pyramid.fade(id, now) }
}

/// As [`Sphere::cap`](crate::Sphere::cap).
#[inline]
pub(crate) fn centre_cap(fade: f32) -> u8 {
    (2.0 * fade * 255.0) as u8
}

/// An edge on a tile's border takes the lesser of its own tile's fade and that of the tile [`across`] it.
#[inline]
pub(crate) fn edge_cap(fade: f32) -> u8 {
    centre_cap(fade - 0.5)
}

/// The other tile that a node's edge waits for, if there is one.
#[inline]
pub(crate) fn across(pyramid: &Pyramid, id: NodeId, side: Side) -> Option<TileId> {
    if pyramid.is_whole() || (id.at % TILE_NODES).wrapping_add_signed(side.outward()).max_element() < TILE_NODES {
        return None;
    }
    let own = id.tile();
    Some(TileId { at: own.at.wrapping_add_signed(side.outward()), ..own }).filter(|&it| pyramid.layout().has(it))
}
