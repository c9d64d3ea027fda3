//! Escarp's own threads, for hosts that lend it none.

use std::sync::LazyLock;

use thread_priority::{ThreadPriority, set_current_thread_priority};

/// Out of 99: a little under normal, so that waking a worker does not stop the thread that woke it.
const PRIORITY: u8 = 35;

/// Apart from rayon's own pool, where a job of ours could hold up one of the game's. `None` where threads cannot start.
pub(crate) static POOL: LazyLock<Option<rayon::ThreadPool>> = LazyLock::new(|| {
    let threads = std::thread::available_parallelism().map_or(1, |cores| (cores.get() / 2).clamp(1, 4));
    let give_way = |_| _ = PRIORITY.try_into().map(ThreadPriority::Crossplatform).map(set_current_thread_priority);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).start_handler(give_way);
    pool.thread_name(|_| "escarp worker".into()).build().ok()
});
