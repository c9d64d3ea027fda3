//! The light map against rays cast toward the sun.

use std::sync::LazyLock;

use escarp::{LightMap, Sun};
use fastrand::Rng;
use glam::{DVec2, DVec3, UVec2};

use crate::map::Map;
use crate::{MOUNTAINS, bare};

/// The mountains, mirrored over and over to the east until they need three cascades.
pub static RANGE: LazyLock<Map> = LazyLock::new(|| {
    let mirrored = |at: DVec2| at.with_x(((at.x + 4096.0) % 8192.0 - 4096.0).abs());
    Map::from_fn(UVec2::new(3073, 513), MOUNTAINS.cell, |at| MOUNTAINS.height(mirrored(at)))
});

pub fn sees_the_sun(map: &Map, at: DVec2, sun: Sun) -> bool {
    let (azimuth, elevation) = (f64::from(sun.azimuth).to_radians(), f64::from(sun.elevation).to_radians());
    let to_sun = DVec3::new(azimuth.sin(), elevation.tan(), -azimuth.cos());
    map.cast(map.ground(at) + DVec3::Y * 0.01, to_sun).is_infinite()
}

/// Compares what `is_lit` says with a ray cast, on points of which some must be lit and some not.
#[track_caller]
pub fn assert_shadows_agree(map: &Map, sun: Sun, is_lit: impl Iterator<Item = (DVec2, bool)>) {
    let pairs: Vec<_> = is_lit.map(|(at, lit)| (lit, sees_the_sun(map, at, sun))).collect();
    let share = |test: fn(&&(bool, bool)) -> bool| pairs.iter().filter(test).count() as f64 / pairs.len() as f64;
    let (agreeing, lit) = (share(|(found, truth)| found == truth), share(|(_, truth)| *truth));
    println!("{sun:?}: {:.2}% agree, and {:.0}% are lit", agreeing * 100.0, lit * 100.0);
    assert!((0.03..0.97).contains(&lit), "{sun:?} casts no shadow worth testing");
    assert!(agreeing >= 0.99, "{sun:?}: only {agreeing} of the points agree");
}

#[test]
fn shadows_agree_with_a_ray_cast_from_every_side() {
    let oblong = Map { cell: DVec2::new(7.0, 11.0), ..MOUNTAINS.clone() };
    for map in [&*MOUNTAINS, &oblong] {
        let (terrain, rng) = (map.terrain(&bare()), &mut Rng::with_seed(1));
        for (azimuth, elevation) in [(0, 10), (45, 20), (100, 4), (160, 25), (200, 15), (270, 8), (305, 22)] {
            let sun = Sun { azimuth: azimuth as f32, elevation: elevation as f32 };
            let light = LightMap::around(terrain.as_ref(), sun, DVec2::ZERO);
            let points = (0..20_000).map(|_| map.random_point(rng));
            assert_shadows_agree(map, sun, points.map(|at| (at, light.at(at)[0] > 0.5)));
        }
    }
}

#[test]
fn a_valley_sees_less_sky_than_a_plain_and_nothing_is_sunlit_at_night() {
    let valley = Map::from_fn(UVec2::splat(200), DVec2::splat(5.0), |at| (at.x - 200.0).abs().min(100.0));
    let light = LightMap::around(valley.terrain(&bare()).as_ref(), Sun::at_hour(1.0), DVec2::ZERO);
    let [floor, plain] = [200.0, 800.0].map(|x| light.at(DVec2::new(x, 500.0)));
    assert!(floor[1] < 0.7 && plain[1] > 0.95, "{floor:?} and {plain:?}");
    assert_eq!([floor[0], plain[0]], [0.0; 2]);
}

#[test]
fn a_peak_beyond_the_window_casts_its_shadow_into_it() {
    for (size, peak, azimuth) in [
        (UVec2::new(4001, 301), DVec2::new(2e3, 1500.0), 271.0),
        (UVec2::new(301, 4001), DVec2::new(1500.0, 38e3), 179.0),
    ] {
        let map = Map::from_fn(size, DVec2::splat(10.0), |at| (4000.0 - at.distance(peak) * 3.0).max(0.0));
        let (sun, middle, rng) = (Sun { azimuth, elevation: 8.0 }, map.extent() / 2.0, &mut Rng::with_seed(2));
        let light = LightMap::around(map.terrain(&bare()).as_ref(), sun, middle);
        let points = (0..3000).map(|_| middle + (DVec2::new(rng.f64(), rng.f64()) - 0.5) * 2900.0);
        assert_shadows_agree(&map, sun, points.map(|at| (at, light.at(at)[0] > 0.5)));
    }
}

#[test]
fn light_stays_as_it_is_when_the_window_moves() {
    let (terrain, middle, rng) = (RANGE.terrain(&bare()), RANGE.extent() / 2.0, &mut Rng::with_seed(3));
    for azimuth in [20.0, 70.0, 200.0, 290.0] {
        let sun = Sun { azimuth, elevation: 20.0 };
        let [before, after] =
            [0.0, 512.0].map(|step| LightMap::around(terrain.as_ref(), sun, middle + DVec2::X * step));
        for at in (0..5000).map(|_| middle + (DVec2::new(rng.f64(), rng.f64()) - 0.5) * 2000.0) {
            let change = glam::Vec2::from(before.at(at)) - glam::Vec2::from(after.at(at));
            assert!(change.abs().max_element() < 0.01, "from {azimuth} degrees, at {at}: {change}");
        }
    }
}
