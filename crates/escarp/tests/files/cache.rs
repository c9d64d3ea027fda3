//! Caches that are damaged, stale or full.

use std::fs::{self, File};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, UNIX_EPOCH};

use escarp::{LoadOptions, Paths, Terrain, World};
use glam::DVec3;

/// Too many for the budget that it is opened with.
const SIDE: usize = 257;

struct Bench(tempfile::TempDir);

struct Opened {
    heights: Vec<f32>,
    was_baked: bool,
}

fn rough(seed: u64) -> Vec<f32> {
    let mut rng = fastrand::Rng::with_seed(seed);
    (0..SIDE * SIDE).map(|_| rng.u8(..).into()).collect()
}

impl Bench {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// Every file that it writes has the same size and time.
    fn write(&self, name: &str, heights: &[f32]) {
        let path = self.0.path().join(name);
        fs::write(&path, heights.iter().flat_map(|height| height.to_le_bytes()).collect::<Vec<_>>()).unwrap();
        File::options().write(true).open(path).unwrap().set_modified(UNIX_EPOCH + Duration::from_hours(1)).unwrap();
    }

    fn open(&self, name: &str) -> Opened {
        let mut world = crate::parse("heightmap = 'a'\n[import]\ncell-size = 1\nheight-scale = 1").unwrap();
        world = World { heightmap: Some(Paths(vec![self.0.path().join(name)])), ..world };
        let (cache, was_baked) = (self.0.path().join("cache"), AtomicBool::new(false));
        let progress = |_| was_baked.store(true, Relaxed);
        let options =
            LoadOptions { memory_budget: 500_000, cache_folder: Some(&cache), progress: &progress, scheduler: None };
        let terrain = Terrain::load_with(&world, &options).unwrap();
        terrain.set_memory_budget(64 << 20);
        let hold = terrain.keep_loaded(DVec3::ZERO, 1000.0);
        hold.wait().unwrap();
        assert!(terrain.take_errors().is_empty());
        let ground = terrain.snapshot();
        let height = |at: usize| ground.height_at((at % SIDE) as f64, (at / SIDE) as f64).unwrap() as f32;
        Opened { heights: (0..SIDE * SIDE).map(height).collect(), was_baked: was_baked.load(Relaxed) }
    }

    fn packs(&self) -> Vec<PathBuf> {
        self.0.path().join("cache").read_dir().unwrap().map(|entry| entry.unwrap().path()).collect()
    }
}

#[test]
fn damage_anywhere_in_a_cache_is_baked_away() {
    let (bench, heights, mut rng) = (Bench::new(), rough(1), fastrand::Rng::with_seed(1));
    bench.write("a.r32", &heights);
    bench.open("a.r32");
    let pack = bench.packs().remove(0);
    let sound = fs::read(&pack).unwrap();
    for round in 0..24 {
        // Nearer the start each time, where the header and the index are.
        let (mut bytes, at) = (sound.clone(), rng.usize(..sound.len() >> (round / 2)));
        if round % 3 == 2 {
            bytes.truncate(at)
        } else {
            bytes[at] ^= 1 << rng.u8(..8)
        }
        fs::write(&pack, bytes).unwrap();
        assert!(bench.open("a.r32").heights == heights && fs::read(&pack).unwrap() == sound, "round {round}");
    }
}

#[test]
fn a_source_of_the_same_size_and_time_is_noticed() {
    let (bench, mut heights) = (Bench::new(), rough(2));
    bench.write("a.r32", &heights);
    assert_eq!([(); 2].map(|()| bench.open("a.r32").was_baked), [true, false]);
    heights[40_000] += 1.0;
    bench.write("a.r32", &heights);
    assert!(bench.open("a.r32").heights == heights);
    bench.write("b.r32", &rough(3));
    fs::rename(bench.0.path().join("b.r32"), bench.0.path().join("a.r32")).unwrap();
    assert!(bench.open("a.r32").heights == rough(3));
}

#[test]
#[cfg(unix)] // Where a long file of nothing takes no room.
fn a_full_cache_loses_the_pack_that_was_used_least_recently() {
    let bench = Bench::new();
    ["a.r32", "b.r32"].iter().for_each(|name| bench.write(name, &rough(4)));
    bench.open("a.r32");
    File::options().write(true).open(&bench.packs()[0]).unwrap().set_modified(UNIX_EPOCH).unwrap();
    let large = File::create(bench.0.path().join("cache/0123456789abcdef.escarp")).unwrap();
    large.set_len(8 << 30).and_then(|()| large.set_modified(UNIX_EPOCH + Duration::from_hours(1))).unwrap();
    assert_eq!(["a.r32", "b.r32", "a.r32"].map(|name| bench.open(name).was_baked), [false, true, false]);
    assert_eq!(bench.packs().len(), 2);
}
