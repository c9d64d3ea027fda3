//! The stored format, and the page.

use serde_json::{Value, json};

use crate::{Comparison, Report};

const VERSION_1: &str = include_str!("version-1.json");

/// A real report of one path, whose adapter had timestamps.
pub fn stored() -> Report {
    Report::parse(VERSION_1.as_bytes()).unwrap()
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
        (r#"{"format": "escarp-bench", "version": 2}"#.into(), "of version 2, and this Escarp reads version 1: update"),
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
