//! Keeps a view's blocks from frame to frame, and has those all round the eye refined again before it leaves their balls.

use std::sync::Arc;

use escarp_tasks::{Job, Urgency};
use escarp_tiles::{NodeId, TileId};
use glam::DVec3;

use crate::Selection;
use crate::block::{Block, KeptNode, Slot};
use crate::detail::Detail;
use crate::refine::{MARGIN, Refiner, Source};

/// A job starts once in this many frames, and renews what would not last for so many more.
const FRAMES_BETWEEN_JOBS: u32 = 3;
const FRAMES_AHEAD: f64 = 6.0;
/// A new ball is centred this share of its likely radius ahead of the eye, so that the eye crosses most of it.
const LEAD: f32 = 0.6;
/// The most patches that one job refines, which takes a few milliseconds.
const PATCHES_A_JOB: usize = 100_000;
/// The most that are kept all round. Only a narrow view or a tiny error needs more.
const MOST_PATCHES: usize = 1_500_000;
/// What a block costs besides its patches, counted in patches.
const BLOCK_OVERHEAD: usize = 32;

/// What a job found all round the eye.
struct Survey {
    tiles: Arc<[TileId]>,
    is_unfinished: bool,
}

#[derive(Default)]
pub(crate) struct Refinement {
    pub root: Arc<Slot>,
    /// The tiles that any turn would need.
    pub tiles_around: Arc<[TileId]>,
    job: Option<Job<Survey>>,
    frames_since_job: u32,
    /// Whether anything has changed since the last job began.
    is_stale: bool,
}

impl Refinement {
    /// Takes in a new selection, and forgets every block unless it follows from the one `before`.
    pub fn follow(&mut self, before: Option<&Selection>, selection: &Selection, detail: Detail) {
        let is_alike = |before: &&Selection| {
            selection.pyramid.follows(&before.pyramid) && before.measure().is_some_and(|it| it.refines_like(&detail))
        };
        let Some(before) = before.filter(is_alike) else {
            // A zoom changes every sphere in every frame, so no job starts until it has stopped.
            *self = Self { is_stale: true, ..Self::default() };
            return;
        };
        if let Some(survey) = self.job.as_ref().and_then(Job::poll) {
            (self.job, self.tiles_around) = (None, survey.tiles);
            self.is_stale |= survey.is_unfinished;
        }
        let step = selection.origin - before.origin;
        self.is_stale |= step != DVec3::ZERO || !Arc::ptr_eq(&selection.pyramid, &before.pyramid);
        self.frames_since_job = self.frames_since_job.saturating_add(1);
        let is_live = !selection.settled && !selection.is_casters() && detail.follows_the_eye();
        if !is_live {
            self.job = None;
        } else if self.is_stale && self.job.is_none() && self.frames_since_job >= FRAMES_BETWEEN_JOBS {
            (self.is_stale, self.frames_since_job) = (false, 0);
            self.job = Some(self.start_job(selection, detail, step));
        }
    }

    fn start_job(&self, selection: &Selection, detail: Detail, step: DVec3) -> Job<Survey> {
        let (root, pyramid, now) = (self.root.clone(), selection.pyramid.clone(), selection.now);
        selection.scheduler.spawn(Urgency::NextFrame, move || {
            profiling::scope!("refine all round");
            let source = Source { pyramid: &pyramid, now, detail };
            let mut round = Round { source, step, refiner: Refiner::default(), refined: 0, kept: 0, tiles: Vec::new() };
            round.renew(&root, pyramid.root());
            round.tiles.sort_unstable_by_key(|tile| (tile.level, tile.at.to_array()));
            round.tiles.dedup();
            Survey { tiles: round.tiles.into(), is_unfinished: round.refined >= PATCHES_A_JOB }
        })
    }
}

/// One job's way through the blocks, nearest first.
struct Round<'a> {
    source: Source<'a>,
    /// How the eye moved in the last frame.
    step: DVec3,
    refiner: Refiner,
    refined: usize,
    kept: usize,
    tiles: Vec<TileId>,
}

impl Round<'_> {
    fn renew(&mut self, slot: &Slot, id: NodeId) {
        let mut block = slot.get();
        if self.refined < PATCHES_A_JOB && !block.as_ref().is_some_and(|block| self.lasts(block)) {
            block = self.refine(id, block.as_deref());
            block.iter().for_each(|block| slot.set(block.clone()));
        }
        let Some(block) = block else { return };
        self.kept += block.patches.len() + BLOCK_OVERHEAD;
        self.tiles.extend(block.tiles());
        let nearest = self.source.detail.nearest_quadrant(id);
        for (slots, quadrant) in block.children.iter().flat_map(|slots| (0..4).map(move |turn| (slots, nearest ^ turn)))
        {
            if block.root.children[quadrant] == KeptNode::OWN_BLOCK && self.kept < MOST_PATCHES {
                self.renew(&slots[quadrant], id.child(quadrant));
            }
        }
    }

    /// Whether it will hold until the next job has had its turn or, if no block could, for as long as a new one.
    fn lasts(&self, block: &Block) -> bool {
        let Source { pyramid, now, detail } = self.source;
        let ahead = (self.step * FRAMES_AHEAD).clamp_length_max(block.ball.radius);
        block.ball.holds(detail.origin) && block.ball.holds(detail.origin + ahead) && block.fits(pyramid, now)
    }

    fn refine(&mut self, id: NodeId, before: Option<&Block>) -> Option<Arc<Block>> {
        let Source { pyramid, detail, .. } = self.source;
        let likely_radius = MARGIN * detail.node_aabb(id, pyramid.node(id)?.bounds()).nearest();
        let origin = detail.origin + self.step.normalize_or_zero() * f64::from(LEAD * likely_radius);
        let block = self.refiner.block(Source { detail: detail.seen_from(origin), ..self.source }, id, before)?;
        self.refined += block.patches.len() + BLOCK_OVERHEAD;
        Some(block)
    }
}
