//! What was measured along the paths.

use escarp::{DrawCounters, PatchList};
use serde::{Deserialize, Serialize};

use crate::statistics::{median, quantile};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PathReport {
    pub name: String,
    pub summary: Summary,
    /// The index of the frame with the longest median time.
    pub worst_frame: usize,
    /// A JPEG of that frame, which only the page holds.
    #[serde(skip)]
    pub picture: Vec<u8>,
    /// For a view's tiles, in the warm-up. `None` for a terrain that is wholly in memory.
    pub longest_wait_ms: Option<f64>,
    /// For the average frame. `None` without timestamps.
    pub passes: Option<Vec<Pass>>,
    pub frames: Vec<Frame>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pass {
    pub label: String,
    pub ms: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Frame {
    /// Of the first round.
    pub counters: Counters,
    pub rounds: Vec<Sample>,
}

impl Frame {
    pub fn ms(&self) -> f64 {
        self.usual(|sample| sample.frame_ms)
    }

    pub fn usual(&self, of: impl Fn(&Sample) -> f64) -> f64 {
        median(self.rounds.iter().map(of))
    }
}

/// The times of one frame in one round.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Sample {
    /// From the start of selection until the GPU has finished.
    pub frame_ms: f64,
    pub select_ms: f64,
    pub objects_ms: f64,
    pub prepare_ms: f64,
    pub encode_ms: f64,
    /// With the wait for the GPU.
    pub submit_ms: f64,
    /// All its passes, by timestamp.
    pub gpu_ms: Option<f64>,
    /// Straight after the frame.
    pub yardstick: Pace,
}

impl Sample {
    /// The time before the submit.
    pub fn cpu_ms(&self) -> f64 {
        self.select_ms + self.objects_ms + self.prepare_ms + self.encode_ms
    }

    /// What the frame, drawn while the machine had the pace `then`, would have taken at the pace `wanted`.
    pub fn corrected_ms(&self, then: Pace, wanted: Pace) -> f64 {
        self.corrected_cpu_ms(then, wanted) + (self.frame_ms - self.cpu_ms()) * wanted.gpu_ms / then.gpu_ms
    }

    /// Likewise for [`Self::cpu_ms`].
    pub fn corrected_cpu_ms(&self, then: Pace, wanted: Pace) -> f64 {
        self.cpu_ms() * wanted.cpu_ms / then.cpu_ms
    }
}

/// How long the yardstick's two halves took.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Pace {
    pub cpu_ms: f64,
    pub gpu_ms: f64,
}

impl Pace {
    pub fn usual<'a>(samples: impl Iterator<Item = &'a Sample> + Clone) -> Self {
        let usual = |of: fn(&Sample) -> f64| median(samples.clone().map(of));
        Self { cpu_ms: usual(|it| it.yardstick.cpu_ms), gpu_ms: usual(|it| it.yardstick.gpu_ms) }
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Counters {
    pub triangles: u64,
    pub draw_calls: u64,
    pub nodes: u64,
    pub frustum_tests: u64,
    pub occluded_nodes: u64,
    pub splat_patches: u64,
    pub pages_painted: u64,
    pub objects: u64,
    pub object_triangles: u64,
    pub lights: u64,
    pub shadow_passes: u64,
}

/// A column of a table: its heading, and how to get its figure.
pub type Column<Of, Figure> = (&'static str, fn(&Of) -> Figure);

impl Counters {
    pub const ALL: [Column<Self, u64>; 11] = [
        ("Terrain triangles", |it| it.triangles),
        ("Draw calls", |it| it.draw_calls),
        ("Nodes", |it| it.nodes),
        ("Frustum tests", |it| it.frustum_tests),
        ("Occluded nodes", |it| it.occluded_nodes),
        ("Splat patches", |it| it.splat_patches),
        ("Pages painted", |it| it.pages_painted),
        ("Objects", |it| it.objects),
        ("Object triangles", |it| it.object_triangles),
        ("Lights", |it| it.lights),
        ("Shadow passes", |it| it.shadow_passes),
    ];

    pub fn of(patches: &PatchList, drawn: &DrawCounters) -> Self {
        Self {
            triangles: patches.triangles(),
            draw_calls: drawn.draw_calls.into(),
            nodes: patches.counters().nodes.into(),
            frustum_tests: patches.counters().frustum_tests.into(),
            occluded_nodes: patches.counters().occluded.into(),
            splat_patches: drawn.splat_patches.into(),
            pages_painted: drawn.pages_painted.into(),
            objects: drawn.objects.into(),
            object_triangles: drawn.object_triangles,
            lights: drawn.lights.into(),
            shadow_passes: drawn.shadow_passes.into(),
        }
    }
}

/// Frame times as they were, with no correction.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Summary {
    pub median: Figure,
    pub p99: Figure,
    pub worst: Figure,
}

/// From each frame's median over the rounds, from its least time and from its most.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Figure {
    pub ms: f64,
    pub least_ms: f64,
    pub most_ms: f64,
}

impl Summary {
    pub fn of(frames: &[&Frame]) -> Self {
        let figure = |share| {
            let [least_ms, ms, most_ms] = [0.0, 0.5, 1.0].map(|round_share| {
                let time = |frame: &&Frame| quantile(frame.rounds.iter().map(|it| it.frame_ms), round_share);
                quantile(frames.iter().map(time), share)
            });
            Figure { ms, least_ms, most_ms }
        };
        Self { median: figure(0.5), p99: figure(0.99), worst: figure(1.0) }
    }

    pub fn figures(&self) -> [Figure; 3] {
        [self.median, self.p99, self.worst]
    }
}

/// One row of the table of settled frames.
pub struct SettledRow<'a> {
    pub name: &'a str,
    pub frames: usize,
    pub summary: Summary,
    /// Of the average frame. `None` without timestamps.
    pub gpu_ms: Option<f64>,
}

impl<'a> SettledRow<'a> {
    pub fn of(name: &'a str, paths: &[PathReport]) -> Self {
        let frames: Vec<_> = paths.iter().flat_map(|path| &path.frames).collect();
        let gpu_ms = |path: &PathReport| Some(path.passes.as_ref()?.iter().map(|pass| pass.ms).sum::<f64>());
        let gpu_ms = paths.iter().map(gpu_ms).sum::<Option<f64>>().map(|sum| sum / paths.len() as f64);
        Self { name, frames: frames.len(), summary: Summary::of(&frames), gpu_ms }
    }
}

/// The most at any frame.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Memory {
    /// `None` where the system does not say.
    pub process_bytes: Option<u64>,
    /// Of a terrain that streams.
    pub tile_bytes: u64,
    pub map_bytes: u64,
    pub layer_bytes: u64,
    pub model_bytes: u64,
    /// Whether a budget lowered the detail of any frame.
    pub over_budget: bool,
}
