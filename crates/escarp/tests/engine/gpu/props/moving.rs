//! How often shadow maps are drawn while things move.

use escarp::{Gpu, Prop, Sun, View};
use glam::{DVec2, DVec3, Mat3, UVec2};

use super::{BARE, Stage, looking};
use crate::gpu::gpu;
use crate::map::Map;

/// A lamp among houses and grass, on ground that is bumpy enough to change its detail but casts no shadow.
fn square(gpu: &Gpu) -> Stage {
    let map = Map::from_fn(UVec2::splat(257), DVec2::ONE, |at| (at.x * 0.6).sin() * (at.y * 0.5).sin() * 0.2);
    let text = format!(
        "{BARE}light = [{{ at = [128, 6, 128], range = 18, intensity = 200, shadows = true }}]
        object = [{{ model = 'cottage', at = [140, 128] }}, {{ model = 'well', at = [120, 124] }},
            {{ model = 'bush', at = [128, 118] }}, {{ model = 'boulder', at = [126, 138] }}]
        scatter = [{{ model = 'grass', density = 500, draw-distance = 25 }}]"
    );
    Stage::new(gpu, &map, &crate::world(&text), Sun::OFF)
}

/// Spirals in on the lamp, and looks about.
fn approach(step: u32) -> View {
    let around = |angle: f64, radius: f64| DVec3::new(angle.cos(), 0.0, angle.sin()) * radius;
    let (step, middle) = (f64::from(step), DVec3::new(128.0, 0.0, 128.0));
    let eye = middle + around(step * 0.4, 50.0 - 2.0 * step) + DVec3::Y * 4.0;
    looking(eye.into(), (middle + around(step * 1.7, 14.0)).into())
}

#[test]
fn a_still_lamp_is_drawn_once_however_the_eye_moves() {
    let gpu = gpu();
    let mut stage = square(&gpu);
    assert_eq!((0..24).map(|step| stage.passes(&approach(step))).sum::<u32>(), 1);
    assert_eq!(stage.draw(&approach(16)).differences(&square(&gpu).draw(&approach(16)), 0), 0);
}

#[test]
fn a_lamp_over_something_that_moves_is_right_and_settles_when_that_stops() {
    let gpu = gpu();
    let [mut stage, mut fresh] = [(); 2].map(|_| square(&gpu));
    let [rock, _] = [&mut stage, &mut fresh].map(|Stage { population, .. }| {
        let model = population.add_model(escarp::BuiltIn::Rock.model());
        population.add_prop(Prop::standing(model, DVec2::splat(128.0))).unwrap()
    });
    let view = looking([128.0, 4.0, 140.0], [128.0, 0.0, 128.0]);
    for x in [124.0, 125.0, 126.0, 127.0, 128.0] {
        stage.population.move_prop(rock, DVec3::new(x, 0.0, 128.0), Mat3::IDENTITY).unwrap();
        assert_eq!(stage.passes(&view), 1);
    }
    assert_eq!(stage.draw(&view).differences(&fresh.draw(&view), 0), 0);
    assert!((0..24).map(|step| stage.passes(&approach(step))).sum::<u32>() <= 1);
    assert_eq!(stage.draw(&approach(16)).differences(&fresh.draw(&approach(16)), 0), 0);
}

#[test]
fn the_suns_maps_last_for_tens_of_metres_and_wait_until_something_in_them_is_seen() {
    let (gpu, sun) = (gpu(), Sun { azimuth: 180.0, elevation: 30.0 });
    // The maps' tiles are 21 m and 125 m wide, and the walk crosses six of the near one's and one of the far one's.
    for (height, expected) in [(2.0, 2 + 6 + 1), (120.0, 1 + 1), (600.0, 0)] {
        let mut stage = Stage::level(&gpu, "scatter = [{ model = 'boulder', density = 20 }]", sun);
        let at = |x: f64| looking([x, height, 128.0], [x + 50.0, 0.0, 128.0]);
        let passes: u32 = (0..27).map(|step| stage.passes(&at(60.0 + 5.0 * f64::from(step)))).sum();
        assert_eq!(passes, expected, "from {height} m");
    }
}
