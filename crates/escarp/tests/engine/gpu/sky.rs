//! Clouds and their shadows, night, and exposure.

use escarp::{Gpu, Look, Sun, View};
use glam::{DVec2, DVec3, UVec2};

use super::{Picture, Studio, from_above, gpu};
use crate::map::Map;

const SIZE: UVec2 = UVec2::new(32, 24);
const MIDDLE: DVec3 = DVec3::new(8000.0, 0.0, 8000.0);
const HIGH_SUN: Sun = Sun { azimuth: 140.0, elevation: 50.0 };

/// A plain of one `grey`, in sRGB, and of this `height`.
fn plain(gpu: &Gpu, grey: u8, height: f64, look: Look) -> Studio {
    let world = crate::world(&format!("water-level = 'none'\nlayer = [{{ colour = [{grey}, {grey}, {grey}] }}]"));
    let map = Map::from_fn(UVec2::splat(33), DVec2::splat(500.0), |_| height);
    Studio::new(gpu, map.terrain(&world), SIZE, look)
}

fn mean(picture: &Picture) -> f32 {
    picture.pixels.iter().map(|pixel| f32::from(pixel[1])).sum::<f32>() / picture.pixels.len() as f32
}

fn toward(eye: DVec3, direction: glam::Vec3, fov: f32) -> View {
    View::look_at(eye, eye + direction.as_dvec3(), fov, SIZE).unwrap()
}

#[test]
fn ground_is_in_a_clouds_shadow_when_the_sun_is_hidden_from_it() {
    let (gpu, look) = (gpu(), Look { sun: HIGH_SUN, clouds: 0.5, exposure: Some(-4.0), ..Look::default() });
    let (mut studio, mut random) = (plain(&gpu, 200, 0.0, look), fastrand::Rng::with_seed(1));
    let found = Vec::from_iter((0..40).map(|_| {
        let spot = MIDDLE + DVec3::new(random.f64() - 0.5, 0.0, random.f64() - 0.5) * 100.0;
        studio.offscreen.compositor.set_time(random.f64() * 1e5);
        let sun = mean(&studio.draw(&toward(spot + DVec3::Y, HIGH_SUN.direction(), 0.005)));
        (sun, mean(&studio.draw(&from_above(spot, 0.1, SIZE))))
    }));
    let brightest = found.iter().map(|&(_, ground)| ground).fold(0.0, f32::max);
    let sunny = found.iter().filter(|&&(sun, _)| sun > 200.0).count();
    let agreeing = found.iter().filter(|&&(sun, ground)| (sun > 200.0) == (ground > 0.85 * brightest)).count();
    assert!((10..=30).contains(&sunny) && agreeing >= 35, "{sunny} sunny, and {agreeing} agree: {found:?}");
}

#[test]
fn other_terrains_and_seeds_have_other_clouds() {
    let (gpu, view) = (gpu(), toward(MIDDLE.with_y(100.0), glam::Vec3::new(0.0, 1.0, -1.0), 1.2));
    let mut studio = plain(&gpu, 128, 0.0, Look::default());
    let first = studio.draw(&view);
    studio.set_look(Look { cloud_seed: 1, ..Look::default() });
    for other in [studio.draw(&view), plain(&gpu, 128, 40.0, Look::default()).draw(&view)] {
        assert!(first.differences(&other, 20) > first.pixels.len() / 10);
    }
}

#[test]
fn night_has_a_moon_and_stars_to_see_by_unless_the_sun_is_off() {
    let (gpu, midnight) = (gpu(), Sun::at_hour(0.0));
    let mut studio = plain(&gpu, 100, 0.0, Look::default());
    let mut under = |sun, view: View| {
        studio.set_look(Look { sun, clouds: 0.0, ..Look::default() });
        studio.draw(&view)
    };
    let [moonlit, starlit] = [midnight, Sun::OFF].map(|sun| mean(&under(sun, from_above(MIDDLE, 1.0, SIZE))));
    assert!((30.0..80.0).contains(&moonlit) && starlit < 0.5 * moonlit, "{moonlit} and {starlit}");

    let brightest = |picture: Picture| picture.pixels.iter().map(|pixel| pixel[0]).max().unwrap();
    let south = toward(MIDDLE + DVec3::Y, Sun { azimuth: 180.0, elevation: 33.0 }.direction(), 0.1);
    assert!(brightest(under(midnight, south)) > 200, "the moon is across from the sun");
    let stars = under(Sun::OFF, toward(MIDDLE + DVec3::Y, glam::Vec3::new(0.0, 1.0, -1.0), 0.2));
    assert!(mean(&stars) + 15.0 < f32::from(brightest(stars)));
}

#[test]
fn bright_ground_keeps_its_shades_in_the_sun() {
    let (gpu, look) = (gpu(), Look { sun: HIGH_SUN, clouds: 0.0, exposure: Some(0.0), ..Look::default() });
    // Albedos of 0.3, 0.6 and 0.9.
    let shown = [149, 203, 243].map(|grey| mean(&plain(&gpu, grey, 0.0, look).draw(&from_above(MIDDLE, 1.0, SIZE))));
    assert!(shown[0] < 190.0 && shown[0] + 25.0 < shown[1] && shown[1] + 10.0 < shown[2], "{shown:?}");
}

#[test]
fn exposure_adapts_gradually_in_live_frames_and_at_once_in_a_still() {
    let (gpu, view) = (gpu(), from_above(MIDDLE, 1.0, SIZE));
    let look = |sun, exposure| Look { sun, exposure, clouds: 0.0, ..Look::default() };
    let mut studio = plain(&gpu, 150, 0.0, look(HIGH_SUN, Some(0.0)));
    let [darker, usual, adapted] = [Some(-1.0), Some(0.0), None].map(|exposure| {
        studio.set_look(look(HIGH_SUN, exposure));
        mean(&studio.draw(&view))
    });
    assert!(darker + 30.0 < usual && adapted + 10.0 < usual, "{darker}, {usual} and {adapted}");

    studio.set_look(look(Sun::OFF, None));
    studio.draw_live(&view);
    studio.set_look(look(HIGH_SUN, None));
    let live = Vec::from_iter((1..=20).map(|frame| {
        studio.offscreen.compositor.set_time(f64::from(frame) * 0.2);
        mean(&studio.draw_live(&view))
    }));
    assert!(live[2] > adapted + 10.0 && live[2..].is_sorted_by(|a, b| *b < a + 0.5), "{live:?}");
    assert!((live[19] - adapted).abs() < 1.5, "{live:?} ends away from {adapted}");
}

#[test]
fn a_meadow_is_green_by_day_and_blue_grey_by_night() {
    let (gpu, world) = (gpu(), crate::world("water-level = 'none'\nlayer = [{ colour = [78, 93, 54] }]"));
    let map = Map::from_fn(UVec2::splat(33), DVec2::splat(500.0), |_| 0.0);
    let mut studio = Studio::new(&gpu, map.terrain(&world), SIZE, Look::default());
    let [noon, midnight] = [12.0, 0.0].map(|hour| {
        studio.set_look(Look { sun: Sun::at_hour(hour), clouds: 0.0, ..Look::default() });
        studio.draw(&from_above(MIDDLE, 1.0, SIZE)).light_at(SIZE.x / 2, SIZE.y / 2)
    });
    assert!(noon.y > 2.0 * noon.z && midnight.z > midnight.y && midnight.y < 0.3 * noon.y, "{noon} and {midnight}");
}
