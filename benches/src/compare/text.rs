//! A comparison in words.

use std::fmt::{Display, Formatter, Result};

use super::{Comparison, Finding, Verdict};
use crate::report::printable;

impl Verdict {
    pub(crate) fn word(self) -> &'static str {
        match self {
            Self::Same => "within limits",
            Self::Better => "better",
            Self::Worse => "WORSE",
            Self::Unsure => "too noisy to tell",
            Self::Differs => "differs",
        }
    }
}

impl Comparison {
    pub(crate) fn rows(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().chain(&self.counters)
    }

    /// What the reader must know to trust the rows.
    pub(crate) fn remarks(&self) -> Vec<String> {
        let differs = |[name, old, new]: &[String; 3]| format!("{name} differs: it was {old}, and is {new}.");
        let drift = match self.drift.map(|drift| [drift.gpu_ms, drift.cpu_ms].map(|ratio| (ratio - 1.0) * 100.0)) {
            Some([gpu, cpu]) => format!(
                "The machine's own times moved {gpu:+.1}% for drawing and {cpu:+.1}% for computing. \
                 Changes are net of that."
            ),
            None => "The machines or builds differ, so changes are not corrected for drift.".into(),
        };
        let counters = self.counters.is_empty().then(|| "Every counter is the same in every frame.".into());
        let live = (!self.has_live).then(|| "Live flights are not compared: one run has none, or too little.".into());
        self.differences.iter().map(differs).chain([drift]).chain(live).chain(counters).collect()
    }

    /// Of all the rows together.
    pub(crate) fn conclusion(&self) -> (Verdict, &'static str) {
        let any = |verdict| self.findings.iter().any(|finding| finding.verdict == verdict);
        match self.findings[0].verdict {
            _ if any(Verdict::Worse) => (Verdict::Worse, "There is a regression."),
            Verdict::Unsure => (Verdict::Unsure, "The noise could hide a regression: try more --rounds."),
            Verdict::Better => (Verdict::Better, "Frames are faster, and there is no regression."),
            _ => (Verdict::Same, "There is no regression."),
        }
    }
}

impl Display for Comparison {
    fn fmt(&self, f: &mut Formatter) -> Result {
        self.remarks().iter().try_for_each(|remark| writeln!(f, "{}", printable(remark)))?;
        writeln!(f, "{:<34}{:>14}{:>14}{:>18}", "", "old", "new", "change")?;
        for Finding { what, old, new, change, verdict } in self.rows() {
            writeln!(f, "{:<34}{old:>14}{new:>14}{change:>18}  {}", printable(what), verdict.word())?;
        }
        writeln!(f, "{}", self.conclusion().1)
    }
}
