//! The sun, the air and the exposure.

use egui::Ui;
use escarp::sections::SunSection;
use escarp::{Sun, Terrain, World};

use super::{in_degrees, in_hundredths, slide};

pub fn show(ui: &mut Ui, world: &mut World, terrain: &Terrain) {
    let look = world.look_over(terrain);
    if let Some(hour) = slide(ui, "Time of day", world.hour_over(terrain), 0.0..=24.0, as_clock) {
        world.sun = world.sun.at(hour);
    }
    let azimuth = slide(ui, "Sun's bearing", look.sun.azimuth.rem_euclid(360.0), 0.0..=360.0, in_degrees);
    let elevation = slide(ui, "Sun's height", look.sun.elevation, -20.0..=90.0, in_degrees);
    if azimuth.or(elevation).is_some() {
        let sun = if look.sun == Sun::OFF { Sun::default() } else { look.sun };
        let (azimuth, elevation) = (azimuth.or(Some(sun.azimuth)), elevation.or(Some(sun.elevation)));
        world.sun = SunSection { azimuth, elevation, time: None, off: None, ..world.sun };
    }
    let sky = &mut world.sky;
    sky.haze = slide(ui, "Haze", look.haze, 0.0..=8.0, in_hundredths).or(sky.haze);
    sky.clouds = slide(ui, "Clouds", look.clouds, 0.0..=1.0, in_hundredths).or(sky.clouds);
    sky.wind = slide(ui, "Wind", look.wind, 0.0..=30.0, |it| it.suffix(" m/s").max_decimals(0)).or(sky.wind);
    let stops = look.exposure.unwrap_or(0.0);
    let exposure = slide(ui, "Exposure", stops, -4.0..=4.0, |it| match look.exposure {
        Some(_) => it.suffix(" EV").fixed_decimals(1),
        None => it.max_decimals(1).custom_formatter(|_, _| "auto".into()),
    });
    sky.exposure = exposure.or(sky.exposure);
    if sky.exposure.is_some() && ui.button("Reset the exposure").clicked() {
        sky.exposure = None;
    }
}

fn as_clock(slider: egui::Slider) -> egui::Slider {
    let clock = |hour: f64, _| {
        let minutes = (hour * 60.0).round() as u32;
        format!("{:02}:{:02}", minutes / 60, minutes % 60)
    };
    slider.custom_formatter(clock).custom_parser(|text| SunSection::hour(text).map(f64::from))
}
