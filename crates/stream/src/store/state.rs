//! What is in memory and what is on its way, and the reads that change that.

use std::sync::Arc;
use std::time::Duration;

use escarp_tasks::Job;
use escarp_tiles::{Pyramid, Tile, TileId};
use rustc_hash::{FxHashMap as HashMap, FxHashSet as HashSet};

use super::delta::Deltas;
use super::plan::{Plan, Situation};
use super::planning::Haste;
use super::read::{Load, Read};
use super::{Counters, StoreState, Urgency, ceiling};
use crate::Error;

/// A failed tile is tried again after the first of these, and then twice as long each time, up to the second.
const RETRY_AFTER: [Duration; 2] = [Duration::from_millis(200), Duration::from_secs(5)];
const MOST_UNREAD_ERRORS: usize = 64;

struct Failure {
    error: Arc<Error>,
    pause: Duration,
    retry_at: Duration,
}

#[derive(Default)]
pub(super) struct State {
    /// Those that were wanted most recently come first.
    resident: Vec<TileId>,
    /// The planned tiles that are yet to start, in order, and whether each is needed.
    queue: Vec<(TileId, bool)>,
    pub loading: HashMap<TileId, Load>,
    planned: HashSet<TileId>,
    failed: HashMap<TileId, Failure>,
    /// What the resident tiles take.
    tile_bytes: usize,
    pub deltas: Deltas,
    /// By how much the plan may go over the budget.
    overdraft: usize,
    largest_tile: usize,
    /// How many reads are worth making at once.
    pub concurrency: usize,
    pub counters: Counters,
    /// When the last tile will have blended in.
    pub fades_end: f64,
    /// How long tiles have spent failing for the first time, since one last arrived.
    pub outage: Duration,
}

impl State {
    pub fn new(pyramid: &Pyramid, budget: usize) -> Self {
        let (top, mut state) = (pyramid.layout().top(), Self::default());
        state.resident.push(top);
        state.counters.budget = budget;
        state.count(pyramid);
        state
    }

    /// How much of the budget edits take. They can never be dropped, but always leave half of it to tiles.
    fn reserved(&self) -> usize {
        self.deltas.bytes().min(ceiling(self.counters.budget) / 2)
    }

    /// A whole pyramid has no resident tiles, and counts nothing.
    pub fn count_bytes(&mut self) {
        self.counters.edit_bytes = if self.resident.is_empty() { 0 } else { self.deltas.bytes() };
        self.counters.bytes = self.tile_bytes + self.counters.edit_bytes;
    }

    fn count(&mut self, pyramid: &Pyramid) {
        self.tile_bytes = self.resident.iter().filter_map(|&id| pyramid.tile(id)).map(|tile| tile.bytes()).sum();
        self.count_bytes();
        (self.counters.tiles, self.counters.failing) = (self.resident.len(), self.failed.len());
        self.counters.waiting = self.queue.len() + self.loading.len();
    }

    /// Evicts what the plan leaves out, and queues what it lacks. `pyramid` is copied only if it changes.
    pub fn follow(&mut self, plan: &Plan, pyramid: &mut Arc<Pyramid>) {
        self.overdraft = plan.overdraft;
        self.planned = plan.tiles.iter().copied().collect();
        for &id in self.resident.iter().filter(|id| !self.planned.contains(id)) {
            Arc::make_mut(pyramid).remove(id);
            self.counters.evicted += 1;
        }
        self.failed.retain(|id, _| self.planned.contains(id));
        self.resident = plan.tiles.iter().copied().filter(|&id| pyramid.tile(id).is_some()).collect();
        let tiles = plan.tiles.iter().enumerate().map(|(place, &id)| (id, place < plan.needed));
        self.queue = tiles.filter(|&(id, _)| pyramid.tile(id).is_none() && !self.loading.contains_key(&id)).collect();
        self.counters.over_budget = plan.readiness.iter().any(|readiness| readiness.over_budget);
        self.count(pyramid);
        let has_outgrown = self.reserved() < self.deltas.bytes() && self.counters.bytes > ceiling(self.counters.budget);
        self.counters.over_budget |= has_outgrown;
    }

    /// The first tile in the queue that can start now, and whether it is needed.
    fn take_next(&mut self, pyramid: &Pyramid, now: Duration) -> Option<(TileId, bool)> {
        let first = |is_ready: &dyn Fn(Option<&Failure>) -> bool| {
            self.queue.iter().position(|&(id, _)| is_ready(self.failed.get(&id)) && is_supported(pyramid, id))
        };
        // Retries come last, or tiles that fail slowly would keep every thread to themselves.
        let place =
            first(&|failure| failure.is_none()).or_else(|| first(&|it| it.is_some_and(|it| it.retry_at <= now)))?;
        Some(self.queue.remove(place))
    }

    /// What the next plan is to be made from.
    pub fn situation(&self, pyramid: Arc<Pyramid>, requests: Vec<Urgency>, overdraws: Vec<bool>) -> Situation {
        Situation {
            pyramid,
            requests,
            overdraws,
            resident: self.resident.clone(),
            failed: self.failed.iter().map(|(&id, failure)| (id, failure.error.clone())).collect(),
            budget: self.counters.budget,
            reserved: self.reserved(),
            largest_tile: self.largest_tile,
        }
    }

    /// The jobs of the tiles that are on their way.
    pub fn reads(&self) -> Vec<Arc<Job<()>>> {
        self.loading.values().map(|load| load.job.clone()).collect()
    }

    /// Why no read can go on, if all lack bytes that cannot be waited for.
    pub fn stall(&self) -> Option<Arc<Error>> {
        self.loading.values().map(|load| load.stall.as_ref()).reduce(Option::and)?.cloned()
    }

    fn awaits_needed_tiles(&self) -> bool {
        self.loading.values().any(|load| load.is_needed) || self.queue.first().is_some_and(|&(_, is_needed)| is_needed)
    }
}

fn is_supported(pyramid: &Pyramid, id: TileId) -> bool {
    pyramid.layout().supports(id).all(|support| pyramid.tile(support).is_some())
}

impl StoreState {
    /// Starts as many of the queued tiles as are worth reading at once.
    pub(super) fn start_reads(self: &Arc<Self>, state: &mut State) {
        let Some(supply) = &self.supply else { return };
        let (pyramid, now) = (self.snapshot(), self.scheduler.now());
        while state.loading.len() < state.concurrency
            && let Some((id, is_needed)) = state.take_next(&pyramid, now)
        {
            let parent = pyramid.tile(id.parent()).cloned();
            let [delta, parents_delta] = [id, id.parent()].map(|id| state.deltas.get(id).cloned());
            let (store, supply) = (Arc::downgrade(self), supply.clone());
            let job = Read { store, supply, id, parent, delta, parents_delta, started: None }.spawn(&self.scheduler);
            state.loading.insert(id, Load { is_needed, job, stall: None });
        }
    }

    pub(super) fn finish_read(self: &Arc<Self>, id: TileId, loaded: Result<Arc<Tile>, Arc<Error>>, started: Duration) {
        let mut state = self.state.lock();
        let was_needed = state.loading.remove(&id).is_some_and(|load| load.is_needed);
        match loaded {
            Ok(tile) => self.receive(&mut state, id, tile),
            Err(error) => self.record_failure(&mut state, id, error, started),
        }
        self.start_reads(&mut state);
        // Once the last needed tile is in, its children should not wait for the next routine plan.
        let is_last = state.loading.is_empty() || (was_needed && !state.awaits_needed_tiles());
        self.ask_for_plan(if is_last { Haste::AtOnce } else { Haste::Routine });
        self.progress.notify_all();
    }

    fn receive(&self, state: &mut State, id: TileId, tile: Arc<Tile>) {
        state.failed.remove(&id);
        state.outage = Duration::ZERO;
        state.largest_tile = state.largest_tile.max(tile.bytes());
        let (mut pyramid, bytes) = (self.snapshot(), state.tile_bytes + tile.bytes());
        let fits = bytes + state.reserved() <= ceiling(state.counters.budget).saturating_add(state.overdraft);
        if !fits || !state.planned.contains(&id) || !is_supported(&pyramid, id) {
            return;
        }
        state.resident.push(id);
        (state.tile_bytes, state.counters.tiles) = (bytes, state.resident.len());
        state.count_bytes();
        state.counters.loaded += 1;
        state.fades_end = state.fades_end.max(Arc::make_mut(&mut pyramid).insert(id, tile, self.now()));
        self.publish(state, pyramid);
    }

    fn record_failure(&self, state: &mut State, id: TileId, error: Arc<Error>, started: Duration) {
        let pause = state.failed.get(&id).map_or(RETRY_AFTER[0], |failure| (failure.pause * 2).min(RETRY_AFTER[1]));
        let now = self.scheduler.now();
        let failure = Failure { error: error.clone(), pause, retry_at: now.saturating_add(pause) };
        let (is_new, mut errors) = (state.failed.insert(id, failure).is_none(), self.errors.lock());
        state.outage += now.saturating_sub(started) * u32::from(is_new);
        if is_new && errors.len() < MOST_UNREAD_ERRORS {
            errors.push(error);
        }
    }
}
