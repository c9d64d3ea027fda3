//! The routes of the live flights, which go by the clock.

use escarp::glam::{DVec2, DVec3, Vec3Swizzles};
use escarp::{CameraPath, Flight, Pose, Terrain, World};

use super::{EYE_HEIGHT, OWN, lowest_stop};
use crate::{Error, Plan};

struct Motion {
    name: &'static str,
    metres_a_second: f64,
    /// Over the ground, on a map that is at least ten times as wide.
    metres_up: f64,
    /// How fast the camera turns from the way that it is going.
    radians_a_second: f64,
    /// How fast the sun sets, if it moves.
    hours_a_second: Option<f32>,
}

const MOTIONS: [Motion; 4] = [
    Motion { name: "walk", metres_a_second: 5.0, metres_up: EYE_HEIGHT, radians_a_second: 1.0, hours_a_second: None },
    Motion { name: "low", metres_a_second: 100.0, metres_up: 120.0, radians_a_second: 0.3, hours_a_second: None },
    Motion { name: "high", metres_a_second: 300.0, metres_up: 2000.0, radians_a_second: 0.1, hours_a_second: None },
    Motion { name: "dusk", metres_a_second: 5.0, metres_up: 40.0, radians_a_second: 0.2, hours_a_second: Some(0.02) },
];
const DUSK_HOUR: f32 = 17.0;
const WIDEST_TURN_METRES: f64 = 8000.0;

/// What one frame shows.
#[derive(Clone, Copy)]
pub struct Moment {
    pub pose: Pose,
    pub fov_y_deg: f32,
    /// `None` leaves the sun where the world has it.
    pub hour: Option<f32>,
}

pub struct LiveRoute<'a> {
    pub name: &'static str,
    pub seconds: f64,
    moment: Box<dyn Fn(f64) -> Moment + 'a>,
}

impl LiveRoute<'_> {
    pub fn at(&self, seconds: f64) -> Moment {
        (self.moment)(seconds)
    }
}

pub fn live_routes<'a>(plan: &Plan, world: &World, terrain: &'a Terrain) -> Result<Vec<LiveRoute<'a>>, Error> {
    let seconds = plan.live_seconds;
    if let Some(path) = &plan.path {
        let (flight, fov_y_deg) = (Flight::new(path, terrain, None)?, path.fov_y_deg);
        let seconds = flight.duration().clamp(seconds, seconds * MOTIONS.len() as f64);
        let moment = Box::new(move |seconds| {
            let pose = flight.pose_at(seconds);
            Moment { pose, fov_y_deg, hour: pose.hour.map(|hour| hour % 24.0) }
        });
        return Ok(vec![LiveRoute { name: OWN, seconds, moment }]);
    }
    let start = lowest_stop(&world.tour(terrain)?, terrain);
    let route = |motion: Motion| LiveRoute {
        name: motion.name,
        seconds,
        moment: Box::new(move |seconds| motion.moment(terrain, start, seconds)),
    };
    Ok(MOTIONS.map(route).into())
}

impl Motion {
    /// On a circle that leaves `start` the way that it looks, and bends toward the middle of the map.
    fn moment(&self, terrain: &Terrain, start: Pose, seconds: f64) -> Moment {
        let (extent, from) = (terrain.extent(), start.eye.xz());
        let ahead = (start.target.xz() - from).normalize_or(DVec2::X);
        let side = ahead.perp().dot(extent / 2.0 - from).signum();
        let radius = side * (extent.min_element() * 0.15).min(WIDEST_TURN_METRES);
        let forward = ahead.rotate(DVec2::from_angle(self.metres_a_second * seconds / radius));
        let at = (from + (ahead.perp() - forward.perp()) * radius).clamp(extent * 0.02, extent * 0.98);

        let height = self.metres_up.min(extent.min_element() * 0.1).max(EYE_HEIGHT);
        let eye = DVec3::new(at.x, terrain.floor_at(at) + height, at.y);
        let heading = forward.rotate(DVec2::from_angle(self.radians_a_second * seconds));
        Moment {
            pose: Pose::new(eye, eye + DVec3::new(heading.x, -0.15, heading.y)),
            fov_y_deg: CameraPath::DEFAULT_FOV,
            hour: self.hours_a_second.map(|rate| (DUSK_HOUR + rate * seconds as f32) % 24.0),
        }
    }
}
