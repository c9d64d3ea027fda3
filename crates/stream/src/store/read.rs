//! The read of one tile, which starts again whenever bytes that it lacked arrive.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Weak};
use std::time::Duration;

use escarp_tasks::{Job, Scheduler};
use escarp_tiles::{Tile, TileId};

use super::StoreState;
use super::delta::Delta;
use crate::{Error, Supply};

/// A tile that is on its way.
pub(super) struct Load {
    pub is_needed: bool,
    pub job: Arc<Job<()>>,
    /// Why there is nothing to do for it until more bytes arrive.
    pub stall: Option<Arc<Error>>,
}

pub(super) struct Read {
    pub store: Weak<StoreState>,
    pub supply: Arc<dyn Supply>,
    pub id: TileId,
    pub parent: Option<Arc<Tile>>,
    pub delta: Option<Arc<Delta>>,
    pub parents_delta: Option<Arc<Delta>>,
    /// When it first ran.
    pub started: Option<Duration>,
}

impl Read {
    pub fn spawn(self, scheduler: &Scheduler) -> Arc<Job<()>> {
        scheduler.spawn_read(move || self.run()).into()
    }

    fn run(mut self) {
        let Some(now) = self.store.upgrade().map(|store| store.scheduler.now()) else { return };
        let (started, loaded) = (*self.started.get_or_insert(now), self.load());
        let Some(store) = self.store.upgrade() else { return };
        let Some(arrival) = loaded.as_ref().err().and_then(|error| error.arrival()).cloned() else {
            return store.finish_read(self.id, loaded, started);
        };
        if let Some(load) = store.state.lock().loading.get_mut(&self.id) {
            load.stall = loaded.err();
        }
        store.progress.notify_all();
        arrival.then(move || self.resume());
    }

    fn resume(self) {
        let Some(store) = self.store.upgrade() else { return };
        if let Some(load) = store.state.lock().loading.get_mut(&self.id) {
            (load.stall, load.job) = (None, self.spawn(&store.scheduler));
        }
    }

    /// A supply that panics must not leave anyone waiting for ever.
    fn load(&self) -> Result<Arc<Tile>, Arc<Error>> {
        profiling::scope!("load a tile");
        let (id, parent) = (self.id, self.parent.as_deref());
        // A pack stores a tile as its difference from the parent that it was baked with.
        let unedited = self.parents_delta.as_ref().zip(parent).map(|(delta, parent)| delta.taken_from(parent));
        let loaded = catch_unwind(AssertUnwindSafe(|| self.supply.load(id, unedited.as_ref().or(parent))));
        let tile = loaded.unwrap_or_else(|_| Err(Error::Source(id, "it panicked".into())))?;
        Ok(Arc::new(match &self.delta {
            Some(delta) => delta.applied_to(tile),
            None => tile,
        }))
    }
}
