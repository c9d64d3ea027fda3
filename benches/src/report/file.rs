//! Reads and writes `report.json`.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{LiveFlight, LiveFrame, Report, Sample, printable};
use crate::Error;

const FORMAT: &str = "escarp-bench";
/// Version 2 adds the live flights.
const VERSION: u64 = 2;
/// No run writes more, so a larger file was given by mistake.
const MOST_BYTES: u64 = 1 << 30;

#[derive(Serialize)]
struct Stored<'a> {
    format: &'static str,
    version: u64,
    #[serde(flatten)]
    report: &'a Report,
}

/// All that every version has.
#[derive(Deserialize)]
struct Label {
    format: String,
    version: u64,
}

impl Report {
    /// Reads and checks a file that [`Self::to_json`] wrote.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let (path, mut bytes) = (path.as_ref(), Vec::new());
        let report = match File::open(path).and_then(|file| file.take(MOST_BYTES).read_to_end(&mut bytes)) {
            Ok(_) => Self::parse(&bytes),
            Err(_) if path.is_dir() => Err("it is a folder: give the report.json in it".into()),
            Err(cause) => Err(cause.to_string()),
        };
        report.map_err(|fault| Error::Report { path: path.into(), fault: printable(&fault) })
    }

    /// The whole report but its pictures.
    pub fn to_json(&self) -> String {
        let version = if self.live.is_empty() { 1 } else { VERSION };
        let stored = Stored { format: FORMAT, version, report: self };
        serde_json::to_string_pretty(&stored).expect("a report has only text and numbers") + "\n"
    }

    pub(crate) fn parse(bytes: &[u8]) -> Result<Self, String> {
        let text = encoding_rs::UTF_8.decode(bytes).0;
        let damaged = |cause: &dyn std::fmt::Display| format!("the report is damaged: {cause}");
        let claims_to_be_one = text.trim_start().starts_with('{') && text.contains(&format!("\"{FORMAT}\""));
        let version = match serde_json::from_str(&text) {
            Ok(Label { format, version }) if format == FORMAT => version,
            Err(_) if text.trim().is_empty() => return Err("the file is empty".into()),
            // A cut in the middle of a number reads as a bad number, not as the end of the file.
            Err(cause) if claims_to_be_one && (cause.is_eof() || !text.trim_end().ends_with('}')) => {
                return Err("the report is cut off".into());
            }
            Err(cause) if claims_to_be_one => return Err(damaged(&cause)),
            _ => return Err("it is not a report.json from `escarp bench`".into()),
        };
        if !(1..=VERSION).contains(&version) {
            let advice = if version > VERSION { ": update Escarp" } else { "" };
            return Err(format!("the report is of version {version}, and this Escarp reads up to {VERSION}{advice}"));
        }
        let report: Self = serde_json::from_str(&text).map_err(|cause| damaged(&cause))?;
        report.fault().map(|cause| damaged(&cause)).map_or(Ok(report), Err)
    }

    /// Whatever would make nonsense of a comparison.
    fn fault(&self) -> Option<&'static str> {
        let rounds = self.frames().next().map_or(0, |frame| frame.rounds.len());
        let is_time = |it: &Sample| {
            let times = [it.frame_ms, it.cpu_ms(), it.yardstick.cpu_ms, it.yardstick.gpu_ms];
            times.iter().all(|ms| (1e-9..1e9).contains(ms)) && it.cpu_ms() <= it.frame_ms
        };
        let is_live_time = |it: &LiveFrame| {
            it.ms() > 0.0
                && [it.seconds, it.cpu_ms, it.gpu_ms, it.all_threads_ms].iter().all(|it| (0.0..1e9).contains(it))
        };
        let is_flight =
            |it: &LiveFlight| it.frames.iter().all(is_live_time) && it.frames.is_sorted_by_key(|it| it.seconds);
        if self.paths.is_empty()
            || self.live.iter().any(|flight| flight.frames.is_empty())
            || self.paths.iter().any(|path| path.worst_frame >= path.frames.len())
        {
            Some("frames are missing")
        } else if rounds < 2 || self.frames().any(|frame| frame.rounds.len() != rounds) {
            Some("every frame must have the same rounds, and at least two")
        } else if !self.frames().flat_map(|frame| &frame.rounds).all(is_time) || !self.live.iter().all(is_flight) {
            Some("a frame has times that cannot be")
        } else {
            None
        }
    }
}
