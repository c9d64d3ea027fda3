//! Decides when the pages of some clipmaps are painted: at once, or in the background in order of urgency.

use std::collections::HashMap;

use escarp_tiles::{Area, Pyramid};
use glam::IVec2;
use rayon::prelude::*;

use crate::gpu::upload::{Jobs, Uploads};
use crate::terrain::clipmap::content::{Content, Palette, Task};
use crate::terrain::clipmap::levels::{Clipmap, State};
use crate::terrain::clipmap::placement::Shape;

/// These bound what a frame that does not wait spends on pages.
const JOBS_A_FRAME: usize = 8;
const REVIEWS_A_FRAME: usize = 96;
/// A staging buffer takes about three frames to come round.
const JOBS_UNDER_WAY: usize = 3 * JOBS_A_FRAME;
/// Pages that are painted at once are held in memory only this many at a time.
const TASKS_A_LOT: usize = 32;

/// How soon a page is needed.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Urgency {
    /// In this frame, and as good as it can be.
    Now,
    /// In this frame, though stand-in heights will do for a while.
    AnyNow,
    /// As soon as may be; the nearer, in its own texels, the sooner.
    InView(f32),
    /// When the view turns.
    Around(f32),
}

/// A page of one of the clipmaps.
#[derive(Clone, Copy)]
pub(crate) struct PageId {
    pub clipmap: usize,
    pub level: u32,
    pub page: IVec2,
}

/// Clipmaps whose levels lie alike, so that the same page of each is painted in one go.
pub(crate) struct Pages<const N: usize> {
    clipmaps: [Option<Clipmap>; N],
    /// Each result says which clipmaps it is for, and which of their lives.
    jobs: Jobs<Vec<(PageId, u64)>>,
    lives: [u64; N],
    /// The arrivals and the revision of the heights that the clipmaps were last told about.
    seen: (u64, u64),
    tick: u64,
    at_once: HashMap<(u32, IVec2, Option<Area>), Task>,
    /// The least go first.
    wishes: Vec<(f32, PageId)>,
    /// Pages painted for this frame, and those that are still to come.
    pub painted: u32,
    pub pending: u32,
}

impl<const N: usize> Pages<N> {
    pub fn new() -> Self {
        Self {
            clipmaps: std::array::from_fn(|_| None),
            jobs: Jobs::new(Task::MOST_BYTES, JOBS_UNDER_WAY),
            lives: [0; N],
            seen: (0, 0),
            tick: 0,
            at_once: HashMap::new(),
            wishes: Vec::new(),
            painted: 0,
            pending: 0,
        }
    }

    pub fn clipmap(&self, index: usize) -> Option<&Clipmap> {
        self.clipmaps[index].as_ref()
    }

    /// Drops a clipmap that is not as `wanted`.
    pub fn keep_if(&mut self, index: usize, wanted: Option<(&[Content], Shape)>) {
        let unfit = |clipmap: &mut Clipmap| wanted.is_none_or(|(contents, shape)| !clipmap.fits(contents, shape));
        self.lives[index] += u64::from(self.clipmaps[index].take_if(unfit).is_some());
    }

    /// Makes a clipmap, if there is none.
    pub fn provide(&mut self, device: &wgpu::Device, index: usize, wanted: Option<(&[Content], Shape)>) {
        if let (None, Some((contents, shape))) = (&self.clipmaps[index], wanted) {
            self.clipmaps[index] = Some(Clipmap::new(device, contents, shape));
        }
    }

    /// Starts a frame: takes in what has been painted, and what has happened to the heights.
    pub fn begin(&mut self, uploads: &mut Uploads, Palette { surface, .. }: &Palette, waits: bool) {
        let pyramid = &surface.pyramid;
        let (arrivals, revision) = std::mem::replace(&mut self.seen, (pyramid.arrivals(), pyramid.revision()));
        for clipmap in self.clipmaps.iter_mut().flatten() {
            pyramid.edited_since(revision).for_each(|area| clipmap.soil(surface, area));
            if !pyramid.is_whole() && arrivals != pyramid.arrivals() {
                clipmap.expect_better();
            }
            clipmap.review(pyramid, if waits { usize::MAX } else { REVIEWS_A_FRAME });
        }
        let landed = self.jobs.collect(uploads, if waits { 0 } else { JOBS_A_FRAME });
        (self.tick, self.painted) = (self.tick + 1, landed.len() as u32);
        for (id, _) in landed.into_iter().flatten().filter(|(id, life)| self.lives[id.clipmap] == *life) {
            self.clipmaps[id.clipmap].iter_mut().for_each(|clipmap| clipmap.land(id.level, id.page));
        }
    }

    /// Asks for a page, and says whether this frame can read it. Ask in order of urgency.
    pub fn need(&mut self, pyramid: &Pyramid, id: PageId, urgency: Urgency) -> bool {
        let Some(clipmap) = &mut self.clipmaps[id.clipmap] else { return false };
        let (state, is_free) = clipmap.visit(id.level, id.page, self.tick);
        // What is missing in view, then what is stale in view, and then the same out of view.
        let (rank, texels) = match (state, urgency) {
            (State::Good, _) => return true,
            (State::Missing, Urgency::Now | Urgency::AnyNow) | (State::Stale, Urgency::Now) => {
                let task = clipmap.order(pyramid, id.level, id.page, true);
                self.paint_at_once(task);
                return true;
            }
            (State::Edited, Urgency::Around(texels)) | (State::Missing, Urgency::Around(texels)) => (2.0, texels),
            (State::Edited, _) => {
                let task = clipmap.order_edits(id.level, id.page);
                task.into_iter().for_each(|task| self.paint_at_once(task));
                return self.need(pyramid, id, urgency);
            }
            (State::Missing, Urgency::InView(texels)) => (0.0, texels),
            (State::Stale, Urgency::InView(texels)) => (0.3, texels),
            (State::Stale, Urgency::AnyNow) => (1.0, 0.0),
            (State::Stale, Urgency::Around(texels)) => (3.0, texels),
        };
        if is_free {
            self.wishes.push((rank * 1000.0 + texels, id));
        }
        state == State::Stale
    }

    /// Tasks for one page of one map never overlap unless they paint alike, so their order does not matter.
    fn paint_at_once(&mut self, task: Task) {
        let key = (task.level, task.page.origin, task.edited);
        match self.at_once.get_mut(&key) {
            Some(same) => same.maps.extend(task.maps),
            None => drop(self.at_once.insert(key, task)),
        }
    }

    /// Ends a frame: paints what it cannot do without, on all cores, and starts on the most urgent of the rest.
    pub fn finish(&mut self, uploads: &mut Uploads, palette: &Palette) {
        profiling::scope!("paint pages");
        let tasks: Vec<_> = std::mem::take(&mut self.at_once).into_values().collect();
        for lot in tasks.chunks(TASKS_A_LOT) {
            uploads.put(lot.par_iter().flat_map_iter(|task| task.paint(palette)).collect());
        }
        self.painted += tasks.len() as u32;

        for _ in 0..JOBS_A_FRAME {
            let most_urgent = self.wishes.iter().min_by(|a, b| a.0.total_cmp(&b.0)).filter(|_| self.jobs.has_room());
            let Some(&(_, first)) = most_urgent else { break };
            let alike = self.wishes.extract_if(.., |(_, id)| (id.level, id.page) == (first.level, first.page));
            let ids: Vec<_> = alike.map(|(_, id)| (id, self.lives[id.clipmap])).collect();
            let order = |(id, _): &(PageId, _)| {
                Some(self.clipmaps[id.clipmap].as_mut()?.order(&palette.surface.pyramid, id.level, id.page, false))
            };
            let task = ids.iter().filter_map(order).reduce(|a, b| Task { maps: [a.maps, b.maps].concat(), ..a });
            let palette = palette.clone();
            self.jobs.start(uploads.device, move || (ids, task.map_or(Vec::new(), |task| task.paint(&palette))));
        }
        let is_reviewing = self.clipmaps.iter().flatten().any(|clipmap| clipmap.unreviewed > 0);
        self.pending = (self.wishes.drain(..).len() + self.jobs.under_way) as u32 + u32::from(is_reviewing);
    }

    pub fn bytes(&self) -> u64 {
        self.clipmaps
            .iter()
            .flatten()
            .flat_map(|clipmap| &clipmap.maps)
            .map(|(_, view)| crate::gpu::texture::bytes(view))
            .sum()
    }
}
