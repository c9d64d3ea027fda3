//! What the camera does for each picture.

use anyhow::{Result, ensure};
use escarp::{CameraPath, Flight, Pose, Terrain};

const MOST_PICTURES: f64 = 1e6;
/// The shutter is open for this share of the time between pictures, as a film camera's is, and at most these seconds.
const SHUTTER_SHARE: f64 = 0.5;
const SLOWEST_SHUTTER: f64 = 1.0 / 24.0;

pub struct Shots {
    pub fov_y_deg: f32,
    kind: Kind,
}

enum Kind {
    Stills(Vec<Pose>),
    Film { flight: Box<Flight>, fps: f64, count: usize },
}

/// Where the camera is, and what the clock says.
pub struct Moment {
    pub pose: Pose,
    pub seconds: f64,
}

impl Shots {
    /// One for each pose.
    pub fn stills(path: CameraPath) -> Self {
        Self { fov_y_deg: path.fov_y_deg, kind: Kind::Stills(path.poses) }
    }

    /// Along a flight, which any `duration` stretches.
    pub fn film(path: &CameraPath, terrain: &Terrain, fps: f32, duration: Option<f32>) -> Result<Self> {
        let (flight, fps) = (Flight::new(path, terrain, duration.map(f64::from))?, f64::from(fps));
        let count = (flight.duration() * fps).round().max(1.0);
        ensure!(count <= MOST_PICTURES, "the flight has {count} pictures, and the limit is {MOST_PICTURES}");
        Ok(Self { fov_y_deg: path.fov_y_deg, kind: Kind::Film { flight: flight.into(), fps, count: count as usize } })
    }

    pub fn count(&self) -> usize {
        match &self.kind {
            Kind::Stills(poses) => poses.len(),
            Kind::Film { count, .. } => *count,
        }
    }

    pub fn are_stills(&self) -> bool {
        matches!(self.kind, Kind::Stills(_))
    }

    /// The seconds that it is open for each picture.
    pub fn shutter(&self) -> f64 {
        match self.kind {
            Kind::Stills(_) => 0.0,
            Kind::Film { fps, .. } => (SHUTTER_SHARE / fps).min(SLOWEST_SHUTTER),
        }
    }

    /// So many seconds after that of a picture.
    pub fn moment(&self, terrain: &Terrain, index: usize, delay: f64) -> Moment {
        match &self.kind {
            Kind::Stills(poses) => Moment { pose: poses[index], seconds: poses[index].time.unwrap_or(0.0) },
            Kind::Film { flight, fps, .. } => {
                let seconds = index as f64 / fps + delay;
                // A flight can be sure to clear only ground that has loaded. A tile that fails is told of later.
                let under_eye = terrain.keep_loaded(flight.pose_at(seconds).eye, 0.0);
                drop(under_eye.wait());
                Moment { pose: flight.pose_at(seconds), seconds }
            }
        }
    }
}
