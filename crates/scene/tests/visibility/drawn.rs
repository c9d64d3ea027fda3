//! What is said of the mesh that is drawn, which strays from the surface.

use std::sync::Arc;

use escarp_quadtree::switches::{FRUSTUM, HORIZON};
use escarp_quadtree::{PatchList, Selection, View, select};
use escarp_scene::{CubeSettings, Cubes};
use escarp_tiles::Pyramid;
use fastrand::Rng;
use glam::{DVec2, DVec3, Mat4, UVec2};

use crate::cameras::without;
use crate::map::{Map, tiles};
use crate::mesh::drawn_heights;
use crate::rays::{Claims, ENCLOSED, any_map, eye, settings, small_cubes, walled};

/// A narrow view, so that the mesh's error is close to the pixel error's share of the focal length.
fn selection(pyramid: &Arc<Pyramid>, eye: DVec3, mesh_error: f32) -> Selection {
    let view = View::look_at(eye, eye + DVec3::X, 0.02, UVec2::splat(1000)).unwrap().with_near(1e-3);
    Selection::new(pyramid.clone(), view, view, without(&[FRUSTUM, HORIZON], mesh_error * view.focal_length()))
}

fn drawn(map: &Map, selection: &Selection) -> Map {
    let mut list = PatchList::default();
    select(selection.clone(), &mut list);
    Map {
        heights: drawn_heights(map, &list.patches().collect::<Vec<_>>())
            .into_iter()
            .map(|height| height as f32)
            .collect(),
        ..*map
    }
}

#[test]
fn no_ray_past_the_drawn_mesh_contradicts_the_bake_at_its_stated_error() {
    let mut claims = Claims::default();
    for seed in 0..24 {
        let (map, rng) = (any_map(seed), &mut Rng::with_seed(seed));
        let settings = CubeSettings { mesh_error: [0.005, 0.014][seed as usize % 2], ..settings(&map, rng) };
        let pyramid = map.pyramid();
        let cubes = Cubes::bake(&pyramid, &settings).unwrap();
        for _ in 0..12 {
            let selection = selection(&pyramid, eye(&map, &cubes, rng), settings.mesh_error * 0.99);
            let sight = cubes.sight(&selection);
            claims.check(&drawn(&map, &selection), (&cubes, settings.stature), &sight, selection.view.eye, rng);
        }
    }
    assert!(claims.hidden > 2000 && claims.too_far > 300, "{claims:?}");
}

/// At 1% of its distance, the error takes the wall below the top of the cubes on either side.
#[test]
fn a_wall_that_the_mesh_may_lower_too_far_hides_nothing() {
    let wall = |at: DVec2| if (1700.0..1900.0).contains(&at.x) { 40.0 } else { 0.0 };
    let map = Map::from_fn(UVec2::new(2049, 65), DVec2::ONE, wall);
    let (pyramid, behind) = (map.pyramid(), DVec3::new(1950.0, 1.0, 20.0));
    let [exact, lax] = [1e-4, 0.01].map(|mesh_error| {
        let settings = CubeSettings { side: Some(32.0), range: 64, mesh_error, stature: 0.0 };
        let (cubes, selection) =
            (Cubes::bake(&pyramid, &settings).unwrap(), selection(&pyramid, behind.with_x(9.0), 5e-5));
        cubes.sight(&selection).sees_sphere(behind, 0.5)
    });
    assert!(!exact && lax);
}

#[test]
fn nothing_is_hidden_from_a_laxer_view_a_shadow_map_or_a_near_plane_in_the_wall() {
    let (pyramid, settings) = (walled().pyramid(), small_cubes());
    let (cubes, strict) = (Cubes::bake(&pyramid, &settings).unwrap(), selection(&pyramid, ENCLOSED, 0.001));
    assert!(cubes.sight(&strict).can_hide());
    let with = |view, detail| Selection { view, detail, ..strict.clone() };
    let (flat, clipped) = (View { projection: Mat4::IDENTITY, ..strict.view }, strict.view.with_near(70.0));
    let laxer = selection(&pyramid, ENCLOSED, settings.mesh_error * 1.01);
    for selection in [laxer, with(flat, flat), with(flat, strict.view), with(clipped, clipped)] {
        let sight = cubes.sight(&selection);
        assert!(sight.sees_sphere(DVec3::new(200.0, 2.0, 40.0), 1.0) && sight.farthest() > 480.0);
    }
}

#[test]
fn a_wall_whose_tiles_are_missing_or_blending_in_hides_nothing() {
    // Thin enough for coarse tiles to all but miss.
    let wall = |at: DVec2| if (1.0..32.0).contains(&(at.x % 512.0)) { 200.0 } else { 0.0 };
    let (map, rng) = (Map::from_fn(UVec2::new(4097, 130), DVec2::ONE, wall), &mut Rng::with_seed(1));
    let (whole, settings) = (map.pyramid(), CubeSettings { range: 64, ..small_cubes() });
    let (layout, cubes, mut claims) = (*whole.layout(), Cubes::bake(&whole, &settings).unwrap(), Claims::default());
    for round in 0..30 {
        let (eye, mut pyramid) =
            (eye(&map, &cubes, rng), Pyramid::from_top(layout, whole.tile(layout.top()).unwrap().clone()));
        for id in tiles(&layout).skip(1) {
            if layout.supports(id).all(|id| pyramid.tile(id).is_some()) && (id.level > 3 || rng.u8(..12) > 0) {
                pyramid.insert(id, whole.tile(id).unwrap().clone(), if rng.u8(..20) == 0 { 0.0 } else { -9.0 });
            }
        }
        let selection = Selection { now: f64::from(round % 3) * 0.1, ..selection(&pyramid.into(), eye, 0.004) };
        claims.check(&drawn(&map, &selection), (&cubes, settings.stature), &cubes.sight(&selection), eye, rng);
    }
    assert!(claims.hidden > 100, "{claims:?}");
}
