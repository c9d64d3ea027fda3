//! Where the sun is, and the colour of its light.

use glam::{FloatExt, Vec3};

/// The sun's path is that of a day in late spring, this many degrees north.
const LATITUDE: f32 = 43.0;
const DECLINATION: f32 = 12.0;
/// The optical depth of the air straight up, with its ozone and haze.
const ZENITH_DEPTH: Vec3 = Vec3::new(0.062, 0.118, 0.235);
const SUN_STRENGTH: f32 = 3.0;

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

    /// No sun at all: only a little starlight, and any lamps.
    pub const OFF: Self = Self { azimuth: 0.0, elevation: -90.0 };

    /// The sun at a time of day, from 0 to 24. It rises at about 5.2, is due south at 12, and sets at 18.8.
    pub fn at_hour(hour: f32) -> Self {
        let (turn, tilt) = (((hour - 12.0) * 15.0).to_radians(), DECLINATION.to_radians());
        let (toward_pole, along_equator) = (tilt.sin(), tilt.cos() * turn.cos());
        let (sin_latitude, cos_latitude) = LATITUDE.to_radians().sin_cos();
        let up = toward_pole * sin_latitude + along_equator * cos_latitude;
        let north = toward_pole * cos_latitude - along_equator * sin_latitude;
        let east = -tilt.cos() * turn.sin();
        Self { azimuth: east.atan2(north).to_degrees().rem_euclid(360.0), elevation: up.asin().to_degrees() }
    }

    /// The direction toward it.
    pub fn direction(self) -> Vec3 {
        let (east, north) = self.azimuth.to_radians().sin_cos();
        let (up, level) = self.elevation.to_radians().sin_cos();
        Vec3::new(east * level, up, -north * level)
    }
}

/// The fields of the same names in `shaders/view.wesl`, exposed for the time of day.
pub(crate) struct Daylight {
    pub sunlight: Vec3,
    pub high_sunlight: Vec3,
    pub skylight: Vec3,
}

impl Daylight {
    pub fn new(sun: Sun) -> Self {
        let rise = sun.direction().y;
        // How many times more air a ray crosses than one straight up, by Rozenberg's formula (1966).
        let air_mass = 1.0 / (rise.max(0.0) + 0.025 * (-11.0 * rise.max(0.0)).exp());
        let after = |share: f32| (-ZENITH_DEPTH * air_mass.min(18.0) * share).exp() * SUN_STRENGTH;
        let between = |dark: f32, light: f32| rise.remap(dark, light, 0.0, 1.0).clamp(0.0, 1.0);
        let dusk = between(-0.16, 0.0).powi(2);
        let blue = Vec3::new(0.42, 0.56, 0.82) * (0.3 * dusk + 0.7 * between(0.0, 0.5).sqrt());
        let starlight = Vec3::new(0.012, 0.02, 0.04);
        // The eye opens as the light fails.
        let exposure = 3.2.lerp(1.0, between(0.0, 0.5).sqrt());
        Self {
            sunlight: after(1.0) * between(-0.1, 0.0).powi(2) * exposure,
            high_sunlight: after(0.18) * dusk * (0.4 + 0.6 * between(0.0, 0.25)) * exposure,
            skylight: (blue + starlight) * exposure,
        }
    }
}
