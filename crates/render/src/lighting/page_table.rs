//! Which page each slot of a toroidal cascade holds, and which to paint next.

use escarp_material::Surface;
use glam::UVec2;

use crate::lighting::grid::{Grid, has_holes};
use crate::lighting::pages::{Batch, Page};
use crate::lighting::shape::LightShape;
use crate::lighting::window::{CascadeWindow, PAGE};

/// Why a slot must be painted, the most urgent last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Need {
    /// Finer heights have come, or ground has changed that hides its sky or is its shore.
    Outdated,
    /// Its own ground has changed.
    Edited,
    /// It has scrolled into the window.
    Missing,
}

#[derive(Clone, Copy)]
struct Held {
    page: Page,
    missing_detail: u32,
    need: Option<Need>,
}

#[derive(Clone)]
pub(crate) struct PageTable {
    shape: LightShape,
    /// North row first.
    slots: Vec<Option<Held>>,
    /// What the slots should hold.
    pub window: CascadeWindow,
    /// Of the pyramid, when its edits and its tiles were last looked at.
    pub revision: u64,
    pub arrivals: u64,
    has_holes: bool,
}

impl PageTable {
    pub fn new(surface: &Surface, shape: LightShape, window: CascadeWindow) -> Self {
        let (pyramid, slots) = (&surface.pyramid, vec![None; (shape.side / PAGE).pow(2) as usize]);
        let (revision, arrivals) = (pyramid.revision(), pyramid.arrivals());
        Self { shape, slots, window, revision, arrivals, has_holes: has_holes(pyramid) }
    }

    /// Marks the pages that were painted from samples that have since been edited.
    pub fn note_edits(&mut self, surface: &Surface) {
        let (pyramid, layout) = (&surface.pyramid, surface.pyramid.layout());
        let edits: Vec<_> = pyramid.edited_since(self.revision).collect();
        self.revision = pyramid.revision();
        // The first hole changes the water's depths everywhere.
        let is_all_outdated = std::mem::replace(&mut self.has_holes, has_holes(pyramid)) != self.has_holes;
        let is_edited = |grid: Grid| edits.iter().any(|&area| grid.samples_any_of(layout, area));
        for held in self.slots.iter_mut().flatten().filter(|_| !edits.is_empty()) {
            if is_edited(held.page.grid()) {
                held.need = Some(Need::Edited);
            } else if is_all_outdated || held.page.reads(surface, self.shape).any(is_edited) {
                held.need = held.need.max(Some(Need::Outdated));
            }
        }
    }

    /// Marks the pages for which finer heights have come.
    pub fn note_arrivals(&mut self, surface: &Surface) {
        if std::mem::replace(&mut self.arrivals, surface.pyramid.arrivals()) != self.arrivals {
            for held in self.slots.iter_mut().flatten().filter(|held| held.need.is_none()) {
                let is_finer = missing_detail(surface, self.shape, held.page) < held.missing_detail;
                held.need = is_finer.then_some(Need::Outdated);
            }
        }
    }

    pub fn greatest_need(&self) -> Option<Need> {
        self.each_slot().filter_map(|slot| self.need(slot)).max()
    }

    /// A rectangle of up to `most` of the neediest pages, which from now on count as painted from `surface`.
    pub fn take_batch(&mut self, surface: &Surface, most: u32) -> Option<Batch> {
        let (need, across) = (self.greatest_need()?, self.across());
        let is_wanted = |x, z| self.need(UVec2::new(x, z)) == Some(need);
        let first = self.each_slot().find(|slot| is_wanted(slot.x, slot.y))?;
        let width = (first.x..across).take(most as usize).take_while(|&x| is_wanted(x, first.y)).count() as u32;
        let is_row_wanted = |&z: &u32| (first.x..first.x + width).all(|x| is_wanted(x, z));
        let height = (first.y..across).take((most / width) as usize).take_while(is_row_wanted).count() as u32;

        let mut pages = Vec::new();
        for slot in (0..width * height).map(|index| first + UVec2::new(index % width, index / width)) {
            let page = self.page_at(slot)?;
            let missing_detail = missing_detail(surface, self.shape, page);
            self.slots[(slot.y * across + slot.x) as usize] = Some(Held { page, missing_detail, need: None });
            pages.push(page);
        }
        Some(Batch { first_slot: first, size: UVec2::new(width, height), pages })
    }

    fn across(&self) -> u32 {
        self.shape.side / PAGE
    }

    fn each_slot(&self) -> impl Iterator<Item = UVec2> + use<> {
        let across = self.across();
        (0..across).flat_map(move |z| (0..across).map(move |x| UVec2::new(x, z)))
    }

    fn page_at(&self, slot: UVec2) -> Option<Page> {
        self.window.page_at(slot, self.across()).map(|at| Page { level: self.window.level, at })
    }

    fn need(&self, slot: UVec2) -> Option<Need> {
        let page = self.page_at(slot)?;
        let held = self.slots[(slot.y * self.across() + slot.x) as usize].filter(|held| held.page == page);
        held.map_or(Some(Need::Missing), |held| held.need)
    }
}

fn missing_detail(surface: &Surface, shape: LightShape, page: Page) -> u32 {
    page.reads(surface, shape).map(|grid| grid.missing_detail(&surface.pyramid)).sum()
}
