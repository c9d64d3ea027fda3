//! Whether live flights got slower.
//!
//! They go by the clock, so two runs draw different frames but are in the same place at the same time. Each stretch of
//! a flight is paired with the same stretch of the other run's, and the pairs' disagreement gives the noise.

use super::{Finding, Verdict};
use crate::report::{LiveFlight, LiveFrame, Pace, significant};
use crate::statistics::{Estimate, geometric_mean, mean, median, noise};

const STRETCH_SECONDS: f64 = 0.5;
/// Shorter times count as this, since Windows counts CPU time in steps of many milliseconds and can give 0.
const LEAST_MS: f64 = 0.01;
/// The standard deviations that hold 99% of the differences between two counts of chance events.
const DEVIATIONS: f64 = 2.58;

/// One way in which live frames can have got slower.
struct Test {
    what: &'static str,
    /// Of one stretch.
    ms: fn(&[LiveFrame]) -> f64,
    /// No smaller change counts.
    least: f64,
    /// The share of a stretch's time that follows the yardstick's drawing. The rest follows its computing.
    drawing: fn(&[LiveFrame]) -> f64,
}

const TESTS: [Test; 4] = [
    Test {
        what: "live frame time",
        ms: |frames| mean(frames.iter().map(LiveFrame::ms)),
        least: 0.14,
        drawing: |frames| mean(frames.iter().map(|it| (it.gpu_ms > it.cpu_ms).into())),
    },
    Test {
        what: "live calling thread",
        ms: |frames| median(frames.iter().map(|it| it.cpu_ms)),
        least: 0.25,
        drawing: |_| 0.0,
    },
    Test {
        what: "live calling thread, at worst",
        ms: |frames| frames.iter().map(|it| it.cpu_ms).fold(0.0, f64::max),
        least: 0.5,
        drawing: |_| 0.0,
    },
    Test {
        what: "live CPU time, all threads",
        ms: |frames| mean(frames.iter().map(|it| it.all_threads_ms)),
        least: 0.25,
        drawing: |_| 0.0,
    },
];

/// There are no findings unless the runs have two stretches in common. `drift` is as in a comparison.
pub fn compare(old: &[LiveFlight], new: &[LiveFlight], drift: Option<Pace>) -> Vec<Finding> {
    let flights: Vec<_> =
        old.iter().filter_map(|was| Some([was, new.iter().find(|is| is.name == was.name)?])).collect();
    let pairs: Vec<_> = flights.iter().flat_map(|&flights| paired_stretches(flights)).collect();
    if pairs.len() < 2 {
        return Vec::new();
    }
    TESTS.iter().map(|test| test.finding(&pairs, drift)).chain([hitches(&flights)]).collect()
}

fn stretch_of(frame: &LiveFrame) -> u64 {
    (frame.seconds / STRETCH_SECONDS) as u64
}

/// The older run's frames and the newer's, for each stretch in which both have some.
fn paired_stretches([old, new]: [&LiveFlight; 2]) -> impl Iterator<Item = [&[LiveFrame]; 2]> {
    old.frames.chunk_by(|a, b| stretch_of(a) == stretch_of(b)).filter_map(|was| {
        let stretch = stretch_of(&was[0]);
        let start = new.frames.partition_point(|frame| stretch_of(frame) < stretch);
        let end = new.frames.partition_point(|frame| stretch_of(frame) <= stretch);
        (start < end).then(|| [was, &new.frames[start..end]])
    })
}

impl Test {
    fn finding(&self, pairs: &[[&[LiveFrame]; 2]], drift: Option<Pace>) -> Finding {
        let times = |run: usize| pairs.iter().map(move |pair| (self.ms)(pair[run]).max(LEAST_MS));
        let ratio = Estimate::of_samples(&Vec::from_iter(times(0).zip(times(1)).map(|(was, is)| is / was)));
        let drawing = mean(pairs.iter().map(|[_, is]| (self.drawing)(is)));
        let drift = drift.map_or(0.0, |it| drawing * it.gpu_ms.ln() + (1.0 - drawing) * it.cpu_ms.ln());
        // The yardstick was timed at another moment, so all of its drift is in doubt.
        let (change, noise) = (ratio.value.ln() - drift, noise(&[ratio]).hypot(drift));
        let [old, new] = [0, 1].map(|run| geometric_mean(times(run)));
        Finding::of_times(self.what.into(), [old, new], change, noise, self.least)
    }
}

/// Counts them for as long as both runs flew.
fn hitches(flights: &[[&LiveFlight; 2]]) -> Finding {
    let count = |pair: &[&LiveFlight; 2], run: usize| {
        let end = pair.iter().filter_map(|flight| flight.frames.last().map(stretch_of)).min();
        pair[run].hitches().filter(|frame| Some(stretch_of(frame)) <= end).count() as f64
    };
    let [old, new] = [0, 1].map(|run| flights.iter().map(|pair| count(pair, run)).sum::<f64>());
    let noise = DEVIATIONS * (old + new).sqrt();
    let verdict = match new - old {
        rise if rise > noise => Verdict::Worse,
        rise if -rise > noise => Verdict::Better,
        _ => Verdict::Same,
    };
    let change = format!("{:+} ± {}", new - old, significant(noise));
    Finding { what: "live hitches".into(), old: old.to_string(), new: new.to_string(), change, verdict }
}
