//! What a run found. These types are the format of `report.json`.

mod conditions;
mod file;
mod flights;
mod live;
mod studies;
#[cfg(test)]
pub mod tests;
mod text;

use std::time::Duration;

pub use conditions::Conditions;
pub use flights::{Column, Counters, Figure, Frame, Memory, Pace, Pass, PathReport, Sample, SettledRow, Summary};
pub use live::{LiveFlight, LiveFrame, LiveSummary};
use serde::{Deserialize, Serialize};
pub use studies::{Ablation, Accuracy, Cost, Gain, Quantiles, Resolution, Streaming, WorldSize};
pub use text::{UNAVAILABLE, grouped, printable, significant};

/// All that one run measured. It displays as a summary for a terminal.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Report {
    pub(crate) conditions: Conditions,
    pub(crate) assumptions: Vec<String>,
    pub(crate) load_ms: f64,
    /// A report of version 1 has none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) live: Vec<LiveFlight>,
    /// Of all paths together.
    pub(crate) summary: Summary,
    pub(crate) memory: Memory,
    /// `None` for a terrain that is wholly in memory.
    pub(crate) streaming: Option<Streaming>,
    pub(crate) accuracy: Vec<Accuracy>,
    pub(crate) resolutions: Vec<Resolution>,
    pub(crate) world_sizes: Vec<WorldSize>,
    pub(crate) ablation: Option<Vec<Ablation>>,
    pub(crate) paths: Vec<PathReport>,
}

impl Report {
    /// Each path's name, and how many frames it has.
    pub(crate) fn itinerary(&self) -> Vec<(&str, usize)> {
        self.paths.iter().map(|path| (path.name.as_str(), path.frames.len())).collect()
    }

    pub(crate) fn frames(&self) -> impl Iterator<Item = &Frame> + Clone {
        self.paths.iter().flat_map(|path| &path.frames)
    }

    /// The table of settled frames: a row for each path, and then one for all, if there are several. It is worked out
    /// afresh, since version 1 stored summaries by another rule.
    pub(crate) fn settled_rows(&self) -> Vec<SettledRow<'_>> {
        let each = self.paths.chunks(1).map(|path| SettledRow::of(&path[0].name, path));
        each.chain((self.paths.len() > 1).then(|| SettledRow::of("all", &self.paths))).collect()
    }

    /// What the reader must know to trust the figures.
    pub(crate) fn caveats(&self) -> impl Iterator<Item = &str> {
        let caveats = [
            (
                self.conditions.software,
                "This is a software rasteriser. Its times say little about a GPU's, and it is among \"all threads\".",
            ),
            (self.conditions.build == "debug", "This is a debug build, so its CPU times are too long."),
            (self.memory.over_budget, "The memory budget lowered the detail of some frames."),
        ];
        let caveats = caveats.into_iter().filter_map(|(holds, caveat)| holds.then_some(caveat));
        caveats.chain(self.assumptions.iter().map(String::as_str))
    }

    /// The error that was measured with the pixel error set to `setting`, if any ray met the ground.
    pub(crate) fn accuracy_at(&self, setting: f32) -> Option<&Accuracy> {
        self.accuracy.iter().find(|point| point.setting == setting && point.rays > 0)
    }
}

pub fn milliseconds(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e6
}
