//! The two ends of a read that completes later.

use std::io;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::task::Poll;

/// Some of a file's bytes.
#[derive(Clone, Debug)]
pub struct Part {
    /// All that were asked for, or as many of them as there are.
    pub bytes: Vec<u8>,
    /// The length of the whole file, if that is known.
    pub size: Option<u64>,
}

#[derive(Default)]
pub(super) struct State {
    pub has_arrived: bool,
    /// From then until it is taken.
    pub outcome: Option<io::Result<Part>>,
    listeners: Vec<Box<dyn FnOnce() + Send>>,
}

/// A read that is under way. It is also the error of a [`LateReader`](super::LateReader) that cannot wait for one.
#[derive(Clone, Default)]
pub struct Arrival(Arc<(Mutex<State>, Condvar)>);

impl Arrival {
    pub(super) fn state(&self) -> MutexGuard<'_, State> {
        self.0.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn block(&self) {
        drop(self.0.1.wait_while(self.state(), |state| !state.has_arrived));
    }

    /// Calls `listener` once the read has succeeded or failed, which may be at once.
    pub fn then(&self, listener: impl FnOnce() + Send + 'static) {
        let mut state = self.state();
        if state.has_arrived {
            drop(state);
            listener();
        } else {
            state.listeners.push(Box::new(listener));
        }
    }

    /// Completes once the read has succeeded or failed.
    pub async fn arrived(&self) {
        std::future::poll_fn(|context| {
            let mut state = self.state();
            if state.has_arrived {
                return Poll::Ready(());
            }
            let waker = context.waker().clone();
            state.listeners.push(Box::new(|| waker.wake()));
            Poll::Pending
        })
        .await;
    }

    /// Only the first call counts.
    fn arrive(&self, outcome: io::Result<Part>) {
        let mut state = self.state();
        if std::mem::replace(&mut state.has_arrived, true) {
            return;
        }
        state.outcome = Some(outcome);
        let listeners = std::mem::take(&mut state.listeners);
        drop(state);
        self.0.1.notify_all();
        listeners.into_iter().for_each(|listener| listener());
    }
}

impl std::fmt::Debug for Arrival {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Arrival").finish_non_exhaustive()
    }
}

impl std::fmt::Display for Arrival {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("that part has not arrived yet, and this thread cannot wait for it; ask again later")
    }
}

impl std::error::Error for Arrival {}

/// Where a [`ReadLater`](super::ReadLater) sends what it has read. Dropping it fails the read.
#[derive(Debug)]
pub struct Reply(pub(super) Arrival);

impl Reply {
    /// Completes the read, from any thread or task.
    pub fn send(self, outcome: io::Result<Part>) {
        self.0.arrive(outcome);
    }
}

impl Drop for Reply {
    fn drop(&mut self) {
        self.0.arrive(Err(io::Error::other("the read was abandoned")));
    }
}
