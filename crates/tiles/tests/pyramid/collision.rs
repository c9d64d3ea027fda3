//! Collision patches.

use escarp_tiles::{Area, CollisionId, Miss, TILE_CELLS};
use glam::{DVec2, UVec2, Vec3Swizzles};

use crate::map::{Map, lattice, only};

#[test]
fn the_patches_hold_every_triangle_of_the_surface_once_and_face_up() {
    for seed in 0..14 {
        let map = Map::random(seed, 2 * TILE_CELLS).with_holes(seed);
        let (pyramid, mut covered) = (map.pyramid(), 0.0);
        for at in pyramid.layout().collision_patches(Area::of_size(map.size)).iter() {
            let patch = pyramid.collision_patch(CollisionId(at)).unwrap();
            let vertices = patch.vertices();
            for triangle in patch.triangles() {
                let [a, b, c] = triangle.map(|index| patch.corner + vertices[index as usize].as_dvec3());
                let inside = a * 0.2 + b * 0.3 + c * 0.5;
                assert!((map.height(inside.xz()) - inside.y).abs() < 1e-3, "map {seed} at {inside}");
                covered += (b - a).cross(c - a).y / 2.0 / map.cell.element_product();
            }
        }
        let solid = lattice(map.size - 1).filter(|at| !map.height((at.as_dvec2() + 0.5) * map.cell).is_nan());
        assert!((covered - solid.count() as f64).abs() < 0.1, "map {seed}");
    }
}

#[test]
fn a_patch_that_is_off_the_map_or_not_loaded_says_so() {
    let whole = Map::from_fn(UVec2::splat(257), DVec2::ONE, |at| at.x).pyramid();
    for at in [UVec2::new(16, 0), UVec2::MAX] {
        assert_eq!(whole.collision_patch(CollisionId(at)), Err(Miss::OffMap));
    }
    let id = CollisionId(UVec2::splat(15));
    let Err(Miss::NotLoaded(area)) = only(&whole, &[]).collision_patch(id) else { panic!("it is not loaded") };
    assert_eq!(only(&whole, &[area]).collision_patch(id), whole.collision_patch(id));
}
