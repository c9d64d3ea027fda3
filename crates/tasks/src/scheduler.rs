//! Queues jobs by urgency, and has the host's threads or the frame itself run them.

use std::collections::VecDeque;
use std::sync::{Arc, LazyLock, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use web_time::Instant;

use crate::job::Runnable;
use crate::{Job, threads};

/// What a host is asked to run, soon and on any thread.
pub type Work = Box<dyn FnOnce() + Send>;

/// How soon a job's result is needed. Jobs of the same urgency start in the order that they came.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Urgency {
    /// Within a frame or two, or else that frame will do the work itself.
    NextFrame,
    /// The picture is short of something until it is done.
    InView,
    /// A turn or a move would soon make it so.
    Soon,
}

#[derive(Default)]
struct Queue {
    /// For each urgency.
    jobs: [VecDeque<Weak<dyn Runnable>>; 3],
    /// How many of the host's threads are emptying it.
    busy: usize,
}

impl Queue {
    fn pop(&mut self) -> Option<Arc<dyn Runnable>> {
        self.jobs.iter_mut().flat_map(|jobs| std::iter::from_fn(|| jobs.pop_front())).find_map(|job| job.upgrade())
    }
}

/// Runs a terrain's background work. Clones share one queue.
///
/// The default has a few threads of its own, which all terrains share. They start with its first job.
#[derive(Clone)]
pub struct Scheduler {
    queue: Arc<Mutex<Queue>>,
    threads: usize,
    spawn: Arc<dyn Fn(Work) + Send + Sync>,
    spawn_read: Arc<dyn Fn(Work) + Send + Sync>,
    clock: Arc<dyn Fn() -> Duration + Send + Sync>,
    frame_budget: Duration,
}

impl Default for Scheduler {
    fn default() -> Self {
        static SHARED: LazyLock<Scheduler> = LazyLock::new(|| Scheduler::on(threads::workers(), threads::start));
        SHARED.clone()
    }
}

impl Scheduler {
    /// Uses up to `threads` of a host's at a time. `spawn` must not run the work before it returns.
    ///
    /// Reads, which may wait for a disk or a server, never take one of them: see [`Self::with_readers`].
    pub fn on(threads: usize, spawn: impl Fn(Work) + Send + Sync + 'static) -> Self {
        static START: LazyLock<Instant> = LazyLock::new(Instant::now);
        Self {
            queue: Arc::default(),
            threads,
            spawn: Arc::new(spawn),
            spawn_read: Arc::new(threads::start),
            clock: Arc::new(|| START.elapsed()),
            frame_budget: Duration::from_millis(2),
        }
    }

    /// Has each frame run jobs on the calling thread, for as long as its [budget](Self::with_frame_budget) lasts.
    pub fn without_threads() -> Self {
        Self::on(0, drop)
    }

    /// The same, handing reads of tiles to `spawn`, in place of threads that Escarp starts as it needs them. Reads may
    /// block, and several are asked for at once. `spawn` must not run the work before it returns.
    #[must_use]
    pub fn with_readers(self, spawn: impl Fn(Work) + Send + Sync + 'static) -> Self {
        Self { spawn_read: Arc::new(spawn), ..self }
    }

    /// The same, telling the time by `clock`, which never runs backward.
    #[must_use]
    pub fn with_clock(self, clock: impl Fn() -> Duration + Send + Sync + 'static) -> Self {
        Self { clock: Arc::new(clock), ..self }
    }

    /// The same, where a frame starts no work of its own after this long. The default is 2 ms.
    #[must_use]
    pub fn with_frame_budget(self, frame_budget: Duration) -> Self {
        Self { frame_budget, ..self }
    }

    /// The time by its clock.
    #[doc(hidden)]
    pub fn now(&self) -> Duration {
        (self.clock)()
    }

    /// A frame's budget, starting now.
    #[doc(hidden)]
    pub fn budget(&self) -> Budget<'_> {
        Budget { scheduler: self, end: self.now().saturating_add(self.frame_budget) }
    }

    /// Queues `work`. It should take no more than a few milliseconds, since nothing can interrupt it.
    #[doc(hidden)]
    pub fn spawn<T: Send + 'static>(&self, urgency: Urgency, work: impl FnOnce() -> T + Send + 'static) -> Job<T> {
        let job = Job::new(work);
        let mut queue = self.queue.lock();
        queue.jobs[urgency as usize].push_back(job.runnable());
        if queue.busy < self.threads {
            queue.busy += 1;
            drop(queue);
            let queue = self.queue.clone();
            (self.spawn)(Box::new(move || drain(&queue)));
        }
        job
    }

    /// Starts `work` that may block, apart from the other jobs, so that reads overlap and hold up nothing else. With
    /// no threads, it is queued like the rest.
    #[doc(hidden)]
    pub fn spawn_read<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Job<T> {
        if !self.has_threads() {
            return self.spawn(Urgency::InView, work);
        }
        let job = Job::new(work);
        let runnable = job.runnable();
        (self.spawn_read)(Box::new(move || runnable.upgrade().iter().for_each(|job| job.run())));
        job
    }

    /// Whether jobs run by themselves, rather than in [slices](Self::run_slice).
    #[doc(hidden)]
    pub fn has_threads(&self) -> bool {
        self.threads > 0
    }

    /// With no threads, runs the most urgent jobs until a frame's budget is spent. With any, it does nothing.
    pub fn run_slice(&self) {
        if !self.has_threads() {
            // One job runs however small the budget is, or nothing would ever be done.
            let budget = self.budget();
            while self.run_one() && budget.has_time() {}
        }
    }

    /// Runs the most urgent job on this thread, and says whether there was one.
    #[doc(hidden)]
    pub fn run_one(&self) -> bool {
        let job = self.queue.lock().pop();
        job.inspect(|job| job.run()).is_some()
    }
}

/// Runs jobs until there are none, and then gives the thread back.
fn drain(queue: &Mutex<Queue>) {
    loop {
        let mut locked = queue.lock();
        let Some(job) = locked.pop() else {
            locked.busy -= 1;
            return;
        };
        drop(locked);
        job.run();
    }
}

impl std::fmt::Debug for Scheduler {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Scheduler").field("threads", &self.threads).finish_non_exhaustive()
    }
}

/// The time that a frame may spend on work that could wait for the next.
#[derive(Clone, Copy, Debug)]
pub struct Budget<'a> {
    scheduler: &'a Scheduler,
    end: Duration,
}

impl Budget<'_> {
    /// Whether any is left.
    pub fn has_time(&self) -> bool {
        self.scheduler.now() < self.end
    }
}
