//! Packs whose reads complete later, on one thread that never waits, as in a browser.

use std::io;
use std::pin::pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};

use escarp::stream::{LateReader, Part, ReadAt, ReadLater, Reply};
use escarp::{Brush, Edit, Error, LoadOptions, Pack, PatchList, Scheduler, Terrain, World};
use glam::DVec2;

use crate::cameras::cameras;
use crate::streaming::{PACK, PICTURE, RANGE, streamed};
use crate::{MOUNTAINS, bare, world_in};

struct Request {
    offset: u64,
    length: usize,
    reply: Reply,
}

/// Answers only when it is told to, and in any order.
#[derive(Clone)]
struct Host {
    file: Arc<[u8]>,
    waiting: Arc<Mutex<Vec<Request>>>,
    asked: Arc<Mutex<Vec<(u64, usize)>>>,
}

impl ReadLater for Host {
    fn start(&self, offset: u64, length: usize, reply: Reply) {
        self.asked.lock().unwrap().push((offset, length));
        self.waiting.lock().unwrap().push(Request { offset, length, reply });
    }
}

impl Host {
    fn of(file: &[u8]) -> Self {
        Self { file: file.into(), waiting: Arc::default(), asked: Arc::default() }
    }

    fn take_any(&self, rng: &mut fastrand::Rng) -> Option<Request> {
        let mut waiting = self.waiting.lock().unwrap();
        let index = rng.choice(0..waiting.len())?;
        Some(waiting.swap_remove(index))
    }

    fn answer(&self, Request { offset, length, reply }: Request) {
        reply.send(self.file.read_at(offset, length).map(|bytes| Part { bytes, size: self.file.size().ok() }));
    }

    /// Gives `serve` one request between each poll and the next.
    fn drive<T>(&self, future: impl Future<Output = T>, mut serve: impl FnMut(Request)) -> T {
        let (mut future, mut rng) = (pin!(future), fastrand::Rng::with_seed(3));
        loop {
            match future.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
                Poll::Ready(outcome) => return outcome,
                Poll::Pending => serve(self.take_any(&mut rng).expect("it waits for a read that was never made")),
            }
        }
    }

    fn complete<T>(&self, future: impl Future<Output = T>) -> T {
        self.drive(future, |request| self.answer(request))
    }

    async fn open(&self) -> Result<(World, Terrain), Error> {
        let options = LoadOptions { scheduler: Some(&Scheduler::without_threads()), ..LoadOptions::default() };
        Terrain::open_later("late", &LateReader::never_waiting(self.clone()), &options).await
    }

    fn assert_nothing_was_asked_twice(&self) {
        let mut asked = self.asked.lock().unwrap().clone();
        asked.sort();
        assert!(asked.windows(2).all(|pair| pair[0] != pair[1]), "{asked:?}");
    }
}

#[test]
fn frames_alone_bring_the_patches_that_a_waiting_reader_gives() {
    let (host, mut rng) = (Host::of(&PACK), fastrand::Rng::with_seed(1));
    let (terrain, waited) = (host.complete(host.open()).unwrap().1, streamed(&bare(), 100_000));
    let view = cameras(&RANGE, 1, PICTURE).next().unwrap();
    let (mut patches, mut expected) = (PatchList::default(), PatchList::default());
    crate::streaming::eventually("the view has its tiles", || {
        terrain.select(&view, &mut patches);
        host.take_any(&mut rng).into_iter().for_each(|request| host.answer(request));
        terrain.readiness(&patches).is_some_and(|it| it.is_ready())
    });
    terrain.select_resident(&view, &mut patches);
    waited.select_settled(&view, &mut expected);
    assert!(patches.patches().eq(expected.patches()));
    assert!(terrain.stream_counters().loaded > 12 && terrain.take_errors().is_empty());
    host.assert_nothing_was_asked_twice();
}

#[test]
fn calls_that_would_wait_fail_at_once_and_succeed_when_repeated() {
    let (host, mut rng) = (Host::of(&PACK), fastrand::Rng::with_seed(2));
    let terrain = host.complete(host.open()).unwrap().1;
    let height = |terrain: &Terrain, at: DVec2| terrain.wait_for(|queries| queries.height_at(at.x, at.y));
    assert!(height(&terrain, DVec2::splat(100.0)).unwrap_err().to_string().contains("has not arrived"));
    for _ in 0..6 {
        let at = DVec2::new(rng.u32(..1025).into(), rng.u32(..1000).into()) * RANGE.cell;
        let before = host.complete(terrain.until_loaded(|terrain| height(terrain, at))).unwrap().unwrap();
        assert!((before - RANGE.height(at)).abs() < 1e-3);
        let raise = Edit::Raise(Brush::circle(at, 300.0), 8.0);
        host.complete(terrain.until_loaded(|terrain| terrain.edit(&raise))).unwrap();
        let after = host.complete(terrain.until_loaded(|terrain| height(terrain, at))).unwrap().unwrap();
        assert!((after - before - 8.0).abs() < 0.02, "{before} became {after}");
        host.complete(terrain.until_loaded(Terrain::undo)).unwrap();
    }
    assert!(terrain.take_errors().is_empty());
}

#[test]
fn rivers_and_a_packs_files_are_there_once_it_is_open() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("tour.json"), r#"[{"eye": [1, 2000, 3], "target": [9, 9, 9]}]"#).unwrap();
    let text = "tour = 'tour.json'\nlayer = [{ colour = [9, 9, 9] }]\nriver = [{ points = [[3000, 900], [600, 700]], width = 30 }]";
    let path = folder.path().join("rivers.escarp");
    MOUNTAINS.saved_in(folder.path(), &world_in(folder.path(), text)).bake(&path, drop).unwrap();

    let host = Host::of(&std::fs::read(&path).unwrap());
    let (world, terrain) = host.complete(host.open()).unwrap();
    assert_eq!(world.tour(&terrain).unwrap().poses[0].eye.y, 2000.0);
    let water = |terrain: &Terrain| terrain.wait_for(|queries| queries.water_at(1800.0, 800.0));
    let expected = water(&Terrain::open(&path).unwrap()).unwrap().flatten();
    assert!(expected.is_some());
    assert_eq!(host.complete(terrain.until_loaded(water)).unwrap().flatten(), expected);
}

#[test]
fn opening_ends_with_the_error_of_whichever_read_fails() {
    let host = Host::of(&PACK);
    host.complete(host.open()).unwrap();
    let reads = host.asked.lock().unwrap().len();
    for failing in 0..reads {
        let (host, mut served) = (Host::of(&PACK), 0..);
        let error = host.drive(host.open(), |request| match served.next() == Some(failing) {
            true if failing % 2 == 0 => request.reply.send(Err(io::Error::other("the read was abandoned"))),
            true => drop(request),
            false => host.answer(request),
        });
        assert_eq!(error.unwrap_err().to_string(), "late: the read was abandoned");
    }
}

#[test]
fn damage_is_told_as_a_waiting_reader_tells_it() {
    let mut rng = fastrand::Rng::with_seed(4);
    let told =
        |terrain: &Terrain, height: Result<Option<f64>, Error>| (terrain.extent(), height.map_err(|it| it.to_string()));
    let height = |terrain: &Terrain| terrain.wait_for(|queries| queries.height_at(4000.0, 4000.0));
    for round in 0..12 {
        let mut file = PACK.clone();
        let at = rng.usize(..if round < 3 { 300 } else { file.len() });
        match round % 3 {
            0 => file.truncate(at),
            _ => file[at..].iter_mut().take(200_000).for_each(|byte| *byte ^= 1),
        }
        let host = Host::of(&file);
        let late = host.complete(host.open()).map(|(_, it)| told(&it, host.complete(it.until_loaded(height))));
        let opened = Pack::from_reader("late", file).map_err(Error::from);
        let opened = opened.and_then(|pack| Terrain::from_pack(pack, &bare(), &LoadOptions::default()));
        let waited = opened.map(|it| told(&it, height(&it)));
        let kind = |outcome: Result<(DVec2, Result<Option<f64>, String>), Error>| {
            outcome
                .map(|(extent, height)| (extent, height.map_err(|it| it.ends_with("is damaged"))))
                .map_err(|it| it.to_string())
        };
        assert_eq!(kind(late), kind(waited), "round {round}");
    }
}

#[test]
fn a_reader_that_can_wait_serves_every_call() {
    struct Elsewhere(Host);
    impl ReadLater for Elsewhere {
        fn start(&self, offset: u64, length: usize, reply: Reply) {
            let host = self.0.clone();
            std::thread::spawn(move || host.answer(Request { offset, length, reply }));
        }
    }
    let host = Host::of(&PACK);
    let (reader, options) = (LateReader::new(Elsewhere(host.clone())), LoadOptions::default());
    let (_, terrain) = host.complete(Terrain::open_later("late", &reader, &options)).unwrap();
    let height = terrain.wait_for(|queries| queries.height_at(800.0, 800.0)).unwrap().unwrap();
    assert!((height - RANGE.height(DVec2::splat(800.0))).abs() < 1e-3);
}
