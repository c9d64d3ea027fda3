//! What the horizon hides, checked by casting rays at the triangles that remain.

use std::collections::HashSet;

use escarp_quadtree::switches::{CRESTS, HORIZON};
use escarp_quadtree::{Patch, PatchGrain, PatchList, View};
use fastrand::Rng;
use glam::{DVec3, UVec2};

use crate::cameras::{cameras, project, without};
use crate::map::Map;
use crate::mesh::{has_area, triangles};
use crate::selected_by;

const PICTURE: UVec2 = UVec2::new(1280, 720);

/// Whether the line from the origin to `point` passes through a triangle.
fn crosses(point: DVec3, [a, b, c]: [DVec3; 3]) -> bool {
    let shares = DVec3::new(point.dot(b.cross(c)), point.dot(c.cross(a)), point.dot(a.cross(b))) / a.dot(b.cross(c));
    shares.min_element() >= 0.0 && shares.element_sum() > 1.0
}

/// Whether a point is in the picture, with none of the list's triangles in front of it.
pub fn is_seen(map: &Map, view: &View, list: &PatchList, point: DVec3) -> bool {
    let is_in_view = project(view, point).is_some_and(|at| at.abs().cmplt(view.size.as_dvec2() / 2.0).all());
    is_in_view && !from_eye(map, view, &Vec::from_iter(list.patches())).iter().any(|&it| crosses(point - view.eye, it))
}

fn from_eye(map: &Map, view: &View, patches: &[Patch]) -> Vec<[DVec3; 3]> {
    let place = |at: glam::DVec2, height| DVec3::new(at.x, height, at.y) - view.eye;
    let corners = triangles(map, patches).into_iter().filter(has_area);
    corners.map(|corners| corners.map(|it| place(it.at.as_dvec2() * map.cell, it.height))).collect()
}

/// The corners themselves may be shared with ground that is drawn.
fn near_corners(corners @ [a, b, c]: [DVec3; 3]) -> [DVec3; 3] {
    corners.map(|corner| corner.lerp((a + b + c) / 3.0, 0.01))
}

#[test]
fn every_dropped_point_in_view_is_behind_a_drawn_triangle() {
    let [by_boxes, by_crests, cast] = check_dropped_points(PatchGrain::Patches);
    assert!(by_boxes > 500 && by_crests > 500 && cast > 2000, "{by_boxes}, {by_crests} and {cast}");
}

#[test]
fn and_so_it_is_when_patches_are_culled_in_runs() {
    let [by_boxes, _, cast] = check_dropped_points(PatchGrain::Runs);
    assert!(by_boxes > 500 && cast > 500, "{by_boxes} and {cast}");
}

/// Returns how many patches boxes dropped, how many more silhouettes did, and how many rays were cast.
fn check_dropped_points(grain: PatchGrain) -> [usize; 3] {
    let (mut by_boxes, mut by_crests, mut cast) = (0, 0, 0);
    for seed in 0..36 {
        let (map, rng) = (Map::random(seed, 160), &mut Rng::with_seed(seed));
        let pyramid = map.pyramid();
        for (index, view) in cameras(&map, seed, PICTURE).take(8).enumerate() {
            let pixel_error = rng.choice([8.0, 20.0, 60.0]).unwrap();
            let [kept, boxed, all] = [&[][..], &[CRESTS], &[HORIZON]].map(|off| {
                selected_by(grain, &pyramid, &view, without(off, pixel_error)).patches().collect::<Vec<_>>()
            });
            (by_boxes, by_crests) = (by_boxes + all.len() - boxed.len(), by_crests + boxed.len() - kept.len());

            let name = |patch: &Patch| (patch.level, patch.corner, patch.step);
            let names: HashSet<_> = kept.iter().map(name).collect();
            let dropped: Vec<_> = all.into_iter().filter(|patch| !patch.cut && !names.contains(&name(patch))).collect();
            let is_in_view = |point: &DVec3| {
                project(&view, view.eye + point).is_some_and(|at| at.abs().cmplt(PICTURE.as_dvec2() / 2.0).all())
            };
            let points = from_eye(&map, &view, &dropped).into_iter().flat_map(near_corners).filter(is_in_view);
            let drawn = from_eye(&map, &view, &kept);
            for point in rng.choose_multiple(points, 100) {
                assert!(drawn.iter().any(|&corners| crosses(point, corners)), "map {seed}, camera {index}: {point}");
                cast += 1;
            }
        }
    }
    [by_boxes, by_crests, cast]
}
