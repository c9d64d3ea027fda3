//! Keeps one cascade's pages up to date, a batch at a time.

use std::sync::Arc;

use escarp_material::Surface;
use escarp_tasks::{Job, Scheduler, Urgency};
use glam::DVec2;

use crate::lighting::page_table::{Need, PageTable};
use crate::lighting::pages::Painted;
use crate::lighting::shape::LightShape;
use crate::lighting::window::CascadeWindow;

/// A window moves once the eye is this many texels from its middle. That is over half a page, so it does not dither.
const DRIFT: f64 = 40.0;
/// A job paints, and a frame uploads, at most this many pages.
const BATCH_PAGES: u32 = 9;
/// While tiles keep coming, a cascade looks at them once in this many frames.
const FRAMES_BETWEEN_REFINEMENTS: u32 = 20;

/// What the cascades follow in one frame.
pub(crate) struct Surroundings<'a> {
    pub surface: &'a Arc<Surface>,
    pub scheduler: &'a Scheduler,
    pub eye: DVec2,
}

/// What a job gives back.
struct Progress {
    table: PageTable,
    painted: Option<Painted>,
    /// What the batch was painted for, and what is left.
    served: Option<Need>,
    left: Option<Need>,
}

pub(crate) struct Cascade {
    shape: LightShape,
    /// As of the last upload.
    table: PageTable,
    left: Option<Need>,
    job: Option<Job<Progress>>,
    is_job_urgent: bool,
    frames_since_refinement: u32,
    /// Where the textures hold the right pages, if perhaps from older heights.
    pub held: Option<CascadeWindow>,
    /// Whether its shadows must be cast again.
    pub is_changed: bool,
}

impl Cascade {
    pub fn new(surface: &Surface, shape: LightShape, level: u32) -> Self {
        let window = CascadeWindow::around(surface.pyramid.layout(), level, shape.side, DVec2::ZERO);
        let (table, left) = (PageTable::new(surface, shape, window), Some(Need::Missing));
        Self {
            shape,
            table,
            left,
            job: None,
            is_job_urgent: false,
            frames_since_refinement: 0,
            held: None,
            is_changed: true,
        }
    }

    /// Whether any page is out of date, or might be.
    pub fn is_pending(&self, surface: &Surface) -> bool {
        self.job.is_some() || self.table.arrivals != surface.pyramid.arrivals()
    }

    /// The pages that a job has finished, which the caller must upload.
    pub fn collect(&mut self) -> Option<Painted> {
        let Progress { table, painted, served, left } = self.job.as_ref()?.poll()?;
        (self.table, self.left, self.job) = (table, left, None);
        self.held = match left {
            Some(Need::Missing) => self.held.and_then(|held| held.overlap(self.table.window)),
            _ => Some(self.table.window),
        };
        // Shadows wait for all the pages that one change calls for.
        self.is_changed |= left < served;
        painted
    }

    /// Starts a job, if there is work and none is running.
    pub fn advance(&mut self, around: &Surroundings) {
        let (pyramid, shape) = (&around.surface.pyramid, self.shape);
        self.frames_since_refinement = self.frames_since_refinement.saturating_add(1);
        let has_drifted = self.table.window.drift(pyramid.layout(), shape.side, around.eye) > DRIFT;
        // Each stroke of a brush is finished before the next is looked at, so that none of its pages starves.
        let looks_at_edits = self.table.revision != pyramid.revision() && self.left < Some(Need::Edited);
        let looks_at_arrivals = self.table.arrivals != pyramid.arrivals()
            && self.left.is_none()
            && self.frames_since_refinement >= FRAMES_BETWEEN_REFINEMENTS;
        let is_urgent = has_drifted || looks_at_edits || self.left > Some(Need::Outdated);
        // A job that can wait may be far back in the queue, and must not hold up one that cannot.
        self.job.take_if(|job| is_urgent && !self.is_job_urgent && job.cancel());
        if self.job.is_some() || !(has_drifted || looks_at_edits || looks_at_arrivals || self.left.is_some()) {
            return;
        }
        let (mut table, surface) = (self.table.clone(), around.surface.clone());
        if has_drifted {
            table.window = self.window_around(around);
        }
        if looks_at_arrivals {
            self.frames_since_refinement = 0;
        }
        self.is_job_urgent = is_urgent;
        self.job = Some(around.scheduler.spawn(if is_urgent { Urgency::InView } else { Urgency::Soon }, move || {
            if looks_at_edits {
                table.note_edits(&surface);
            }
            if looks_at_arrivals {
                table.note_arrivals(&surface);
            }
            let served = table.greatest_need();
            let painted = table.take_batch(&surface, BATCH_PAGES).map(|batch| batch.paint(&surface, shape));
            Progress { left: table.greatest_need(), table, painted, served }
        }));
    }

    /// Paints everything that is out of date, and waits for it.
    pub fn settle(&mut self, around: &Surroundings, upload: impl Fn(&Painted)) {
        let window = self.window_around(around);
        let pyramid = &around.surface.pyramid;
        let shape = self.shape;
        self.job = None;
        let has_moved = std::mem::replace(&mut self.table.window, window) != window;
        if !has_moved
            && self.left.is_none()
            && (self.table.revision, self.table.arrivals) == (pyramid.revision(), pyramid.arrivals())
        {
            return;
        }
        self.table.note_edits(around.surface);
        self.table.note_arrivals(around.surface);
        let batches = std::iter::from_fn(|| self.table.take_batch(around.surface, 2 * BATCH_PAGES));
        let jobs = Vec::from_iter(batches.map(|batch| {
            let surface = around.surface.clone();
            around.scheduler.spawn(Urgency::NextFrame, move || batch.paint(&surface, shape))
        }));
        self.is_changed |= !jobs.is_empty() || self.left.is_some() || has_moved;
        (self.held, self.left) = (Some(window), None);
        // The scheduler's threads start from the front, so this one helps from the back.
        jobs.into_iter().rev().filter_map(Job::wait).for_each(|painted| upload(&painted));
    }

    fn window_around(&self, around: &Surroundings) -> CascadeWindow {
        CascadeWindow::around(around.surface.pyramid.layout(), self.table.window.level, self.shape.side, around.eye)
    }
}
