//! Views made from a game's own matrices.

use std::collections::HashSet;

use escarp_quadtree::switches::{FRUSTUM, HORIZON};
use escarp_quadtree::{Patch, PatchList, Selection, View, ViewError, select};
use glam::camera::{lh, rh};
use glam::{DMat4, DVec3, Mat4, UVec2, Vec3};

use crate::cameras::{cameras, without};
use crate::map::Map;
use crate::mesh::{assert_watertight, triangles, worst_pixel_error};
use crate::selected;

const PICTURE: UVec2 = UVec2::new(400, 300);

/// Each kind of projection from where `camera` is, with whether its depth is reversed and its picture mirrored.
fn variants(camera: &View, span: f32) -> Vec<(View, bool, bool)> {
    let matrix = (DMat4::from_translation(camera.eye) * DMat4::from_mat3(camera.basis.as_dmat3())).inverse();
    let flip = |scale| DMat4::from_scale(scale) * matrix;
    let standard = rh::proj::directx::perspective(1.0, 4.0 / 3.0, 0.1, span / 2.0);
    let parallel =
        |near, far| rh::proj::directx::orthographic(-span / 3.0, span / 4.0, -span / 5.0, span / 4.0, near, far);
    let kinds = [
        (matrix, standard, false, false),
        (matrix, Mat4::from_translation(Vec3::new(0.6, -0.3, 0.0)) * camera.projection, true, false),
        (flip(DVec3::new(1.0, -1.0, 1.0)), standard, false, true),
        (flip(DVec3::new(1.0, 1.0, -1.0)), lh::proj::directx::perspective(1.0, 1.0, 0.1, span), false, false),
        (matrix, parallel(0.0, span), false, false),
        (matrix, parallel(span, 0.0), true, false),
    ];
    let view = |view, projection| View::from_matrices(view, projection, PICTURE).unwrap();
    kinds.map(|(matrix, projection, reversed, mirrored)| (view(matrix, projection), reversed, mirrored)).into()
}

fn shape(patch: &Patch) -> impl std::hash::Hash + Eq + use<> {
    (patch.level, patch.corner, patch.step, patch.morph.to_bits())
}

#[test]
fn every_projection_keeps_the_pixel_error_and_culls_nothing_that_it_shows() {
    for seed in 0..4 {
        let map = Map::random(seed, 120);
        let (pyramid, span) = (map.pyramid(), map.extent().max_element() as f32);
        for (view, reversed, mirrored) in cameras(&map, seed, PICTURE).take(4).flat_map(|it| variants(&it, span)) {
            assert_eq!((view.is_reversed(), view.is_mirrored()), (reversed, mirrored), "{view:?}");
            let whole = selected(&pyramid, &view, without(&[FRUSTUM, HORIZON], 6.0)).patches().collect::<Vec<_>>();
            assert!(worst_pixel_error(&map, &view, &whole) <= 6.0, "map {seed}, {view:?}");
            assert_watertight(&map, &whole, &format!("map {seed}, {view:?}"));

            let kept: HashSet<_> = selected(&pyramid, &view, without(&[HORIZON], 6.0))
                .patches()
                .collect::<Vec<_>>()
                .iter()
                .map(shape)
                .collect();
            let culled: Vec<_> = whole.into_iter().filter(|patch| !kept.contains(&shape(patch))).collect();
            for vertex in triangles(&map, &culled).as_flattened() {
                let ground = vertex.at.as_dvec2() * map.cell;
                let relative = DVec3::new(ground.x, vertex.height, ground.y) - view.eye;
                let clip = view.clip_from_relative() * relative.as_vec3().extend(1.0);
                let is_shown = clip.x.abs().max(clip.y.abs()) < clip.w && (0.0..clip.w).contains(&clip.z);
                assert!(!(is_shown && map.contains(ground)), "map {seed}, {view:?}");
            }
        }
    }
}

#[test]
fn casters_are_culled_for_the_light_and_have_the_players_detail() {
    let map = Map::random(1, 300);
    let (pyramid, player) = (map.pyramid(), cameras(&map, 1, PICTURE).next().unwrap());
    let light = variants(&cameras(&map, 1, PICTURE).nth(2).unwrap(), map.extent().max_element() as f32)[4].0;
    let light = View { eye: player.eye + DVec3::Y * 20.0, ..light };
    let shapes = |off| {
        selected(&pyramid, &player, without(off, 2.0))
            .patches()
            .collect::<Vec<_>>()
            .iter()
            .map(shape)
            .collect::<HashSet<_>>()
    };
    let (whole, seen, mut list) = (shapes(&[FRUSTUM, HORIZON]), shapes(&[]), PatchList::default());
    select(Selection::new(pyramid.clone(), light, player, without(&[], 2.0)), &mut list);
    let casters: HashSet<_> = list.patches().collect::<Vec<_>>().iter().map(shape).collect();
    assert!(casters.is_subset(&whole) && casters.len() < whole.len() && !casters.is_subset(&seen));
}

#[test]
fn matrices_that_are_no_camera_are_refused_and_select_nothing() {
    let good = View::look_at(DVec3::splat(50.0), DVec3::ZERO, 1.0, PICTURE).unwrap();
    let refusal = |view, projection| View::from_matrices(view, projection, PICTURE).unwrap_err();
    for view in [DMat4::NAN, DMat4::ZERO, DMat4::from_scale(DVec3::splat(2.0))] {
        assert_eq!(refusal(view, good.projection), ViewError::NotRigid);
    }
    for projection in [Mat4::NAN, Mat4::ZERO, good.clip_from_relative()] {
        assert_eq!(refusal(DMat4::IDENTITY, projection), ViewError::Projection);
    }
    let pyramid = Map::random(0, 50).pyramid();
    for bad in
        [View { eye: DVec3::NAN, ..good }, View { projection: Mat4::NAN, ..good }, View { size: UVec2::ZERO, ..good }]
    {
        assert!(selected(&pyramid, &bad, without(&[], 2.0)).patches().collect::<Vec<_>>().is_empty());
    }
}
