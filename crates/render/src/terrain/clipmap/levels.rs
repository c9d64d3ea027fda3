//! What each place of a clipmap's windows holds, and which of the wanted pages it lacks.

use escarp_material::{Square, Surface};
use escarp_tiles::{Area, Pyramid};
use glam::IVec2;

use crate::terrain::clipmap::page_set::PageSet;
use crate::terrain::clipmap::shape::{ClipmapShape, PAGE};

/// A page of a level.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct PageId {
    pub level: u32,
    pub at: IVec2,
}

/// What has been painted, or is being painted, in one place of a window.
#[derive(Clone, Copy)]
struct Page {
    id: PageId,
    /// How much the heights that it was painted from fell short. See [`shortfall`].
    shortfall: u32,
    /// Whether better heights have come since.
    is_stale: bool,
    /// Holds the samples that it depends on and that have been edited since.
    dirty: Option<Area>,
}

#[derive(Clone, Copy, Default)]
struct Slot {
    held: Option<Page>,
    coming: Option<Page>,
}

/// How a page stands. All but a missing one are fit to show.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    Missing,
    Edited,
    /// Painted from stand-in heights, and better ones have come.
    Stale,
    Good,
}

/// One layer of the texture arrays. Level `l` is in layer `l` modulo their number.
#[derive(Clone, Copy, Default)]
pub(super) struct LevelWindow {
    pub level: u32,
    wanted: PageSet,
    /// Those of them that are not [`State::Good`].
    pub lacking: PageSet,
    /// Those of them that this frame has asked for.
    pub in_view: PageSet,
}

pub(super) struct Levels {
    pub shape: ClipmapShape,
    pub windows: Vec<LevelWindow>,
    /// For each window and each place in it.
    slots: Vec<Slot>,
    /// The coarsest level that has been painted.
    coarsest: u32,
    /// The arrivals and the revision of the heights that it was last told about.
    arrivals: u64,
    revision: u64,
    /// The slots with pages from stand-in heights, and those that are yet to be compared with the latest heights.
    stand_ins: Vec<usize>,
    unreviewed: Vec<usize>,
}

impl Levels {
    pub fn new(shape: ClipmapShape, layers: u32, pyramid: &Pyramid) -> Self {
        Self {
            shape,
            windows: vec![LevelWindow::default(); layers as usize],
            slots: vec![Slot::default(); (layers * (shape.window / PAGE).pow(2)) as usize],
            coarsest: 0,
            arrivals: pyramid.arrivals(),
            revision: pyramid.revision(),
            stand_ins: Vec::new(),
            unreviewed: Vec::new(),
        }
    }

    #[inline]
    pub fn layer(&self, level: u32) -> usize {
        (level % self.windows.len() as u32) as usize
    }

    fn index(&self, id: PageId) -> usize {
        let across = (self.shape.window / PAGE) as i32;
        let place = id.at.rem_euclid(IVec2::splat(across));
        ((self.layer(id.level) as i32 * across + place.y) * across + place.x) as usize
    }

    pub fn square(&self, id: PageId) -> Square {
        Square { level: self.shape.finest + id.level as i32, origin: id.at * PAGE as i32, side: PAGE as usize }
    }

    /// Replaces the pages that are wanted in the window of `level`.
    pub fn want(&mut self, level: u32, wanted: PageSet) {
        let layer = self.layer(level);
        if (self.windows[layer].level, self.windows[layer].wanted) != (level, wanted) {
            let lacking = wanted.filtered(|at| self.state(PageId { level, at }) != State::Good);
            self.windows[layer] = LevelWindow { level, wanted, lacking, in_view: wanted.emptied() };
        }
    }

    pub fn is_wanted(&self, id: PageId) -> bool {
        let window = &self.windows[self.layer(id.level)];
        window.level == id.level && window.wanted.contains(id.at)
    }

    pub fn state(&self, id: PageId) -> State {
        match self.slots[self.index(id)].held.filter(|held| held.id == id) {
            None => State::Missing,
            Some(held) if held.dirty.is_some() => State::Edited,
            Some(held) if held.is_stale => State::Stale,
            Some(_) => State::Good,
        }
    }

    /// The page that is on its way to the place of `id`, if any is.
    pub fn coming(&self, id: PageId) -> Option<PageId> {
        self.slots[self.index(id)].coming.map(|page| page.id)
    }

    /// Notes that a page is being painted. Returns the edited samples, if no more than those have changed.
    pub fn start(&mut self, pyramid: &Pyramid, id: PageId) -> Option<Area> {
        let (index, shortfall) = (self.index(id), shortfall(pyramid, self.square(id)));
        self.coarsest = self.coarsest.max(id.level);
        let slot = &mut self.slots[index];
        let edited = slot.held.filter(|held| held.id == id && held.shortfall == shortfall && !held.is_stale);
        slot.coming = Some(Page { id, shortfall, is_stale: false, dirty: None });
        if shortfall > 0 && !self.stand_ins.contains(&index) {
            self.stand_ins.push(index);
        }
        edited?.dirty
    }

    pub fn cancel(&mut self, id: PageId) {
        let index = self.index(id);
        self.slots[index].coming = None;
    }

    /// Notes that a page that was started, and is still wanted, has been uploaded.
    pub fn land(&mut self, id: PageId) {
        let index = self.index(id);
        self.slots[index].held = self.slots[index].coming.take();
        self.refresh(id);
    }

    fn refresh(&mut self, id: PageId) {
        if self.is_wanted(id) {
            let (layer, is_lacking) = (self.layer(id.level), self.state(id) != State::Good);
            self.windows[layer].lacking.set(id.at, is_lacking);
        }
    }

    /// Takes in the edits since the last call, and looks through up to `most` pages that better heights may have come for.
    pub fn follow(&mut self, surface: &Surface, most: usize) {
        let pyramid = &*surface.pyramid;
        let revision = std::mem::replace(&mut self.revision, pyramid.revision());
        pyramid.edited_since(revision).for_each(|area| self.soil(surface, area));
        if self.arrivals != pyramid.arrivals() && (self.unreviewed.is_empty() || most == usize::MAX) {
            let is_short = |slot: &Slot| slot.held.iter().chain(&slot.coming).any(|page| page.shortfall > 0);
            self.stand_ins.retain(|&index| is_short(&self.slots[index]));
            self.unreviewed.clone_from(&self.stand_ins);
            self.arrivals = pyramid.arrivals();
        }
        for index in self.unreviewed.split_off(self.unreviewed.len().saturating_sub(most)) {
            self.mark(index, |levels, page| {
                page.is_stale = page.is_stale || shortfall(pyramid, levels.square(page.id)) < page.shortfall;
            });
        }
    }

    /// Whether some pages may turn out to be stale.
    pub fn is_reviewing(&self, pyramid: &Pyramid) -> bool {
        !self.unreviewed.is_empty() || self.arrivals != pyramid.arrivals()
    }

    /// Notes that the samples in `area` have changed. A window may still hold pages of a level that it had before.
    fn soil(&mut self, surface: &Surface, area: Area) {
        let across = (self.shape.window / PAGE) as i32;
        for level in 0..=self.coarsest {
            let texels = surface.texels_changed_by(area, self.shape.finest + level as i32);
            let [first, last] = texels.map(|texel| texel >> PAGE.ilog2());
            for at in PageSet::of([first, last.min(first + across - 1)], |_| true).iter() {
                self.mark(self.index(PageId { level, at }), |_, page| {
                    if page.id.level == level && page.id.at.clamp(first, last) == page.id.at {
                        let before = page.dirty.unwrap_or(area);
                        page.dirty =
                            Some(Area { first: before.first.min(area.first), last: before.last.max(area.last) });
                    }
                });
            }
        }
    }

    /// Has `change` see the pages that are in a slot or on their way to it.
    fn mark(&mut self, index: usize, change: impl Fn(&Self, &mut Page)) {
        let mut slot = self.slots[index];
        slot.held.iter_mut().chain(&mut slot.coming).for_each(|page| change(self, page));
        self.slots[index] = slot;
        slot.held.iter().for_each(|page| self.refresh(page.id));
    }
}

/// By how many levels the loaded heights are too coarse for the inside of `square`, plus the same for its rim.
fn shortfall(pyramid: &Pyramid, square: Square) -> u32 {
    if pyramid.is_whole() {
        return 0;
    }
    let (level, last_sample) = (square.level.max(0) as u32, (pyramid.size() - 1).as_dvec2());
    let [from, to] = [square.origin, square.origin + square.side as i32]
        .map(|texel| texel.as_dvec2() * f64::from(square.level).exp2());
    let within = |margin: f64| {
        let [first, last] = [from - margin, to + margin].map(|at| at.min(last_sample).as_uvec2());
        pyramid.finest_loaded(level, Area { first: first.min(last), last }) - level
    };
    within(-1.0) + within(f64::from(2 << level))
}
