//! A piece of work, and its result.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Weak};

use parking_lot::{Condvar, Mutex, MutexGuard};

enum Stage<T> {
    Queued(Box<dyn FnOnce() -> T + Send>),
    Running,
    Finished(std::thread::Result<T>),
    Taken,
}

struct Slot<T> {
    stage: Mutex<Stage<T>>,
    finished: Condvar,
}

/// What the queue sees of a job.
pub(crate) trait Runnable: Send + Sync {
    /// Does the work, unless another thread has started it.
    fn run(&self);
}

impl<T: Send> Runnable for Slot<T> {
    fn run(&self) {
        let mut stage = self.stage.lock();
        match std::mem::replace(&mut *stage, Stage::Running) {
            Stage::Queued(work) => {
                let outcome = MutexGuard::unlocked(&mut stage, || catch_unwind(AssertUnwindSafe(work)));
                *stage = Stage::Finished(outcome);
                self.finished.notify_all();
            }
            other => *stage = other,
        }
    }
}

/// Work that has been handed to a [`Scheduler`](crate::Scheduler). Dropping it cancels the work, unless that has begun.
///
/// If the work panics, so does whoever takes its result.
#[must_use = "dropping a job cancels it"]
pub struct Job<T>(Arc<Slot<T>>);

impl<T: Send + 'static> Job<T> {
    pub(crate) fn new(work: impl FnOnce() -> T + Send + 'static) -> Self {
        Self(Arc::new(Slot { stage: Mutex::new(Stage::Queued(Box::new(work))), finished: Condvar::new() }))
    }

    pub(crate) fn runnable(&self) -> Weak<dyn Runnable> {
        Arc::<Slot<T>>::downgrade(&self.0)
    }

    /// The result, the first time that it is asked for after the work has finished. It never waits.
    pub fn poll(&self) -> Option<T> {
        let mut stage = self.0.stage.lock();
        match std::mem::replace(&mut *stage, Stage::Taken) {
            Stage::Finished(outcome) => Some(outcome.unwrap_or_else(|panic| resume_unwind(panic))),
            other => {
                *stage = other;
                None
            }
        }
    }

    /// Does the work on this thread, unless another has begun it. The result is left to be [polled](Self::poll).
    pub fn help(&self) {
        self.0.run();
    }

    /// Drops the work or its result on this thread, and says whether it could. It cannot while the work is running.
    pub fn cancel(&self) -> bool {
        let mut stage = self.0.stage.lock();
        let is_running = matches!(*stage, Stage::Running);
        if !is_running {
            *stage = Stage::Taken;
        }
        !is_running
    }

    /// Blocks until the work has finished, doing it on this thread if no other has begun. `None` if the result has
    /// already been [polled](Self::poll).
    pub fn wait(self) -> Option<T> {
        self.help();
        self.0.finished.wait_while(&mut self.0.stage.lock(), |stage| matches!(stage, Stage::Running));
        self.poll()
    }
}

impl<T> std::fmt::Debug for Job<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Job").finish_non_exhaustive()
    }
}
