//! The scheduler, on Escarp's threads, a host's, and none.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Barrier, Mutex, mpsc};
use std::time::Duration;

use escarp_tasks::{Scheduler, Urgency, Work};

/// Only keeps a failure from hanging.
const LIMIT: Duration = Duration::from_secs(60);

#[test]
fn jobs_run_most_urgent_first_and_dropped_ones_never() {
    let (scheduler, (sender, order)) = (Scheduler::without_threads(), mpsc::channel());
    let spawn = |urgency, name| {
        let sender = sender.clone();
        scheduler.spawn(urgency, move || sender.send(name).unwrap())
    };
    let kept = [(Urgency::Soon, 4), (Urgency::InView, 2), (Urgency::NextFrame, 1), (Urgency::InView, 3)];
    let jobs = kept.map(|(urgency, name)| spawn(urgency, name));
    drop(spawn(Urgency::NextFrame, 0));
    assert!(jobs.iter().all(|job| job.poll().is_none()));
    while scheduler.run_one() {}
    assert_eq!(Vec::from_iter(order.try_iter()), [1, 2, 3, 4]);
    assert!(jobs.iter().all(|job| job.poll().is_some() && job.poll().is_none()));
}

#[test]
fn a_slice_ends_with_its_budget_by_the_hosts_clock_but_always_does_something() {
    for (budget, expected) in [(0, 1), (3, 3), (100, 10)] {
        let milliseconds = Arc::new(AtomicU64::new(0));
        let clock = milliseconds.clone();
        let scheduler = Scheduler::without_threads()
            .with_clock(move || Duration::from_millis(clock.load(Relaxed)))
            .with_frame_budget(Duration::from_millis(budget));
        let tick = |milliseconds: Arc<AtomicU64>| scheduler.spawn_read(move || milliseconds.fetch_add(1, Relaxed));
        let _jobs = Vec::from_iter(std::iter::repeat_n(milliseconds.clone(), 10).map(tick));
        scheduler.run_slice();
        assert_eq!(milliseconds.load(Relaxed), expected);
    }
}

#[test]
fn a_host_is_asked_for_no_more_threads_than_it_lent_and_a_wait_needs_none() {
    let asked = Arc::new(Mutex::new(Vec::<Work>::new()));
    let host = asked.clone();
    let scheduler = Scheduler::on(2, move |work| host.lock().unwrap().push(work));
    let mut jobs = Vec::from_iter((0..5).map(|number| scheduler.spawn(Urgency::Soon, move || number)));
    assert_eq!(jobs.pop().unwrap().wait(), Some(4));
    let threads = std::mem::take(&mut *asked.lock().unwrap());
    assert_eq!(threads.len(), 2);
    threads.into_iter().for_each(|work| work());
    assert_eq!(Vec::from_iter(jobs.iter().filter_map(|job| job.poll())), [0, 1, 2, 3]);
    let _later = scheduler.spawn(Urgency::Soon, || ());
    assert_eq!(asked.lock().unwrap().len(), 1);
}

#[test]
fn stalled_reads_overlap_and_hold_up_no_other_job() {
    const READS: usize = 12;
    let (scheduler, stall, (sender, events)) =
        (Scheduler::default(), Arc::new(Barrier::new(READS + 1)), mpsc::channel());
    let read = |(stall, sender): (Arc<Barrier>, mpsc::Sender<_>)| {
        scheduler.spawn_read(move || sender.send("reading").map(|()| stall.wait()).is_ok())
    };
    let reads = Vec::from_iter(std::iter::repeat_n((stall.clone(), sender.clone()), READS).map(read));
    (0..READS).for_each(|_| assert_eq!(events.recv_timeout(LIMIT), Ok("reading")));
    let _job = scheduler.spawn(Urgency::NextFrame, move || sender.send("done"));
    assert_eq!(events.recv_timeout(LIMIT), Ok("done"));
    stall.wait();
    assert!(reads.into_iter().all(|read| read.wait() == Some(true)));
}

#[test]
fn a_panic_reaches_the_jobs_owner_and_spares_the_others() {
    let scheduler = Scheduler::without_threads();
    let (bad, good) = (scheduler.spawn(Urgency::Soon, || panic!("as it should")), scheduler.spawn(Urgency::Soon, || 7));
    while scheduler.run_one() {}
    assert_eq!(good.poll(), Some(7));
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| bad.poll())).is_err());
}

#[test]
fn cancelling_frees_what_a_job_holds_on_this_thread_unless_it_is_running() {
    let (held, scheduler) = (Arc::new(Barrier::new(2)), Scheduler::without_threads());
    let spawn = |held: Arc<Barrier>| scheduler.spawn(Urgency::Soon, move || held);
    let [finished, queued] = [held.clone(), held.clone()].map(spawn);
    assert!(scheduler.run_one() && finished.cancel() && queued.cancel());
    assert_eq!(Arc::strong_count(&held), 1);

    let inside = held.clone();
    let running = Scheduler::default().spawn(Urgency::Soon, move || {
        inside.wait();
        inside.wait();
        inside
    });
    held.wait();
    assert!(!running.cancel());
    held.wait();
    drop(running.wait());
    assert_eq!(Arc::strong_count(&held), 1);
}
