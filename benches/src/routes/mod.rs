//! The pose of each settled frame. They depend on the terrain alone, and never on time or on what happens to be loaded.

mod live;

use std::f64::consts::TAU;

use escarp::glam::{DVec2, DVec3, Vec3Swizzles};
use escarp::{CameraPath, Flight, Pose, Terrain, World};

pub use live::{LiveRoute, Moment, live_routes};

use crate::{Error, Plan};

pub const STANDARD: [&str; 5] = ["on foot", "low", "high", "fast sweep", TELEPORTS];
pub const TELEPORTS: &str = "teleports";
pub const OWN: &str = "own path";

pub const EYE_HEIGHT: f64 = 1.8;
/// On larger maps, all but the teleports keep within about this many metres.
const WIDEST: f64 = 30_000.0;

pub struct Route {
    pub name: &'static str,
    pub path: CameraPath,
}

pub fn routes(plan: &Plan, world: &World, terrain: &Terrain) -> Result<Vec<Route>, Error> {
    let frames = plan.frames_a_path();
    match &plan.path {
        Some(path) => Ok(vec![Route { name: OWN, path: own(path, terrain, frames)? }]),
        None => Ok(standard(&world.tour(terrain)?, terrain, frames)),
    }
}

/// Evenly spaced in time, from the first pose to the last.
fn own(path: &CameraPath, terrain: &Terrain, frames: usize) -> Result<CameraPath, Error> {
    let flight = Flight::new(path, terrain, None)?;
    let pose = |frame: usize| {
        let seconds = flight.duration() * frame as f64 / (frames - 1).max(1) as f64;
        with_ground(terrain, flight.pose_at(seconds).eye.xz(), || rounded(flight.pose_at(seconds)))
    };
    Ok(CameraPath { poses: (0..frames).map(pose).collect(), ..*path })
}

/// The standard routes start from it, since that is where a world has something to see.
fn lowest_stop(tour: &CameraPath, terrain: &Terrain) -> Pose {
    let clearance = |pose: &&Pose| pose.eye.y - floor(terrain, pose.eye.xz());
    *tour.poses.iter().min_by(|a, b| clearance(a).total_cmp(&clearance(b))).expect("a tour has poses")
}

fn standard(tour: &CameraPath, terrain: &Terrain, frames: usize) -> Vec<Route> {
    let start = lowest_stop(tour, terrain);
    let (from, centre, extent) = (start.eye.xz(), start.target.xz(), terrain.extent());
    let (ahead, size) = ((centre - from).normalize_or(DVec2::X), extent.element_product().sqrt().min(WIDEST));
    let turned = |turns: f64| ahead.rotate(DVec2::from_angle(turns * TAU));
    let over = |at: DVec2, height, heading, slope| pose_over(terrain, at, height, heading, slope);

    let on_foot = |t: f64| over(from + ahead * t * (0.1 * size).min(60.0), EYE_HEIGHT, turned(t), 0.0);
    let low = |t: f64| over(from + turned(t / 8.0) * t * 0.03 * size, 0.004 * size, turned(t / 4.0), -0.1);
    let high = |t: f64| {
        let at = (centre + ahead * (0.03 * t - 0.3) * size).clamp(DVec2::ZERO, extent);
        let height = f64::from(terrain.height_range()[1]) + 0.05 * size - floor(terrain, at);
        over(at, height, turned((t - 0.5) / 4.0), -0.35)
    };
    let sweep = |t: f64| over(centre + ahead.perp() * (t - 0.5) * 0.2 * size, 0.02 * size, turned(t), -0.2);
    let teleport = |t: f64| {
        let jump = (t * frames as f64).round();
        let height = if jump % 2.0 == 0.0 { 0.01 * size } else { EYE_HEIGHT };
        over(landing(extent, jump), height, turned(jump * 0.382), -0.05)
    };
    let motions: [&dyn Fn(f64) -> Pose; 5] = [&on_foot, &low, &high, &sweep, &teleport];
    let route = |(name, motion): (_, &dyn Fn(f64) -> Pose)| {
        let poses = (0..frames).map(|frame| motion(frame as f64 / frames as f64)).collect();
        Route { name, path: CameraPath::new(poses) }
    };
    STANDARD.into_iter().zip(motions).map(route).collect()
}

/// Where a numbered teleport lands. However many there are, they spread evenly over the map.
pub fn landing(extent: DVec2, jump: f64) -> DVec2 {
    extent * (0.15 + 0.7 * (DVec2::new(0.7549, 0.5698) * jump + 0.5).fract())
}

/// At least `height` over the ground or the water, and within the map.
pub fn pose_over(terrain: &Terrain, at: DVec2, height: f64, heading: DVec2, slope: f64) -> Pose {
    let at = at.clamp(terrain.extent() * 0.02, terrain.extent() * 0.98);
    let eye = DVec3::new(at.x, floor(terrain, at) + height.max(EYE_HEIGHT), at.y);
    rounded(Pose::new(eye, eye + DVec3::new(heading.x, slope, heading.y) * 1000.0))
}

fn floor(terrain: &Terrain, at: DVec2) -> f64 {
    with_ground(terrain, at, || terrain.floor_at(at))
}

/// Runs `ask` while the ground at `at` is loaded. A tile that fails stops the run at its first frame.
fn with_ground<T>(terrain: &Terrain, at: DVec2, ask: impl FnOnce() -> T) -> T {
    let hold = terrain.keep_loaded(DVec3::new(at.x, 0.0, at.y), 0.0);
    drop(hold.wait());
    ask()
}

/// To millimetres, since the last bits of a sine differ between systems.
fn rounded(pose: Pose) -> Pose {
    let [eye, target] = [pose.eye, pose.target].map(|point| (point * 1e3).round() / 1e3);
    Pose { eye, target, ..pose }
}
