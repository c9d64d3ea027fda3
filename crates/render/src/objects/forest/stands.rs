//! The squares of forest around one view's eye. Jobs scatter and pack them, and they stay on the GPU until it leaves.

use std::collections::BTreeSet;
use std::sync::Arc;

use escarp_material::Swatch;
use escarp_population::{Census, Rectangle, Woods, overlap};
use escarp_quadtree::Selection;
use escarp_scene::Box3;
use escarp_tasks::{Job, Urgency};
use escarp_tiles::TileId;
use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};

use super::records::{self, Page};
use crate::objects::instances::{InstanceTexture, Slots};

/// In metres: a stand's side, how far beyond the reach they are made and kept, and how far the eye moves between surveys.
const SIDE: f64 = 512.0;
const EARLY: f64 = 200.0;
const KEPT: f64 = 500.0;
const SURVEY_STEP: f64 = 60.0;
/// While the world changes or streams in, one frame in this many looks for the stands that it has changed.
const SURVEY_PERIOD: u32 = 8;
const MOST_JOBS: usize = 3;
/// Whether a stand is far below the eye is judged from heights about this many metres apart.
const ROUGH_CELL: f64 = 128.0;

/// A column and a row.
type StandId = [i32; 2];

fn rectangle(id: StandId) -> Rectangle {
    [0, 1].map(|step| (IVec2::from(id) + step).as_dvec2() * SIDE)
}

pub(super) struct Stand {
    /// Of all its pages, if it has any, and of each.
    pub bounds: Option<Box3>,
    pub page_bounds: Vec<Box3>,
    pub slots: Slots,
    id: StandId,
    /// It is scattered afresh when any of these arrives.
    awaited: Vec<TileId>,
    is_stale: bool,
}

/// What a job makes of one stand.
struct Grown {
    id: StandId,
    pages: Vec<Page>,
    awaited: Vec<TileId>,
    census: Census,
}

/// What one frame's stands follow from.
pub(super) struct Season<'a> {
    pub woods: &'a Arc<Woods>,
    pub census: &'a Census,
    pub swatches: &'a Arc<[Swatch]>,
    pub selection: &'a Selection,
    /// Metres from the eye.
    pub reach: f64,
}

impl Season<'_> {
    /// Metres over the ground from the eye.
    fn distance(&self, id: StandId) -> f64 {
        let (eye, [min, max]) = (self.selection.origin.xz(), rectangle(id));
        eye.clamp(min, max).distance(eye)
    }

    /// Whether any tree of it could be drawn before long.
    fn wants(&self, id: StandId) -> bool {
        let (pyramid, [min, max]) = (self.census.pyramid(), rectangle(id));
        let squared_drop = (self.reach + EARLY).powi(2) - self.distance(id).powi(2);
        let level = (ROUGH_CELL / pyramid.cell().max_element()).log2().max(0.0) as u32;
        squared_drop > 0.0
            && self.woods.may_grow_in([min, max])
            && !pyramid.is_below(min, max, (self.selection.origin.y - squared_drop.sqrt()) as f32, level)
    }

    fn around(&self) -> impl Iterator<Item = StandId> {
        let corner = |way: f64| {
            let on_map = (self.selection.origin.xz() + way).clamp(DVec2::ZERO, self.census.pyramid().extent());
            (on_map / SIDE).as_ivec2()
        };
        let [first, last] = [-1.0, 1.0].map(|way| corner(way * (self.reach + EARLY)));
        (first.y..=last.y).flat_map(move |row| (first.x..=last.x).map(move |column| [column, row]))
    }

    /// Holds whatever could grow in it.
    fn loose_bounds(&self, id: StandId) -> Box3 {
        let (ground, [min, max], radius) = (self.census.pyramid().bounds(), rectangle(id), self.woods.radius);
        let corner = |at: DVec2, height: f32| at.extend(height.into()).xzy();
        Box3 { min: corner(min, ground.min) - radius, max: corner(max, ground.max) + 2.0 * radius }
    }

    fn start(&self, id: StandId) -> Job<Grown> {
        let (woods, census, swatches) = (self.woods.clone(), self.census.clone(), self.swatches.clone());
        self.selection.scheduler.spawn(Urgency::InView, move || {
            profiling::scope!("scatter a stand");
            let trees = woods.trees_in(&census, rectangle(id));
            let pages = records::pages(census.surface(), &swatches, rectangle(id), trees);
            Grown { id, pages, awaited: census.awaited(rectangle(id)), census }
        })
    }
}

/// What the stands were last looked over for.
struct Survey {
    eye: DVec3,
    reach: f64,
    census: Census,
    frames_ago: u32,
}

#[derive(Default)]
pub(super) struct Stands {
    /// Roughly from front to back.
    pub kept: Vec<Stand>,
    survey: Option<Survey>,
    /// The nearest comes last.
    waiting: Vec<StandId>,
    jobs: Vec<(StandId, Job<Grown>)>,
}

impl Stands {
    /// How many are still to come.
    pub fn pending(&self) -> usize {
        self.waiting.len() + self.jobs.len()
    }

    /// Whether they have never been looked over.
    pub fn is_new(&self) -> bool {
        self.survey.is_none()
    }

    /// Makes all that the view `may_see`, before it returns.
    pub fn grow_fully(&mut self, texture: &mut InstanceTexture, season: &Season, may_see: impl Fn(Box3) -> bool) {
        self.jobs.clear();
        self.look_over(season);
        let seen = self.waiting.drain(..).filter(|&id| may_see(season.loose_bounds(id)));
        let jobs = Vec::from_iter(seen.map(|id| season.start(id)));
        // From the last, so that this thread meets the scheduler's in the middle.
        jobs.into_iter().rev().filter_map(Job::wait).for_each(|grown| self.accept(grown, texture, season));
        self.sort(season);
        // A live frame goes on with the rest.
        self.survey.iter_mut().for_each(|survey| survey.eye = DVec3::INFINITY);
    }

    /// Does one live frame's share of the work.
    pub fn grow(&mut self, texture: &mut InstanceTexture, season: &Season) {
        if self.is_survey_due(season) {
            self.look_over(season);
        }
        let finished = self.jobs.iter().enumerate().find_map(|(index, (_, job))| Some((index, job.poll()?)));
        if let Some((index, grown)) = finished {
            drop(self.jobs.remove(index));
            self.accept(grown, texture, season);
        }
        let started = std::iter::from_fn(|| self.waiting.pop()).take(MOST_JOBS - self.jobs.len());
        self.jobs.extend(started.map(|id| (id, season.start(id))));
    }

    fn is_survey_due(&mut self, &Season { census, selection, reach, .. }: &Season) -> bool {
        let Some(survey) = &mut self.survey else { return true };
        survey.frames_ago = survey.frames_ago.saturating_add(1);
        let is_same =
            survey.census.version() == census.version() && Arc::ptr_eq(survey.census.pyramid(), census.pyramid());
        survey.eye.distance(selection.origin) + (survey.reach - reach).abs() > SURVEY_STEP
            || !is_same && survey.frames_ago >= SURVEY_PERIOD
    }

    /// Drops the stands that are far off, and lists those that are missing or stale.
    fn look_over(&mut self, season: &Season) {
        profiling::scope!("survey stands");
        let &Season { census, selection, reach, .. } = season;
        let now = Survey { eye: selection.origin, reach, census: census.clone(), frames_ago: 0 };
        let soiled = self.survey.replace(now).map(|last| season.woods.soiled_since(census, &last.census));
        self.kept.retain(|stand| season.distance(stand.id) <= reach + KEPT);
        self.kept.iter_mut().for_each(|stand| stand.notice(soiled.as_deref().unwrap_or_default(), census));
        self.sort(season);

        let current = self.kept.iter().filter(|stand| !stand.is_stale).map(|stand| stand.id);
        let known = BTreeSet::from_iter(current.chain(self.jobs.iter().map(|&(id, _)| id)));
        self.waiting.clear();
        self.waiting.extend(season.around().filter(|&id| !known.contains(&id) && season.wants(id)));
        self.waiting.sort_by_cached_key(|&id| std::cmp::Reverse(season.distance(id).to_bits()));
    }

    fn sort(&mut self, season: &Season) {
        self.kept.sort_by_cached_key(|stand| (season.distance(stand.id).to_bits(), stand.id));
    }

    fn accept(&mut self, Grown { id, pages, awaited, census }: Grown, texture: &mut InstanceTexture, season: &Season) {
        let texels = Vec::from_iter(pages.iter().flat_map(|page| page.texels));
        let Some(slots) = texture.add(texels.as_chunks::<4>().0.iter().copied()) else { return };
        let page_bounds = Vec::from_iter(pages.iter().map(|page| page.bounds));
        let corners = page_bounds.iter().flat_map(|bounds| [bounds.min, bounds.max]);
        let bounds = (!pages.is_empty()).then(|| Box3::around(corners));
        let mut stand = Stand { bounds, page_bounds, slots, id, awaited, is_stale: false };
        stand.notice(&season.woods.soiled_since(season.census, &census), season.census);
        self.waiting.extend(stand.is_stale.then_some(id));
        match self.kept.iter_mut().find(|old| old.id == id) {
            Some(old) => *old = stand,
            None => self.kept.push(stand),
        }
    }
}

impl Stand {
    fn notice(&mut self, soiled: &[Rectangle], census: &Census) {
        self.is_stale |= soiled.iter().any(|&soiled| overlap(soiled, rectangle(self.id)))
            || self.awaited.iter().any(|&tile| census.pyramid().tile(tile).is_some());
    }
}
