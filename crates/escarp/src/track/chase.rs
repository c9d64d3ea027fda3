//! A chase camera, which follows a track from behind and above.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::Track;
use crate::flight::{each_window, greatest, mean};
use crate::{CameraPath, Pose, Terrain};

const SECONDS_A_POSE: f64 = 0.5;
/// A flight takes this many seconds for each square root of a metre, within these limits: 50 s for 10 km.
const PACE: f64 = 0.5;
const SECONDS: [f64; 2] = [10.0, 180.0];
/// The seconds that it takes to get up to speed.
const RAMP: f64 = 2.5;
/// The camera is as far behind as it goes in this many seconds, and at least this many metres.
const LAG: f64 = 4.0;
const NEAREST: f64 = 40.0;
/// Its height over the track, as a share of that distance, unless a hill is in the way.
const RISE: f64 = 0.5;
/// How many poses on each side its aim, its bearing and its height are averaged over, twice.
const AIM_REACH: usize = 1;
const TURN_REACH: usize = 5;
const CLIMB_REACH: usize = 3;

impl Track {
    /// A flight from its start to its end that keeps it in sight, in 10 s for a short one and 3 minutes for the longest.
    pub fn camera_path(&self, terrain: &Terrain) -> CameraPath {
        let course = Course::of(self);
        let seconds = (PACE * course.length().sqrt()).clamp(SECONDS[0], SECONDS[1]).round();
        let behind = (LAG * course.length() / seconds).max(NEAREST);
        let times: Vec<_> = (0..=(seconds / SECONDS_A_POSE) as u32).map(|it| f64::from(it) * SECONDS_A_POSE).collect();
        let gone: Vec<_> = times.iter().map(|&time| course.length() * share_gone(time, seconds)).collect();

        let spots: Vec<_> = gone.iter().map(|&metres| on_ground(terrain, course.at(metres))).collect();
        let [x, y, z] = [0, 1, 2].map(|axis| soften(&Vec::from_iter(spots.iter().map(|it| it[axis])), AIM_REACH));
        let targets: Vec<_> = (0..times.len()).map(|pose| DVec3::new(x[pose], y[pose], z[pose])).collect();

        let ways = gone.iter().map(|metres| course.at(metres + behind / 2.0) - course.at(metres - behind / 2.0));
        let angles = soften(&unwound_angles(ways), TURN_REACH);
        let places: Vec<_> =
            targets.iter().zip(angles).map(|(target, angle)| target.xz() - DVec2::from_angle(angle) * behind).collect();
        let needed: Vec<_> = places.iter().zip(&spots).map(|(&at, &spot)| height_to_see(terrain, spot, at)).collect();
        let heights = soften(&each_window(&needed, CLIMB_REACH, greatest), CLIMB_REACH);

        let pose = |index: usize| {
            let eye = DVec3::new(places[index].x, heights[index], places[index].y);
            Pose { time: Some(times[index]), ..Pose::new(eye, targets[index]) }
        };
        CameraPath::new((0..times.len()).map(pose).collect())
    }
}

/// The whole track as one line, which leaps its gaps.
struct Course {
    points: Vec<DVec2>,
    /// Metres from the start to each.
    distances: Vec<f64>,
}

impl Course {
    fn of(track: &Track) -> Self {
        let mut points = track.stretches.concat();
        points.dedup();
        let mut distances = vec![0.0];
        for pair in points.windows(2) {
            distances.push(distances[distances.len() - 1] + pair[0].distance(pair[1]));
        }
        Self { points, distances }
    }

    fn length(&self) -> f64 {
        self.distances[self.distances.len() - 1]
    }

    fn at(&self, metres: f64) -> DVec2 {
        let to = self.distances.partition_point(|&distance| distance < metres).clamp(1, self.points.len() - 1);
        self.points[to - 1].move_towards(self.points[to], (metres - self.distances[to - 1]).max(0.0))
    }
}

/// It speeds up evenly, keeps its speed, and slows down evenly.
fn share_gone(time: f64, seconds: f64) -> f64 {
    let (starting, stopping) = (time.min(RAMP), (time - (seconds - RAMP)).max(0.0));
    (time - starting + (starting * starting - stopping * stopping) / (2.0 * RAMP)) / (seconds - RAMP)
}

fn on_ground(terrain: &Terrain, at: DVec2) -> DVec3 {
    DVec3::new(at.x, terrain.floor_at(at), at.y)
}

/// How high an eye over `at` must be to look down on `spot`, over all the ground between.
fn height_to_see(terrain: &Terrain, spot: DVec3, at: DVec2) -> f64 {
    let usual = RISE * spot.xz().distance(at);
    let over = |share: f64| (terrain.floor_at(spot.xz().lerp(at, share)) - spot.y) / share + usual / 3.0;
    spot.y + (2..=16).map(|step| over(f64::from(step) / 16.0)).fold(usual, f64::max)
}

/// Each is the short way round from the last.
fn unwound_angles(ways: impl Iterator<Item = DVec2>) -> Vec<f64> {
    let turn = |latest: &mut f64, way: DVec2| {
        *latest = way.to_angle() + ((*latest - way.to_angle()) / TAU).round() * TAU;
        Some(*latest)
    };
    ways.scan(0.0, turn).collect()
}

fn soften(values: &[f64], reach: usize) -> Vec<f64> {
    each_window(&each_window(values, reach, mean), reach, mean)
}
