//! Figures as text, and the summary for a terminal.

use std::fmt::{Display, Formatter, Result};

use super::{Figure, Gain, LiveFlight, LiveSummary, Report, SettledRow};
use crate::statistics::mean;

/// What stands in for a time that the adapter has no timestamps for.
pub const UNAVAILABLE: &str = "unavailable";

/// To about three figures.
pub fn significant(value: f64) -> String {
    let decimals = [100.0, 10.0, 0.1].iter().filter(|&&least| value.abs() < least).count();
    if value == 0.0 { "0".into() } else { format!("{value:.decimals$}") }
}

/// With commas between the thousands.
pub fn grouped(count: u64) -> String {
    if count < 1000 { count.to_string() } else { format!("{},{:03}", grouped(count / 1000), count % 1000) }
}

/// Text from a file, which must not steer the terminal.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}

impl Figure {
    pub fn range(&self) -> String {
        format!("{}–{}", significant(self.least_ms), significant(self.most_ms))
    }
}

impl Display for Gain {
    fn fmt(&self, f: &mut Formatter) -> Result {
        write!(f, "{:.2}× ± {:.2}{}", self.ratio, self.noise, if self.is_noise() { ", within noise" } else { "" })
    }
}

impl LiveSummary {
    /// Of [`Self::cells`].
    pub const HEADINGS: [&str; 9] =
        ["Frames/s", "Limit", "Worst frame", "CPU median", "CPU 99%", "GPU median", "All threads", "Hitches", "Late"];

    pub fn cells(&self) -> [String; 9] {
        [
            significant(self.frames_a_second),
            self.limit.into(),
            significant(self.worst_frame_ms),
            significant(self.cpu_ms.median),
            significant(self.cpu_ms.p99),
            significant(self.gpu_ms.median),
            significant(self.all_threads_ms),
            self.hitches.to_string(),
            format!("{:.0}%", self.pending_percent),
        ]
    }
}

fn write_live(f: &mut Formatter, flights: &[LiveFlight]) -> Result {
    let all = LiveSummary::of(flights);
    let [rate, worst] = [all.frames_a_second, all.worst_frame_ms].map(significant);
    writeln!(f, "{rate} frames a second, and the {} is the limit. The worst frame took {worst} ms.", all.limit)?;
    let mut write_row = |name: &str, cells: [String; 9]| {
        write!(f, "{:<12}", printable(name))?;
        let widths = LiveSummary::HEADINGS.map(|heading| heading.len() + 2);
        cells.iter().zip(widths).try_for_each(|(cell, width)| write!(f, "{cell:>width$}"))?;
        writeln!(f)
    };
    write_row("Live, ms", LiveSummary::HEADINGS.map(Into::into))?;
    LiveSummary::rows(flights).try_for_each(|(name, summary)| write_row(name, summary.cells()))
}

fn write_settled(f: &mut Formatter, rows: &[SettledRow]) -> Result {
    writeln!(f, "{:<12}{:>24}{:>24}{:>24}{:>14}", "Settled, ms", "Median (range)", "99%", "Worst", "GPU mean")?;
    for row in rows {
        let [median, p99, worst] = row.summary.figures().map(|it| format!("{} ({})", significant(it.ms), it.range()));
        let gpu = row.gpu_ms.map_or(UNAVAILABLE.into(), significant);
        writeln!(f, "{:<12}{median:>24}{p99:>24}{worst:>24}{gpu:>14}", printable(row.name))?;
    }
    Ok(())
}

impl Display for Report {
    fn fmt(&self, f: &mut Formatter) -> Result {
        writeln!(f, "{} on {}", printable(&self.conditions.input), printable(&self.conditions.adapter))?;
        if !self.live.is_empty() {
            write_live(f, &self.live)?;
        }
        write_settled(f, &self.settled_rows())?;
        self.caveats().try_for_each(|caveat| writeln!(f, "{}", printable(caveat)))?;
        let triangles = mean(self.frames().map(|frame| frame.counters.triangles as f64));
        writeln!(f, "Terrain triangles in the average frame: {}", grouped(triangles as u64))?;
        if let Some(error) = self.accuracy_at(self.conditions.pixel_error) {
            let (high, worst) = (error.p999_px, error.worst_px);
            writeln!(f, "Measured error: {high:.2} px at the 99.9th percentile, and {worst:.2} px at worst")?;
        }
        if let Some(streaming) = &self.streaming {
            writeln!(f, "Streaming adds {} ms at the 99th percentile", significant(streaming.added_ms.p99))?;
        }
        for row in self.ablation.iter().flatten() {
            let said: Vec<_> = row.gain.iter().map(Gain::to_string).chain(row.note.clone()).collect();
            writeln!(f, "  {:<18}{}", printable(&row.optimisation), printable(&said.join(". ")))?;
        }
        Ok(())
    }
}
