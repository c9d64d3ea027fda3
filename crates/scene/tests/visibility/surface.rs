//! What is said of the surface itself.

use escarp_scene::Cubes;
use escarp_tiles::Pyramid;
use fastrand::Rng;
use glam::DVec3;

use crate::map::{between, tiles};
use crate::rays::{Claims, ENCLOSED, any_map, eye, ridges, sees_standing, settings, small_cubes, walled};

#[test]
fn no_ray_between_two_cubes_open_air_contradicts_the_bake_or_its_farthest_distance() {
    let mut claims = Claims::default();
    for seed in 0..60 {
        let (map, rng) = (any_map(seed), &mut Rng::with_seed(seed));
        let (pyramid, settings) = (map.pyramid(), settings(&map, rng));
        let cubes = Cubes::bake(&pyramid, &settings).unwrap();
        for _ in 0..60 {
            let eye = eye(&map, &cubes, rng);
            claims.check(&map, (&cubes, settings.stature), &cubes.sight_from(&pyramid, eye), eye, rng);
        }
    }
    assert!(claims.hidden > 20_000 && claims.too_far > 5000, "{claims:?}");
}

#[test]
fn a_box_or_sphere_is_visible_if_any_point_of_it_is() {
    let (map, rng) = (ridges(1, 300), &mut Rng::with_seed(1));
    let pyramid = map.pyramid();
    let (cubes, mut hidden) = (Cubes::bake(&pyramid, &small_cubes()).unwrap(), [0; 2]);
    for _ in 0..5000 {
        let (from, centre) = (eye(&map, &cubes, rng), eye(&map, &cubes, rng));
        let (sight, radius) = (cubes.sight_from(&pyramid, from), between(rng, -3.0, 5.0).exp2());
        let seen = [sight.sees_box(centre - radius, centre + radius), sight.sees_sphere(centre, radius)];
        for _ in 0..20 {
            let way = DVec3::new(rng.f64() * 2.0 - 1.0, rng.f64(), rng.f64() * 2.0 - 1.0);
            let points = [way / way.abs().max_element(), way.normalize()].map(|way| centre + way * radius * 0.999);
            for (point, seen) in points.into_iter().zip(seen) {
                let is_open = !pyramid.height_at(point.x, point.z).is_ok_and(|ground| point.y <= ground);
                assert!(seen || !is_open || !sight.sees_box(point, point), "{point} from {from}");
            }
        }
        hidden = [0, 1].map(|shape| hidden[shape] + u32::from(!seen[shape]));
    }
    assert!(500 < hidden[0] && hidden[0] < hidden[1], "{hidden:?}");
}

#[test]
fn a_wall_hides_what_is_behind_it_and_shortens_the_farthest_distance() {
    let map = walled();
    let pyramid = map.pyramid();
    let cubes = Cubes::bake(&pyramid, &small_cubes()).unwrap();
    let sight = cubes.sight_from(&pyramid, ENCLOSED);
    for cube in sight.ground_cubes().filter(|cube| cube.min.y == 0.0) {
        let outermost = cube.min.x.max(cube.min.z);
        assert!(if cube.is_visible { outermost <= 128.0 } else { outermost >= 96.0 }, "{cube:?}");
    }
    assert!(
        !sees_standing(&sight, &map, DVec3::splat(200.0)) && sight.sees_sphere(DVec3::new(200.0, 400.0, 40.0), 1.0)
    );
    assert!((120.0..220.0).contains(&sight.farthest()), "{sight:?}");
}

#[test]
fn out_of_range_off_the_map_or_underground_everything_is_visible() {
    let map = walled();
    let pyramid = map.pyramid();
    let cubes = Cubes::bake(&pyramid, &small_cubes()).unwrap();
    let (sight, behind) = (cubes.sight_from(&pyramid, ENCLOSED), DVec3::new(200.0, 2.0, 40.0));
    assert!(!sight.sees_sphere(behind, 0.2) && !sight.sees_sphere(behind.with_x(40.0 + cubes.range()), 0.2));
    for centre in [behind.with_x(340.0), behind.with_z(0.1), behind.with_y(0.5), behind.with_y(-1e9)] {
        assert!(sight.sees_sphere(centre, 0.2) && sight.sees_box(centre - 0.2, centre + 0.2), "{centre}");
    }
    for eye in [ENCLOSED.with_x(-0.1), ENCLOSED.with_y(0.9), ENCLOSED.with_y(-50.0), ENCLOSED.with_y(1e4)] {
        let sight = cubes.sight_from(&pyramid, eye);
        assert!(sight.sees_sphere(behind, 0.2) && sight.farthest() >= eye.distance(DVec3::new(384.0, 1.0, 384.0)));
    }
}

#[test]
fn a_bake_needs_only_its_own_level_and_stays_true_without_it() {
    let (map, rng) = (ridges(4, 1100), &mut Rng::with_seed(4));
    let (whole, settings) = (map.pyramid(), escarp_scene::CubeSettings { side: Some(64.0), ..small_cubes() });
    let (layout, folder) = (*whole.layout(), tempfile::tempdir().unwrap());
    let down_to = |level: u32| {
        let mut pyramid = Pyramid::from_top(layout, whole.tile(layout.top()).unwrap().clone());
        for id in tiles(&layout).skip(1).filter(|id| id.level >= level) {
            pyramid.insert(id, whole.tile(id).unwrap().clone(), 0.0);
        }
        Cubes::open(&pyramid, &settings, folder.path()).unwrap()
    };
    assert_eq!(settings.level(&layout), Ok(1));
    let [(fine, _), (_, enough), (coarse, too_few)] = [0, 1, 2].map(down_to);
    assert_eq!(format!("{enough:?} {too_few:?}"), "Loaded Saved");
    let [fine, coarse] = [fine, coarse].map(|cubes| {
        let mut claims = Claims::default();
        for _ in 0..200 {
            let eye = eye(&map, &cubes, rng);
            claims.check(&map, (&cubes, settings.stature), &cubes.sight_from(&whole, eye), eye, rng);
        }
        claims.hidden
    });
    assert!(0 < coarse && coarse < fine, "{coarse} and {fine}");
}
