//! The stored format, and the page.

use serde_json::{Value, json};

use super::{LiveFlight, LiveFrame, LiveSummary};
use crate::{Comparison, Report};

const VERSION_1: &str = include_str!("version-1.json");

/// A real report of one path, whose adapter had timestamps.
pub fn stored() -> Report {
    Report::parse(VERSION_1.as_bytes()).unwrap()
}

/// `count` frames at 60 Hz. `times` gives the calling thread's and the GPU's milliseconds for each.
pub fn flight(name: &str, count: usize, mut times: impl FnMut(usize) -> [f64; 2]) -> LiveFlight {
    let frame = |index: usize| {
        let [cpu_ms, gpu_ms] = times(index);
        LiveFrame { seconds: index as f64 / 60.0, cpu_ms, gpu_ms, all_threads_ms: 2.0 * cpu_ms, pending: index < 6 }
    };
    LiveFlight { name: name.into(), frames: (0..count).map(frame).collect() }
}

#[test]
fn version_1_is_read_and_written_without_loss() {
    let [written, original] = [&stored().to_json(), VERSION_1].map(|text| serde_json::from_str::<Value>(text).unwrap());
    assert_eq!(written, original);
}

#[test]
fn it_is_read_as_windows_saves_it() {
    let text = format!("\u{feff}{}", stored().to_json().replace('\n', "\r\n"));
    for bytes in [text.clone().into_bytes(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        assert_eq!(Report::parse(&bytes).unwrap().to_json(), stored().to_json());
    }
}

#[test]
fn a_report_is_known_to_be_cut_off_wherever_the_cut_falls() {
    for end in VERSION_1.len() / 2..VERSION_1.len() / 2 + 300 {
        let said = Report::parse(&VERSION_1.as_bytes()[..end]).unwrap_err();
        assert!(said.contains("cut off"), "at {end}: {said}");
    }
}

#[test]
fn what_is_wrong_with_a_file_is_named() {
    let with = |pointer: &str, value: Value| {
        let mut report: Value = serde_json::from_str(VERSION_1).unwrap();
        *report.pointer_mut(pointer).unwrap() = value;
        report.to_string()
    };
    for (text, fault) in [
        (r#"{"format": "escarp-bench", "version": 3}"#.into(), "of version 3, and this Escarp reads up to 2: update"),
        (" \n".into(), "empty"),
        (r#"{"version": 1, "poses": []}"#.into(), "not a report"),
        (stored().to_html(None), "not a report"),
        (with("/load_ms", json!("long")), "damaged: invalid type"),
        (with("/paths", json!([])), "frames are missing"),
        (with("/paths/0/frames", json!([])), "frames are missing"),
        (with("/paths/0/frames/1/rounds", json!([])), "the same rounds"),
        (with("/paths/0/frames/0/rounds/1/yardstick/gpu_ms", json!(0)), "times that cannot be"),
        (with("/paths/0/frames/0/rounds/1/frame_ms", json!(-1)), "times that cannot be"),
    ] {
        let said = Report::parse(text.as_bytes()).unwrap_err();
        assert!(said.contains(fault), "{said}, and not {fault}");
    }
}

#[test]
fn names_stay_text_in_the_page_and_on_the_terminal() {
    const NAME: &str = "\"></title><script>alert(1)</script>&\u{1b}[2J";
    let mut report = stored();
    let conditions = &mut report.conditions;
    for text in [&mut conditions.input, &mut conditions.adapter, &mut conditions.driver, &mut report.paths[0].name] {
        *text = NAME.into();
    }
    report.assumptions.push(NAME.into());
    report.live.push(flight(NAME, 60, |_| [1.0; 2]));
    let baseline = Report { conditions: stored().conditions, ..report.clone() };
    let comparison = Comparison::new(&baseline, &report).unwrap();
    let page = report.to_html(Some(&comparison));
    assert!(page.contains("&lt;script&gt;alert(1)&lt;/script&gt;&amp;") && !page.contains("<script"));
    assert!(!format!("{report}{comparison}").contains('\u{1b}'));
}

#[test]
fn missing_timestamps_read_unavailable() {
    let mut report = stored();
    let says_so = |report: &Report| [report.to_html(None), report.to_string()].map(|it| it.contains("unavailable"));
    assert_eq!(says_so(&report), [false; 2]);
    report.paths[0].passes = None;
    assert_eq!(says_so(&report), [true; 2]);
}

#[test]
fn live_flights_make_version_2_and_are_checked() {
    let report = Report { live: vec![flight("walk", 3, |_| [0.5, 2.0])], ..stored() };
    let written: Value = serde_json::from_str(&report.to_json()).unwrap();
    assert_eq!((&written["version"], &written["live"][0]["frames"][2]["gpu_ms"]), (&json!(2), &json!(2.0)));
    assert_eq!(Report::parse(report.to_json().as_bytes()).unwrap().to_json(), report.to_json());
    for (pointer, value, fault) in [
        ("/live/0/frames", json!([]), "frames are missing"),
        ("/live/0/frames/1/cpu_ms", json!(-1), "times that cannot be"),
        ("/live/0/frames/1/seconds", json!(9), "times that cannot be"),
    ] {
        let mut damaged = written.clone();
        *damaged.pointer_mut(pointer).unwrap() = value;
        assert!(Report::parse(damaged.to_string().as_bytes()).unwrap_err().contains(fault), "{pointer}");
    }
}

#[test]
fn the_slower_of_cpu_and_gpu_sets_the_rate() {
    for (times, rate, limit) in [([0.5, 4.0], 250.0, "GPU"), ([10.0, 4.0], 100.0, "CPU")] {
        let report = Report { live: vec![flight("walk", 60, |_| times)], ..stored() };
        let summary = LiveSummary::of(&report.live);
        assert_eq!((summary.frames_a_second, summary.limit, summary.pending_percent), (rate, limit, 10.0));
        let lead = format!("{rate} frames a second, and the {limit} is the limit");
        assert!(report.to_string().lines().nth(1).unwrap().starts_with(&lead), "{report}");
    }
}

#[test]
fn a_hitch_is_a_stumble_and_not_a_heavier_view() {
    let times = |index| match index {
        10 => [7.0, 30.0],
        20 => [0.5, 70.0],
        30 => [3.0, 30.0],
        40 => [0.5, 45.0],
        60.. => [9.0, 90.0],
        _ => [0.5, 30.0],
    };
    let hitches: Vec<_> = flight("walk", 90, times).hitches().map(|frame| (frame.seconds * 60.0).round()).collect();
    assert_eq!(hitches, [10.0, 20.0]);
}

/// The text of each `tag` after `mark`.
fn after<'a>(page: &'a str, mark: &str, tag: &str) -> impl Iterator<Item = &'a str> {
    let cells: Vec<_> = page.split_once(mark).unwrap().1.split(tag).skip(1).collect();
    cells.into_iter().map(|cell| cell.split('<').next().unwrap())
}

#[test]
fn the_headline_has_the_worst_frame_of_its_table() {
    // A stray time in one round of each path reaches no row, so it must not reach the headline.
    let mut report = stored();
    report.paths =
        ["a", "b", "c"].map(|name| super::PathReport { name: name.into(), ..report.paths[0].clone() }).into();
    for (index, path) in report.paths.iter_mut().enumerate() {
        for frame in &mut path.frames {
            frame.rounds = vec![super::Sample { frame_ms: 20.0 + index as f64, ..frame.rounds[0] }; 3];
        }
        path.frames[0].rounds[index].frame_ms = 90.0;
    }
    let page = report.to_html(None);
    assert_eq!(after(&page, "Worst frame</span>", "<b>").next(), Some("22.0 ms"));
    assert_eq!(["<th>c</th>", "<th>all</th>"].map(|row| after(&page, row, "<td>").nth(3).unwrap()), ["22.0"; 2]);
    assert!(page.contains(": 22.0 ms, of which"));

    report.live =
        vec![flight("walk", 9, |index| [index as f64, 1.0]), flight("fly", 9, |index| [1.0, index as f64 * 2.0])];
    let page = report.to_html(None);
    assert_eq!(after(&page, "Worst frame</span>", "<b>").next(), Some("16.0 ms"));
    assert_eq!(
        ["<th>walk</th>", "<th>fly</th>"].map(|row| after(&page, row, "<td>").nth(2).unwrap()),
        ["8.00", "16.0"]
    );
}
