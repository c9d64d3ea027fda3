//! Keeps the tiles that are wanted in memory, within a budget.
//!
//! Anyone can make a request, which gives every tile an urgency. One job turns the requests into a plan, others read
//! its tiles, and each change is published as a new [`Pyramid`]. So readers never wait, and never see half a change.

mod delta;
mod plan;
mod planning;
mod read;
mod state;
mod status;

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};
use std::time::Duration;

use escarp_tasks::Scheduler;
use escarp_tiles::{Area, Pyramid, Summary, TileId};
use parking_lot::{Condvar, Mutex, RwLock};

use crate::{Error, Supply};
pub use delta::{Delta, Deltas, Difference};
use planning::{Follower, Haste, Pacing};
use state::State;
pub use status::{Counters, Readiness};

/// The bytes for tiles, where nobody has chosen. Any other budget is kept to, but this one gives way before detail does.
pub const DEFAULT_BUDGET: usize = 256 << 20;
/// The most that needed tiles stretch it to.
const STRETCHED_BUDGET: usize = 1 << 30;
/// From this urgency up, a request is not ready without the tile.
const NEEDED: f32 = 1.0;
/// From this urgency up, a tile is loaded if there is room.
const WANTED: f32 = 0.5;
/// The urgency of a held area, times its samples. So all come before any view, and a vast one starves no small one.
const HELD: f32 = 1e37;
/// After tiles have spent this long failing and none has arrived, a wait does not try all the rest.
const OUTAGE: Duration = Duration::from_secs(5);
/// A wait leaves reads to other threads for this long, and then does those that have not begun.
const PATIENCE: Duration = Duration::from_millis(10);
/// Levels of up to this many tiles a side are always held, so that there is always an overview.
const OVERVIEW_TILES: u32 = 2;

/// How much a tile is wanted: from 1 up it is needed, and from a half up it is worth loading early. It must be no
/// less for a tile than for its children.
pub type Urgency = Arc<dyn Fn(TileId, &Summary) -> f32 + Send + Sync>;

/// The most that tiles may take under `budget`, if they are all needed.
fn ceiling(budget: usize) -> usize {
    if budget == DEFAULT_BUDGET { STRETCHED_BUDGET } else { budget }
}

fn holding(areas: Vec<Area>) -> Urgency {
    let urgency = HELD / areas.iter().map(|area| area.size().as_vec2().element_product()).sum::<f32>();
    let is_held = move |id: TileId| areas.iter().any(|area| area.overlap(id.area()).is_some());
    Arc::new(move |id, _| if is_held(id) { urgency } else { 0.0 })
}

struct Request {
    owner: Weak<()>,
    urgency: Urgency,
    /// Whether its tiles may also use the room that edits have taken.
    overdraws: bool,
    /// From the last plan.
    answer: Option<Readiness>,
}

/// Locks are taken in the order of these fields, and all but the first two only for a moment.
struct StoreState {
    planner: Mutex<()>,
    state: Mutex<State>,
    pacing: Mutex<Pacing>,
    requests: Mutex<Vec<Request>>,
    errors: Mutex<Vec<Arc<Error>>>,
    follower: Mutex<Option<Follower>>,
    published: RwLock<(Arc<Pyramid>, Counters)>,
    /// Told of each plan and each read that ends.
    progress: Condvar,
    /// `None` for a pyramid that is all in memory.
    supply: Option<Arc<dyn Supply>>,
    scheduler: Scheduler,
    /// By which the clock has been put forward.
    skipped_micros: AtomicU64,
}

impl StoreState {
    fn snapshot(&self) -> Arc<Pyramid> {
        self.published.read().0.clone()
    }

    fn now(&self) -> f64 {
        self.scheduler.now().as_secs_f64() + self.skipped_micros.load(Relaxed) as f64 * 1e-6
    }

    fn publish(&self, state: &State, pyramid: Arc<Pyramid>) {
        // Dropped after the lock is.
        let _old = std::mem::replace(&mut *self.published.write(), (pyramid, state.counters));
    }
}

/// The live tiles of a terrain. Dropping it cancels the reads that have not begun.
pub struct Store {
    shared: Arc<StoreState>,
    overview: Arc<()>,
}

impl Store {
    /// For a pyramid that is all in memory. Every request is ready at once.
    pub fn whole(pyramid: Pyramid, scheduler: Scheduler) -> Self {
        Self::new(pyramid, State::default(), None, scheduler)
    }

    /// Loads an overview, and from then on whatever is requested, in up to `budget` bytes.
    pub fn open(supply: Arc<dyn Supply>, budget: usize, scheduler: Scheduler) -> Result<Self, Error> {
        let layout = supply.layout();
        let pyramid = Pyramid::from_top(layout, supply.load(layout.top(), None)?.into());
        let mut state = State::new(&pyramid, budget);
        state.concurrency = supply.concurrency().max(1);
        let store = Self::new(pyramid, state, Some(supply), scheduler);
        let is_overview = move |id: TileId| layout.tiles(id.level).max_element() <= OVERVIEW_TILES;
        store.request(&store.overview, Arc::new(move |id, _| if is_overview(id) { HELD } else { 0.0 }));
        store.wait(&store.overview);
        store.finish_fades();
        Ok(store)
    }

    fn new(pyramid: Pyramid, state: State, supply: Option<Arc<dyn Supply>>, scheduler: Scheduler) -> Self {
        let shared = StoreState {
            planner: Mutex::default(),
            published: RwLock::new((pyramid.into(), state.counters)),
            state: state.into(),
            pacing: Mutex::default(),
            requests: Mutex::default(),
            errors: Mutex::default(),
            follower: Mutex::default(),
            progress: Condvar::new(),
            supply,
            scheduler,
            skipped_micros: 0.into(),
        };
        Self { shared: shared.into(), overview: Arc::default() }
    }

    /// Where its tiles come from, unless they are all in memory.
    pub fn supply(&self) -> Option<Arc<dyn Supply>> {
        self.shared.supply.clone()
    }

    /// What runs its plans and reads.
    pub fn scheduler(&self) -> &Scheduler {
        &self.shared.scheduler
    }

    /// The tiles as they are now. It is the same `Arc` until they change.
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
        self.shared.ask_for_plan(Haste::AtOnce);
    }

    /// Replaces the request of `owner`, which lasts until that is dropped.
    pub fn request(&self, owner: &Arc<()>, urgency: Urgency) {
        self.replace(owner, urgency);
        self.shared.ask_for_plan(Haste::AtOnce);
    }

    /// The same, for a request that is made again in every frame. Only a few a second are planned for.
    pub fn renew(&self, owner: &Arc<()>, urgency: Urgency) {
        let is_new = self.replace(owner, urgency);
        self.shared.ask_for_plan(if is_new { Haste::AtOnce } else { Haste::Routine });
    }

    /// Says whether `owner` is new.
    fn replace(&self, owner: &Arc<()>, urgency: Urgency) -> bool {
        let is_new =
            self.shared.supply.is_some() && self.with_request(owner, |it| it.urgency = urgency.clone()).is_none();
        if is_new {
            self.shared.requests.lock().push(Request {
                owner: Arc::downgrade(owner),
                urgency,
                overdraws: false,
                answer: None,
            });
        }
        is_new
    }

    /// Starts whatever has come due with time: a plan that was put off, or another try at tiles that failed.
    pub fn poll(&self) {
        let has_dropped = self.shared.requests.lock().iter().any(|request| request.owner.strong_count() == 0);
        self.shared.ask_for_plan(if has_dropped || self.counters().failing > 0 { Haste::Routine } else { Haste::None });
    }

    /// Requests every level over `areas`, ahead of any view.
    pub fn hold(&self, owner: &Arc<()>, areas: Vec<Area>) {
        self.request(owner, holding(areas));
    }

    /// The same, for the moment that an edit takes. Earlier edits never leave it without room.
    pub fn hold_to_edit(&self, owner: &Arc<()>, areas: Vec<Area>) {
        self.replace(owner, holding(areas));
        self.with_request(owner, |request| request.overdraws = true);
        self.shared.ask_for_plan(Haste::AtOnce);
    }

    /// How the request of `owner` stood a moment ago. `None` until it has first been looked at.
    pub fn readiness(&self, owner: &Arc<()>) -> Option<Readiness> {
        self.poll();
        if self.shared.supply.is_none() { Some(Readiness::default()) } else { self.answer(owner) }
    }

    /// Blocks until all that the request of `owner` needs has arrived, failed, or been found not to fit; or until
    /// the supply seems to be down. It does the work itself where no other thread does. With a reader that never waits,
    /// it fails once there is nothing to do until more bytes arrive.
    pub fn wait(&self, owner: &Arc<()>) -> Readiness {
        let shared = &self.shared;
        if self.with_request(owner, |_| ()).is_none() {
            return Readiness::default();
        }
        // Tiles may have come or gone since the last answer.
        shared.plan();
        loop {
            let mut state = shared.state.lock();
            let (readiness, reads) = (self.answer(owner).unwrap_or_default(), state.reads());
            if readiness.loading == 0 || (readiness.failure.is_some() && state.outage >= OUTAGE) {
                return readiness;
            }
            if reads.is_empty() || shared.pacing.lock().is_due(shared.scheduler.now()) {
                drop(state);
                shared.plan();
            } else if let Some(stall) = state.stall() {
                return Readiness { failure: Some(stall), ..readiness };
            } else if !shared.scheduler.has_threads() || shared.progress.wait_for(&mut state, PATIENCE).timed_out() {
                drop(state);
                reads.iter().for_each(|read| read.help());
            }
        }
    }

    fn answer(&self, owner: &Arc<()>) -> Option<Readiness> {
        self.with_request(owner, |request| request.answer.clone())?
    }

    fn with_request<T>(&self, owner: &Arc<()>, look: impl FnOnce(&mut Request) -> T) -> Option<T> {
        self.shared.requests.lock().iter_mut().find(|request| request.owner.as_ptr() == Arc::as_ptr(owner)).map(look)
    }

    /// Has `change` edit the pyramid within `areas`, and publishes the result if it succeeds. It never waits for tiles,
    /// and gives `None` unless every level is loaded over them.
    pub fn edit<T, E>(
        &self,
        areas: &[Area],
        change: impl FnOnce(&mut Pyramid, &Deltas) -> Result<T, E>,
    ) -> Option<Result<T, E>> {
        let (mut state, before) = (self.shared.state.lock(), self.snapshot());
        if areas.iter().any(|&area| before.finest_loaded(0, area) > 0) {
            return None;
        }
        let mut pyramid = Pyramid::clone(&before);
        let outcome = change(&mut pyramid, &state.deltas);
        if outcome.is_ok() && pyramid.revision() != before.revision() {
            state.deltas.record(&before, &pyramid, areas);
            state.count_bytes();
            self.shared.publish(&state, pyramid.into());
            self.shared.ask_for_plan(Haste::Routine);
        }
        Some(outcome)
    }

    /// Shows `look` the tiles and how they differ from their base, at one moment. Loading waits until it returns.
    pub fn inspect<T>(&self, look: impl FnOnce(&Pyramid, &Deltas) -> T) -> T {
        let state = self.shared.state.lock();
        look(&self.snapshot(), &state.deltas)
    }

    /// Has the scheduler run `work` now and after every plan, in place of any other.
    pub fn follow_plans(&self, work: Option<Arc<dyn Fn() + Send + Sync>>) {
        *self.shared.follower.lock() = work.map(|work| Follower { work, job: None });
        self.shared.wake_follower();
    }
}

impl std::fmt::Debug for Store {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Store").field("counters", &self.counters()).finish_non_exhaustive()
    }
}
