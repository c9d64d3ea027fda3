//! A camera path as curves in time, before any ground is thought of; and the smoothing of one.

use std::f64::consts::{FRAC_PI_2, TAU};

use glam::{DVec3, Vec3Swizzles};

use crate::camera_path::LONGEST;
use crate::spline::{Ends, Spline};
use crate::{CameraPath, Error, Pose};

/// Just short of straight up or down, where a camera would lose its bearing.
const STEEPEST: f64 = FRAC_PI_2 - 1e-6;
/// Metres from an eye to the target that is made up for it.
const TARGET_DISTANCE: f64 = 1000.0;
/// Smoothing takes this many samples on each side of a pose, as far as three standard deviations.
const TAPS: i32 = 36;

#[derive(Clone, Debug)]
pub(crate) struct Curves {
    pub eyes: Spline<DVec3>,
    /// As [`headings`] gives them.
    headings: Spline<DVec3>,
    /// Each is `None` if no pose has its own.
    fov_y_deg: Option<Spline<f64>>,
    roll_deg: Option<Spline<f64>>,
    hour: Option<Spline<f64>>,
}

impl Curves {
    /// Through each pose of `path` at its one of `times`.
    pub fn new(path: &CameraPath, times: &[f64]) -> Self {
        let (poses, ends) = (&path.poses, if path.ease { Ends::AtRest } else { Ends::AtSpeed });
        // A pose with no value of its own has the `usual` one or, if there is none, is passed over.
        let ramp = |own: fn(&Pose) -> Option<f32>, usual: Option<f32>| {
            let keys =
                times.iter().zip(poses).filter_map(|(&time, pose)| Some((time, f64::from(own(pose).or(usual)?))));
            let (times, values) = keys.unzip();
            poses.iter().any(|pose| own(pose).is_some()).then(|| Spline::monotone(times, values, ends))
        };
        Self {
            eyes: Spline::catmull_rom(times.into(), poses.iter().map(|pose| pose.eye).collect(), ends),
            headings: Spline::catmull_rom(times.into(), headings(poses), ends),
            fov_y_deg: ramp(|pose| pose.fov_y_deg, Some(path.fov_y_deg)),
            roll_deg: ramp(|pose| pose.roll_deg, Some(0.0)),
            hour: ramp(|pose| pose.hour, None),
        }
    }

    /// The camera at that time, if its eye is at `eye`.
    pub fn pose_from(&self, eye: DVec3, seconds: f64) -> Pose {
        let value = |ramp: &Option<Spline<f64>>| ramp.as_ref().map(|ramp| ramp.at(seconds) as f32);
        Pose {
            eye,
            target: target(eye, self.headings.at(seconds)),
            time: Some(seconds),
            fov_y_deg: value(&self.fov_y_deg),
            roll_deg: value(&self.roll_deg),
            hour: value(&self.hour),
        }
    }
}

impl CameraPath {
    /// The same flight without the shakes that are quicker than `seconds`, as a recording by hand has. It begins and
    /// ends where and when this one does, and eases in and out.
    ///
    /// Poses are thinned until they are `seconds` apart, but for those with a field of view, roll or hour of their own.
    pub fn smoothed(&self, seconds: f64) -> Result<Self, Error> {
        self.check()?;
        if !(1e-3..=LONGEST).contains(&seconds) {
            return Err(Error::Value(format!("a path is smoothed over 0.001 to {LONGEST} seconds")));
        }
        let times = self.times();
        let (curves, end) = (Curves::new(self, &times), times[times.len() - 1]);
        let deviation = (seconds / 2.0).min(end / 3.0);
        let mut poses: Vec<Pose> = Vec::new();
        for (&time, pose) in times.iter().zip(&self.poses) {
            let latest = poses.last().and_then(|pose| pose.time);
            let has_room = latest.is_none_or(|latest| time - latest >= seconds * 0.99 && end - time >= seconds / 2.0);
            if has_room || time == end || pose.has_own_settings() {
                let [eye, heading] = [&curves.eyes, &curves.headings].map(|it| blurred(it, time, deviation, end));
                poses.push(Pose { eye, target: target(eye, heading), time: Some(time), ..*pose });
            }
        }
        Ok(Self { poses, ease: true, ..*self })
    }
}

/// A Gaussian blur of a curve that runs from 0 to `end`. It is turned about each end, which therefore stays put.
fn blurred(curve: &Spline<DVec3>, seconds: f64, deviation: f64, end: f64) -> DVec3 {
    let (mut sum, mut weights) = (DVec3::ZERO, 0.0);
    for deviations in (-TAPS..=TAPS).map(|tap| 3.0 * f64::from(tap) / f64::from(TAPS)) {
        let time = seconds + deviations * deviation;
        let (within, weight) = (time.clamp(0.0, end), (-0.5 * deviations * deviations).exp());
        sum += (2.0 * curve.at(within) - curve.at(2.0 * within - time)) * weight;
        weights += weight;
    }
    sum / weights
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

fn target(eye: DVec3, heading: DVec3) -> DVec3 {
    let ((east, north), (up, level)) = (heading.x.sin_cos(), heading.y.clamp(-STEEPEST, STEEPEST).sin_cos());
    eye + DVec3::new(east * level, up, -north * level) * TARGET_DISTANCE
}
