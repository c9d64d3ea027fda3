//! What cost depends on. All but streaming vary one thing, and draw a few still views.

mod ablation;
mod accuracy;
mod scaling;
mod streaming;

pub use ablation::ablation;
pub use accuracy::accuracy;
use escarp::{Gpu, View};
pub use scaling::{resolutions, world_sizes};
pub use streaming::streaming;

use crate::laps::Lap;
use crate::report::{Cost, Pace, Sample};
use crate::stage::{Drawn, Stage};
use crate::statistics::{geometric_mean, mean, quantile};
use crate::yardstick::Yardstick;
use crate::{Error, Plan};

/// The views that studies share, and the means to time them.
pub struct Stills<'a> {
    plan: &'a Plan,
    instruments: (&'a Gpu, &'a Yardstick),
    /// The machine's during the flights. Times are corrected to it, so that drift does not bend a curve.
    pace: Pace,
    views: Vec<View>,
}

impl<'a> Stills<'a> {
    /// From the first three routes, which of the standard ones are on foot, low and high.
    pub fn along(laps: &[Lap], plan: &'a Plan, instruments: (&'a Gpu, &'a Yardstick), pace: Pace) -> Self {
        let all: Vec<_> = laps.iter().take(3).flat_map(|lap| &lap.views).collect();
        let count = plan.pick(3, 6).min(all.len());
        let views = (0..count).map(|index| *all[(2 * index + 1) * all.len() / (2 * count)]).collect();
        Self { plan, instruments, pace, views }
    }

    /// Draws each of `views` once a round, of which the first only warms up.
    fn cost(&self, stage: &mut Stage, views: &[View]) -> Result<Cost, Error> {
        let mut drawn = Vec::new();
        for view in views {
            stage.rehearse(view)?;
            drawn.push((1..self.plan.rounds).map(|_| stage.draw(view)).collect::<Result<_, _>>()?);
        }
        Ok(self.cost_of(&drawn, Pace::usual(drawn.iter().flatten().map(|it: &Drawn| &it.sample))))
    }

    /// Of frames by view and then by round, which were drawn while the machine had the pace `then`.
    fn cost_of(&self, drawn: &[Vec<Drawn>], then: Pace) -> Cost {
        let time = |share, of: fn(&Sample, Pace, Pace) -> f64| {
            let corrected = |drawn: &Drawn| of(&drawn.sample, then, self.pace);
            geometric_mean(drawn.iter().map(|rounds| quantile(rounds.iter().map(corrected), share)))
        };
        let count = |of: fn(&Drawn) -> u64| mean(drawn.iter().map(|rounds| of(&rounds[0]) as f64)).round() as u64;
        Cost {
            frame_ms: time(0.5, Sample::corrected_ms),
            range_ms: [0.0, 1.0].map(|share| time(share, Sample::corrected_ms)),
            cpu_ms: time(0.5, Sample::corrected_cpu_ms),
            triangles: count(|it| it.counters.triangles),
            draw_calls: count(|it| it.counters.draw_calls),
            frustum_tests: count(|it| it.counters.frustum_tests),
            objects: count(|it| it.counters.objects),
        }
    }
}
