//! The props of one rule, scattered plot by plot in the background, and planted and felled a few at a time.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use escarp_scene::ObjectId;
use escarp_tasks::{Budget, Job, Scheduler, Urgency};
use escarp_tiles::{ObjectKey, TileId};
use glam::{DVec3, Vec3Swizzles};

use crate::plots::{PlotId, Plots};
use crate::props::Props;
use crate::{Census, Prop, Rectangle, Seedling, overlap};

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
    unplanted: Vec<(PlotId, std::vec::IntoIter<Seedling>)>,
    /// The props of dropped plots that are still in the scene.
    unfelled: Vec<ObjectId>,
    schedule: Schedule,
}

#[derive(Clone, Debug)]
struct Plot {
    /// In the order of their keys.
    props: Vec<(ObjectKey, ObjectId)>,
    /// It is scattered afresh when any of these arrives.
    awaited: Vec<TileId>,
    /// The revision at which it was first found to be out of date.
    stale_since: Option<u64>,
}

/// What one plot is to hold.
#[derive(Debug)]
struct Crop {
    plot: PlotId,
    /// In the order of their keys.
    seedlings: Vec<Seedling>,
    /// What they were sown from.
    census: Census,
}

/// What is being scattered, and what comes next.
#[derive(Debug, Default)]
struct Schedule {
    /// Where the eyes were when the plots were last looked over. They are infinite once the ground has changed.
    surveyed_from: Vec<DVec3>,
    /// The most urgent comes last.
    waiting: Vec<PlotId>,
    jobs: Vec<(PlotId, Job<Crop>)>,
}

/// A job has one owner, so a copy starts afresh.
impl Clone for Schedule {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// What a grove grows from in one frame.
pub(crate) struct Season<'a> {
    pub census: &'a Census,
    pub eyes: &'a [DVec3],
    pub scheduler: &'a Scheduler,
}

impl Grove {
    pub fn new(plots: Arc<Plots>) -> Self {
        let (planted, unplanted, unfelled, schedule) = Default::default();
        Self { plots, planted, unplanted, unfelled, schedule }
    }

    /// Whether it has never been grown.
    pub fn is_new(&self) -> bool {
        self.planted.is_empty() && self.schedule.surveyed_from.is_empty() && self.schedule.jobs.is_empty()
    }

    /// Marks the plots that have changed since the census `before`, or whose ground has loaded in more detail.
    pub fn notice(&mut self, census: &Census, before: &Census) {
        let soiled = census.soiled_since(before, self.plots.index);
        if soiled.is_empty() && Arc::ptr_eq(census.pyramid(), before.pyramid()) {
            return;
        }
        for (&id, plot) in &mut self.planted {
            if plot.is_stale(self.plots.rectangle(id), &soiled, census) {
                plot.stale_since.get_or_insert(before.pyramid().revision());
            }
        }
        self.schedule.surveyed_from.fill(DVec3::INFINITY);
    }

    /// The prop that has `key`, and stands as `home`.
    pub fn find(&self, key: ObjectKey, home: &Prop) -> Option<ObjectId> {
        let plot = self.planted.get(&self.plots.plot_at(home.position.xz()))?;
        Some(plot.props[plot.index_of(key)?].1)
    }

    /// The same, which it no longer looks after.
    pub fn take(&mut self, key: ObjectKey, home: &Prop) -> Option<ObjectId> {
        let plot = self.planted.get_mut(&self.plots.plot_at(home.position.xz()))?;
        Some(plot.props.remove(plot.index_of(key)?).1)
    }

    /// Scatters all that is wanted and whose ground has loaded, before it returns.
    pub fn grow_fully(&mut self, props: &mut Props, season: &Season) {
        self.schedule.jobs.clear();
        self.survey(props, season, if self.plots.is_cheap() { f64::INFINITY } else { self.plots.beyond(EARLY) });
        self.plant(props, season.census, usize::MAX);
        self.start_jobs(season, usize::MAX);
        // From the last, so that this thread meets the scheduler's in the middle.
        let grown: Vec<_> = self.schedule.jobs.drain(..).rev().filter_map(|(_, job)| job.wait()).collect();
        for crop in grown.into_iter().rev() {
            self.accept(crop, props, season.census);
            self.plant(props, season.census, usize::MAX);
        }
        self.fell(props, usize::MAX);
    }

    /// Does one live frame's share of that.
    pub fn grow(&mut self, props: &mut Props, season: &Season, budget: Budget) {
        if self.is_survey_due(season.eyes) {
            self.survey(props, season, self.plots.beyond(EARLY));
        }
        let finished = self.schedule.jobs.iter().enumerate().find_map(|(index, (_, job))| Some((index, job.poll()?)));
        if let Some((index, crop)) = finished {
            drop(self.schedule.jobs.remove(index));
            self.accept(crop, props, season.census);
        }
        if budget.has_time() {
            let share = |backlog: usize| PROPS_A_FRAME.max(backlog / BACKLOG_A_FRAME);
            self.plant(props, season.census, share(self.unplanted.iter().map(|(_, seedlings)| seedlings.len()).sum()));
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
    fn survey(&mut self, props: &mut Props, &Season { census, eyes, .. }: &Season, highest: f64) {
        let (plots, pyramid) = (&*self.plots, &**census.pyramid());
        let is_far = |id: PlotId| !plots.is_everywhere && plots.distance(id, eyes) > plots.beyond(KEPT);
        for (_, id) in self.planted.extract_if(.., |&id, _| is_far(id)).flat_map(|(_, plot)| plot.props) {
            // At once, since the plot may be back before it has all been felled.
            props.keys.untag(id);
            self.unfelled.push(id);
        }
        self.unplanted.retain(|&(id, _)| !is_far(id));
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

    fn start_jobs(&mut self, &Season { census, scheduler, .. }: &Season, most: usize) {
        let Schedule { waiting, jobs, .. } = &mut self.schedule;
        for plot in std::iter::from_fn(|| waiting.pop()).take(most) {
            let (census, rule, rectangle) = (census.clone(), self.plots.index, self.plots.rectangle(plot));
            let sow = move || {
                let mut seedlings = census.sow(rule, rectangle, 0);
                seedlings.sort_by_key(|seedling| seedling.key);
                Crop { plot, seedlings, census }
            };
            jobs.push((plot, scheduler.spawn(Urgency::InView, sow)));
        }
    }

    /// A plot that replaces another is planted at once, so that nothing blinks.
    fn accept(&mut self, crop: Crop, props: &mut Props, census: &Census) {
        let (id, rectangle) = (crop.plot, self.plots.rectangle(crop.plot));
        let mut plot = Plot { props: Vec::new(), awaited: crop.census.awaited(rectangle), stale_since: None };
        if plot.is_stale(rectangle, &census.soiled_since(&crop.census, self.plots.index), census) {
            plot.stale_since = Some(crop.census.pyramid().revision());
            self.schedule.surveyed_from.fill(DVec3::INFINITY);
        }
        self.unplanted.retain(|&(older, _)| older != id);
        match self.planted.remove(&id) {
            Some(old) => plot.props = replant(props, old.props, crop, census),
            None => self.unplanted.push((id, crop.seedlings.into_iter())),
        }
        self.planted.insert(id, plot);
    }

    /// How many plots are still to be scattered or planted.
    pub fn pending(&self) -> usize {
        self.schedule.waiting.len() + self.schedule.jobs.len() + self.unplanted.len()
    }

    fn plant(&mut self, props: &mut Props, census: &Census, mut most: usize) {
        self.unplanted.retain_mut(|(id, seedlings)| {
            let Some(plot) = self.planted.get_mut(id) else { return false };
            let count = most.min(seedlings.len());
            most -= count;
            plot.props.extend(seedlings.take(count).filter_map(|seedling| plant(props, seedling, census)));
            seedlings.len() > 0
        });
    }

    fn fell(&mut self, props: &mut Props, most: usize) {
        self.unfelled.drain(self.unfelled.len().saturating_sub(most)..).for_each(|id| _ = props.remove(id));
    }
}

impl Plot {
    fn index_of(&self, key: ObjectKey) -> Option<usize> {
        self.props.binary_search_by_key(&key, |&(key, _)| key).ok()
    }

    fn is_stale(&self, rectangle: Rectangle, soiled: &[Rectangle], census: &Census) -> bool {
        soiled.iter().any(|&soiled| overlap(soiled, rectangle))
            || self.awaited.iter().any(|&tile| census.pyramid().tile(tile).is_some())
    }
}

/// Unless it has been removed or moved since it was sown.
fn plant(props: &mut Props, seedling: Seedling, census: &Census) -> Option<(ObjectKey, ObjectId)> {
    let Seedling { key, prop, datum, is_sure } = seedling;
    let id = census.entry(key).is_none().then(|| props.add(prop, datum))?.ok()?;
    props.keys.tag(id, key, is_sure);
    Some((key, id))
}

/// Merges a crop with the `old` props of its plot. Those that still grow keep their ids, and so do those that were
/// sure before their ground was evicted.
fn replant(
    props: &mut Props,
    old: Vec<(ObjectKey, ObjectId)>,
    crop: Crop,
    census: &Census,
) -> Vec<(ObjectKey, ObjectId)> {
    let (mut standing, mut new) = (Vec::with_capacity(crop.seedlings.len()), crop.seedlings.into_iter().peekable());
    for (key, id) in old {
        while let Some(seedling) = new.next_if(|seedling| seedling.key < key) {
            standing.extend(plant(props, seedling, census));
        }
        let (same, datum) = (new.next_if(|seedling| seedling.key == key), props.datum(id));
        let outranks = |props: &Props| props.keys.sure(id).is_some() && crop.census.may_remain(key, datum);
        match same {
            _ if same.is_none_or(|seedling| !seedling.is_sure) && outranks(props) => {}
            Some(seedling) => {
                _ = props.reseat(id, seedling.datum);
                props.keys.tag(id, key, seedling.is_sure);
            }
            None => {
                props.remove(id);
                continue;
            }
        }
        standing.push((key, id));
    }
    standing.extend(new.filter_map(|seedling| plant(props, seedling, census)));
    standing
}
