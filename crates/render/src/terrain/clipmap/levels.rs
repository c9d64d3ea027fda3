//! A stack of wrapping windows around the eye, and what each of its pages holds.

use escarp_material::{Square, Surface};
use escarp_tiles::{Area, Pyramid};
use glam::IVec2;

use crate::terrain::clipmap::content::{Content, Task};
use crate::terrain::clipmap::placement::{PAGE, Shape, each_page};

/// What has been painted, or is being painted, in one place of a window.
#[derive(Clone, Copy)]
struct Page {
    at: IVec2,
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
    /// When it was last asked about.
    visited: u64,
}

/// How a page stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum State {
    Missing,
    /// Painted from stand-in heights, and fit to show until it is painted again.
    Stale,
    /// Fit to show once the edits in it are painted.
    Edited,
    Good,
}

pub(crate) struct Clipmap {
    pub shape: Shape,
    /// They hold the same pages.
    pub maps: Vec<(Content, wgpu::TextureView)>,
    /// For each level and each place in its window.
    slots: Vec<Slot>,
    /// The next slot to review, and how many are yet to be.
    cursor: usize,
    pub unreviewed: usize,
}

impl Clipmap {
    pub fn new(device: &wgpu::Device, contents: &[Content], shape: Shape) -> Self {
        let maps = contents.iter().map(|&content| (content, content.texture(device, shape))).collect();
        let slots = vec![Slot::default(); (shape.levels * (shape.window / PAGE).pow(2)) as usize];
        Self { shape, maps, slots, cursor: 0, unreviewed: 0 }
    }

    pub fn fits(&self, contents: &[Content], shape: Shape) -> bool {
        self.shape == shape && self.maps.iter().map(|(content, _)| content).eq(contents)
    }

    fn slot(&mut self, level: u32, page: IVec2) -> &mut Slot {
        let across = (self.shape.window / PAGE) as i32;
        let place = page.rem_euclid(IVec2::splat(across));
        &mut self.slots[((level as i32 * across + place.y) * across + place.x) as usize]
    }

    /// How a page stands, and whether it is free to be wished for: not asked about before at this `tick`, and with
    /// nothing on its way to its place.
    pub fn visit(&mut self, level: u32, page: IVec2, tick: u64) -> (State, bool) {
        let slot = self.slot(level, page);
        let state = match slot.held.filter(|held| held.at == page) {
            None => State::Missing,
            Some(held) if held.dirty.is_some() => State::Edited,
            Some(held) if held.is_stale => State::Stale,
            Some(_) => State::Good,
        };
        (state, std::mem::replace(&mut slot.visited, tick) != tick && slot.coming.is_none())
    }

    /// A whole page to paint. Unless that is `at_once`, its place keeps what it has until it [lands](Self::land).
    pub fn order(&mut self, pyramid: &Pyramid, level: u32, page: IVec2, at_once: bool) -> Task {
        let square = self.square(level, page);
        let slot = self.slot(level, page);
        let fresh = Page { at: page, shortfall: shortfall(pyramid, square), is_stale: false, dirty: None };
        *if at_once { &mut slot.held } else { &mut slot.coming } = Some(fresh);
        Task { page: square, edited: None, level, maps: self.maps.clone() }
    }

    /// The edited part of a page, to paint at once.
    pub fn order_edits(&mut self, level: u32, page: IVec2) -> Option<Task> {
        let edited = Some(self.slot(level, page).held.as_mut()?.dirty.take()?);
        Some(Task { page: self.square(level, page), edited, level, maps: self.maps.clone() })
    }

    pub fn land(&mut self, level: u32, page: IVec2) {
        let slot = self.slot(level, page);
        slot.held = slot.coming.take();
    }

    fn square(&self, level: u32, page: IVec2) -> Square {
        Square { level: self.shape.finest + level as i32, origin: page * PAGE as i32, side: PAGE as usize }
    }

    /// Notes that the samples in `area` have changed.
    pub fn soil(&mut self, surface: &Surface, area: Area) {
        let (across, last_mip) = ((self.shape.window / PAGE) as i32, self.maps[0].1.texture().mip_level_count() - 1);
        for level in 0..self.shape.levels {
            // The coarsest mip reaches farthest.
            let texels = surface.texels_changed_by(area, self.shape.finest + (level + last_mip) as i32);
            let [first, last] = texels.map(|texel| texel >> (PAGE.ilog2() - last_mip));
            for place in each_page([first, last.min(first + across - 1)]) {
                let Slot { held, coming, .. } = self.slot(level, place);
                for page in held.iter_mut().chain(coming).filter(|page| page.at.clamp(first, last) == page.at) {
                    let before = page.dirty.unwrap_or(area);
                    page.dirty = Some(Area { first: before.first.min(area.first), last: before.last.max(area.last) });
                }
            }
        }
    }

    /// Notes that tiles may have come.
    pub fn expect_better(&mut self) {
        self.unreviewed = self.slots.len();
    }

    /// Looks through up to `most` places for pages that better heights have come for.
    pub fn review(&mut self, pyramid: &Pyramid, most: usize) {
        let (count, per_level) = (most.min(self.unreviewed), (self.shape.window / PAGE).pow(2) as usize);
        for _ in 0..count {
            self.cursor = (self.cursor + 1) % self.slots.len();
            let blank = self.square((self.cursor / per_level) as u32, IVec2::ZERO);
            let Slot { held, coming, .. } = &mut self.slots[self.cursor];
            for page in held.iter_mut().chain(coming).filter(|page| page.shortfall > 0 && !page.is_stale) {
                page.is_stale = shortfall(pyramid, Square { origin: page.at * PAGE as i32, ..blank }) < page.shortfall;
            }
        }
        self.unreviewed -= count;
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
