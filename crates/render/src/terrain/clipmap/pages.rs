//! One clipmap's textures, and when its pages are painted: in the background in order of urgency, or at once.

use escarp_quadtree::Selection;
use escarp_tasks::{Job, Scheduler, Urgency};
use escarp_tiles::Pyramid;
use glam::IVec2;

use crate::gpu::texture;
use crate::gpu::upload::{Staged, StagingBuffers, Uploads};
use crate::terrain::clipmap::content::{Content, Palette, Task};
pub(crate) use crate::terrain::clipmap::levels::PageId;
use crate::terrain::clipmap::levels::{Levels, State};
use crate::terrain::clipmap::page_set::PageSet;
use crate::terrain::clipmap::shape::ClipmapShape;

/// A live frame starts and uploads at most this many pages, or the second while much of its view is missing.
const PAGES_A_FRAME: [usize; 2] = [3, 8];
const MUCH_MISSING: u32 = 16;
/// A staging buffer takes about three frames to come round.
const STAGING_BUFFERS: usize = 3 * PAGES_A_FRAME[1];
const REVIEWS_A_FRAME: usize = 32;
/// Pages that are painted at once are held in memory only this many at a time.
const TASKS_A_BATCH: usize = 32;
/// Fewer pages than this are not worth waking other cores for.
const FEWEST_TO_SHARE: usize = 8;

pub(crate) struct Clipmap {
    /// They hold the same pages.
    pub maps: Vec<(Content, wgpu::TextureView)>,
    levels: Levels,
    staging: StagingBuffers,
    jobs: Vec<PageJob>,
    at_once: Vec<Task>,
    /// Whether this frame paints every page that it [needs](Self::need).
    pub waits: bool,
    is_new: bool,
    pace: usize,
    /// Pages painted for this frame, and those that are still to come.
    pub painted: u32,
    pub pending: u32,
}

impl Clipmap {
    pub fn new(device: &wgpu::Device, contents: &[Content], shape: ClipmapShape, pyramid: &Pyramid) -> Self {
        let maps = Vec::from_iter(contents.iter().map(|&content| (content, content.texture(device, shape))));
        Self {
            levels: Levels::new(shape, maps[0].1.texture().depth_or_array_layers(), pyramid),
            maps,
            staging: StagingBuffers::new(contents.iter().map(|content| content.page_bytes()).sum(), STAGING_BUFFERS),
            jobs: Vec::new(),
            at_once: Vec::new(),
            waits: false,
            is_new: true,
            pace: PAGES_A_FRAME[0],
            painted: 0,
            pending: 0,
        }
    }

    pub fn fits(&self, contents: &[Content], shape: ClipmapShape) -> bool {
        self.levels.shape == shape && self.maps.iter().map(|(content, _)| content).eq(contents)
    }

    pub fn shape(&self) -> ClipmapShape {
        self.levels.shape
    }

    pub fn bytes(&self) -> u64 {
        self.maps.iter().map(|(_, view)| texture::bytes(view)).sum()
    }

    /// Replaces the wanted pages of `level` with those from the first to the last that pass a `test`.
    pub fn want(&mut self, level: u32, pages: [IVec2; 2], test: impl FnMut(IVec2) -> bool) {
        self.levels.want(level, PageSet::of(pages, test));
    }

    /// Wants no page of the levels that fail a `test`.
    pub fn want_only(&mut self, test: impl Fn(u32) -> bool) {
        for window in self.levels.windows.iter_mut().filter(|window| !test(window.level)) {
            *window = Default::default();
        }
    }

    /// Starts a frame, once its pages are wanted: takes in what has been painted, and what has happened to the heights.
    pub fn begin(&mut self, uploads: &mut Uploads, palette: &Palette, selection: &Selection) {
        // With its heights at hand, a new view is complete from its first frame.
        self.waits = selection.settled || (self.is_new && selection.pyramid.is_whole());
        self.is_new = false;
        self.levels.follow(&palette.surface, if self.waits { usize::MAX } else { REVIEWS_A_FRAME });
        self.painted = 0;
        self.jobs.retain_mut(|PageJob { id, job }| {
            if let Some(unwanted) = id.take_if(|id| !self.levels.is_wanted(*id)) {
                self.levels.cancel(unwanted);
            }
            let Some(id) = *id else { return !job.cancel() };
            let Some(staged) = (self.painted < self.pace as u32).then(|| job.poll()).flatten() else { return true };
            uploads.land(staged);
            self.levels.land(id);
            self.painted += 1;
            false
        });
    }

    /// Whether every wanted page is there, and as good as it can be.
    pub fn is_complete(&self) -> bool {
        self.levels.windows.iter().all(|window| window.lacking.is_empty())
    }

    #[inline]
    pub fn is_level_complete(&self, level: u32) -> bool {
        self.levels.windows[self.levels.layer(level)].lacking.is_empty()
    }

    /// The wanted pages of `level`, from the first to the last, that are missing or could be better.
    #[inline]
    pub fn lacking(&self, level: u32, pages: [IVec2; 2]) -> impl Iterator<Item = PageId> + use<> {
        self.levels.windows[self.levels.layer(level)].lacking.within(pages).map(move |at| PageId { level, at })
    }

    /// The wanted pages of `level` that cannot be shown.
    pub fn missing(&self, level: u32) -> Vec<PageId> {
        let lacking = self.levels.windows[self.levels.layer(level)].lacking.iter().map(|at| PageId { level, at });
        lacking.filter(|&id| self.levels.state(id) == State::Missing).collect()
    }

    /// Asks for a page that is [lacking](Self::lacking) and in view, and says whether this frame can read it.
    pub fn need(&mut self, pyramid: &Pyramid, id: PageId) -> bool {
        if self.waits {
            self.paint_at_once(pyramid, id);
            return true;
        }
        let layer = self.levels.layer(id.level);
        self.levels.windows[layer].in_view.set(id.at, true);
        self.levels.state(id) != State::Missing
    }

    /// Has a wanted page painted by the end of this frame.
    pub fn paint_at_once(&mut self, pyramid: &Pyramid, id: PageId) {
        if let Some(coming) = self.levels.coming(id) {
            self.jobs.iter_mut().for_each(|job| _ = job.id.take_if(|id| *id == coming));
        }
        let task = self.start(pyramid, id);
        self.at_once.push(task);
        self.levels.land(id);
    }

    fn start(&mut self, pyramid: &Pyramid, id: PageId) -> Task {
        let (page, layer) = (self.levels.square(id), self.levels.layer(id.level) as u32);
        Task { page, edited: self.levels.start(pyramid, id), layer, maps: self.maps.clone() }
    }

    /// Paints what this frame cannot do without, on the scheduler's threads too if that is much.
    pub fn finish(&mut self, uploads: &mut Uploads, palette: &Palette, scheduler: &Scheduler) {
        profiling::scope!("paint pages");
        let spawn = |task: Task| {
            let palette = palette.clone();
            scheduler.spawn(Urgency::NextFrame, move || task.paint(&palette))
        };
        self.painted += self.at_once.len() as u32;
        self.pending = 0;
        while !self.at_once.is_empty() {
            let batch = self.at_once.drain(..TASKS_A_BATCH.min(self.at_once.len()));
            if batch.len() < FEWEST_TO_SHARE {
                uploads.put(batch.flat_map(|task| task.paint(palette)).collect());
            } else {
                let jobs = Vec::from_iter(batch.map(spawn));
                // The scheduler's threads start from the front, so this one helps from the back.
                jobs.iter().rev().for_each(Job::help);
                uploads.put(jobs.into_iter().filter_map(Job::wait).flatten().collect());
            }
        }
    }

    /// Ends a live frame, by starting on the most urgent pages. Among equals, the nearer by `texels_to` go first.
    pub fn paint_ahead(
        &mut self,
        device: &wgpu::Device,
        palette: &Palette,
        scheduler: &Scheduler,
        texels_to: impl Fn(PageId) -> f32,
    ) {
        let (pyramid, windows) = (&*palette.surface.pyramid, &self.levels.windows);
        let lacking: u32 = windows.iter().map(|window| window.lacking.len()).sum();
        self.pending = lacking + u32::from(self.levels.is_reviewing(pyramid));
        if lacking == 0 {
            return;
        }
        let in_view: u32 = windows.iter().map(|window| window.in_view.len()).sum();
        self.pace = PAGES_A_FRAME[usize::from(in_view > MUCH_MISSING)];
        for Candidate { id, urgency, .. } in self.most_urgent(texels_to) {
            let Some(buffer) = self.staging.take(device) else { break };
            let (task, palette) = (self.start(pyramid, id), palette.clone());
            let job = scheduler.spawn(urgency, move || buffer.filled(task.paint(&palette)));
            self.jobs.push(PageJob { id: Some(id), job });
        }
        self.levels.windows.iter_mut().for_each(|window| window.in_view = window.in_view.emptied());
    }

    /// As many as one frame may start.
    fn most_urgent(&self, texels_to: impl Fn(PageId) -> f32) -> Vec<Candidate> {
        let mut candidates = Vec::new();
        for window in self.levels.windows.iter().filter(|_| self.staging.has_room()) {
            let ids = window.lacking.iter().map(|at| PageId { level: window.level, at });
            candidates.extend(ids.filter(|&id| self.levels.coming(id).is_none()).map(|id| {
                // Each is worth as much as being so many texels nearer.
                let (urgency, handicap) = match (self.levels.state(id), window.in_view.contains(id.at)) {
                    (State::Edited, true) => (Urgency::InView, -2000.0),
                    (State::Stale, true) => (Urgency::InView, 300.0),
                    (_, true) => (Urgency::InView, 0.0),
                    (State::Stale, false) => (Urgency::Soon, 3000.0),
                    (_, false) => (Urgency::Soon, 2000.0),
                };
                Candidate { id, urgency, rank: handicap + texels_to(id) }
            }));
        }
        let by_rank = |a: &Candidate, b: &Candidate| a.rank.total_cmp(&b.rank);
        if candidates.len() > self.pace {
            candidates.select_nth_unstable_by(self.pace, by_rank);
            candidates.truncate(self.pace);
        }
        candidates.sort_by(by_rank);
        candidates
    }
}

/// Jobs hold the device, and a driver may crash if one of them frees it while the process is ending.
impl Drop for Clipmap {
    fn drop(&mut self) {
        self.jobs.retain(|page| !page.job.cancel());
        self.jobs.drain(..).for_each(|page| _ = page.job.wait());
    }
}

struct PageJob {
    /// `None` once the page is no longer wanted.
    id: Option<PageId>,
    job: Job<Staged>,
}

struct Candidate {
    id: PageId,
    urgency: Urgency,
    /// The least go first.
    rank: f32,
}
