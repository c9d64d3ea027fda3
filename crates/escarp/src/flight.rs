//! Smooth motion through a camera path.

use glam::{DVec3, FloatExt, Vec3Swizzles};

use crate::camera_path::LONGEST;
use crate::curves::Curves;
use crate::{CameraPath, Error, Pose, Terrain};

/// The least height over the ground, in metres.
const CLEARANCE: f64 = 1.5;
/// How often the ground is checked, and how long before a hill the camera starts to rise, in seconds.
const CHECK_EVERY: f64 = 0.05;
const LOOK_AHEAD: f64 = 1.0;

/// A camera that passes through each pose of a path at its time, without jerks, and rises over any ground in the way.
#[derive(Clone, Debug)]
pub struct Flight {
    terrain: Terrain,
    duration: f64,
    curves: Curves,
    /// Metres added to the eye's height at each check.
    lifts: Vec<f64>,
}

impl Flight {
    /// It keeps the path's [times](CameraPath::times). A `duration` in seconds stretches or squeezes the whole.
    pub fn new(path: &CameraPath, terrain: &Terrain, duration: Option<f64>) -> Result<Self, Error> {
        path.check()?;
        let mut times = path.times();
        let natural = times[times.len() - 1];
        if !(1e-3..=LONGEST).contains(&duration.unwrap_or(natural.max(1e-3))) {
            return Err(Error::Value(format!("a flight must last from 0.001 to {LONGEST} seconds")));
        }
        let stretch = duration.filter(|_| natural > 0.0).map_or(1.0, |duration| duration / natural);
        times.iter_mut().for_each(|time| *time *= stretch);

        let (duration, curves) = (duration.unwrap_or(natural), Curves::new(path, &times));
        let mut flight = Self { terrain: terrain.clone(), duration, curves, lifts: Vec::new() };
        let checks = 0..(duration / CHECK_EVERY) as usize + 2;
        let needed: Vec<_> =
            checks.map(|check| flight.shortfall(flight.curves.eyes.at(check as f64 * CHECK_EVERY))).collect();
        // Widened by as much as it is then blurred, the lift is smooth and still clears every check.
        let reach = (LOOK_AHEAD / CHECK_EVERY / 2.0) as usize;
        let widened = each_window(&needed, 2 * reach, greatest);
        flight.lifts = each_window(&each_window(&widened, reach, mean), reach, mean);
        Ok(flight)
    }

    /// Seconds from the first pose to the last.
    pub fn duration(&self) -> f64 {
        self.duration
    }

    /// The camera `seconds` after the first pose. It waits at either end.
    ///
    /// It has a field of view, a roll or an hour of its own if any pose of the path has.
    pub fn pose_at(&self, seconds: f64) -> Pose {
        let seconds = seconds.max(0.0).min(self.duration);
        let (check, share) = ((seconds / CHECK_EVERY) as usize, (seconds / CHECK_EVERY).fract());
        let mut eye = self.curves.eyes.at(seconds);
        eye.y += self.lifts[check].lerp(self.lifts[check + 1], share);
        eye.y += self.shortfall(eye);
        self.curves.pose_from(eye, seconds)
    }

    fn shortfall(&self, eye: DVec3) -> f64 {
        let solid = self.terrain.drawn_height(eye.xz()).is_some() || self.terrain.water_level().is_some();
        if solid { (self.terrain.floor_at(eye.xz()) + CLEARANCE - eye.y).max(0.0) } else { 0.0 }
    }
}

/// `of` the values within `reach` of each.
pub(crate) fn each_window(values: &[f64], reach: usize, of: impl Fn(&[f64]) -> f64) -> Vec<f64> {
    (0..values.len()).map(|at| of(&values[at.saturating_sub(reach)..(at + reach + 1).min(values.len())])).collect()
}

pub(crate) fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

pub(crate) fn greatest(values: &[f64]) -> f64 {
    values.iter().copied().fold(f64::NEG_INFINITY, f64::max)
}
