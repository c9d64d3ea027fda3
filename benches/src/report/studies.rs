//! What the studies found.

use serde::{Deserialize, Serialize};

use crate::statistics::quantile;

/// Of the average still view. Times are corrected to the pace that the machine had along the paths.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Cost {
    pub frame_ms: f64,
    /// From each view's least time, and from its most.
    pub range_ms: [f64; 2],
    pub cpu_ms: f64,
    pub triangles: u64,
    pub draw_calls: u64,
    pub frustum_tests: u64,
    pub objects: u64,
}

/// The error that one `setting` really gives, and its cost.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Accuracy {
    pub setting: f32,
    /// Those that met the ground, or should have.
    pub rays: usize,
    pub median_px: f64,
    pub p999_px: f64,
    pub worst_px: f64,
    pub cost: Cost,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Resolution {
    pub size: [u32; 2],
    pub cost: Cost,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct WorldSize {
    /// In samples.
    pub side: u32,
    /// From heights in memory to a terrain.
    pub build_ms: f64,
    pub cost: Cost,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ablation {
    pub optimisation: String,
    pub gain: Option<Gain>,
    /// Why it was measured less than the others, or not at all.
    pub note: Option<String>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Gain {
    /// Frame time with it off, over that with it on.
    pub ratio: f64,
    /// By how much that may be out, either way.
    pub noise: f64,
    pub on: Cost,
    pub off: Cost,
}

impl Gain {
    pub fn is_noise(&self) -> bool {
        (self.ratio - 1.0).abs() <= self.noise.max(0.02)
    }
}

/// A flight in real time.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Streaming {
    pub seconds: f64,
    pub frames: usize,
    /// Those that had every tile that they wanted.
    pub complete_frames: usize,
    pub select_ms: Quantiles,
    pub prepare_ms: Quantiles,
    /// Of both together, beyond the median cost of so many patches.
    pub added_ms: Quantiles,
    pub tiles_loaded: u64,
    pub tiles_evicted: u64,
    /// The most in each tenth of the flight.
    pub process_bytes: Vec<u64>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Quantiles {
    pub median: f64,
    pub p99: f64,
    pub worst: f64,
}

impl Quantiles {
    pub fn of(values: impl Iterator<Item = f64> + Clone) -> Self {
        let [median, p99, worst] = [0.5, 0.99, 1.0].map(|share| quantile(values.clone(), share));
        Self { median, p99, worst }
    }
}
