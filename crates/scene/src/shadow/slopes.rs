//! The triangles of ground that a light's shadow map cannot do without: its back faces.
//!
//! A ray that goes into the ground comes out through a slope that faces away from the light, so those alone give every
//! shadow. Most lights have none, and their maps then outlast any change in the ground's detail.

use escarp_quadtree::{Advice, Patch, PatchGrain, PatchList, Selection, View, patch_mesh, select};
use escarp_tiles::Pyramid;
use glam::camera::rh::proj::directx;
use glam::{DVec3, Mat3, UVec2, Vec2, Vec3Swizzles};

use crate::light::Reach;
use crate::{Box3, Light};

/// The widest that a view may be, in metres.
const WIDEST: f64 = 1e11;

/// Replaces `slopes` with the triangles of the player's mesh that can cast a shadow, measured from the light.
pub(super) fn find(
    player: &Selection,
    light: &Light,
    is_eye_underground: bool,
    patches: &mut PatchList,
    slopes: &mut Vec<[DVec3; 3]>,
) {
    let (pyramid, reach, position) = (&*player.pyramid, Reach::of(light), light.position - player.offset);
    patches.advise(Advice { grain: PatchGrain::Patches, ..Advice::default() });
    select(Selection { view: view_around(position, light.range), ..player.clone() }, patches);
    let is_in_range = |patch: &Patch| reach.is_in_range(Box3::from_relative(patch.aabb, player.origin + player.offset));
    let in_range = || patches.patches().filter(is_in_range);

    // A ray could then end on something seen without coming out of the ground, or leave it by a hole or an edge.
    let [min, max] = [reach.bounds.min, reach.bounds.max].map(|corner| (corner - player.offset).xz());
    let is_underside_open = is_eye_underground
        || min.min_element() < 0.0
        || max.cmpgt(pyramid.extent()).any()
        || in_range().any(|patch| patch.cut);

    slopes.clear();
    for patch in in_range() {
        slopes.extend(triangles(patch, pyramid, position).filter(|&corners @ [a, b, c]| {
            (is_underside_open || (b - a).cross(c - a).dot(a) > 0.0)
                && reach.is_in_range(Box3::around(corners.map(|corner| corner + light.position)))
                && !(patch.cut && is_missing(pyramid, position + (a + b + c) / 3.0))
        }));
    }
    // A selection would keep old tiles alive.
    patches.forget();
}

/// One that holds the cube around a sphere.
fn view_around(centre: DVec3, radius: f64) -> View {
    let half = radius.min(WIDEST) as f32;
    let projection = directx::orthographic(-half, half, -half, half, -half, half);
    let basis = Mat3::from_rotation_x(-std::f32::consts::FRAC_PI_2);
    View { eye: centre, basis, projection, size: UVec2::splat(256), jitter: Vec2::ZERO }
}

fn triangles(patch: Patch, pyramid: &Pyramid, origin: DVec3) -> impl Iterator<Item = [DVec3; 3]> + use<> {
    let (vertices, triangles) = patch_mesh();
    let positions = vertices.map(|vertex| patch.position(pyramid, vertex) - origin);
    triangles.into_iter().map(move |triangle| triangle.map(|index| positions[usize::from(index)]))
}

/// Whether a point is in a hole, or off the map.
fn is_missing(pyramid: &Pyramid, point: DVec3) -> bool {
    let mut holes = [false; 4];
    pyramid.read_holes(0, (point.xz() / pyramid.cell()).as_ivec2(), 2, &mut holes);
    holes != [false; 4] || point.xz().cmpgt(pyramid.extent()).any()
}
