//! A walker among walls and trunks, with no physics engine.

use escarp::{CameraPath, Flight, Obstacles, Pilot, PilotMode, Population, Pose, Terrain, World};
use fastrand::Rng;
use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};

use crate::map::Map;

const MIDDLE: DVec2 = DVec2::splat(50.0);

fn yard(object: &str) -> (Terrain, Population) {
    let world = World::parse(&format!("version = 1\nvegetation = 0\nobject = [{object}]"), "w.toml".as_ref()).unwrap();
    let terrain = Map::from_fn(UVec2::splat(51), DVec2::splat(2.0), |at| 20.0 + 0.2 * at.x).terrain_in(&world);
    let population = world.populate(&terrain, None).unwrap();
    (terrain, population)
}

#[test]
fn no_stride_of_any_length_enters_a_house_or_leaves_a_pen() {
    let mut obstacles = Obstacles::default();
    for seed in 0..6 {
        let mut rng = Rng::with_seed(seed);
        let (turn, corner) = (rng.f64() * 360.0, DVec3::new(1e6, 70.0, -3e5) * seed as f64);
        let pen = "{ model = 'wall', along = [[38, 38], [62, 38], [62, 62], [38, 62], [38, 38]] }";
        let (terrain, population) = yard(&format!("{{ model = 'house', at = [50, 50], turn = {turn} }}, {pen}"));
        terrain.set_position(corner).unwrap();
        let (mut at, mut walked) = (DVec2::splat(40.0), 0.0);
        for _ in 0..60 {
            let stride = DVec2::from_angle(rng.f64() * 7.0) * 30.0 * rng.f64().powi(2);
            let end = obstacles.slide(&population, &terrain, at + corner.xz(), at + stride + corner.xz()) - corner.xz();
            (walked, at) = (walked + end.distance(at), end);
            let in_house = DVec2::from_angle(-turn.to_radians()).rotate(at - MIDDLE).abs();
            assert!(in_house.x > 4.0 || in_house.y > 5.0, "seed {seed} is in the house at {at}");
            assert!((at - MIDDLE).abs().max_element() < 12.0, "seed {seed} has left the pen at {at}");
        }
        assert!(walked > 100.0, "seed {seed} is stuck after {walked} m");
    }
}

#[test]
fn a_walker_slides_along_walls_stops_at_trunks_and_passes_through_bushes() {
    let walk = |object: &str, from: [f64; 2], to: [f64; 2]| {
        let (terrain, population) = yard(object);
        Obstacles::default().slide(&population, &terrain, from.into(), to.into())
    };
    let slid = walk("{ model = 'wall', along = [[50, 20], [50, 80]] }", [48.0, 40.0], [54.0, 50.0]);
    assert!((49.0..49.7).contains(&slid.x) && (slid.y - 50.0).abs() < 1.0, "{slid}");
    let near_trunk = walk("{ model = 'pine', at = [50, 50] }", [47.0, 50.0], [50.0, 50.0]).distance(MIDDLE);
    assert!((0.4..1.2).contains(&near_trunk), "{near_trunk}");
    for passed in ["{ model = 'bush', at = [50, 50] }", "{ model = 'wall', at = [50, 9, 50], turn = 90 }"] {
        assert!(walk(passed, [45.0, 50.0], [55.0, 50.0]).distance(DVec2::new(55.0, 50.0)) < 1e-6, "{passed}");
    }
}

#[test]
fn a_pilot_is_stopped_by_a_house_on_foot_and_not_in_flight() {
    let (terrain, population) = yard("{ model = 'house', at = [50, 50] }");
    let start = Pose::new(DVec3::new(50.0, 32.0, 30.0), DVec3::new(50.0, 32.0, 90.0));
    let tour = Flight::new(&CameraPath::new(vec![start]), &terrain, None).unwrap();
    let [walked, flown] = [PilotMode::Walk, PilotMode::Fly].map(|mode| {
        let mut pilot = Pilot::new(&terrain, &tour);
        pilot.mode = mode;
        pilot.press("KeyW");
        (0..3).for_each(|_| pilot.advance_among(6.0, &terrain, &tour, &population));
        pilot.pose().eye.z
    });
    assert!((43.5..44.9).contains(&walked) && flown > 60.0, "{walked} and {flown}");
}
