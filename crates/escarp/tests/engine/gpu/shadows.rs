//! The terrain's light against rays cast toward the sun, and as the sun, the eye and the ground move.

use std::sync::LazyLock;

use escarp::{Brush, Edit, Sun};
use fastrand::Rng;
use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};

use super::gpu;
use super::light_meter::{LightMeter, Reading};
use super::pages::{scheduled, starved};
use super::streaming::until;
use crate::map::Map;
use crate::{MOUNTAINS, bare};

/// The mountains, mirrored over and over to the east until they need three cascades.
pub static RANGE: LazyLock<Map> = LazyLock::new(|| {
    let mirrored = |at: DVec2| at.with_x(((at.x + 4096.0) % 8192.0 - 4096.0).abs());
    Map::from_fn(UVec2::new(3073, 513), MOUNTAINS.cell, |at| MOUNTAINS.height(mirrored(at)))
});

fn is_sunlit(map: &Map, point: DVec3, sun: Sun) -> bool {
    let (azimuth, elevation) = (f64::from(sun.azimuth).to_radians(), f64::from(sun.elevation).to_radians());
    map.cast(point, DVec3::new(azimuth.sin(), elevation.tan(), -azimuth.cos())).is_infinite()
}

pub fn sees_the_sun(map: &Map, at: DVec2, sun: Sun) -> bool {
    is_sunlit(map, map.ground(at) + DVec3::Y * 0.01, sun)
}

/// Compares what `is_lit` says of the ground with a ray cast, on points of which some must be lit and some not.
#[track_caller]
pub fn assert_shadows_agree(map: &Map, sun: Sun, is_lit: impl Iterator<Item = (DVec2, bool)>) {
    assert_agree(sun, is_lit.map(|(at, lit)| (lit, sees_the_sun(map, at, sun))).collect());
}

#[track_caller]
fn assert_agree(sun: Sun, pairs: Vec<(bool, bool)>) {
    let share = |test: fn(&&(bool, bool)) -> bool| pairs.iter().filter(test).count() as f64 / pairs.len() as f64;
    let (agreeing, lit) = (share(|(found, truth)| found == truth), share(|(_, truth)| *truth));
    println!("{sun:?}: {:.2}% agree, and {:.0}% are lit", agreeing * 100.0, lit * 100.0);
    assert!((0.03..0.97).contains(&lit), "{sun:?} casts no shadow worth testing");
    assert!(agreeing >= 0.99, "{sun:?}: only {agreeing} of the points agree");
}

fn on_the_ground(points: &[DVec3], readings: Vec<Reading>) -> impl Iterator<Item = (DVec2, bool)> {
    points.iter().zip(readings).map(|(point, found)| (point.xz(), found.sun > 0.5))
}

/// Points of the ground in a square that is `across` metres wide.
fn around(map: &Map, middle: DVec2, across: f64, rng: &mut Rng) -> Vec<DVec3> {
    (0..5000).map(|_| map.ground(middle + (DVec2::new(rng.f64(), rng.f64()) - 0.5) * across)).collect()
}

#[test]
fn shadows_agree_with_a_ray_cast_from_every_side() {
    let (gpu, oblong) = (gpu(), Map { cell: DVec2::new(7.0, 11.0), ..MOUNTAINS.clone() });
    for map in [&*MOUNTAINS, &oblong] {
        let (mut meter, rng) = (LightMeter::new(&gpu, &map.terrain(&bare())), &mut Rng::with_seed(1));
        for (azimuth, elevation) in [(0, 10), (45, 20), (100, 4), (160, 25), (200, 15), (270, 8), (305, 22)] {
            let sun = Sun { azimuth: azimuth as f32, elevation: elevation as f32 };
            let points: Vec<_> = (0..20_000).map(|_| map.ground(map.random_point(rng))).collect();
            assert_shadows_agree(map, sun, on_the_ground(&points, meter.set_sun(sun).settled(DVec2::ZERO, &points)));
        }
    }
}

#[test]
fn shadows_agree_with_a_ray_cast_above_the_ground_at_any_altitude() {
    let gpu = gpu();
    for altitude in [0.0, -11e3, 100e3] {
        let map =
            Map { heights: MOUNTAINS.heights.iter().map(|height| height + altitude).collect(), ..MOUNTAINS.clone() };
        let (mut meter, rng) = (LightMeter::new(&gpu, &map.terrain(&bare())), &mut Rng::with_seed(5));
        let points =
            Vec::from_iter((0..10_000).map(|_| map.ground(map.random_point(rng)) + DVec3::Y * 300.0 * rng.f64()));
        for sun in [Sun { azimuth: 110.0, elevation: 6.0 }, Sun { azimuth: 340.0, elevation: 12.0 }] {
            let found = meter.set_sun(sun).settled(DVec2::ZERO, &points);
            let pairs = points.iter().zip(found).map(|(&at, found)| (found.sun_aloft > 0.5, is_sunlit(&map, at, sun)));
            assert_agree(sun, pairs.collect());
        }
    }
}

#[test]
fn a_valley_sees_less_sky_than_a_plain_and_nothing_is_sunlit_at_night() {
    let valley = Map::from_fn(UVec2::splat(200), DVec2::splat(5.0), |at| (at.x - 200.0).abs().min(100.0));
    let (gpu, points) = (gpu(), [200.0, 800.0].map(|x| DVec3::new(x, 9000.0, 500.0)));
    let mut meter = LightMeter::new(&gpu, &valley.terrain(&bare()));
    for sun in [Sun::at_hour(1.0), Sun { azimuth: f32::NAN, elevation: 30.0 }] {
        let found = meter.set_sun(sun).settled(DVec2::ZERO, &points);
        assert!(found[0].sky < 0.7 && found[1].sky > 0.95, "{found:?}");
        assert!(found.iter().all(|found| found.sun == 0.0 && found.sun_aloft == 0.0), "{found:?}");
    }
}

#[test]
fn a_straight_valley_sees_the_same_sky_all_along() {
    let valley = Map::from_fn(UVec2::new(1100, 200), DVec2::splat(5.0), |at| (at.y - 400.0).abs().min(300.0));
    let (gpu, middle) = (gpu(), DVec2::new(2750.0, 430.0));
    let points: Vec<_> = (-300..300).map(|step| valley.ground(middle + DVec2::X * f64::from(step) * 3.0)).collect();
    let found = LightMeter::new(&gpu, &valley.terrain(&bare())).settled(middle, &points);
    assert!(found[0].sky < 0.8 && found.iter().all(|it| (it.sky - found[0].sky).abs() < 0.005), "{found:?}");
}

#[test]
fn a_peak_beyond_the_window_casts_its_shadow_into_it() {
    let gpu = gpu();
    for (size, peak, azimuth) in [
        (UVec2::new(4001, 301), DVec2::new(2e3, 1500.0), 271.0),
        (UVec2::new(301, 4001), DVec2::new(1500.0, 38e3), 179.0),
    ] {
        let map = Map::from_fn(size, DVec2::splat(10.0), |at| (4000.0 - at.distance(peak) * 3.0).max(0.0));
        let (sun, middle) = (Sun { azimuth, elevation: 8.0 }, map.extent() / 2.0);
        let points = around(&map, middle, 2900.0, &mut Rng::with_seed(2));
        let found = LightMeter::new(&gpu, &map.terrain(&bare())).set_sun(sun).settled(middle, &points);
        assert_shadows_agree(&map, sun, on_the_ground(&points, found));
    }
}

#[test]
fn a_peak_to_one_side_of_the_window_casts_its_shadow_across_a_corner() {
    let (gpu, peak) = (gpu(), DVec2::new(1500.0, 2000.0));
    let map =
        Map::from_fn(UVec2::new(2201, 1301), DVec2::splat(10.0), |at| (2500.0 - at.distance(peak) * 2.0).max(0.0));
    // The light crosses more rows than columns, and yet comes in through the window's west side.
    let (sun, middle) = (Sun { azimuth: 319.0, elevation: 7.0 }, DVec2::new(9300.0, 11e3));
    let points = around(&map, middle, 2900.0, &mut Rng::with_seed(2));
    let found = LightMeter::new(&gpu, &map.terrain(&bare())).set_sun(sun).settled(middle, &points);
    assert_shadows_agree(&map, sun, on_the_ground(&points, found));
}

#[test]
fn light_stays_as_it_is_when_the_window_moves() {
    let (gpu, middle) = (gpu(), RANGE.extent() / 2.0);
    let mut meter = LightMeter::new(&gpu, &RANGE.terrain(&bare()));
    let points = around(&RANGE, middle, 2000.0, &mut Rng::with_seed(3));
    for azimuth in [20.0, 70.0, 200.0, 290.0] {
        meter.set_sun(Sun { azimuth, elevation: 20.0 });
        let [before, after] = [0.0, 512.0].map(|step| meter.settled(middle + DVec2::X * step, &points));
        for (before, after) in before.into_iter().zip(after) {
            let change = (before.sun - after.sun).abs().max((before.sky - after.sky).abs());
            assert!(change < 0.01, "from {azimuth} degrees: {before:?} and {after:?}");
        }
    }
}

#[test]
fn a_live_window_moves_the_last_few_samples_to_the_edge_of_the_map() {
    let map = Map::from_fn(UVec2::new(1100, 65), DVec2::splat(5.0), |at| (at.x / 9.0).sin() * 20.0);
    let (gpu, end) = (gpu(), map.extent() - 1.0);
    let (terrain, points) = (map.terrain(&bare()), around(&map, end - 40.0, 80.0, &mut Rng::with_seed(8)));
    let (expected, mut meter) =
        (LightMeter::new(&gpu, &terrain).settled(end, &points), LightMeter::new(&gpu, &terrain));
    meter.live(DVec2::ZERO, &points);
    until(|| meter.live(end, &points) == expected);
}

#[test]
fn shadows_follow_a_setting_sun_without_a_jump_or_a_flicker() {
    let (gpu, middle) = (gpu(), MOUNTAINS.extent() / 2.0);
    let mut meter = LightMeter::new(&gpu, &MOUNTAINS.terrain(&bare()));
    let points = around(&MOUNTAINS, middle, 4000.0, &mut Rng::with_seed(6));
    // At 60 frames a second, this is a day in 20 minutes. It passes where sweeps turn from rows to columns.
    let sun_at =
        |frame: u8| Sun { azimuth: 224.9 + 0.004 * f32::from(frame), elevation: 12.0 - 0.003 * f32::from(frame) };
    let frames: Vec<_> = (0..=100).map(|frame| meter.set_sun(sun_at(frame)).live(middle, &points)).collect();
    let changes =
        |from: &[Reading], to: &[Reading]| Vec::from_iter(from.iter().zip(to).map(|(a, b)| (a.sun - b.sun).abs()));
    let steps: Vec<_> = frames.windows(2).flat_map(|pair| changes(&pair[0], &pair[1])).collect();
    let (travelled, net) = (steps.iter().sum::<f32>(), changes(&frames[0], &frames[100]).iter().sum::<f32>());
    let largest = steps.into_iter().fold(0.0, f32::max);
    assert!(
        net > 10.0 && travelled < 1.2 * net && largest < 0.25,
        "{travelled} for {net}, in steps of up to {largest}"
    );

    let exact = LightMeter::new(&gpu, &MOUNTAINS.terrain(&bare())).set_sun(sun_at(100)).settled(middle, &points);
    assert!(changes(&frames[100], &exact).iter().sum::<f32>() < 0.08 * net, "it lags");
    assert!((0..10).any(|_| meter.live(middle, &points) == exact), "it never catches up");
}

#[test]
fn after_flight_edits_and_a_jump_of_the_sun_live_light_comes_to_that_of_a_new_view() {
    let (gpu, terrain, rng) = (gpu(), RANGE.terrain(&bare()), &mut Rng::with_seed(7));
    // Every cascade's window is exactly around this point.
    let (end, sun) = (DVec2::new(8.0 * (544.0 + 64.0 * 21.0), 2000.0), Sun { azimuth: 80.0, elevation: 9.0 });
    let points = [around(&RANGE, end, 4000.0, rng), (0..5000).map(|_| RANGE.ground(RANGE.random_point(rng))).collect()];
    let (mut meter, points) = (LightMeter::new(&gpu, &terrain), points.concat());
    for frame in 0..12 {
        let eye = if frame < 3 { DVec2::splat(2000.0) } else { end - DVec2::X * 300.0 * f64::from(12 - frame) };
        let brush = Brush::circle(end + (DVec2::new(rng.f64(), rng.f64()) - 0.5) * 3000.0, 20.0 + 200.0 * rng.f64());
        terrain.edit(&Edit::Raise(brush, 300.0)).unwrap();
        meter.live(eye, &points[..1]);
    }
    let expected = LightMeter::new(&gpu, &terrain).set_sun(sun).settled(end, &points);
    assert_ne!(meter.set_sun(sun).live(end, &points), expected, "one frame did all the work");
    until(|| meter.live(end, &points) == expected);
}

#[test]
fn the_nearest_shadows_follow_a_brush_while_it_is_held() {
    let (map, scheduler) = (Map::from_fn(UVec2::new(3073, 129), DVec2::ONE, |_| 0.0), starved());
    let (gpu, terrain, at) = (gpu(), scheduled(&map, &scheduler), DVec2::new(1500.0, 64.0));
    let (mut meter, beside) = (LightMeter::new(&gpu, &terrain), [map.ground(at + DVec2::X * 30.0)]);
    assert_eq!(meter.set_sun(Sun { azimuth: 270.0, elevation: 20.0 }).settled(at, &beside)[0].sun, 1.0);
    let stroke = Vec::from_iter((0..60).map(|_| {
        terrain.edit(&Edit::Raise(Brush::circle(at, 10.0), 2.0)).unwrap();
        while scheduler.run_one() {}
        meter.live(at, &beside)[0].sun
    }));
    assert_eq!(stroke.last(), Some(&0.0), "{stroke:?}");
}

#[test]
fn a_game_that_reads_the_ground_in_some_frames_or_all_has_nothing_pending_under_a_slow_sun() {
    let (gpu, scheduler) = (gpu(), starved());
    let terrain = scheduled(&RANGE, &scheduler);
    for frames_with_ground in [1, u32::MAX] {
        let (mut meter, at) = (LightMeter::new(&gpu, &terrain), DVec2::new(9000.0, 2000.0));
        meter.settled(at, &[DVec3::ZERO]);
        let mut calm = 0;
        for frame in 0..2000 {
            meter.set_sun(Sun { azimuth: 100.0 + 0.015 * frame as f32, elevation: 20.0 });
            if frame < frames_with_ground {
                meter.live(at + 600.0, &[DVec3::ZERO]);
            }
            let pending = super::game::prepared(&gpu, &mut meter.renderer, &meter.patches).counters.pending;
            while scheduler.run_one() {}
            calm = if pending == 0 { calm + 1 } else { 0 };
            if calm == 8 {
                break;
            }
        }
        assert_eq!(calm, 8, "with the ground in {frames_with_ground} frames");
    }
}
