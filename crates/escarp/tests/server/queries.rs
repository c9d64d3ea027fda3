//! Queries of a live terrain. Their geometry is tested with the pyramid.

use std::sync::atomic::Ordering::Relaxed;

use escarp::{Brush, Edit, Error, Miss, World};
use fastrand::Rng;
use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};

use crate::Swells;
use crate::map::Map;

#[test]
fn every_query_is_in_the_games_space() {
    let (map, rng, position) = (Map::random(1, 200), &mut Rng::with_seed(0), DVec3::new(-5e5, 321.5, 7e5));
    let terrain = map.terrain();
    terrain.set_position(position).unwrap();
    let queries = terrain.queries();
    for at in (0..300).map(|_| map.random_point(rng)) {
        let ground = DVec3::new(at.x, map.height(at), at.y) + position;
        let hit = queries.cast_ray(ground + DVec3::Y * 7.0, DVec3::NEG_Y, 8.0).unwrap().unwrap();
        assert!(hit.point.distance(ground) < 1e-6 && (hit.distance - 7.0).abs() < 1e-6);
        assert!((queries.height_at(ground.x, ground.z).unwrap() - ground.y).abs() < 1e-6);
        assert!(queries.height_bounds(ground.xz(), ground.xz()).unwrap().iter().all(|it| (it - ground.y).abs() < 1e-6));
        assert!(queries.normal_at(ground.x, ground.z).unwrap().as_dvec3().distance(map.normal(at)) < 1e-3);
        assert!((f64::from(queries.slope_at(ground.x, ground.z).unwrap()) - map.normal(at).y.acos()).abs() < 1e-3);
        let sees = [1.0, -1.0].map(|lift| queries.line_of_sight(ground + DVec3::Y * 2.0, ground + DVec3::Y * lift));
        assert_eq!(sees, [Ok(true), Ok(false)]);
        let patch =
            queries.collision_patch(queries.collision_patches(ground.xz(), ground.xz()).next().unwrap()).unwrap();
        let vertex = patch.corner + patch.vertices()[1].as_dvec3() - position;
        assert!(
            (map.height(vertex.xz()) - vertex.y).abs() < 1e-3 && vertex.xz().distance(at) < 24.0 * map.cell.length()
        );
    }
}

#[test]
fn queries_keep_their_moment_and_tell_which_patches_have_changed() {
    let terrain = Map::from_fn(UVec2::splat(99), DVec2::ONE, |_| 0.0).terrain();
    let before = terrain.queries();
    let editor = || terrain.edit(&Edit::Raise(Brush::circle(DVec2::new(32.0, 40.0), 3.0), 5.0)).unwrap();
    std::thread::scope(|scope| drop(scope.spawn(editor)));
    let after = terrain.queries();
    assert_eq!([&before, &after].map(|queries| queries.height_at(32.0, 40.0)), [Ok(0.0), Ok(5.0)]);
    for id in after.collision_patches(DVec2::NEG_INFINITY, DVec2::INFINITY) {
        assert_eq!(after.has_changed(id, before.revision()), before.collision_patch(id) != after.collision_patch(id));
        assert!(!after.has_changed(id, after.revision()));
    }
}

#[test]
fn the_material_follows_the_layers_rules_and_paint() {
    let text = "version = 1\nlayer = [{ colour = [9, 9, 9] }, \
                { colour = [99, 99, 99], height = { above = 50, fade = 20, wander = 0 } }]";
    let world = World::parse(text, "world.toml".as_ref()).unwrap();
    let terrain = Map::from_fn(UVec2::splat(101), DVec2::ONE, |at| at.x).terrain_in(&world);
    let material = |x: f64| terrain.queries().material_at(x, 7.3);
    assert_eq!([material(0.0), material(100.0)], [Ok(vec![(0, 1.0)]), Ok(vec![(1, 1.0)])]);
    let [(1, more), (0, less)] = material(52.25).unwrap()[..] else { panic!("both show, the upper one more") };
    // A smooth step, at 12.25 of 20.
    assert!((more - 0.666).abs() < 0.005 && (more + less - 1.0).abs() < 1e-5, "{more}, {less}");
    terrain.edit(&Edit::Paint(Brush::circle(DVec2::new(10.0, 7.0), 3.0), 1)).unwrap();
    assert_eq!(material(10.0), Ok(vec![(1, 1.0)]));
}

#[test]
fn nonsense_is_off_the_map_or_hits_nothing() {
    let terrain = Swells::default().terrain(16);
    let queries = terrain.queries();
    for bad in [f64::NAN, f64::INFINITY, f64::MIN, 1e200] {
        assert_eq!(queries.height_at(bad, 1.0), Err(Miss::OffMap));
        assert_eq!(queries.material_at(1.0, bad), Err(Miss::OffMap));
        assert_eq!(queries.height_bounds(DVec2::splat(bad), DVec2::splat(bad)), Err(Miss::OffMap));
        assert_eq!(queries.line_of_sight(DVec3::ONE, DVec3::splat(bad)), Err(Miss::OffMap));
        assert_eq!(queries.cast_ray(DVec3::ONE.with_y(bad), DVec3::NEG_Y, f64::INFINITY), Ok(None));
        assert_eq!(queries.collision_patches(DVec2::splat(bad), DVec2::splat(bad)).count(), 0);
        assert_eq!(terrain.wait_for(|queries| queries.slope_at(bad, bad)).unwrap(), None);
    }
}

#[test]
fn waiting_loads_all_that_a_question_needs() {
    let (terrain, places) = (Swells::default().terrain(32), [DVec2::splat(100.5), DVec2::new(60_000.0, 128.0)]);
    assert!(matches!(terrain.queries().height_at(100.5, 100.5), Err(Miss::NotLoaded(_))));
    let both = terrain.wait_for(|queries| {
        queries.material_at(60_000.0, 128.0)?;
        places.iter().map(|at| queries.height_at(at.x, at.y)).collect::<Result<Vec<_>, _>>()
    });
    assert!(both.unwrap().unwrap().iter().zip(places).all(|(found, at)| (found - Swells::height(at)).abs() < 0.01));
    let bounds = terrain.wait_for(|queries| queries.height_bounds(DVec2::splat(9000.0), DVec2::splat(9300.0)));
    assert!(DVec2::from(bounds.unwrap().unwrap()).abs_diff_eq(DVec2::new(-3.0, 3.0), 0.01));
}

#[test]
fn a_ray_may_wait_for_more_ground_than_fits_in_memory() {
    let terrain = Swells::default().terrain(8);
    let (origin, direction) = (DVec3::new(10.0, 3.2, 500.0), DVec3::new(1.0, -1e-5, 0.7));
    assert_eq!(terrain.queries().cast_ray(origin.with_y(4.1), direction.with_y(0.0), f64::INFINITY), Ok(None));
    let hit =
        terrain.wait_for(|queries| queries.cast_ray(origin, direction, f64::INFINITY)).unwrap().flatten().unwrap();
    assert!(hit.point.x > 20_000.0 && (hit.point.y - Swells::height(hit.point.xz())).abs() < 0.01, "{hit:?}");
    assert!(terrain.stream_counters().evicted > 0);
}

#[test]
fn waiting_ends_when_the_ground_cannot_be_had() {
    let source = Swells::default();
    let terrain = source.terrain(8);
    let everywhere = terrain.wait_for(|queries| queries.height_bounds(DVec2::ZERO, DVec2::INFINITY));
    assert!(matches!(everywhere, Err(Error::OverBudget)), "{everywhere:?}");
    let stale = terrain.queries();
    assert!(matches!(terrain.wait_for(|_| stale.height_at(20_000.0, 41_234.0)), Err(Error::Value(_))));

    source.is_broken.store(true, Relaxed);
    let ray = terrain.wait_for(|queries| queries.cast_ray(DVec3::splat(31_111.0), DVec3::NEG_Y, f64::INFINITY));
    assert!(ray.unwrap_err().to_string().contains("the source is broken"));
}
