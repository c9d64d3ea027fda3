//! Moves the camera: along the tour, or as the user steers.

use std::collections::HashSet;

use escarp::glam::{DVec2, DVec3, Vec3Swizzles};
use escarp::{Flight, Pose, Terrain};
use winit::keyboard::KeyCode;

/// Metres over the ground.
const EYE_HEIGHT: f64 = 1.7;
const FLYING_CLEARANCE: f64 = 1.0;
/// Metres a second.
const WALKING_SPEED: f64 = 3.0;
const SPRINT: f64 = 5.0;
const RADIANS_A_PIXEL: f64 = 0.003;
const SPEED_A_NOTCH: f64 = 1.25;

/// Each key that moves the camera, and which way: right, up and forward.
const MOVES: [(KeyCode, DVec3); 11] = [
    (KeyCode::KeyW, DVec3::Z),
    (KeyCode::KeyS, DVec3::NEG_Z),
    (KeyCode::KeyA, DVec3::NEG_X),
    (KeyCode::KeyD, DVec3::X),
    (KeyCode::ArrowUp, DVec3::Z),
    (KeyCode::ArrowDown, DVec3::NEG_Z),
    (KeyCode::ArrowLeft, DVec3::NEG_X),
    (KeyCode::ArrowRight, DVec3::X),
    (KeyCode::KeyE, DVec3::Y),
    (KeyCode::Space, DVec3::Y),
    (KeyCode::KeyQ, DVec3::NEG_Y),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Tour,
    Fly,
    Walk,
}

impl Mode {
    pub const ALL: [Self; 3] = [Self::Tour, Self::Fly, Self::Walk];

    pub fn name(self) -> &'static str {
        ["tour", "fly", "walk"][self as usize]
    }
}

pub struct Pilot {
    pub mode: Mode,
    eye: DVec3,
    /// Radians clockwise from north, and above level.
    heading: DVec2,
    /// Metres a second, flying and walking.
    speeds: [f64; 2],
    toured: f64,
    held: HashSet<KeyCode>,
}

impl Pilot {
    /// At the start of the tour, even if the frame is paused and so will not advance it.
    pub fn new(terrain: &Terrain, tour: &Flight) -> Self {
        let speeds = [(terrain.extent().max_element() / 100.0).clamp(2.0, 1000.0), WALKING_SPEED];
        let (eye, heading, held) = Default::default();
        let mut pilot = Self { mode: Mode::Tour, eye, heading, speeds, toured: 0.0, held };
        pilot.advance(0.0, terrain, tour);
        pilot
    }

    pub fn pose(&self) -> Pose {
        Pose::new(self.eye, self.eye + self.forward() * 100.0)
    }

    pub fn speed(&self) -> f64 {
        self.speeds[usize::from(self.mode == Mode::Walk)]
    }

    pub fn press(&mut self, key: KeyCode) {
        self.held.insert(key);
        if MOVES.iter().any(|&(moving, _)| moving == key) {
            self.take_over();
        }
    }

    pub fn release(&mut self, key: KeyCode) {
        self.held.remove(&key);
    }

    /// For when the window loses focus, and will not hear keys being released.
    pub fn release_all(&mut self) {
        self.held.clear();
    }

    pub fn turn(&mut self, pixels: DVec2) {
        self.take_over();
        self.heading += pixels * DVec2::new(RADIANS_A_PIXEL, -RADIANS_A_PIXEL);
        self.heading.y = self.heading.y.clamp(-1.57, 1.57);
    }

    pub fn scroll(&mut self, notches: f64) {
        self.speeds[usize::from(self.mode == Mode::Walk)] =
            (self.speed() * SPEED_A_NOTCH.powf(notches)).clamp(0.1, 1e5);
    }

    pub fn advance(&mut self, seconds: f64, terrain: &Terrain, tour: &Flight) {
        if self.mode == Mode::Tour {
            self.toured = (self.toured + seconds) % tour.duration();
            let Pose { eye, target, .. } = tour.pose_at(self.toured);
            let direction = (target - eye).normalize();
            (self.eye, self.heading) = (eye, DVec2::new(direction.x.atan2(-direction.z), direction.y.asin()));
            return;
        }
        let wish: DVec3 = MOVES.iter().filter(|(key, _)| self.held.contains(key)).map(|&(_, way)| way).sum();
        let sprinting = self.held.contains(&KeyCode::ShiftLeft) || self.held.contains(&KeyCode::ShiftRight);
        let stride = self.speed() * seconds * if sprinting { SPRINT } else { 1.0 };
        let right = DVec3::new(self.heading.x.cos(), 0.0, self.heading.x.sin());
        if self.mode == Mode::Walk {
            self.eye += (right * wish.x + DVec3::Y.cross(right) * wish.z).normalize_or_zero() * stride;
            let on_map = self.eye.xz().clamp(DVec2::ZERO, terrain.extent());
            self.eye = DVec3::new(on_map.x, terrain.floor_at(on_map) + EYE_HEIGHT, on_map.y);
        } else {
            self.eye += (right * wish.x + DVec3::Y * wish.y + self.forward() * wish.z).normalize_or_zero() * stride;
            self.eye.y = self.eye.y.max(terrain.floor_at(self.eye.xz()) + FLYING_CLEARANCE);
        }
    }

    pub fn take_over(&mut self) {
        if self.mode == Mode::Tour {
            self.mode = Mode::Fly;
        }
    }

    fn forward(&self) -> DVec3 {
        let ((east, north), (up, level)) = (self.heading.x.sin_cos(), self.heading.y.sin_cos());
        DVec3::new(east * level, up, -north * level)
    }
}

#[cfg(test)]
mod tests {
    use escarp::heightmap::Heightmap;
    use escarp::{CameraPath, World};

    use super::*;

    #[test]
    fn a_new_pilot_is_at_the_start_of_even_a_tour_of_one_pose() {
        let map = Heightmap { width: 2, height: 2, cell: [100.0; 2], heights: vec![10.0; 4] };
        let terrain = Terrain::new(map, &World::default()).unwrap();
        let start = Pose::new(DVec3::new(20.0, 50.0, 30.0), DVec3::new(120.0, 50.0, 30.0));
        let tour = Flight::new(&CameraPath::new(vec![start]), &terrain, None).unwrap();
        let pose = Pilot::new(&terrain, &tour).pose();
        assert!(pose.eye == start.eye && pose.target.distance(start.target) < 1e-6, "{pose:?}");
    }
}
