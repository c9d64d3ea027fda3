//! Joins the surroundings to the map: a fine row of vertices on its edge, and a skirt that runs in under it.

use escarp_tiles::Pyramid;
use glam::{Vec2, Vec3Swizzles};

use super::land::{Vertex, around};

/// Pairs of vertices for each column of the land.
pub(super) const STEPS: usize = 8;

/// The `step`th vertex on the edge of a map with so many `columns` around it, and the one at the skirt's hem.
pub(super) fn pair(pyramid: &Pyramid, columns: usize, step: usize) -> [Vertex; 2] {
    let (extent, steps) = (pyramid.extent().as_vec2(), columns * STEPS);
    let place = |offset: f32, out| around(extent, ((step + steps) as f32 + offset) / steps as f32 % 1.0, out);
    let [before, own, after] = [-1.0, 0.0, 1.0].map(|offset| height(pyramid, place(offset, 0.0)));
    // It sinks by as much as the ground dips on the way to a neighbour, so as never to stand over it as a wall.
    let dip = |offset, neighbour: f32| own.midpoint(neighbour) - height(pyramid, place(offset, 0.0));
    let top = own - dip(-0.5, before).max(dip(0.5, after)).max(0.0);

    let inward = 4.0 * extent.min_element() / columns as f32;
    let (edge, hem) = (place(0.0, 0.0), place(0.0, -inward));
    let bottom = top.min(height(pyramid, hem)) - 2.0 * extent.max_element() / columns as f32;
    [(edge, top), (hem, bottom)].map(|(at, y)| Vertex { position: at.extend(y).xzy(), source: at, skyline: [0; 4] })
}

/// The surface's, or else that of the nearest sample as far as it is known.
fn height(pyramid: &Pyramid, at: Vec2) -> f32 {
    let at = at.as_dvec2().min(pyramid.extent());
    let nearest = |_| pyramid.sample(0, (at / pyramid.cell()).round().as_ivec2());
    pyramid.height_at(at.x, at.y).map_or_else(nearest, |height| height as f32)
}
