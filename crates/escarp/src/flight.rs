//! Smooth motion through a camera path.

use std::f64::consts::{FRAC_PI_2, TAU};

use glam::{DVec3, FloatExt, Vec3Swizzles};

use crate::camera_path::LONGEST;
use crate::{CameraPath, Error, Pose, Terrain};

/// Seconds between poses that have no times to go by.
const SECONDS_A_POSE: f64 = 4.0;
/// The least height over the ground, in metres.
const CLEARANCE: f64 = 1.5;
/// How often the ground is checked, and how long before a hill the camera starts to rise, in seconds.
const CHECK_EVERY: f64 = 0.05;
const LOOK_AHEAD: f64 = 1.0;
/// Just short of straight up or down, where a camera would lose its bearing.
const STEEPEST: f64 = FRAC_PI_2 - 1e-6;

/// A camera that passes through each pose of a path at its time, without jerks, and rises over any ground in the way.
#[derive(Clone, Debug)]
pub struct Flight {
    terrain: Terrain,
    /// From 0.
    times: Vec<f64>,
    eyes: Vec<DVec3>,
    /// As [`headings`] gives them.
    headings: Vec<DVec3>,
    /// Metres added to the eye's height at each check.
    lifts: Vec<f64>,
}

impl Flight {
    /// Poses with no time are spread evenly between those that have one. A `duration` in seconds stretches or
    /// squeezes the whole.
    pub fn new(path: &CameraPath, terrain: &Terrain, duration: Option<f64>) -> Result<Self, Error> {
        path.check()?;
        let mut times = times(&path.poses);
        let (start, natural) = (times[0], times[times.len() - 1] - times[0]);
        if !(1e-3..=LONGEST).contains(&duration.unwrap_or(natural.max(1e-3))) {
            return Err(Error::Value(format!("a flight must last from 0.001 to {LONGEST} seconds")));
        }
        let stretch = duration.filter(|_| natural > 0.0).map_or(1.0, |duration| duration / natural);
        times.iter_mut().for_each(|time| *time = (*time - start) * stretch);
        let mut eyes: Vec<_> = path.poses.iter().map(|pose| pose.eye).collect();
        let mut headings = headings(&path.poses);
        if let (Some(duration), [_]) = (duration, &times[..]) {
            (times, eyes, headings) = (vec![0.0, duration], eyes.repeat(2), headings.repeat(2));
        }

        let mut flight = Self { terrain: terrain.clone(), times, eyes, headings, lifts: Vec::new() };
        let checks = 0..(flight.duration() / CHECK_EVERY) as usize + 2;
        let needed: Vec<_> =
            checks.map(|check| flight.shortfall(flight.along(&flight.eyes, check as f64 * CHECK_EVERY))).collect();
        // Widened by as much as it is then blurred, the lift is smooth and still clears every check.
        let reach = (LOOK_AHEAD / CHECK_EVERY / 2.0) as usize;
        let mean = |window: &[f64]| window.iter().sum::<f64>() / window.len() as f64;
        let widened = each_window(&needed, 2 * reach, |window| window.iter().copied().fold(0.0, f64::max));
        flight.lifts = each_window(&each_window(&widened, reach, mean), reach, mean);
        Ok(flight)
    }

    /// Seconds from the first pose to the last.
    pub fn duration(&self) -> f64 {
        self.times[self.times.len() - 1]
    }

    /// The camera `seconds` after the first pose. It waits at either end.
    pub fn pose_at(&self, seconds: f64) -> Pose {
        let seconds = seconds.max(0.0).min(self.duration());
        let (check, share) = ((seconds / CHECK_EVERY) as usize, (seconds / CHECK_EVERY).fract());
        let mut eye = self.along(&self.eyes, seconds);
        eye.y += self.lifts[check].lerp(self.lifts[check + 1], share);
        eye.y += self.shortfall(eye);
        let heading = self.along(&self.headings, seconds);
        let ((east, north), (up, level)) = (heading.x.sin_cos(), heading.y.clamp(-STEEPEST, STEEPEST).sin_cos());
        let direction = DVec3::new(east * level, up, -north * level);
        Pose { eye, target: eye + direction * 1000.0, time: Some(seconds) }
    }

    fn shortfall(&self, eye: DVec3) -> f64 {
        let solid = self.terrain.drawn_height(eye.xz()).is_some() || self.terrain.water_level().is_some();
        if solid { (self.terrain.floor_at(eye.xz()) + CLEARANCE - eye.y).max(0.0) } else { 0.0 }
    }

    /// A Catmull-Rom spline through `keys`, which rests wherever two in a row are equal.
    fn along(&self, keys: &[DVec3], seconds: f64) -> DVec3 {
        let (times, last) = (&self.times, keys.len() - 1);
        let to = times.partition_point(|&time| time <= seconds).min(last);
        if to == 0 {
            return keys[0];
        }
        let (from, span) = (to - 1, times[to] - times[to - 1]);
        let tangent = |key: usize| {
            let (before, after) = (key.saturating_sub(1), (key + 1).min(last));
            let rests = [before, after].iter().any(|&other| other != key && keys[other] == keys[key]);
            if rests { DVec3::ZERO } else { (keys[after] - keys[before]) * span / (times[after] - times[before]) }
        };
        let t = ((seconds - times[from]) / span).min(1.0);
        keys[from].lerp(keys[to], t * t * (3.0 - 2.0 * t))
            + (tangent(from) * (1.0 - t) - tangent(to) * t) * t * (1.0 - t)
    }
}

fn times(poses: &[Pose]) -> Vec<f64> {
    let known: Vec<_> = (0..).zip(poses).filter_map(|(index, pose)| Some((f64::from(index), pose.time?))).collect();
    let time = |index: f64| {
        let after = known.partition_point(|&(known, _)| known < index);
        match (known[..after].last(), known.get(after)) {
            (Some(&(i, earlier)), Some(&(j, later))) => index.remap(i, j, earlier, later),
            (Some(&(i, time)), None) | (None, Some(&(i, time))) => time + (index - i) * SECONDS_A_POSE,
            (None, None) => index * SECONDS_A_POSE,
        }
    };
    (0..poses.len()).map(|index| time(index as f64)).collect()
}

/// Radians clockwise from north in X, each the short way round from the last, and radians above level in Y.
/// Blending directions instead would whip the camera through any wide turn.
fn headings(poses: &[Pose]) -> Vec<DVec3> {
    let turn = |latest: &mut f64, Pose { eye, target, .. }: &Pose| {
        let bearing = (target.x - eye.x).atan2(eye.z - target.z);
        *latest = bearing + ((*latest - bearing) / TAU).round() * TAU;
        Some(DVec3::new(*latest, (target.y - eye.y).atan2(target.xz().distance(eye.xz())), 0.0))
    };
    poses.iter().scan(0.0, turn).collect()
}

/// `of` the values within `reach` of each.
fn each_window(values: &[f64], reach: usize, of: impl Fn(&[f64]) -> f64) -> Vec<f64> {
    (0..values.len()).map(|at| of(&values[at.saturating_sub(reach)..(at + reach + 1).min(values.len())])).collect()
}
