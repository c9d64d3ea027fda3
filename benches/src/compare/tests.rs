//! Made-up runs, on a machine whose speed wanders as a shared one's does.

use fastrand::Rng;

use super::{Comparison, Verdict};
use crate::Report;
use crate::report::tests::{flight, stored};
use crate::report::{Frame, Pace, PathReport, Sample};
use crate::routes::STANDARD;

const FRAMES: usize = 8;
const ROUNDS: usize = 3;
const TRIALS: u64 = 100;

/// A quick run. `cost` gives, for each path, what its CPU and GPU work are multiplied by.
fn run(seed: u64, cost: impl Fn(usize) -> [f64; 2]) -> Report {
    let (mut rng, mut report) = (Rng::with_seed(seed), stored());
    let frame = Frame { rounds: Vec::new(), ..report.paths[0].frames[0].clone() };
    let path =
        |name: &str| PathReport { name: name.into(), frames: vec![frame.clone(); FRAMES], ..report.paths[0].clone() };
    report.paths = STANDARD.map(path).into();

    let mut slowness = 0.85 + 0.3 * rng.f64();
    for _ in 0..ROUNDS {
        for (index, frame) in report.paths.iter_mut().flat_map(|path| &mut path.frames).enumerate() {
            slowness *= 0.98 + 0.04 * rng.f64();
            // Now and then, something else takes the core.
            let mut timed =
                |ms: f64| ms * slowness * (0.95 + 0.1 * rng.f64()) * if rng.u8(..30) == 0 { 2.0 } else { 1.0 };
            let [cpu, gpu] = cost(index / FRAMES);
            let (select_ms, submit_ms) = (timed(2.0 * cpu), timed((40.0 + 10.0 * (index % 7) as f64) * gpu));
            let yardstick = Pace { cpu_ms: timed(3.0), gpu_ms: timed(9.0) };
            let (frame_ms, [objects_ms, prepare_ms, encode_ms]) = (select_ms + submit_ms, [0.0; 3]);
            let gpu_ms = None;
            frame.rounds.push(Sample {
                frame_ms,
                select_ms,
                objects_ms,
                prepare_ms,
                encode_ms,
                submit_ms,
                gpu_ms,
                yardstick,
            });
        }
    }
    report
}

fn usual(seed: u64) -> Report {
    run(seed, |_| [1.0; 2])
}

fn trials(cost: impl Fn(usize) -> [f64; 2]) -> impl Iterator<Item = Comparison> {
    (0..TRIALS).map(move |seed| Comparison::new(&usual(seed), &run(seed + TRIALS, &cost)).unwrap())
}

#[test]
fn drift_and_noise_raise_no_alarm() {
    let drifted = trials(|_| [1.0; 2]).filter(|it| it.drift.unwrap().gpu_ms > 1.15).count();
    assert!(drifted > 10, "the machine must sometimes slow down by more than a regression does");
    trials(|_| [1.0; 2]).for_each(|it| assert!(it.regressions().is_empty(), "{it}"));
}

#[test]
fn fifteen_percent_is_found_either_way() {
    trials(|_| [1.15; 2]).for_each(|it| assert!(it.regressions().contains(&"frame time".into()), "{it}"));
    trials(|_| [1.0 / 1.15; 2]).for_each(|it| assert_eq!(it.conclusion().0, Verdict::Better, "{it}"));
}

#[test]
fn a_slowdown_that_the_whole_would_hide_is_named() {
    let only_high = |path| [1.0, if STANDARD[path] == "high" { 1.3 } else { 0.95 }];
    trials(only_high).for_each(|it| assert_eq!(it.regressions(), ["frame time, high"], "{it}"));
    trials(|_| [1.5, 1.0]).for_each(|it| assert_eq!(it.regressions(), ["CPU time"], "{it}"));
}

#[test]
fn a_run_too_noisy_to_judge_says_so() {
    let mut noisy = usual(1);
    for (index, frame) in noisy.paths.iter_mut().flat_map(|path| &mut path.frames).enumerate() {
        frame.rounds[index / 4 % ROUNDS].frame_ms *= 3.0;
    }
    assert_eq!(Comparison::new(&usual(2), &noisy).unwrap().conclusion().0, Verdict::Unsure);
}

#[test]
fn another_driver_is_named_and_its_slowness_is_not_taken_for_drift() {
    let (old, mut new) = (usual(1), usual(1));
    for sample in new.paths.iter_mut().flat_map(|path| &mut path.frames).flat_map(|frame| &mut frame.rounds) {
        (sample.frame_ms, sample.yardstick.gpu_ms) = (sample.frame_ms * 1.4, sample.yardstick.gpu_ms * 1.4);
    }
    assert!(Comparison::new(&old, &new).unwrap().regressions().is_empty());
    (new.conditions.driver, new.conditions.input_hash) = ("newer".into(), "0".into());
    let comparison = Comparison::new(&old, &new).unwrap();
    assert_eq!(comparison.differences.iter().map(|[name, ..]| name).collect::<Vec<_>>(), ["Driver", "Input hash"]);
    assert!(comparison.regressions().contains(&"frame time".into()));
}

#[test]
fn a_higher_measured_error_is_a_regression() {
    let regressions = |change: fn(&mut Report)| {
        let mut new = stored();
        change(&mut new);
        Comparison::new(&stored(), &new).unwrap().regressions()
    };
    assert_eq!(regressions(|it| it.accuracy[0].worst_px += 0.3), ["worst error"]);
    assert_eq!(regressions(|it| it.accuracy[3].p999_px += 2.0), ["99.9% error at --pixel-error 16"]);
    assert_eq!(regressions(|it| it.conditions.pixel_error = 8.0), ["99.9% error", "worst error"]);
    assert!(regressions(|it| it.accuracy[0].worst_px += 0.01).is_empty());
    assert!(regressions(|it| it.accuracy[0].worst_px /= 2.0).is_empty());
}

#[test]
fn counters_are_compared_frame_by_frame() {
    let mut new = stored();
    new.paths[0].frames[0].counters.triangles += 1;
    new.paths[0].frames[1].counters.triangles -= 1;
    let comparison = Comparison::new(&stored(), &new).unwrap();
    let rows: Vec<_> = comparison.counters.iter().map(|row| [&row.what, &row.change]).collect();
    assert_eq!(rows, [["terrain triangles, in all", "in 2 frames"]]);
    assert!(comparison.regressions().is_empty());
}

#[test]
fn runs_of_other_frames_are_not_compared() {
    let said = Comparison::new(&usual(1), &stored()).unwrap_err().to_string();
    assert!(said.contains("40 frames (on foot, low,") && said.contains("2 frames (own path)"), "{said}");
}

/// The live flights of a quick run. `times` changes each frame's times, which are the calling thread's and the GPU's.
fn flown(seed: u64, times: impl Fn(usize, [f64; 2]) -> [f64; 2]) -> Report {
    let mut rng = Rng::with_seed(seed);
    let slowness = 0.95 + 0.1 * rng.f64();
    let mut timed = |ms: f64| ms * slowness * (0.8 + 0.4 * rng.f64()) + if rng.u8(..200) == 0 { 6.0 } else { 0.0 };
    let live = ["walk", "low", "high", "dusk"]
        .map(|name| flight(name, 90, |index| times(index, [timed(0.4), timed(3.0 + (index / 30) as f64)])));
    Report { live: live.into(), ..stored() }
}

fn live_regressions(times: impl Fn(usize, [f64; 2]) -> [f64; 2]) -> impl Iterator<Item = Vec<String>> {
    let compare = move |seed| Comparison::new(&flown(seed, |_, same| same), &flown(seed + TRIALS, &times));
    (0..30).map(move |seed| compare(seed).unwrap().regressions())
}

#[test]
fn live_noise_raises_no_alarm_and_each_kind_of_slowdown_does() {
    live_regressions(|_, same| same).for_each(|found| assert_eq!(found, [""; 0]));
    live_regressions(|_, [cpu, gpu]| [cpu, gpu * 1.4]).for_each(|found| assert_eq!(found, ["live frame time"]));
    let has = |found: &[String], what: &str| assert!(found.iter().any(|it| it == what), "{found:?} lacks {what}");
    live_regressions(|_, [cpu, gpu]| [cpu * 1.5, gpu]).for_each(|found| has(&found, "live calling thread"));
    live_regressions(|_, [cpu, gpu]| [cpu * 2.5, gpu]).for_each(|found| has(&found, "live CPU time, all threads"));
    for found in live_regressions(|index, [cpu, gpu]| [if index % 9 == 4 { 8.0 } else { cpu }, gpu]) {
        ["live hitches", "live calling thread, at worst"].into_iter().for_each(|what| has(&found, what));
    }
}

#[test]
fn a_longer_live_flight_is_compared_as_far_as_the_shorter_goes() {
    let times = |index| [if index > 100 && index % 5 == 0 { 20.0 } else { 0.5 }, 2.0];
    let [short, long] = [90, 600].map(|count| Report { live: vec![flight("walk", count, times)], ..stored() });
    let comparison = Comparison::new(&short, &long).unwrap();
    let live = comparison.findings.iter().filter(|it| it.what.starts_with("live"));
    assert_eq!(live.map(|it| it.verdict).collect::<Vec<_>>(), [Verdict::Same; 5], "{comparison}");
}

#[test]
fn version_1_is_a_baseline_for_all_but_the_live_flights() {
    let mut new = flown(1, |_, same| same);
    new.accuracy[0].worst_px += 0.3;
    let comparison = Comparison::new(&stored(), &new).unwrap();
    assert_eq!(comparison.regressions(), ["worst error"]);
    assert!(comparison.to_string().contains("Live flights are not compared"));
}
