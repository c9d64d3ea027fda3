//! The props of one rule, scattered plot by plot in the background, and planted and felled a few at a time.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use escarp_material::Surface;
use escarp_scene::ObjectId;
use escarp_tasks::{Budget, Job, Scheduler, Urgency};
use escarp_tiles::{Area, Pyramid};
use glam::DVec3;

use crate::Prop;
use crate::plots::{PlotId, Plots, Seedlings};
use crate::population::Props;

/// In plots: how far beyond the draw distance they are scattered, and how far they are kept.
const EARLY: f64 = 0.5;
const KEPT: f64 = 1.5;
/// In plots: how far an eye moves before they are looked over again.
const SURVEY_STEP: f64 = 1.0 / 8.0;
/// The most plots that are being scattered, or waiting to be planted.
const MOST_UNDER_WAY: usize = 4;
/// A live frame plants this many props, and fells as many, or else this share of those that are waiting.
const PROPS_A_FRAME: usize = 128;
const BACKLOG_A_FRAME: usize = 32;

#[derive(Clone, Debug)]
pub(crate) struct Grove {
    pub plots: Arc<Plots>,
    planted: BTreeMap<PlotId, Plot>,
    /// What has yet to be planted of the newest plots.
    unplanted: Vec<Seedlings>,
    /// The props of dropped plots that are still in the scene.
    unfelled: Vec<ObjectId>,
    schedule: Schedule,
}

#[derive(Clone, Debug)]
struct Plot {
    props: Vec<ObjectId>,
    /// The level of the heights that they stand on.
    seated_on: u32,
    /// The revision at which it was first found to be out of date.
    stale_since: Option<u64>,
}

/// What is being scattered, and what comes next.
#[derive(Debug, Default)]
struct Schedule {
    /// Where the eyes were when the plots were last looked over. They are infinite once the ground has changed.
    surveyed_from: Vec<DVec3>,
    /// The most urgent comes last.
    waiting: Vec<PlotId>,
    jobs: Vec<(PlotId, Job<Seedlings>)>,
}

/// A job has one owner, so a copy starts afresh.
impl Clone for Schedule {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// What a grove grows from in one frame.
pub(crate) struct Season<'a> {
    pub surface: &'a Surface,
    pub eyes: &'a [DVec3],
    pub scheduler: &'a Scheduler,
}

impl Grove {
    pub fn new(plots: Plots) -> Self {
        let (planted, unplanted, unfelled, schedule) = Default::default();
        Self { plots: plots.into(), planted, unplanted, unfelled, schedule }
    }

    /// Whether it has never been grown.
    pub fn is_new(&self) -> bool {
        self.planted.is_empty() && self.schedule.surveyed_from.is_empty() && self.schedule.jobs.is_empty()
    }

    /// Marks the plots whose ground has been edited since `revision`, or has loaded in more detail.
    pub fn notice(&mut self, pyramid: &Pyramid, revision: u64) {
        let edits: Vec<Area> = pyramid.edited_since(revision).collect();
        for (&id, plot) in &mut self.planted {
            if self.plots.is_stale(id, plot.seated_on, pyramid, &edits) {
                plot.stale_since.get_or_insert(revision);
            }
        }
        self.schedule.surveyed_from.fill(DVec3::INFINITY);
    }

    /// Scatters all that is wanted and whose ground has loaded, before it returns.
    pub fn grow_fully(&mut self, props: &mut Props, season: &Season) {
        self.schedule.jobs.clear();
        self.survey(season, if self.plots.is_cheap() { f64::INFINITY } else { self.plots.beyond(EARLY) });
        self.plant(props, usize::MAX);
        self.start_jobs(season, usize::MAX);
        // From the last, so that this thread meets the scheduler's in the middle.
        let grown: Vec<_> = self.schedule.jobs.drain(..).rev().filter_map(|(_, job)| job.wait()).collect();
        for seedlings in grown.into_iter().rev() {
            self.accept(seedlings, props, &season.surface.pyramid);
            self.plant(props, usize::MAX);
        }
        self.fell(props, usize::MAX);
    }

    /// Does one live frame's share of that.
    pub fn grow(&mut self, props: &mut Props, season: &Season, budget: Budget) {
        if self.is_survey_due(season.eyes) {
            self.survey(season, self.plots.beyond(EARLY));
        }
        let finished = self.schedule.jobs.iter().enumerate().find_map(|(index, (_, job))| Some((index, job.poll()?)));
        if let Some((index, seedlings)) = finished {
            drop(self.schedule.jobs.remove(index));
            self.accept(seedlings, props, &season.surface.pyramid);
        }
        if budget.has_time() {
            let share = |backlog: usize| PROPS_A_FRAME.max(backlog / BACKLOG_A_FRAME);
            self.plant(props, share(self.unplanted.iter().map(|seedlings| seedlings.props.len()).sum()));
            self.fell(props, share(self.unfelled.len()));
        }
        self.start_jobs(season, MOST_UNDER_WAY.saturating_sub(self.schedule.jobs.len() + self.unplanted.len()));
    }

    fn is_survey_due(&self, eyes: &[DVec3]) -> bool {
        let step = if self.plots.is_everywhere { f64::MAX } else { SURVEY_STEP * self.plots.size().min_element() };
        let before = &self.schedule.surveyed_from;
        before.len() != eyes.len() || before.iter().zip(eyes).any(|(before, eye)| before.distance(*eye) > step)
    }

    /// Drops the plots that are far from all eyes, and lists those to scatter, unless every eye is `highest` metres
    /// above them. The missing come first, and then those longest stale, so that a held brush starves none.
    fn survey(&mut self, &Season { surface, eyes, .. }: &Season, highest: f64) {
        let (plots, pyramid) = (&*self.plots, &*surface.pyramid);
        let is_far = |id: PlotId| !plots.is_everywhere && plots.distance(id, eyes) > plots.beyond(KEPT);
        self.unfelled.extend(self.planted.extract_if(.., |&id, _| is_far(id)).flat_map(|(_, plot)| plot.props));
        self.unplanted.retain(|seedlings| !is_far(seedlings.plot));
        self.schedule.jobs.retain(|&(id, _)| !is_far(id));

        let is_wanted = |&id: &PlotId| {
            self.planted.get(&id).is_none_or(|plot| plot.stale_since.is_some())
                && self.schedule.jobs.iter().all(|&(started, _)| started != id)
                && (plots.is_everywhere || !eyes.iter().all(|eye| plots.is_below(id, eye.y - highest, pyramid)))
                && plots.has_loaded(id, pyramid)
        };
        let wanted: BTreeSet<_> = eyes.iter().flat_map(|&eye| plots.around(eye, EARLY)).filter(is_wanted).collect();
        let mut waiting = Vec::from_iter(wanted);
        waiting.sort_by_cached_key(|&id| {
            (self.planted.get(&id).and_then(|plot| plot.stale_since), plots.distance(id, eyes).to_bits())
        });
        waiting.reverse();
        (self.schedule.waiting, self.schedule.surveyed_from) = (waiting, eyes.into());
    }

    fn start_jobs(&mut self, &Season { surface, scheduler, .. }: &Season, most: usize) {
        let Schedule { waiting, jobs, .. } = &mut self.schedule;
        let mut shared = None;
        for id in std::iter::from_fn(|| waiting.pop()).take(most) {
            let (plots, surface) =
                (self.plots.clone(), shared.get_or_insert_with(|| Arc::new(surface.clone())).clone());
            jobs.push((id, scheduler.spawn(Urgency::InView, move || plots.scatter(id, &surface))));
        }
    }

    /// A plot that replaces another is planted at once, so that nothing blinks.
    fn accept(&mut self, seedlings: Seedlings, props: &mut Props, pyramid: &Pyramid) {
        let Seedlings { plot: id, seated_on, revision, .. } = seedlings;
        let is_stale = self.plots.is_stale(id, seated_on, pyramid, &Vec::from_iter(pyramid.edited_since(revision)));
        if is_stale {
            self.schedule.surveyed_from.fill(DVec3::INFINITY);
        }
        let mut plot = Plot { props: Vec::new(), seated_on, stale_since: is_stale.then_some(revision) };
        self.unplanted.retain(|older| older.plot != id);
        match self.planted.remove(&id) {
            Some(old) => plot.props = replant(props, old.props, seedlings.props),
            None => self.unplanted.push(seedlings),
        }
        self.planted.insert(id, plot);
    }

    /// How many plots are still to be scattered or planted.
    pub fn pending(&self) -> usize {
        self.schedule.waiting.len() + self.schedule.jobs.len() + self.unplanted.len()
    }

    fn plant(&mut self, props: &mut Props, mut most: usize) {
        self.unplanted.retain_mut(|seedlings| {
            let Some(plot) = self.planted.get_mut(&seedlings.plot) else { return false };
            let count = most.min(seedlings.props.len());
            most -= count;
            plot.props.extend(seedlings.props.drain(..count).filter_map(|(prop, datum)| props.add(prop, datum).ok()));
            !seedlings.props.is_empty()
        });
    }

    fn fell(&mut self, props: &mut Props, most: usize) {
        self.unfelled.drain(self.unfelled.len().saturating_sub(most)..).for_each(|id| _ = props.remove(id));
    }
}

/// Leaves standing the `old` props that are among the `new`, which after a small edit is nearly all of them.
fn replant(props: &mut Props, old: Vec<ObjectId>, new: Vec<(Prop, f64)>) -> Vec<ObjectId> {
    let place = |prop: &Prop| (prop.position.x.to_bits(), prop.position.z.to_bits());
    let mut unplanted: HashMap<_, _> = new.iter().enumerate().map(|(index, (prop, _))| (place(prop), index)).collect();
    let mut standing = vec![None; new.len()];
    for id in old {
        let same = props.get(id).and_then(|it| unplanted.remove(&place(&it.0)).filter(|&index| new[index] == *it));
        match same {
            Some(index) => standing[index] = Some(id),
            None => _ = props.remove(id),
        }
    }
    new.into_iter().zip(standing).filter_map(|((prop, datum), id)| id.or_else(|| props.add(prop, datum).ok())).collect()
}
