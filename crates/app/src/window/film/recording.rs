//! Notes where the camera goes.

use std::time::Instant;

use escarp::{CameraPath, Pose};

/// Seconds between poses.
const EVERY: f64 = 0.2;

pub struct Recording {
    since: Instant,
    poses: Vec<Pose>,
}

impl Recording {
    pub fn start(pose: Pose) -> Self {
        Self { since: Instant::now(), poses: vec![Pose { time: Some(0.0), ..pose }] }
    }

    /// Call each frame.
    pub fn follow(&mut self, pose: Pose) {
        let time = self.since.elapsed().as_secs_f64();
        if time > self.latest() + EVERY {
            self.poses.push(Pose { time: Some(time), ..pose });
        }
    }

    /// The path ends at `pose`, and takes no shorter a step to get there than elsewhere.
    pub fn finish(mut self, pose: Pose) -> CameraPath {
        let time = self.since.elapsed().as_secs_f64().max(self.latest() + EVERY);
        self.poses.push(Pose { time: Some(time), ..pose });
        CameraPath::new(self.poses)
    }

    fn latest(&self) -> f64 {
        self.poses.last().and_then(|pose| pose.time).unwrap_or(0.0)
    }
}
