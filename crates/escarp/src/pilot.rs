//! Moves a camera: along a tour, or as the user steers.

use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::{Flight, Pose, Terrain};

/// Metres over the ground.
const EYE_HEIGHT: f64 = 1.7;
const FLYING_CLEARANCE: f64 = 1.0;
/// Metres a second.
const WALKING_SPEED: f64 = 3.0;
const SPRINT: f64 = 5.0;
const RADIANS_A_PIXEL: f64 = 0.003;
const SPEED_A_NOTCH: f64 = 1.25;
/// Radians above or below level.
const STEEPEST: f64 = 1.57;

/// Each key that moves the camera, and which way: right, up and forward.
const MOVES: [(&str, DVec3); 11] = [
    ("KeyW", DVec3::Z),
    ("KeyS", DVec3::NEG_Z),
    ("KeyA", DVec3::NEG_X),
    ("KeyD", DVec3::X),
    ("ArrowUp", DVec3::Z),
    ("ArrowDown", DVec3::NEG_Z),
    ("ArrowLeft", DVec3::NEG_X),
    ("ArrowRight", DVec3::X),
    ("KeyE", DVec3::Y),
    ("Space", DVec3::Y),
    ("KeyQ", DVec3::NEG_Y),
];
const SPRINT_KEYS: [&str; 2] = ["ShiftLeft", "ShiftRight"];

/// How a [`Pilot`] moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PilotMode {
    /// Round and round its tour, until the user steers.
    Tour,
    /// Freely, above the ground and the water.
    Fly,
    /// At eye height, and on the map.
    Walk,
}

impl PilotMode {
    /// Every mode.
    pub const ALL: [Self; 3] = [Self::Tour, Self::Fly, Self::Walk];

    /// Its name, in lower case.
    pub fn name(self) -> &'static str {
        ["tour", "fly", "walk"][self as usize]
    }
}

/// The camera of the app and of the viewer for browsers. It tours until it is steered, and then flies or walks.
///
/// Keys go by position, under the names of the DOM's `KeyboardEvent.code`, such as `KeyW`. The `KeyCode` variants of
/// winit and of Bevy have the same names.
#[derive(Clone, Debug)]
pub struct Pilot {
    /// How it moves.
    pub mode: PilotMode,
    eye: DVec3,
    /// Radians clockwise from north, and above level.
    heading: DVec2,
    /// Metres a second, flying and walking.
    speeds: [f64; 2],
    toured: f64,
    held: Vec<&'static str>,
    stick: DVec3,
    #[cfg(feature = "objects")]
    obstacles: crate::Obstacles,
}

impl Pilot {
    /// At the start of the tour.
    pub fn new(terrain: &Terrain, tour: &Flight) -> Self {
        let speeds = [(terrain.extent().max_element() / 100.0).clamp(2.0, 1000.0), WALKING_SPEED];
        let (eye, heading, held, stick) = Default::default();
        let mut pilot = Self {
            mode: PilotMode::Tour,
            eye,
            heading,
            speeds,
            toured: 0.0,
            held,
            stick,
            #[cfg(feature = "objects")]
            obstacles: Default::default(),
        };
        pilot.advance(0.0, terrain, tour);
        pilot
    }

    /// Where it is, and what it looks at.
    pub fn pose(&self) -> Pose {
        Pose::new(self.eye, self.eye + self.forward() * 100.0)
    }

    /// Leaves the tour for `pose`. One that looks at its own eye keeps the heading, and one that is not finite is ignored.
    pub fn set_pose(&mut self, pose: Pose) {
        if pose.eye.is_finite() && pose.target.is_finite() {
            self.take_over();
            self.place(pose);
            self.heading.y = self.heading.y.clamp(-STEEPEST, STEEPEST);
        }
    }

    /// Metres a second, in its present mode.
    pub fn speed(&self) -> f64 {
        self.speeds[usize::from(self.mode == PilotMode::Walk)]
    }

    /// Holds a key down: W, A, S, D or an arrow moves, E or Space rises, Q sinks, and Shift sprints. Others do nothing.
    pub fn press(&mut self, key: &str) {
        self.release(key);
        let moving = MOVES.iter().map(|&(key, _)| key).find(|&known| known == key);
        self.held.extend(moving.or(SPRINT_KEYS.into_iter().find(|&known| known == key)));
        if moving.is_some() {
            self.take_over();
        }
    }

    /// Lets a key go.
    pub fn release(&mut self, key: &str) {
        self.held.retain(|&held| held != key);
    }

    /// Lets go of the keys and the stick, for when the window loses focus and will not hear of that.
    pub fn release_all(&mut self) {
        self.held.clear();
        self.stick = DVec3::ZERO;
    }

    /// Holds a stick to the right, up and forward. A length of 1 is full speed, and 0 is at rest.
    pub fn steer(&mut self, stick: DVec3) {
        self.stick = if stick.is_finite() { stick } else { DVec3::ZERO };
        if self.stick != DVec3::ZERO {
            self.take_over();
        }
    }

    /// Turns as for a mouse that has moved so far to the right and down.
    pub fn turn(&mut self, pixels: DVec2) {
        self.take_over();
        self.heading += pixels * DVec2::new(RADIANS_A_PIXEL, -RADIANS_A_PIXEL);
        self.heading.y = self.heading.y.clamp(-STEEPEST, STEEPEST);
    }

    /// Changes its speed by a quarter for each notch of a wheel.
    pub fn scroll(&mut self, notches: f64) {
        self.speeds[usize::from(self.mode == PilotMode::Walk)] =
            (self.speed() * SPEED_A_NOTCH.powf(notches)).clamp(0.1, 1e5);
    }

    /// Moves on by so many `seconds`. It never waits for ground to load.
    pub fn advance(&mut self, seconds: f64, terrain: &Terrain, tour: &Flight) {
        if self.mode == PilotMode::Tour {
            self.toured = (self.toured + seconds) % tour.duration();
            return self.place(tour.pose_at(self.toured));
        }
        let keys: DVec3 = MOVES.iter().filter(|(key, _)| self.held.contains(key)).map(|&(_, way)| way).sum();
        let wish = keys + self.stick;
        let is_sprinting = SPRINT_KEYS.iter().any(|key| self.held.contains(key));
        let stride = self.speed() * seconds * wish.length().min(1.0) * if is_sprinting { SPRINT } else { 1.0 };
        let right = DVec3::new(self.heading.x.cos(), 0.0, self.heading.x.sin());
        if self.mode == PilotMode::Walk {
            self.eye += (right * wish.x + DVec3::Y.cross(right) * wish.z).normalize_or_zero() * stride;
            self.stand_at(self.eye.xz(), terrain);
        } else {
            self.eye += (right * wish.x + DVec3::Y * wish.y + self.forward() * wish.z).normalize_or_zero() * stride;
            self.eye.y = self.eye.y.max(terrain.floor_at(self.eye.xz()) + FLYING_CLEARANCE);
        }
    }

    /// The same, but a walker stops at the walls, rocks and trunks of a `population`.
    #[cfg(feature = "objects")]
    pub fn advance_among(&mut self, seconds: f64, terrain: &Terrain, tour: &Flight, population: &crate::Population) {
        let from = self.eye.xz().clamp(DVec2::ZERO, terrain.extent());
        self.advance(seconds, terrain, tour);
        if self.mode == PilotMode::Walk {
            let reached = self.obstacles.slide(population, terrain, from, self.eye.xz());
            self.stand_at(reached, terrain);
        }
    }

    fn stand_at(&mut self, at: DVec2, terrain: &Terrain) {
        let on_map = at.clamp(DVec2::ZERO, terrain.extent());
        self.eye = DVec3::new(on_map.x, terrain.floor_at(on_map) + EYE_HEIGHT, on_map.y);
    }

    /// Leaves the tour, to fly from where it is.
    pub fn take_over(&mut self) {
        if self.mode == PilotMode::Tour {
            self.mode = PilotMode::Fly;
        }
    }

    fn place(&mut self, Pose { eye, target, .. }: Pose) {
        self.eye = eye;
        if let Some(direction) = (target - eye).try_normalize() {
            self.heading = DVec2::new(direction.x.atan2(-direction.z), direction.y.asin());
        }
    }

    fn forward(&self) -> DVec3 {
        let ((east, north), (up, level)) = (self.heading.x.sin_cos(), self.heading.y.sin_cos());
        DVec3::new(east * level, up, -north * level)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::heightmap::Heightmap;
    use crate::{CameraPath, World};

    /// Looking east.
    const START: Pose = Pose::new(DVec3::new(20.0, 50.0, 30.0), DVec3::new(120.0, 50.0, 30.0));

    fn plain() -> (Terrain, Flight) {
        let map = Heightmap { width: 2, height: 2, cell: [100.0; 2], heights: vec![10.0; 4] };
        let terrain = Terrain::new(map, &World::default()).unwrap();
        let tour = Flight::new(&CameraPath::new(vec![START]), &terrain, None).unwrap();
        (terrain, tour)
    }

    #[test]
    fn a_new_pilot_is_at_the_start_of_even_a_tour_of_one_pose() {
        let (terrain, tour) = plain();
        let pose = Pilot::new(&terrain, &tour).pose();
        assert!(pose.eye == START.eye && pose.target.distance(START.target) < 1e-6, "{pose:?}");
    }

    #[test]
    fn keys_move_it_at_full_speed_and_a_stick_by_how_far_it_is_held() {
        let (terrain, tour) = plain();
        let moved = |steer: &dyn Fn(&mut Pilot)| {
            let mut pilot = Pilot::new(&terrain, &tour);
            steer(&mut pilot);
            pilot.advance(1.0, &terrain, &tour);
            ((pilot.pose().eye - START.eye) / pilot.speed() * 100.0).round()
        };
        let press = |keys: &[&str]| moved(&|pilot| keys.iter().for_each(|key| pilot.press(key)));
        assert_eq!(press(&["KeyW", "ArrowUp", "KeyW"]), DVec3::X * 100.0);
        assert_eq!(press(&["KeyD", "ShiftRight"]), DVec3::Z * 500.0);
        assert_eq!(press(&["KeyW", "KeyS", "KeyX"]), DVec3::ZERO);
        assert_eq!(moved(&|pilot| pilot.steer(DVec3::Z * 0.25)), DVec3::X * 25.0);
        assert_eq!(moved(&|pilot| pilot.steer(DVec3::Y * 9.0)), DVec3::Y * 100.0);
    }

    #[test]
    fn any_pose_that_is_set_leaves_a_view() {
        let (terrain, tour) = plain();
        for target in [START.eye, START.eye + DVec3::Y, START.eye - DVec3::Y, DVec3::NAN, DVec3::ZERO] {
            let mut pilot = Pilot::new(&terrain, &tour);
            pilot.set_pose(Pose { target, ..START });
            assert!(pilot.pose().view(60.0, glam::UVec2::ONE).is_ok(), "{target}");
        }
    }
}
