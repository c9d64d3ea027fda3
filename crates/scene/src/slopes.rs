//! The triangles of ground that a light's shadow map cannot do without.
//!
//! A ray that goes into the ground comes out through a slope that faces away from the light, so those alone give every
//! shadow. Most lights have none, and their maps then outlast any change in the ground's detail.

use escarp_quadtree::{Patch, Selection, patch_mesh};
use glam::{DVec3, Vec3Swizzles};

use crate::Box3;
use crate::lens::Lens;
use crate::light::Reach;

/// Whether a ray could end on something seen without coming out of the ground, or leave it by a hole or an edge.
pub(crate) fn is_underside_open(player: &Selection, patches: &[Patch], reach: &Reach) -> bool {
    let (eye, origin, around) = (player.origin, player.origin + player.offset, reach.bounds);
    let [min, max] = [around.min, around.max].map(|corner| (corner - player.offset).xz());
    player.pyramid.height_at(eye.x, eye.z).is_ok_and(|ground| ground > eye.y)
        || min.min_element() < 0.0
        || max.cmpgt(player.pyramid.extent()).any()
        || patches.iter().any(|patch| patch.cut && reach.is_in_range(Box3::from_relative(patch.aabb, origin)))
}

/// Those of a patch's triangles that can cast a shadow in a face, measured from its light.
pub(crate) fn casting(
    patch: &Patch,
    Selection { pyramid, offset, .. }: &Selection,
    (lens, reach): (&Lens, &Reach),
    is_underside_open: bool,
) -> impl Iterator<Item = [DVec3; 3]> {
    let (light, (vertices, triangles)) = (lens.view.eye - *offset, patch_mesh());
    let positions = vertices.map(|vertex| patch.position(pyramid, vertex) - light);
    let is_missing = move |middle: DVec3| {
        let mut holes = [false; 4];
        pyramid.read_holes(0, (middle.xz() / pyramid.cell()).as_ivec2(), 2, &mut holes);
        holes != [false; 4] || middle.xz().cmpgt(pyramid.extent()).any()
    };
    let corners = triangles.into_iter().map(move |triangle| triangle.map(|index| positions[usize::from(index)]));
    corners.filter(move |&corners @ [a, b, c]| {
        (is_underside_open || (b - a).cross(c - a).dot(a) > 0.0)
            && reach.is_in_range(Box3::around(corners.map(|corner| corner + lens.view.eye)))
            && !lens.misses(corners)
            && !(patch.cut && is_missing(light + (a + b + c) / 3.0))
    })
}
