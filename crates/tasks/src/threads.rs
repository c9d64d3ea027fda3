//! Escarp's own threads, for hosts that lend it none.

use std::collections::VecDeque;
use std::time::Duration;

use parking_lot::{Condvar, Mutex, MutexGuard};

use crate::Work;

/// A thread ends after this long with nothing to do.
const LINGER: Duration = Duration::from_secs(5);

/// How many threads the default scheduler has: none on a platform that has none.
pub(crate) fn workers() -> usize {
    match std::thread::available_parallelism() {
        Ok(cores) => (cores.get() / 2).clamp(1, 4),
        Err(_) => usize::from(!cfg!(target_family = "wasm")),
    }
}

#[cfg(not(target_family = "wasm"))]
fn give_way() {
    use thread_priority::{ThreadPriority, set_current_thread_priority};

    /// A little under normal, so that waking a worker does not stop the thread that woke it. Apple's systems take the
    /// number as it is, and their normal is 31. Elsewhere it is out of 99.
    const PRIORITY: u8 = if cfg!(target_vendor = "apple") { 26 } else { 35 };
    _ = PRIORITY.try_into().map(ThreadPriority::Crossplatform).map(set_current_thread_priority);
}

/// As many threads as there is work under way. Its callers limit how much that is.
struct Pool {
    queue: VecDeque<Work>,
    idle: usize,
}

static POOL: Mutex<Pool> = Mutex::new(Pool { queue: VecDeque::new(), idle: 0 });
static HAS_WORK: Condvar = Condvar::new();

/// Starts `work` at once, on an idle thread or a new one.
pub(crate) fn start(work: Work) {
    let mut pool = POOL.lock();
    pool.queue.push_back(work);
    if pool.queue.len() <= pool.idle {
        HAS_WORK.notify_one();
        return;
    }
    drop(pool);
    // If no thread can start, the work is left to the next that is free, or to whoever waits for it.
    _ = std::thread::Builder::new().name("escarp worker".into()).spawn(keep_working);
}

fn keep_working() {
    #[cfg(not(target_family = "wasm"))]
    give_way();
    let mut pool = POOL.lock();
    loop {
        while let Some(work) = pool.queue.pop_front() {
            MutexGuard::unlocked(&mut pool, work);
        }
        pool.idle += 1;
        let timed_out = HAS_WORK.wait_for(&mut pool, LINGER).timed_out();
        pool.idle -= 1;
        if timed_out && pool.queue.is_empty() {
            return;
        }
    }
}
