//! The promises about the drawn surface: close, watertight and continuous.

use std::cell::Cell;
use std::collections::HashSet;
use std::sync::Arc;

use escarp_quadtree::switches::{FRUSTUM, HORIZON, VERTEX_SKIPPING};
use escarp_quadtree::{DrawnGround, Patch, View, patch_mesh};
use escarp_tiles::{Pyramid, TILE_CELLS};
use fastrand::Rng;
use glam::{DVec3, UVec2, Vec3Swizzles};

use crate::cameras::{cameras, without};
use crate::map::{Map, lattice};
use crate::mesh::{assert_watertight, drawn_heights, triangles, worst_pixel_error};
use crate::selected;

const PICTURES: [UVec2; 4] = [UVec2::new(64, 48), UVec2::new(320, 90), UVec2::new(90, 160), UVec2::new(1920, 1080)];

/// Tries many maps, cameras and pixel errors. The last argument of `check` names the case.
fn for_each_case(maps: u64, longest: u32, mut check: impl FnMut(&Map, &Arc<Pyramid>, &View, f32, &str)) {
    for seed in 0..maps {
        let (map, rng) = (Map::random(seed, longest), &mut Rng::with_seed(seed));
        let pyramid = map.pyramid();
        for (index, view) in cameras(&map, seed, PICTURES[seed as usize % 4]).take(8).enumerate() {
            let pixel_error = rng.choice([0.5, 2.0, 5.0, 16.0, 40.0]).unwrap();
            check(&map, &pyramid, &view, pixel_error, &format!("map {seed}, camera {index}, {pixel_error} px"));
        }
    }
}

fn unculled(pyramid: &Arc<Pyramid>, view: &View, pixel_error: f32) -> Vec<Patch> {
    selected(pyramid, view, without(&[FRUSTUM, HORIZON], pixel_error)).patches().collect::<Vec<_>>()
}

#[test]
fn no_drawn_point_is_farther_than_the_pixel_error_from_the_surface() {
    let mut closest_call: f64 = 0.0;
    for_each_case(60, 300, |map, pyramid, view, pixel_error, case| {
        let pixels = worst_pixel_error(map, view, &unculled(pyramid, view, pixel_error));
        assert!(pixels <= f64::from(pixel_error) + 1e-3, "{case}: {pixels} px");
        closest_call = closest_call.max(pixels / f64::from(pixel_error));
    });
    assert!(closest_call > 0.5, "detail is wasted: at most {closest_call} of the allowed error is used");
}

#[test]
fn with_no_error_allowed_the_surface_is_drawn_exactly() {
    for_each_case(5, 80, |map, pyramid, view, _, case| {
        for settings in [without(&[FRUSTUM, HORIZON], 0.0), without(&[FRUSTUM, HORIZON, VERTEX_SKIPPING], 50.0)] {
            let drawn = drawn_heights(map, &selected(pyramid, view, settings).patches().collect::<Vec<_>>());
            assert!(lattice(map.size).zip(drawn).all(|(at, drawn)| (drawn - map.sample(at)).abs() < 1e-3), "{case}");
        }
    });
}

#[test]
fn flat_ground_takes_a_few_patches_from_anywhere() {
    let map = Map::random(4, 600);
    let pyramid = map.pyramid();
    for view in cameras(&map, 0, PICTURES[3]).take(8) {
        // Only the rings that keep triangles small around the eye.
        let [strict, lax] = [2.0, 50.0].map(|pixel_error| unculled(&pyramid, &view, pixel_error).len());
        assert!(strict == lax && (1..=200 * pyramid.root().level as usize).contains(&strict), "{strict} and {lax}");
    }
}

#[test]
fn the_mesh_has_no_cracks_overlaps_or_t_junctions() {
    for_each_case(24, 140, |map, pyramid, view, pixel_error, case| {
        assert_watertight(map, &unculled(pyramid, view, pixel_error), case);
    });
}

#[test]
fn a_patch_lies_within_its_box_and_its_tile() {
    for_each_case(4, 3 * TILE_CELLS, |map, pyramid, view, _, case| {
        for patch in selected(pyramid, view, without(&[], 16.0)).patches().collect::<Vec<_>>() {
            for vertex in triangles(map, &[patch]).as_flattened() {
                let in_tile = (vertex.at >> patch.level) - (patch.tile().at * TILE_CELLS).as_ivec2();
                assert!(in_tile.min_element() >= 0 && in_tile.max_element() <= TILE_CELLS as i32, "{case}: {patch:?}");
                let ground = vertex.at.as_dvec2() * map.cell;
                let point = (DVec3::new(ground.x, vertex.height, ground.y) - view.eye).as_vec3();
                let is_boxed = point.clamp(patch.aabb.min, patch.aabb.max).abs_diff_eq(point, 0.01);
                assert!(is_boxed || !map.contains(ground), "{case}: {point} is outside {patch:?}");
            }
        }
    });
}

/// Closes in on a moment from 0 to 1 at which the patches change, and returns how far each sample jumps there.
fn jumps_where_patches_change(map: &Map, patches_at: impl Fn(f64) -> Vec<Patch>) -> Vec<f64> {
    let layout = |moment| -> HashSet<_> {
        patches_at(moment).iter().map(|patch| (patch.level, patch.corner, patch.step)).collect()
    };
    let (first, mut before, mut after) = (layout(0.0), 0.0, 1.0);
    for _ in 0..24 {
        let middle = (before + after) / 2.0;
        *(if layout(middle) == first { &mut before } else { &mut after }) = middle;
    }
    let [before, after] = [before, after].map(|moment| drawn_heights(map, &patches_at(moment)));
    before.iter().zip(after).map(|(before, after)| (before - after).abs()).collect()
}

#[test]
fn nothing_pops_as_the_eye_moves() {
    for_each_case(30, 120, |map, pyramid, view, pixel_error, case| {
        let way = view.forward().as_dvec3() * map.extent().max_element() * 4.0;
        let moved = |share| unculled(pyramid, &View { eye: view.eye - way * share, ..*view }, pixel_error);
        let jump = jumps_where_patches_change(map, moved).into_iter().fold(0.0, f64::max);
        assert!(jump < 1e-3 * map.cell.x, "{case}: the ground jumps {jump} m");
    });
}

#[test]
fn nothing_pops_as_the_pixel_error_changes() {
    for_each_case(30, 120, |map, pyramid, view, pixel_error, case| {
        let loosened = |share: f64| unculled(pyramid, view, pixel_error * (share as f32 * 6.0).exp2());
        // Radii have 12 bits of mantissa, so morphs go in steps of an eightieth, of at most the whole error.
        let laxest = Cell::new(0.0);
        let jumps = jumps_where_patches_change(map, |share| {
            laxest.set(f64::from(pixel_error) * (share * 6.0).exp2());
            loosened(share)
        });
        for (at, jump) in lattice(map.size).zip(jumps) {
            let distance = (at.as_dvec2() * map.cell).extend(map.sample(at)).xzy().distance(view.eye);
            let share = jump / distance * f64::from(view.focal_length()) / laxest.get();
            assert!(share < 1.0 / 80.0, "{case}: the ground jumps by {share} of the error");
        }
    });
}

#[test]
fn turning_the_camera_changes_only_what_is_culled() {
    for_each_case(15, 200, |map, pyramid, view, pixel_error, case| {
        let shape = |patch: &Patch| (patch.level, patch.corner, patch.step, patch.morph.to_bits());
        let whole: HashSet<_> = unculled(pyramid, view, pixel_error).iter().map(shape).collect();
        for View { basis, .. } in cameras(map, 99, view.size).take(4) {
            let turned = selected(pyramid, &View { basis, ..*view }, without(&[], pixel_error));
            assert!(turned.patches().collect::<Vec<_>>().iter().all(|patch| whole.contains(&shape(patch))), "{case}");
        }
    });
}

#[test]
fn the_drawn_ground_is_the_patches_triangles() {
    let (rng, (vertices, corners)) = (&mut Rng::with_seed(1), patch_mesh());
    for_each_case(12, 200, |map, pyramid, view, pixel_error, case| {
        let list = selected(pyramid, view, without(&[FRUSTUM, HORIZON], pixel_error));
        let mut ground = DrawnGround::new(list.selection().unwrap());
        for (index, triangle) in triangles(map, &list.patches().collect::<Vec<_>>()).into_iter().enumerate().step_by(7)
        {
            let [a, b, c] = triangle.map(|vertex| (vertex.at.as_dvec2() * map.cell).extend(vertex.height).xzy());
            let (patch, first) =
                (&list.patches().collect::<Vec<_>>()[index / corners.len()], corners[index % corners.len()][0]);
            assert!(patch.position(pyramid, vertices[usize::from(first)]).distance(a) < 1e-2, "{case}");
            let point = a.lerp(b, rng.f64()).lerp(c, rng.f64());
            let miss = f64::from(ground.height_at(point.xz())) - point.y;
            assert!(miss.abs() < 1e-2 || !map.contains(point.xz()), "{case}: {miss} m off at {point}");
        }
    });
}
