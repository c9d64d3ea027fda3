//! Bad input, and the extremes of good input.

use escarp_scene::{CubeError, CubeSettings, Cubes};
use escarp_tiles::{Layout, MAX_SIDE};
use fastrand::Rng;
use glam::{DVec2, DVec3, UVec2};

use crate::map::Map;
use crate::rays::{Claims, ENCLOSED, eye, ridges, small_cubes, walled};

#[test]
fn bad_settings_and_worlds_past_the_limits_are_refused() {
    let (pyramid, usual) = (walled().pyramid(), CubeSettings::default());
    let refusal = |settings| Cubes::bake(&pyramid, &settings).unwrap_err();
    for bad in [f32::NAN, f32::INFINITY, -1.0, 1e20] {
        let side = CubeSettings { side: Some(bad.into()), ..usual };
        for settings in [side, CubeSettings { mesh_error: bad, ..usual }, CubeSettings { stature: bad, ..usual }] {
            assert!(matches!(refusal(settings), CubeError::Setting(_)), "{settings:?}");
        }
    }
    assert!(
        [0, u32::MAX].iter().all(|&range| matches!(refusal(CubeSettings { range, ..usual }), CubeError::Setting(_)))
    );
    assert!(matches!(refusal(CubeSettings { side: Some(1e-3), ..usual }), CubeError::TooMany { .. }));
    assert!(matches!(refusal(CubeSettings { side: Some(1.5), range: 64, ..usual }), CubeError::TooLarge { .. }));
    assert!(usual.level(&Layout::new(UVec2::splat(MAX_SIDE), DVec2::ONE).unwrap()).is_ok());
}

#[test]
fn the_size_grows_with_the_area_of_the_world() {
    let [small, large] = [257, 513].map(|side| {
        let pyramid = Map::from_fn(UVec2::splat(side), DVec2::ONE, |_| 1.0).pyramid();
        Cubes::bake(&pyramid, &CubeSettings { range: 8, ..small_cubes() }).unwrap().bytes()
    });
    assert_eq!(large, 4 * small);
}

#[test]
fn whatever_is_nan_infinite_or_inside_out_is_visible() {
    let pyramid = walled().pyramid();
    let cubes = Cubes::bake(&pyramid, &small_cubes()).unwrap();
    let (sight, behind) = (cubes.sight_from(&pyramid, ENCLOSED), DVec3::new(200.0, 2.0, 40.0));
    for bad in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 1e300, -1e300] {
        assert!(sight.sees_sphere(behind, bad));
        for spoil in [DVec3::with_x, DVec3::with_y, DVec3::with_z] {
            let (point, lost) = (spoil(behind, bad), cubes.sight_from(&pyramid, spoil(ENCLOSED, bad)));
            assert!(sight.sees_sphere(point, 1.0) && sight.sees_box(point, point) && sight.sees_box(behind, point));
            assert!(lost.sees_sphere(behind, 1.0) && lost.farthest() > 1e299);
            assert!(lost.ground_cubes().all(|cube| cube.is_visible));
        }
    }
    assert!(sight.sees_sphere(behind, -1.0) && sight.sees_box(behind + 0.5, behind));
}

#[test]
fn tiny_thin_steep_and_lofty_maps_are_baked_truly() {
    let (rng, ridges) = (&mut Rng::with_seed(1), ridges(1, 200));
    let scaled = |cell: DVec2, scale: f32, lift: f32| Map {
        cell,
        heights: ridges.heights.iter().map(|height| height * scale + lift).collect(),
        ..ridges
    };
    let maps = [
        Map::from_fn(UVec2::splat(2), DVec2::ONE, |at| at.x),
        Map::from_fn(UVec2::new(2, 3000), DVec2::ONE, |at| 50.0 * (at.y / 30.0).sin()),
        scaled(DVec2::splat(1e-4), 1e5, 0.0),
        scaled(DVec2::ONE, 1.0, 9e6),
        scaled(DVec2::new(1e-4, 1e6), 1e5, 0.0),
        scaled(DVec2::splat(1e5), 1e5, 0.0),
    ];
    for map in maps {
        let (pyramid, settings) = (map.pyramid(), CubeSettings::default());
        let cubes = Cubes::bake(&pyramid, &settings).unwrap();
        for _ in 0..40 {
            let eye = eye(&map, &cubes, rng);
            Claims::default().check(&map, (&cubes, settings.stature), &cubes.sight_from(&pyramid, eye), eye, rng);
        }
    }
}
