//! When plans are made, and by whom: a job of the scheduler's, or a caller that waits.

use std::sync::Arc;
use std::time::Duration;

use escarp_tasks::{Job, Urgency};

use super::StoreState;

/// While requests keep changing, plans are this far apart. Views ask for their tiles 1.5 seconds ahead.
const PLAN_EVERY: Duration = Duration::from_millis(80);

/// How soon a plan is needed.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Haste {
    #[default]
    None,
    /// At the first call that comes [`PLAN_EVERY`] after the last plan. There is no timer.
    Routine,
    AtOnce,
}

#[derive(Default)]
pub(super) struct Pacing {
    haste: Haste,
    planned_at: Duration,
    /// Until it starts.
    job: Option<Job<()>>,
}

impl Pacing {
    pub fn is_due(&self, now: Duration) -> bool {
        let has_rested = now.saturating_sub(self.planned_at) >= PLAN_EVERY;
        self.haste == Haste::AtOnce || (self.haste == Haste::Routine && has_rested)
    }
}

/// Work that is queued after each plan, and so whenever tiles have arrived or failed.
pub(super) struct Follower {
    pub work: Arc<dyn Fn() + Send + Sync>,
    pub job: Option<Job<()>>,
}

impl StoreState {
    pub(super) fn wake_follower(&self) {
        if let Some(follower) = &mut *self.follower.lock() {
            let work = follower.work.clone();
            follower.job = Some(self.scheduler.spawn(Urgency::InView, move || work()));
        }
    }

    /// Queues a plan, if one is due.
    pub(super) fn ask_for_plan(self: &Arc<Self>, haste: Haste) {
        if self.supply.is_none() {
            return;
        }
        let mut pacing = self.pacing.lock();
        pacing.haste = pacing.haste.max(haste);
        if pacing.job.is_none() && pacing.is_due(self.scheduler.now()) {
            let store = Arc::downgrade(self);
            let plan = move || store.upgrade().iter().for_each(Self::plan);
            pacing.job = Some(self.scheduler.spawn(Urgency::InView, plan));
        }
    }

    /// Makes a plan, follows it and answers the requests. The state is not locked while it is made.
    pub(super) fn plan(self: &Arc<Self>) {
        profiling::scope!("plan tiles");
        let _turn = self.planner.lock();
        *self.pacing.lock() = Pacing { planned_at: self.scheduler.now(), ..Pacing::default() };
        let (urgencies, overdraws) = {
            let mut requests = self.requests.lock();
            requests.retain(|request| request.owner.strong_count() > 0);
            requests.iter().map(|request| (request.urgency.clone(), request.overdraws)).unzip()
        };
        // It outlives the lock below, so that evicted tiles are freed with nobody waiting.
        let situation = self.state.lock().situation(self.snapshot(), urgencies, overdraws);
        let plan = situation.plan();

        let (mut state, mut pyramid) = (self.state.lock(), self.snapshot());
        state.follow(&plan, &mut pyramid);
        self.publish(&state, pyramid);
        self.start_reads(&mut state);
        // Only a plan removes requests, so they are still in this order.
        for (request, readiness) in self.requests.lock().iter_mut().zip(plan.readiness) {
            request.answer = Some(readiness);
        }
        self.progress.notify_all();
        self.wake_follower();
    }
}
