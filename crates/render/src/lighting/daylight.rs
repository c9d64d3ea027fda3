//! Where the sun and the moon are, and the colour of their light.

use glam::{FloatExt, Vec3};

/// Degrees by which the sun is toward the nearer pole in late spring, and at midsummer.
const SPRING_DECLINATION: f32 = 12.0;
const AXIAL_TILT: f32 = 23.44;
/// The day of the year on which it crosses the equator northward.
const EQUINOX: f32 = 80.0;
/// The optical depth of the air straight up, with its ozone and haze.
const ZENITH_DEPTH: Vec3 = Vec3::new(0.062, 0.118, 0.235);
const SUN_STRENGTH: f32 = 3.0;
/// The sine of the sun's elevation when the last of its light has left the air, and the moon takes its place.
const NIGHTFALL: f32 = -0.16;
/// Far brighter and bluer than they are, as eyes that are used to the dark see them.
const MOONLIGHT: Vec3 = Vec3::new(0.28, 0.35, 0.62);
const MOONLIT_SKY: Vec3 = Vec3::new(0.15, 0.17, 0.29);
const STARLIGHT: Vec3 = Vec3::new(0.038, 0.064, 0.128);

/// The sun's place in the sky.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sun {
    /// Degrees clockwise from north.
    pub azimuth: f32,
    /// Degrees above the horizon.
    pub elevation: f32,
}

impl Default for Sun {
    fn default() -> Self {
        Self::at_hour(Self::DEFAULT_HOUR)
    }
}

impl Sun {
    /// Afternoon, when shadows show the land's shape.
    pub const DEFAULT_HOUR: f32 = 15.8;

    /// The latitude of [`Self::at_hour`], in degrees north.
    pub const DEFAULT_LATITUDE: f32 = 43.0;

    /// No sun at all, and no moon: only a little starlight, and any lamps.
    pub const OFF: Self = Self { azimuth: 0.0, elevation: -90.0 };

    /// The sun at a time of day, from 0 to 24. It rises at about 5.2, is due south at 12, and sets at 18.8.
    pub fn at_hour(hour: f32) -> Self {
        Self::at_latitude(Self::DEFAULT_LATITUDE, None, hour)
    }

    /// The sun at a `latitude` in degrees north, on a `day` of the year from 1 to 366, at an `hour` of solar time. With
    /// no day, it is late spring in that hemisphere.
    pub fn at_latitude(latitude: f32, day: Option<f32>, hour: f32) -> Self {
        let on_day = |day: f32| AXIAL_TILT * ((day - EQUINOX) / 365.25 * std::f32::consts::TAU).sin();
        let declination = day.map_or(SPRING_DECLINATION.copysign(latitude), on_day);
        let (turn, tilt) = (((hour - 12.0) * 15.0).to_radians(), declination.to_radians());
        let (toward_pole, along_equator) = (tilt.sin(), tilt.cos() * turn.cos());
        let (sin_latitude, cos_latitude) = latitude.to_radians().sin_cos();
        let up = toward_pole * sin_latitude + along_equator * cos_latitude;
        let north = toward_pole * cos_latitude - along_equator * sin_latitude;
        let east = -tilt.cos() * turn.sin();
        // Straight down would be `OFF`.
        let elevation = up.clamp(-0.999_999, 1.0).asin().to_degrees();
        Self { azimuth: east.atan2(north).to_degrees().rem_euclid(360.0), elevation }
    }

    /// The direction toward it.
    pub fn direction(self) -> Vec3 {
        let (east, north) = self.azimuth.to_radians().sin_cos();
        let (up, level) = self.elevation.to_radians().sin_cos();
        Vec3::new(east * level, up, -north * level)
    }

    /// The full moon: across the sky from the sun, and high enough to reach into valleys.
    fn moon(self) -> Self {
        Self { azimuth: self.azimuth + 180.0, elevation: 17.0 - 0.45 * self.elevation.min(0.0) }
    }

    pub(crate) fn is_moonlit(self) -> bool {
        self != Self::OFF && self.direction().y < NIGHTFALL
    }

    /// Whichever of the sun and the moon casts the shadows.
    pub(crate) fn key_light(self) -> Self {
        if self.is_moonlit() { self.moon() } else { self }
    }

    /// How far the moon has taken over from the sun, from 0 to 1.
    pub(crate) fn night(self) -> f32 {
        if self == Self::OFF { 0.0 } else { ramp(self.direction().y, 0.0, -0.1) }
    }

    /// How far windows and street lamps are turned up, from 0 by day to 1 as the sun sets.
    pub(crate) fn lamps(self) -> f32 {
        ramp(self.elevation, 10.0, 5.0)
    }
}

/// From 0 at `from` to 1 at `to`.
fn ramp(value: f32, from: f32, to: f32) -> f32 {
    value.remap(from, to, 0.0, 1.0).clamp(0.0, 1.0)
}

/// The fields of the same names in `shaders/view.wesl`, exposed for the time of day.
pub(crate) struct Daylight {
    pub sunlight: Vec3,
    pub high_sunlight: Vec3,
    pub cloudlight: Vec3,
    pub skylight: Vec3,
    pub to_moon: Vec3,
    pub moon: f32,
    pub stars: f32,
}

impl Daylight {
    pub fn new(sun: Sun, clouds: f32) -> Self {
        let rise = sun.direction().y;
        // How many times more air a ray crosses than one straight up, by Rozenberg's formula (1966).
        let air_mass = 1.0 / (rise.max(0.0) + 0.025 * (-11.0 * rise.max(0.0)).exp());
        let after = |share: f32| (-ZENITH_DEPTH * air_mass.min(18.0) * share).exp() * SUN_STRENGTH;
        let between = |from: f32, to: f32| ramp(rise, from, to);
        let (dusk, day) = (between(NIGHTFALL, 0.0).powi(2), between(0.0, 0.5).sqrt());
        // The eye opens as the light fails.
        let exposure = 3.2.lerp(1.0, day);
        let sunlight = after(1.0) * between(-0.1, 0.0).powi(2) * exposure;
        let high_sunlight = after(0.18) * dusk * (0.4 + 0.6 * between(0.0, 0.25)) * exposure;
        // Clouds turn the sun that they hold back into grey light from the whole sky.
        let overcast = ramp(clouds, 0.3, 1.0).powi(2);
        let sky_colour = Vec3::new(0.42, 0.56, 0.82).lerp(Vec3::new(0.8, 0.85, 0.93), overcast);
        let blue = (sky_colour * (0.3 * dusk + 0.7 * day) + STARLIGHT / 3.2) * exposure;

        let moon = sun.night();
        // It is nothing at nightfall, so the shadows change over unseen.
        let moonlight = MOONLIGHT * moon * between(NIGHTFALL, -0.22);
        Self {
            sunlight: sunlight + moonlight,
            high_sunlight: high_sunlight + moonlight * 0.2,
            cloudlight: sunlight.lerp(high_sunlight, 0.15) * 1.1 + moonlight * 0.2,
            skylight: blue + MOONLIT_SKY * moon,
            to_moon: sun.moon().direction(),
            moon,
            stars: between(-0.07, -0.2),
        }
    }
}

#[test]
fn the_sun_follows_the_almanac() {
    // At noon it is 90° less the latitude's distance from the declination: ±23.44° at the solstices.
    for (latitude, day, elevation, azimuth) in
        [(47.0, 172.0, 66.44, 180.0), (47.0, 355.0, 19.56, 180.0), (-34.0, 172.0, 32.56, 0.0)]
    {
        let sun = Sun::at_latitude(latitude, Some(day), 12.0);
        assert!(sun.direction().angle_between(Sun { azimuth, elevation }.direction()) < 0.003, "{sun:?}");
    }
    assert!(Sun::at_latitude(70.0, Some(172.0), 0.0).elevation > 0.0, "the midnight sun");
    assert!(Sun::at_latitude(12.0, None, 0.0).is_moonlit(), "a sun that is straight down is not off");
}

#[test]
fn the_light_never_jumps_and_is_out_when_the_moon_takes_over() {
    let suns = (0..2400).map(|step| Sun::at_hour(step as f32 / 100.0));
    for (before, after) in suns.clone().zip(suns.skip(1)) {
        let [from, to] = [before, after].map(|sun| Daylight::new(sun, 0.4));
        assert!(from.skylight.distance(to.skylight) < 0.1, "{before:?}");
        if before.is_moonlit() != after.is_moonlit() {
            assert!([from, to].iter().all(|light| (light.sunlight + light.high_sunlight).length() < 0.03));
        }
    }
}
