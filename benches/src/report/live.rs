//! What was measured in the live flights.

use serde::{Deserialize, Serialize};

use super::Quantiles;
use crate::statistics::{mean, median};

/// A hitch takes more than twice as long as the frames around it, and longer by a quarter of a frame at 60 Hz.
const HITCH_RATIO: f64 = 2.0;
const HITCH_MS: f64 = 4.0;
/// How many frames to either side are around it.
const HITCH_REACH: usize = 8;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LiveFlight {
    pub name: String,
    pub frames: Vec<LiveFrame>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct LiveFrame {
    /// When it began, from the start of the flight.
    pub seconds: f64,
    /// The calling thread's time, from the start of selection until the submit returned.
    pub cpu_ms: f64,
    /// From then until the GPU had finished.
    pub gpu_ms: f64,
    /// The CPU time of the whole process, until the next frame.
    pub all_threads_ms: f64,
    /// Whether some of its detail was still to come.
    pub pending: bool,
}

impl LiveFrame {
    /// A game prepares one frame while the GPU draws the last, so it waits only for the slower.
    pub fn ms(&self) -> f64 {
        self.cpu_ms.max(self.gpu_ms)
    }
}

impl LiveFlight {
    /// The frames that either the calling thread or the GPU stumbled over.
    pub fn hitches(&self) -> impl Iterator<Item = &LiveFrame> {
        let stands_out = |index: usize, ms: fn(&LiveFrame) -> f64| {
            let around =
                &self.frames[index.saturating_sub(HITCH_REACH)..self.frames.len().min(index + HITCH_REACH + 1)];
            let usual = median(around.iter().map(ms));
            ms(&self.frames[index]) > (usual * HITCH_RATIO).max(usual + HITCH_MS)
        };
        let is_hitch = move |&index: &usize| stands_out(index, |it| it.cpu_ms) || stands_out(index, |it| it.gpu_ms);
        (0..self.frames.len()).filter(is_hitch).map(|index| &self.frames[index])
    }
}

/// One row of the table of live flights.
#[derive(Clone, Copy, Debug)]
pub struct LiveSummary {
    pub frames: usize,
    pub frames_a_second: f64,
    /// Whichever took longer in all: "CPU" or "GPU".
    pub limit: &'static str,
    pub worst_frame_ms: f64,
    pub cpu_ms: Quantiles,
    pub gpu_ms: Quantiles,
    pub all_threads_ms: f64,
    pub hitches: usize,
    pub pending_percent: f64,
}

impl LiveSummary {
    pub fn of(flights: &[LiveFlight]) -> Self {
        let each = |of: fn(&LiveFrame) -> f64| flights.iter().flat_map(|flight| &flight.frames).map(of);
        Self {
            frames: flights.iter().map(|flight| flight.frames.len()).sum(),
            frames_a_second: 1e3 / mean(each(LiveFrame::ms)),
            limit: if mean(each(|it| it.cpu_ms)) > mean(each(|it| it.gpu_ms)) { "CPU" } else { "GPU" },
            worst_frame_ms: each(LiveFrame::ms).fold(0.0, f64::max),
            cpu_ms: Quantiles::of(each(|it| it.cpu_ms)),
            gpu_ms: Quantiles::of(each(|it| it.gpu_ms)),
            all_threads_ms: mean(each(|it| it.all_threads_ms)),
            hitches: flights.iter().map(|flight| flight.hitches().count()).sum(),
            pending_percent: mean(each(|it| it.pending.into())) * 100.0,
        }
    }

    /// One for each flight, and then one for all, if there are several.
    pub fn rows(flights: &[LiveFlight]) -> impl Iterator<Item = (&str, Self)> {
        let each = flights.chunks(1).map(|flight| (flight[0].name.as_str(), Self::of(flight)));
        each.chain((flights.len() > 1).then(|| ("all", Self::of(flights))))
    }
}
