//! What the walk skips, and what it costs.

use escarp_quadtree::switches::{FRONT_TO_BACK, FRUSTUM, HORIZON, TRI_STATE, VERTEX_SKIPPING};
use escarp_quadtree::{PatchGrain, PatchList, Selection, Settings, Switch, View, ViewError, select};
use escarp_tiles::NODE_CELLS;
use glam::{DVec2, DVec3, UVec2};

use crate::cameras::{cameras, without};
use crate::map::Map;
use crate::selected;

const PICTURE: UVec2 = UVec2::new(640, 360);

/// The nodes reached and the frustum tests made on a map of 16 leaves, from far above it.
fn cost_of_sixteen_leaves(direction: DVec3, off: Switch) -> (u32, u32) {
    let pyramid = Map::from_fn(UVec2::splat(4 * NODE_CELLS + 1), DVec2::ONE, |_| 0.0).pyramid();
    let eye = DVec3::Y * 1000.0;
    let view = View::look_at(eye, eye + direction, 1.0, PICTURE).unwrap();
    let counters = selected(&pyramid, &view, without(&[VERTEX_SKIPPING, off], 2.0)).counters();
    (counters.nodes, counters.frustum_tests)
}

#[test]
fn a_wholly_visible_parent_of_16_leaves_costs_1_test_not_21() {
    assert_eq!(cost_of_sixteen_leaves(DVec3::NEG_Y, HORIZON), (21, 1));
    assert_eq!(cost_of_sixteen_leaves(DVec3::NEG_Y, TRI_STATE), (21, 21));
    assert_eq!(cost_of_sixteen_leaves(DVec3::NEG_Y, FRUSTUM), (21, 0));
}

#[test]
fn a_parent_outside_the_frustum_takes_its_subtree_with_it() {
    assert_eq!(cost_of_sixteen_leaves(DVec3::Y, HORIZON), (1, 1));
}

#[test]
fn a_ridge_hides_the_land_behind_it() {
    let ridge = |at: DVec2| (at.x * 0.7).sin() * (at.y * 0.9).sin() + if at.x > 80.0 { 50.0 } else { 0.0 };
    let pyramid = Map::from_fn(UVec2::splat(400), DVec2::ONE, ridge).pyramid();
    let eye = DVec3::new(20.0, 4.0, 203.5);
    let view = View::look_at(eye, eye + DVec3::X, 1.0, PICTURE).unwrap();
    let farthest = |off| {
        let patches = selected(&pyramid, &view, without(off, 2.0)).patches().collect::<Vec<_>>();
        patches.iter().map(|patch| patch.aabb.min.x).fold(0.0, f32::max)
    };
    let (culled, whole) = (farthest(&[]), farthest(&[HORIZON]));
    assert!(culled < 200.0 && whole > 300.0, "patches reach {culled} m with the horizon, and {whole} m without");
}

#[test]
fn the_horizon_works_at_head_height_on_a_hillside() {
    let hill = |at: DVec2| (at.x * 0.07).sin() * (at.y * 0.09).sin() + 0.6 * at.x.min(500.0);
    let map = Map::from_fn(UVec2::splat(300), DVec2::splat(10.0), hill);
    let (pyramid, at) = (map.pyramid(), DVec2::new(201.0, 1503.0));
    let eye = DVec3::new(at.x, map.height(at) + 1.7, at.y);
    let view = View::look_at(eye, eye + DVec3::X, 1.0, PICTURE).unwrap();
    assert!(selected(&pyramid, &view, Settings::default()).counters().occluded > 0);
}

#[test]
fn front_to_back_changes_only_the_order() {
    let map = Map::random(1, 200);
    let (pyramid, view) = (map.pyramid(), cameras(&map, 1, PICTURE).next().unwrap());
    let [sorted, unsorted] = [&[FRUSTUM][..], &[FRUSTUM, FRONT_TO_BACK]]
        .map(|off| selected(&pyramid, &view, without(off, 2.0)).patches().collect::<Vec<_>>());
    assert!(sorted != unsorted && sorted.len() == unsorted.len());
    assert!(sorted.iter().all(|patch| unsorted.contains(patch)));
    let under_eye = sorted[0].aabb.min.max(-sorted[0].aabb.max);
    assert!(under_eye.x <= 0.0 && under_eye.z <= 0.0, "the first patch is not the one under the eye");
}

#[test]
fn looking_round_allocates_and_refines_nothing_once_warm() {
    let map = Map::random(1, 400).with_holes(1);
    let (pyramid, first) = (map.pyramid(), cameras(&map, 1, PICTURE).next().unwrap());
    let views: Vec<_> = cameras(&map, 1, PICTURE).take(16).map(|View { basis, .. }| View { basis, ..first }).collect();
    let (mut list, scheduler) = (PatchList::default(), escarp_tasks::Scheduler::without_threads());
    let mut allocations = || {
        let selection = |view| Selection {
            scheduler: scheduler.clone(),
            ..Selection::new(pyramid.clone(), view, view, Settings::default())
        };
        let fly = || views.iter().for_each(|&view| select(selection(view), &mut list));
        allocation_counter::measure(fly).count_total
    };
    assert!(allocations() > 0);
    assert_eq!(allocations(), 0);
}

#[test]
fn the_runs_do_not_grow_with_the_picture() {
    let map =
        Map::from_fn(UVec2::splat(2049), DVec2::splat(10.0), |at| 9.0 * (at.x * 0.11).sin() * (at.y * 0.07).sin());
    let (pyramid, eye) = (map.pyramid(), DVec3::new(900.0, 1500.0, 900.0));
    let [small, large] = [1, 4].map(|scale| {
        let view = View::look_at(eye, eye + DVec3::new(1.0, -0.3, 1.0), 1.0, PICTURE * scale).unwrap();
        crate::selected_by(PatchGrain::Runs, &pyramid, &view, Settings::default())
    });
    assert!(large.patch_count() > 4 * small.patch_count(), "{large:?} and {small:?}");
    assert!(large.runs().len() * 2 < small.runs().len() * 3, "{} and {}", large.runs().len(), small.runs().len());
}

#[test]
fn look_at_faces_its_target_upright_or_says_why_not() {
    for direction in
        [DVec3::X, DVec3::Y, DVec3::NEG_Y, DVec3::Z, DVec3::new(1e-9, -1.0, 0.0), DVec3::new(3.0, 2.0, 1.0)]
    {
        let view = View::look_at(DVec3::ONE, DVec3::ONE + direction, 1.0, PICTURE).unwrap();
        assert!(view.forward().abs_diff_eq(direction.normalize().as_vec3(), 1e-5), "{direction}");
        assert!(view.basis.x_axis.y.abs() < 1e-5 && view.basis.y_axis.y > -1e-5);
    }
    let refusal = |target, fov_y, size| View::look_at(DVec3::ZERO, target, fov_y, size).unwrap_err();
    assert_eq!(refusal(DVec3::ZERO, 1.0, PICTURE), ViewError::NoDirection);
    assert_eq!(refusal(DVec3::NAN, 1.0, PICTURE), ViewError::Position);
    assert_eq!(refusal(DVec3::X, 1.0, UVec2::X), ViewError::NoPixels);
    assert!(matches!(refusal(DVec3::X, f32::NAN, PICTURE), ViewError::FieldOfView(_)));
}
