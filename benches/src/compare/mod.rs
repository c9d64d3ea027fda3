//! Tells change from noise between two runs.

mod live;
#[cfg(test)]
mod tests;
mod text;
mod timing;

use crate::report::{Accuracy, Counters, Pace, grouped, printable, significant};
use crate::{Error, Report};

/// A measured error has changed once it moves by this share of itself, and by this many pixels. One driver repeats it
/// exactly, and the slack is for another that rounds differently.
const ERROR_SLACK: (f64, f64) = (0.05, 0.02);

/// How a newer run differs from an older. It displays as a table for a terminal.
#[derive(Clone, Debug)]
pub struct Comparison {
    /// Each condition that differs, with what it was and what it is.
    pub(crate) differences: Vec<[String; 3]>,
    /// The yardstick's newer times over its older. `None` on different machines, whose times are not corrected.
    pub(crate) drift: Option<Pace>,
    /// Whether the runs had enough live flight in common to compare.
    pub(crate) has_live: bool,
    pub(crate) findings: Vec<Finding>,
    /// Only those that differ.
    pub(crate) counters: Vec<Finding>,
}

/// One row of a comparison.
#[derive(Clone, Debug)]
pub(crate) struct Finding {
    pub what: String,
    pub old: String,
    pub new: String,
    pub change: String,
    pub verdict: Verdict,
}

impl Finding {
    /// `change` and `noise` are logarithms of ratios. No change of less than the share `least` counts.
    fn of_times(what: String, times: [f64; 2], change: f64, noise: f64, least: f64) -> Self {
        let least = least.ln_1p();
        let verdict = match change {
            _ if change > noise.max(least) => Verdict::Worse,
            _ if -change > noise.max(least) => Verdict::Better,
            _ if change + noise > 2.0 * least => Verdict::Unsure,
            _ => Verdict::Same,
        };
        let [old, new] = times.map(|ms| format!("{} ms", significant(ms)));
        Self { what, old, new, change: format!("{:+.1}% ± {:.1}", change.exp_m1() * 100.0, noise * 100.0), verdict }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Verdict {
    Same,
    Better,
    Worse,
    /// The noise could hide a regression.
    Unsure,
    /// Neither good nor bad in itself.
    Differs,
}

impl Comparison {
    /// Pairs each frame of `new` with the same frame of `old`. It is an error unless they flew the same frames.
    pub fn new(old: &Report, new: &Report) -> Result<Self, Error> {
        check_pairing(&old.itinerary(), &new.itinerary())?;
        let pairs = old.conditions.all().zip(new.conditions.all()).filter(|(was, is)| was != is);
        let (drift, mut findings) = timing::compare(old, new);
        let live = live::compare(&old.live, &new.live, drift);
        let has_live = !live.is_empty();
        findings.extend(live.into_iter().chain(errors(old, new)));
        let differences = pairs.map(|((name, was), (_, is))| [name.into(), was, is]).collect();
        Ok(Self { differences, drift, has_live, findings, counters: counters(old, new) })
    }

    /// What got slower, or less accurate.
    pub fn regressions(&self) -> Vec<String> {
        let worse = self.findings.iter().filter(|finding| finding.verdict == Verdict::Worse);
        worse.map(|finding| printable(&finding.what)).collect()
    }
}

/// Each is a list of paths, by name and number of frames.
pub fn check_pairing(old: &[(&str, usize)], new: &[(&str, usize)]) -> Result<(), Error> {
    let describe = |paths: &[(&str, usize)]| {
        let names: Vec<_> = paths.iter().map(|&(name, _)| name).collect();
        format!("{} frames ({})", paths.iter().map(|(_, frames)| frames).sum::<usize>(), printable(&names.join(", ")))
    };
    if old == new { Ok(()) } else { Err(Error::Unpaired { old: describe(old), new: describe(new) }) }
}

/// As each was flown, and then at any other setting that both measured and that has changed.
fn errors(old: &Report, new: &Report) -> Vec<Finding> {
    let flown = [old, new].map(|report| report.conditions.pixel_error);
    let at = |[was, is]: [f32; 2], place: String| {
        let rows = |(was, is): (&Accuracy, &Accuracy)| {
            let figures = [("99.9% error", was.p999_px, is.p999_px), ("worst error", was.worst_px, is.worst_px)];
            figures.map(|(name, was, is)| error(format!("{name}{place}"), was, is))
        };
        old.accuracy_at(was).zip(new.accuracy_at(is)).map(rows).into_iter().flatten()
    };
    let settings = new.accuracy.iter().map(|point| point.setting).filter(|&setting| [setting; 2] != flown);
    let others = settings.flat_map(|setting| at([setting; 2], format!(" at --pixel-error {setting}")));
    at(flown, String::new()).chain(others.filter(|finding| finding.verdict != Verdict::Same)).collect()
}

fn error(what: String, old: f64, new: f64) -> Finding {
    let verdict = match new - old {
        rise if rise.abs() <= (old * ERROR_SLACK.0).max(ERROR_SLACK.1) => Verdict::Same,
        0.0.. => Verdict::Worse,
        _ => Verdict::Better,
    };
    let change = format!("{:+.2} px", new - old).replace("-0.00", "+0.00");
    Finding { what, old: format!("{old:.2} px"), new: format!("{new:.2} px"), change, verdict }
}

fn counters(old: &Report, new: &Report) -> Vec<Finding> {
    let finding = |(name, of): (&str, fn(&Counters) -> u64)| {
        let [was, is] = [old, new].map(|report| report.frames().map(|it| of(&it.counters)).collect::<Vec<_>>());
        let differing = was.iter().zip(&is).filter(|(was, is)| was != is).count();
        let [old, new] = [was, is].map(|counts| grouped(counts.into_iter().fold(0, u64::saturating_add)));
        let what = format!("{}, in all", name.to_lowercase());
        let change = format!("in {differing} frame{}", if differing == 1 { "" } else { "s" });
        (differing > 0).then_some(Finding { what, old, new, change, verdict: Verdict::Differs })
    };
    Counters::ALL.into_iter().filter_map(finding).collect()
}
