//! What is in memory and what is on its way, and the threads that change that.

use std::collections::{HashMap, HashSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use escarp_tiles::{Pyramid, Tile, TileId};
use parking_lot::MutexGuard;

use super::plan::{Plan, Situation};
use super::{Counters, Shared};
use crate::{Error, Supply};

/// While wishes keep changing, plans are this far apart.
const PLAN_EVERY: Duration = Duration::from_millis(40);
/// With nothing going on, the planner looks this often for wishes that have been dropped.
const IDLE_EVERY: Duration = Duration::from_millis(250);
/// A failed tile is tried again after the first of these, and then twice as long each time, up to the second.
const RETRY_AFTER: [Duration; 2] = [Duration::from_millis(200), Duration::from_secs(5)];
const MOST_UNREAD_ERRORS: usize = 64;

struct Failure {
    error: Arc<Error>,
    pause: Duration,
    retry_at: Instant,
}

#[derive(Default)]
pub(super) struct State {
    /// Those that were wanted most recently come first.
    resident: Vec<TileId>,
    /// The planned tiles that are yet to start, in order, and whether each is needed.
    queue: Vec<(TileId, bool)>,
    loading: HashMap<TileId, bool>,
    planned: HashSet<TileId>,
    failed: HashMap<TileId, Failure>,
    /// Edited tiles that have been evicted.
    shelf: HashMap<TileId, Arc<Tile>>,
    largest_tile: usize,
    pub counters: Counters,
    /// When the last tile will have blended in.
    pub fades_end: f64,
    /// How long tiles have spent failing for the first time, since one last arrived.
    pub outage: Duration,
    pub is_closed: bool,
}

impl State {
    pub fn new(pyramid: &Pyramid, budget: usize) -> Self {
        let (top, mut state) = (pyramid.layout().top(), Self::default());
        state.resident.push(top);
        state.counters.budget = budget;
        state.count(pyramid);
        state
    }

    fn count(&mut self, pyramid: &Pyramid) {
        self.counters.bytes = self.resident.iter().filter_map(|&id| pyramid.tile(id)).map(|tile| tile.bytes()).sum();
        self.counters.shelved_bytes = self.shelf.values().map(|tile| tile.bytes()).sum();
        (self.counters.tiles, self.counters.failing) = (self.resident.len(), self.failed.len());
        self.counters.waiting = self.queue.len() + self.loading.len();
    }

    /// Evicts what the plan leaves out, and queues what it lacks.
    fn follow(&mut self, plan: &Plan, pyramid: &mut Pyramid) {
        self.planned = plan.tiles.iter().copied().collect();
        for &id in self.resident.iter().filter(|id| !self.planned.contains(id)) {
            self.shelf.extend(pyramid.remove(id).filter(|tile| tile.is_edited).map(|tile| (id, tile)));
            self.counters.evicted += 1;
        }
        self.failed.retain(|id, _| self.planned.contains(id));
        self.resident = plan.tiles.iter().copied().filter(|&id| pyramid.tile(id).is_some()).collect();
        let tiles = plan.tiles.iter().enumerate().map(|(place, &id)| (id, place < plan.needed));
        self.queue = tiles.filter(|&(id, _)| pyramid.tile(id).is_none() && !self.loading.contains_key(&id)).collect();
        self.counters.over_budget = plan.readiness.iter().any(|readiness| readiness.over_budget);
        self.count(pyramid);
    }

    /// The first tile in the queue that can start now.
    fn start_next(&mut self, pyramid: &Pyramid) -> Option<TileId> {
        let now = Instant::now();
        let first = |is_ready: &dyn Fn(Option<&Failure>) -> bool| {
            self.queue.iter().position(|&(id, _)| is_ready(self.failed.get(&id)) && is_supported(pyramid, id))
        };
        // Retries come last, or tiles that fail slowly would keep every thread to themselves.
        let place =
            first(&|failure| failure.is_none()).or_else(|| first(&|it| it.is_some_and(|it| it.retry_at <= now)))?;
        let (id, is_needed) = self.queue.remove(place);
        self.loading.insert(id, is_needed);
        Some(id)
    }
}

fn is_supported(pyramid: &Pyramid, id: TileId) -> bool {
    pyramid.layout().supports(id).all(|support| pyramid.tile(support).is_some())
}

impl Shared {
    /// The planner's thread. It plans with no lock held, so that no caller waits for it.
    pub(super) fn keep_planning(&self) {
        let mut state = self.state.lock();
        while !state.is_closed {
            let (is_urgent, is_due) = (self.plan_now.swap(false, Relaxed), self.plan_soon.swap(false, Relaxed));
            let has_dropped = self.wishes.lock().extract_if(.., |wish| wish.owner.strong_count() == 0).count() > 0;
            let is_busy = is_urgent || is_due || has_dropped || !state.failed.is_empty();
            if is_busy {
                self.plan(&mut state);
            }
            self.is_idle.store(!is_busy, Relaxed);
            if !self.plan_now.load(Relaxed) && !state.is_closed {
                self.planner.wait_for(&mut state, if is_busy { PLAN_EVERY } else { IDLE_EVERY });
            }
        }
    }

    fn plan(&self, state: &mut MutexGuard<State>) {
        profiling::scope!("plan tiles");
        let asked = |wish: &super::Wish| ((wish.owner.clone(), wish.edition), wish.urgency.clone());
        let (owners, wishes): (Vec<(Weak<()>, u64)>, _) = self.wishes.lock().iter().map(asked).unzip();
        let situation = Situation {
            pyramid: self.snapshot(),
            wishes,
            resident: state.resident.clone(),
            failed: state.failed.iter().map(|(&id, failure)| (id, failure.error.clone())).collect(),
            budget: state.counters.budget,
            largest_tile: state.largest_tile,
        };
        let plan = MutexGuard::unlocked(state, || situation.plan());
        self.publish(state, |state, pyramid| state.follow(&plan, pyramid));

        let mut answers: HashMap<_, _> =
            owners.iter().zip(plan.readiness).map(|((owner, edition), it)| (owner.as_ptr(), (*edition, it))).collect();
        for wish in self.wishes.lock().iter_mut() {
            wish.answer = answers.remove(&wish.owner.as_ptr()).or(wish.answer.take());
        }
        self.loaders.notify_all();
        self.answered.notify_all();
        // Evicted tiles are freed here, and not in the middle of somebody's frame.
        MutexGuard::unlocked(state, || drop(situation));
    }

    /// A loader's thread.
    pub(super) fn keep_loading(&self, supply: &dyn Supply) {
        let mut state = self.state.lock();
        while !state.is_closed {
            let Some(id) = state.start_next(&self.snapshot()) else {
                self.loaders.wait(&mut state);
                continue;
            };
            let started = Instant::now();
            let parent = self.snapshot().tile(id.parent()).cloned();
            let loaded = match state.shelf.get(&id) {
                Some(edited) => Ok(edited.clone()),
                None => MutexGuard::unlocked(&mut state, || load(supply, id, parent.as_deref())),
            };
            let was_needed = state.loading.remove(&id) == Some(true);
            match loaded {
                Ok(tile) => self.receive(&mut state, id, tile),
                Err(error) => self.record_failure(&mut state, id, error.into(), started.elapsed()),
            }
            // Once the last needed tile is in, its children should not wait for the next routine plan.
            let is_last = !state.loading.values().any(|&is| is) && state.queue.first().is_none_or(|&(_, is)| !is);
            self.ask_for_plan(is_last && (was_needed || state.queue.is_empty()));
        }
    }

    fn receive(&self, state: &mut State, id: TileId, tile: Arc<Tile>) {
        state.failed.remove(&id);
        state.outage = Duration::ZERO;
        state.largest_tile = state.largest_tile.max(tile.bytes());
        let bytes = state.counters.bytes + tile.bytes();
        if bytes > state.counters.budget || !state.planned.contains(&id) || !is_supported(&self.snapshot(), id) {
            return;
        }
        state.shelf.remove(&id);
        state.resident.push(id);
        (state.counters.bytes, state.counters.tiles) = (bytes, state.resident.len());
        state.counters.loaded += 1;
        self.publish(state, |state, pyramid| {
            state.fades_end = state.fades_end.max(pyramid.insert(id, tile, self.now()))
        });
        self.loaders.notify_all();
    }

    fn record_failure(&self, state: &mut State, id: TileId, error: Arc<Error>, took: Duration) {
        let pause = state.failed.get(&id).map_or(RETRY_AFTER[0], |failure| (failure.pause * 2).min(RETRY_AFTER[1]));
        let failure = Failure { error: error.clone(), pause, retry_at: Instant::now() + pause };
        let (is_new, mut errors) = (state.failed.insert(id, failure).is_none(), self.errors.lock());
        state.outage += took * u32::from(is_new);
        if is_new && errors.len() < MOST_UNREAD_ERRORS {
            errors.push(error);
        }
    }
}

/// A supply that panics must not leave anyone waiting for ever.
fn load(supply: &dyn Supply, id: TileId, parent: Option<&Tile>) -> Result<Arc<Tile>, Error> {
    profiling::scope!("load a tile");
    let loaded = catch_unwind(AssertUnwindSafe(|| supply.load(id, parent)));
    loaded.unwrap_or_else(|_| Err(Error::Source(id, "it panicked".into()))).map(Arc::new)
}
