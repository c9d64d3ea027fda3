//! Whether settled frames got slower, on a machine whose own speed drifts.
//!
//! Each time is corrected by the yardstick's around it. Each frame then counts with its median over the rounds, and
//! the rounds' disagreement gives the noise.

use super::Finding;
use crate::Report;
use crate::report::{Frame, Pace, PathReport, Sample};
use crate::statistics::{Estimate, noise};

/// Frames to either side whose yardsticks give the machine's pace at a frame.
const REACH: usize = 2;
/// Frames that count as one for noise.
const STRETCH: usize = 4;

/// A time from a sample, as [`Sample::corrected_ms`] gives it.
type Measure = fn(&Sample, Pace, Pace) -> f64;

/// One way in which frames can have got slower.
#[derive(Clone, Copy)]
struct Test {
    measure: Measure,
    /// No smaller change counts, since one process can be steadily faster than the next.
    least: f64,
    /// The yardstick does not slow down quite as Escarp does, so this share of its drift counts as noise.
    doubt: f64,
}

const OVERALL: Test = Test { measure: Sample::corrected_ms, least: 0.07, doubt: 0.25 };
/// There are several of these, and each has less to go on.
const ONE_PATH: Test = Test { least: 0.14, ..OVERALL };
/// Other programs slow the yardstick's threads far more than they do a short selection on one.
const CPU: Test = Test { measure: Sample::corrected_cpu_ms, least: 0.25, doubt: 0.7 };

/// The machine's drift, if it is one machine, and a finding for all frames, each path and the CPU.
pub fn compare(old: &Report, new: &Report) -> (Option<Pace>, Vec<Finding>) {
    let [before, after] = [old, new].map(|report| Pace::usual(report.frames().flat_map(|frame| &frame.rounds)));
    let drift = Pace { cpu_ms: after.cpu_ms / before.cpu_ms, gpu_ms: after.gpu_ms / before.gpu_ms };
    let drift = Some(drift).filter(|_| old.conditions.machine() == new.conditions.machine());
    let finding = |what: String, paths: [&[PathReport]; 2], Test { measure, least, doubt }| {
        let [old, new] = paths.map(|paths| estimate(paths, measure, drift.map(|_| before)));
        let [raw_old, raw_new] = paths.map(|paths| estimate(paths, measure, None).value);
        let (change, correction) = ((new.value / old.value).ln(), (raw_new / new.value * old.value / raw_old).ln());
        let noise = noise(&[old, new]).hypot(doubt * correction);
        Finding::of_times(what, [raw_old, raw_new], change, noise, least)
    };
    let all = [&old.paths[..], &new.paths];
    let mut findings = vec![finding("frame time".into(), all, OVERALL)];
    for (old, new) in old.paths.chunks(1).zip(new.paths.chunks(1)).filter(|_| new.paths.len() > 1) {
        let what = format!("frame time, {}", new[0].name);
        findings.push(finding(what, [old, new], ONE_PATH));
    }
    findings.push(finding("CPU time".into(), all, CPU));
    (drift, findings)
}

/// At the pace `wanted`, or as the times were.
fn estimate(paths: &[PathReport], measure: Measure, wanted: Option<Pace>) -> Estimate {
    let frames: Vec<&Frame> = paths.iter().flat_map(|path| &path.frames).collect();
    let time = |index: usize, round: usize| {
        let around = &frames[index.saturating_sub(REACH)..frames.len().min(index + REACH + 1)];
        let then = Pace::usual(around.iter().map(|frame| &frame.rounds[round]));
        measure(&frames[index].rounds[round], then, wanted.unwrap_or(then))
    };
    let times = (0..frames.len()).map(|index| (0..frames[index].rounds.len()).map(|it| time(index, it)).collect());
    Estimate::of(&times.collect::<Vec<_>>(), STRETCH)
}
