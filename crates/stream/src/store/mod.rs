//! Keeps the tiles that are wanted in memory, within a budget.
//!
//! Anyone can make a wish, which gives every tile an urgency. One thread turns the wishes into a plan, others load
//! it, and each change is published as a new [`Pyramid`]. So readers never wait, and never see half a change.

mod plan;
mod state;
mod status;

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use escarp_tiles::{Area, Pyramid, Summary, TileId};
use parking_lot::{Condvar, Mutex, RwLock};
use thread_priority::{ThreadPriority, set_current_thread_priority};

use crate::{Error, Supply};
use state::State;
pub use status::{Counters, Readiness};

/// From this urgency up, a wish is not ready without the tile.
const NEEDED: f32 = 1.0;
/// From this urgency up, a tile is loaded if there is room.
const WANTED: f32 = 0.5;
/// The urgency of a held area, times its samples. So all come before any view, and a vast one starves no small one.
const HELD: f32 = 1e37;
/// After tiles have spent this long failing and none has arrived, a wait does not try all the rest.
const OUTAGE: Duration = Duration::from_secs(5);
/// Out of 99: a little under normal, so that a frame comes before a tile.
const PRIORITY: u8 = 35;
/// Levels of up to this many tiles a side are always held, so that there is always an overview.
const OVERVIEW_TILES: u32 = 2;

/// How much a tile is wanted: from 1 up it is needed, and from a half up it is worth loading early. It must be no
/// less for a tile than for its children.
pub type Urgency = Arc<dyn Fn(TileId, &Summary) -> f32 + Send + Sync>;

struct Wish {
    owner: Weak<()>,
    urgency: Urgency,
    /// How often it has been changed.
    edition: u64,
    /// From the last plan, with the edition that it was made for.
    answer: Option<(u64, Readiness)>,
}

/// Locks are taken in the order of these fields, and all but the first only for a moment.
struct Shared {
    state: Mutex<State>,
    wishes: Mutex<Vec<Wish>>,
    errors: Mutex<Vec<Arc<Error>>>,
    published: RwLock<(Arc<Pyramid>, Counters)>,
    planner: Condvar,
    loaders: Condvar,
    answered: Condvar,
    plan_now: AtomicBool,
    plan_soon: AtomicBool,
    is_idle: AtomicBool,
    started: Instant,
    /// By which the clock has been put forward.
    skipped_micros: AtomicU64,
}

impl Shared {
    fn snapshot(&self) -> Arc<Pyramid> {
        self.published.read().0.clone()
    }

    fn now(&self) -> f64 {
        self.started.elapsed().as_secs_f64() + self.skipped_micros.load(Relaxed) as f64 * 1e-6
    }

    fn publish<T>(&self, state: &mut State, change: impl FnOnce(&mut State, &mut Pyramid) -> T) -> T {
        let mut pyramid = Pyramid::clone(&self.snapshot());
        let outcome = change(state, &mut pyramid);
        // Dropped after the lock is.
        let _old = std::mem::replace(&mut *self.published.write(), (pyramid.into(), state.counters));
        outcome
    }

    /// Waking a thread can cost the caller its core, so a busy planner is left to notice by itself.
    fn ask_for_plan(&self, at_once: bool) {
        self.plan_soon.store(true, Relaxed);
        self.plan_now.fetch_or(at_once, Relaxed);
        if at_once || self.is_idle.swap(false, Relaxed) {
            self.planner.notify_one();
        }
    }
}

/// The live tiles of a terrain. Its threads stop when it is dropped.
pub struct Store {
    shared: Arc<Shared>,
    is_whole: bool,
    _overview: Arc<()>,
}

impl Store {
    /// For a pyramid that is all in memory. It starts no thread, and every wish is ready at once.
    pub fn whole(pyramid: Pyramid) -> Self {
        Self::new(pyramid, usize::MAX, true)
    }

    /// Loads an overview, and from then on whatever is wished for, in up to `budget` bytes.
    pub fn open(supply: Arc<dyn Supply>, budget: usize) -> Result<Self, Error> {
        let layout = supply.layout();
        let store = Self::new(Pyramid::from_top(layout, supply.load(layout.top(), None)?.into()), budget, false);
        let spawn = |name: &str, work: Box<dyn FnOnce(&Shared) + Send>| {
            let shared = store.shared.clone();
            let give_way =
                || _ = PRIORITY.try_into().map(ThreadPriority::Crossplatform).map(set_current_thread_priority);
            let run = move || {
                give_way();
                work(&shared);
            };
            std::thread::Builder::new().name(name.into()).spawn(run).map_err(Error::Thread)
        };
        spawn("escarp planner", Box::new(Shared::keep_planning))?;
        for supply in std::iter::repeat_n(supply.clone(), supply.concurrency().max(1)) {
            spawn("escarp loader", Box::new(move |shared| shared.keep_loading(&*supply)))?;
        }
        let is_overview = move |id: TileId| layout.tiles(id.level).max_element() <= OVERVIEW_TILES;
        store.wish(&store._overview, Arc::new(move |id, _| if is_overview(id) { HELD } else { 0.0 }));
        store.wait(&store._overview);
        store.finish_fades();
        Ok(store)
    }

    fn new(pyramid: Pyramid, budget: usize, is_whole: bool) -> Self {
        let state = if is_whole { State::default() } else { State::new(&pyramid, budget) };
        let shared = Shared {
            published: RwLock::new((pyramid.into(), state.counters)),
            state: state.into(),
            wishes: Mutex::default(),
            errors: Mutex::default(),
            planner: Condvar::new(),
            loaders: Condvar::new(),
            answered: Condvar::new(),
            plan_now: false.into(),
            plan_soon: false.into(),
            is_idle: false.into(),
            started: Instant::now(),
            skipped_micros: 0.into(),
        };
        Self { shared: shared.into(), is_whole, _overview: Arc::default() }
    }

    /// The tiles as they are now.
    #[inline]
    pub fn snapshot(&self) -> Arc<Pyramid> {
        self.shared.snapshot()
    }

    /// The clock that tiles blend in by, in seconds.
    pub fn now(&self) -> f64 {
        self.shared.now()
    }

    /// Puts the clock forward until every tile that is here has blended in.
    pub fn finish_fades(&self) {
        let state = self.shared.state.lock();
        self.shared.skipped_micros.fetch_add(((state.fades_end - self.now()) * 1e6).ceil() as u64, Relaxed);
    }

    /// How streaming stands. All are zero for a whole pyramid.
    pub fn counters(&self) -> Counters {
        self.shared.published.read().1
    }

    /// The failures since the last call: one for each tile, up to 64.
    pub fn take_errors(&self) -> Vec<Arc<Error>> {
        std::mem::take(&mut self.shared.errors.lock())
    }

    /// Changes the most bytes that tiles may take.
    pub fn set_budget(&self, budget: usize) {
        self.shared.state.lock().counters.budget = budget;
        self.shared.ask_for_plan(true);
    }

    /// Replaces the wish of `owner`, which lasts until that is dropped.
    pub fn wish(&self, owner: &Arc<()>, urgency: Urgency) {
        if self.is_whole {
            return;
        }
        let mut wishes = self.shared.wishes.lock();
        match wishes.iter_mut().find(|wish| wish.owner.as_ptr() == Arc::as_ptr(owner)) {
            Some(wish) => (wish.urgency, wish.edition) = (urgency, wish.edition + 1),
            None => wishes.push(Wish { owner: Arc::downgrade(owner), urgency, edition: 0, answer: None }),
        }
        drop(wishes);
        self.shared.ask_for_plan(false);
    }

    /// Wishes for every level over `areas`, ahead of any view.
    pub fn hold(&self, owner: &Arc<()>, areas: Vec<Area>) {
        let urgency = HELD / areas.iter().map(|area| area.size().as_vec2().element_product()).sum::<f32>();
        let is_held = move |id: TileId| areas.iter().any(|area| area.overlap(id.area()).is_some());
        self.wish(owner, Arc::new(move |id, _| if is_held(id) { urgency } else { 0.0 }));
    }

    /// How the wish of `owner` stood a moment ago. `None` until it has first been looked at.
    pub fn readiness(&self, owner: &Arc<()>) -> Option<Readiness> {
        if self.is_whole { Some(Readiness::default()) } else { self.with_wish(owner, |it| Some(it.answer.clone()?.1))? }
    }

    /// Blocks until all that the wish of `owner` needs has arrived, failed, or been found not to fit; or until
    /// the supply seems to be down.
    pub fn wait(&self, owner: &Arc<()>) -> Readiness {
        // A fresh edition, since tiles may have come or gone since the last answer.
        let renew = |wish: &mut Wish| {
            wish.edition += 1;
            wish.edition
        };
        let Some(asked) = self.with_wish(owner, renew) else { return Readiness::default() };
        let is_over = |it: &Readiness, outage| it.loading == 0 || (it.failure.is_some() && outage >= OUTAGE);
        let mut state = self.shared.state.lock();
        self.shared.ask_for_plan(true);
        loop {
            match self.with_wish(owner, |wish| wish.answer.clone()).flatten() {
                Some((edition, readiness)) if edition >= asked && is_over(&readiness, state.outage) => {
                    return readiness;
                }
                _ => self.shared.answered.wait(&mut state),
            }
        }
    }

    fn with_wish<T>(&self, owner: &Arc<()>, look: impl FnOnce(&mut Wish) -> T) -> Option<T> {
        self.shared.wishes.lock().iter_mut().find(|wish| wish.owner.as_ptr() == Arc::as_ptr(owner)).map(look)
    }

    /// Has `change` edit the pyramid with every level loaded over `areas`, and publishes the result if it succeeds.
    /// It waits for those that are not, and returns how they stand if they cannot be loaded.
    pub fn edit<T, E>(
        &self,
        areas: &[Area],
        change: impl FnOnce(&mut Pyramid) -> Result<T, E>,
    ) -> Result<Result<T, E>, Readiness> {
        let owner = Arc::default();
        loop {
            let (mut state, mut pyramid) = (self.shared.state.lock(), Pyramid::clone(&self.snapshot()));
            if areas.iter().all(|&area| pyramid.finest_loaded(0, area) == 0) {
                let outcome = change(&mut pyramid);
                if outcome.is_ok() {
                    self.shared.publish(&mut state, |_, published| *published = pyramid);
                    self.shared.ask_for_plan(false);
                }
                return Ok(outcome);
            }
            drop((state, pyramid));
            self.hold(&owner, areas.to_vec());
            Some(self.wait(&owner)).filter(|readiness| !readiness.is_ready()).map_or(Ok(()), Err)?;
        }
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        self.shared.state.lock().is_closed = true;
        self.shared.planner.notify_all();
        self.shared.loaders.notify_all();
    }
}

impl std::fmt::Debug for Store {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Store").field("counters", &self.counters()).finish_non_exhaustive()
    }
}
