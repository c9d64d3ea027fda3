//! Figures as text, and the summary for a terminal.

use std::fmt::{Display, Formatter, Result};

use super::{Figure, Gain, Report};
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

impl Display for Report {
    fn fmt(&self, f: &mut Formatter) -> Result {
        self.caveats().try_for_each(|caveat| writeln!(f, "{}", printable(caveat)))?;
        writeln!(f, "{} on {}", printable(&self.conditions.input), printable(&self.conditions.adapter))?;
        writeln!(f, "{:<12}{:>24}{:>24}{:>24}{:>14}", "ms (range)", "median", "99th percentile", "worst", "GPU, mean")?;
        for path in &self.paths {
            let [median, p99, worst] =
                path.summary.figures().map(|it| format!("{} ({})", significant(it.ms), it.range()));
            let gpu = path.passes.as_ref().map(|passes| significant(passes.iter().map(|pass| pass.ms).sum()));
            let (name, gpu) = (printable(&path.name), gpu.as_deref().unwrap_or(UNAVAILABLE));
            writeln!(f, "{name:<12}{median:>24}{p99:>24}{worst:>24}{gpu:>14}")?;
        }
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
