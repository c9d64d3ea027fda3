//! Terrain that loads as it is wanted, from disks, servers and sources that misbehave.

use std::io;
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use escarp::Optimisation::{Frustum, Horizon};
use escarp::heightmap::{Heightmap, save};
use escarp::stream::ReadAt;
use escarp::{
    Error, LoadOptions, Pack, PatchList, Paths, Scheduler, SourceError, Terrain, TileSource, View, Window, World,
};
use escarp_stream::packed_height;
use glam::{DVec2, DVec3, UVec2};

use crate::cameras::{cameras, without};
use crate::map::Map;
use crate::mesh::{assert_watertight, worst_pixel_error};
use crate::{MOUNTAINS, bare, world};

pub const PICTURE: UVec2 = UVec2::new(160, 90);

/// 8 km of mountains in 90 tiles, with heights that a pack keeps exactly.
pub static RANGE: LazyLock<Map> = LazyLock::new(|| {
    let height = |at: DVec2| packed_height(MOUNTAINS.height(((at + 4e3) % 8e3 - 4e3).abs()) as f32).into();
    Map::from_fn(UVec2::new(1025, 1000), MOUNTAINS.cell, height)
});

pub static PACK: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    RANGE.saved_in(folder.path(), &bare()).bake(folder.path().join("range.escarp"), drop).unwrap();
    std::fs::read(folder.path().join("range.escarp")).unwrap()
});

impl Map {
    /// `world`, with this as its heightmap file.
    pub fn saved_in(&self, folder: &Path, world: &World) -> World {
        let (path, (width, height)) = (folder.join("map.tif"), self.size.into());
        save(&path, &Heightmap { width, height, cell: self.cell.into(), heights: self.heights.clone() }, None).unwrap();
        World { heightmap: Some(Paths(vec![path])), ..world.clone() }
    }
}

pub fn budget(kilobytes: usize) -> LoadOptions<'static> {
    LoadOptions { memory_budget: kilobytes << 10, ..LoadOptions::default() }
}

/// [`RANGE`], from its pack.
pub fn streamed(world: &World, kilobytes: usize) -> Terrain {
    streamed_with(world, &budget(kilobytes))
}

pub fn streamed_with(world: &World, options: &LoadOptions) -> Terrain {
    Terrain::from_pack(Pack::from_reader("range", PACK.clone()).unwrap(), world, options).unwrap()
}

#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(40), "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(2));
    }
}

/// The pack, with `trouble` done to each read of a tile while `is_troubled`.
struct Disk {
    is_troubled: Arc<AtomicBool>,
    reads: AtomicU64,
    trouble: Trouble,
}

/// It is told how many reads came before.
pub type Trouble = fn(u64, &mut Vec<u8>) -> io::Result<()>;

/// The trouble starts once the terrain is open, and lasts while the flag is set.
pub fn on_a_disk(trouble: Trouble) -> (Terrain, Arc<AtomicBool>) {
    let is_troubled = Arc::new(AtomicBool::new(false));
    let disk = Disk { is_troubled: is_troubled.clone(), reads: 0.into(), trouble };
    let terrain = Terrain::from_pack(Pack::from_reader("disk", disk).unwrap(), &bare(), &budget(9000)).unwrap();
    is_troubled.store(true, Relaxed);
    (terrain, is_troubled)
}

impl ReadAt for Disk {
    fn size(&self) -> io::Result<u64> {
        Ok(PACK.len() as u64)
    }

    fn read_at(&self, offset: u64, length: usize) -> io::Result<Vec<u8>> {
        let mut bytes = PACK.read_at(offset, length)?;
        if self.is_troubled.load(Relaxed) && offset > 0 {
            (self.trouble)(self.reads.fetch_add(1, Relaxed), &mut bytes)?;
        }
        Ok(bytes)
    }
}

/// Teleports about, and checks every frame on the way.
fn fly(terrain: &mut Terrain, kilobytes: usize, case: &str) {
    let mut patches = PatchList::default();
    terrain.settings = without(&[Frustum, Horizon], 8.0);
    for view in cameras(&RANGE, 1, PICTURE).take(3) {
        for _ in 0..8 {
            terrain.select(&view, &mut patches);
            assert_watertight(&RANGE, &patches.patches().collect::<Vec<_>>(), case);
            let pyramid = &patches.selection().unwrap().pyramid;
            let bytes: usize =
                crate::map::tiles(pyramid.layout()).filter_map(|id| Some(pyramid.tile(id)?.bytes())).sum();
            assert!(bytes.max(terrain.stream_counters().bytes) <= kilobytes << 10, "{case}: {bytes} bytes");
            std::thread::sleep(Duration::from_millis(25));
        }
    }
}

/// Without waiting in any call, the mesh comes to be what the map in memory gives.
fn assert_recovers(terrain: &Terrain, case: &str) {
    let (view, mut whole) = (cameras(&RANGE, 2, PICTURE).next().unwrap(), RANGE.terrain(&bare()));
    let [mut expected, mut patches] = [(); 2].map(|()| PatchList::default());
    whole.settings = terrain.settings;
    whole.select(&view, &mut expected);
    eventually(case, || {
        terrain.select(&view, &mut patches);
        patches.patches().collect::<Vec<_>>() == expected.patches().collect::<Vec<_>>()
            && terrain.readiness(&patches).is_some_and(|it| it.is_ready())
    });
}

#[test]
fn slow_failing_and_corrupt_reads_leave_every_frame_whole_and_are_got_over() {
    let troubles: [(&str, Trouble); 3] = [
        ("", |_, _| {
            std::thread::sleep(Duration::from_millis(30));
            Ok(())
        }),
        ("on fire", |read, _| if read % 3 == 0 { Err(io::Error::other("the disk is on fire")) } else { Ok(()) }),
        ("is damaged", |read, bytes| {
            let middle = bytes.len() / 2;
            bytes[middle] ^= u8::from(read % 3 == 0);
            Ok(())
        }),
    ];
    for (message, trouble) in troubles {
        let (mut terrain, is_troubled) = on_a_disk(trouble);
        fly(&mut terrain, 9000, message);
        let mut errors = Vec::new();
        eventually(message, || {
            drop(terrain.keep_loaded(DVec3::ZERO, 1e4).wait());
            errors.extend(terrain.take_errors().iter().map(ToString::to_string));
            errors.is_empty() == message.is_empty()
        });
        assert!(errors.iter().all(|error| error.contains(message)), "{errors:?}");
        is_troubled.store(false, Relaxed);
        assert_recovers(&terrain, message);
    }
}

#[cfg(feature = "http")]
#[test]
fn a_server_may_stop_and_return() {
    let mut server = crate::nginx::Nginx::start();
    std::fs::write(server.root().join("range.escarp"), &*PACK).unwrap();
    let mut terrain = Terrain::open(server.url("range.escarp")).unwrap();
    server.stop();
    fly(&mut terrain, 9000, "with no server");
    assert!(matches!(terrain.keep_loaded(DVec3::ZERO, 10.0).wait(), Err(Error::Tile(_))));
    server.resume();
    assert_recovers(&terrain, "the server is back");
}

#[test]
#[cfg(feature = "http")]
fn opening_a_pack_asks_for_its_header_once() {
    let server = crate::nginx::Nginx::start();
    std::fs::write(server.root().join("range.escarp"), &PACK[..]).unwrap();
    Terrain::open(server.url("range.escarp")).unwrap();
    assert_eq!(server.requests(2).iter().filter(|&&[.., bytes]| bytes == 32 << 10).count(), 1);
}

#[test]
fn a_packs_layers_may_use_its_splat_channels_and_no_others() {
    let folder = tempfile::tempdir().unwrap();
    image::RgbaImage::from_pixel(8, 8, [10, 20, 30, 40].into()).save(folder.path().join("paths.png")).unwrap();
    let text = "landscape = { size = 33 }
        splat-maps = ['paths.png']
        layer = [{ texture = 'grass' }, { texture = 'sand', channel = 2 }]";
    crate::world_in(folder.path(), text).bake(folder.path().join("a.escarp"), drop).unwrap();
    let pack = || Pack::open(folder.path().join("a.escarp")).unwrap();
    let mut world = World::of_pack(&pack(), None).unwrap();
    assert_eq!(Terrain::from_pack(pack(), &world, &budget(9000)).unwrap().as_ref().layers[1].channel, Some(2));
    world.layers[1].channel = Some(4);
    let message = Terrain::from_pack(pack(), &world, &budget(9000)).unwrap_err().to_string();
    assert!(message.contains("layer[1].channel"), "{message}");
}

#[test]
fn a_wait_ends_although_every_read_fails_slowly() {
    let trouble: Trouble = |_, _| {
        std::thread::sleep(Duration::from_millis(400));
        Err(io::Error::other("timed out"))
    };
    let (terrain, is_troubled) = on_a_disk(trouble);
    assert!(matches!(terrain.keep_loaded(DVec3::ZERO, 1e4).wait(), Err(Error::Tile(_))));
    is_troubled.store(false, Relaxed);
    eventually("it has recovered", || terrain.keep_loaded(DVec3::ZERO, 9.0).wait().is_ok());
}

#[test]
fn tiles_stream_with_no_threads_and_waits_end_although_no_thread_ever_runs() {
    let starved = Scheduler::on(1, drop).with_readers(drop).with_clock(|| Duration::ZERO);
    for scheduler in [Scheduler::without_threads(), starved] {
        let options = LoadOptions { scheduler: Some(&scheduler), ..budget(9000) };
        let open = || Terrain::from_pack(Pack::from_reader("range", PACK.clone()).unwrap(), &bare(), &options).unwrap();
        let (terrain, view) = (open(), cameras(&RANGE, 2, PICTURE).next().unwrap());
        assert!(terrain.select_settled(&view, &mut PatchList::default()).is_ready());
        open().keep_loaded(DVec3::ZERO, 2e3).wait().unwrap();
        open().edit(&escarp::Edit::Raise(escarp::Brush::circle(DVec2::splat(7e3), 50.0), 5.0)).unwrap();
        if !scheduler.has_threads() {
            assert_recovers(&open(), "no threads");
        }
    }
}

#[test]
fn the_snapshot_stays_the_same_while_no_tile_comes_or_goes() {
    let (terrain, mut patches) = (streamed(&bare(), 9000), PatchList::default());
    let view = cameras(&RANGE, 2, PICTURE).next().unwrap();
    terrain.select_settled(&view, &mut patches);
    let before = terrain.snapshot();
    terrain.select_settled(&view, &mut patches);
    assert!(Arc::ptr_eq(&before, &terrain.snapshot()));
}

#[test]
fn a_hold_too_large_for_the_budget_starves_no_small_one() {
    let terrain = streamed(&bare(), 3000);
    let vast = terrain.keep_loaded(DVec3::ZERO, 1e4);
    assert!(matches!(vast.wait(), Err(Error::OverBudget)));
    (0..8).for_each(|step| terrain.keep_loaded(DVec3::splat(f64::from(step) * 1e3), 9.0).wait().unwrap());
}

#[test]
fn no_call_but_a_wait_blocks_on_a_stalled_disk() {
    static IS_STALLED: AtomicBool = AtomicBool::new(true);
    let trouble = |_, _: &mut _| {
        eventually("the test ends", || !IS_STALLED.load(Relaxed));
        Ok(())
    };
    let (mut terrain, _) = on_a_disk(trouble);
    let hold = terrain.keep_loaded(DVec3::splat(100.0), 50.0);
    fly(&mut terrain, 9000, "stalled");
    assert!(!hold.is_ready());
    IS_STALLED.store(false, Relaxed);
    hold.wait().unwrap();
}

#[test]
fn too_small_a_budget_lowers_detail_says_so_and_comes_to_rest() {
    for kilobytes in [2, 700, 2500] {
        let (mut terrain, mut patches) = (streamed(&bare(), kilobytes), PatchList::default());
        fly(&mut terrain, kilobytes, &format!("{kilobytes} KB"));
        let view = cameras(&RANGE, 5, PICTURE).next().unwrap();
        assert!(terrain.select_settled(&view, &mut patches).over_budget && terrain.stream_counters().over_budget);
        let loaded = terrain.stream_counters().loaded;
        for step in 0..40 {
            terrain.select_settled(&View { eye: view.eye + f64::from(step % 2) * 0.5, ..view }, &mut patches);
        }
        assert!(terrain.stream_counters().loaded <= loaded + 2, "{kilobytes} KB: tiles come and go");
        assert!(matches!(terrain.keep_loaded(DVec3::ZERO, 1e4).wait(), Err(Error::OverBudget)));
    }
}

#[test]
fn ground_is_kept_where_no_camera_is_until_it_is_let_go() {
    let (terrain, spot) = (streamed(&bare(), 3000), DVec3::new(7900.0, 0.0, 7800.0));
    let is_loaded = || {
        [-900.0, 0.0]
            .iter()
            .all(|x| [-900.0, 0.0].iter().all(|z| terrain.snapshot().height_at(spot.x + x, spot.z + z).is_ok()))
    };
    assert!(!is_loaded());
    let mut hold = terrain.keep_loaded(spot, 900.0);
    eventually("it has loaded", || hold.is_ready());
    let (view, mut patches) =
        (View::look_at(DVec3::splat(900.0), DVec3::ZERO, 1.0, PICTURE).unwrap(), PatchList::default());
    assert!(terrain.select_settled(&view, &mut patches).over_budget && is_loaded());
    hold.move_to(DVec3::NAN, 1.0);
    assert!(hold.is_ready());
    eventually("it has gone", || !is_loaded());
}

#[test]
fn an_exaggerated_pack_keeps_the_pixel_error() {
    for factor in [0.3, 2.7] {
        let (mut terrain, mut patches) =
            (streamed(&World { exaggeration: Some(factor), ..bare() }, 9000), PatchList::default());
        let map = Map { heights: RANGE.heights.iter().map(|height| height * factor).collect(), ..RANGE.clone() };
        terrain.settings = without(&[Frustum, Horizon], 4.0);
        let _everything = Some(terrain.keep_loaded(DVec3::ZERO, 1e4)).inspect(|hold| hold.wait().unwrap());
        for view in cameras(&map, 3, PICTURE).take(2) {
            terrain.select_settled(&view, &mut patches);
            assert!(worst_pixel_error(&map, &view, &patches.patches().collect::<Vec<_>>()) <= 4.0);
            assert_watertight(&map, &patches.patches().collect::<Vec<_>>(), "exaggerated");
        }
        assert_eq!(terrain.snapshot().block(escarp_tiles::Area::of_size(map.size)).heights, map.heights);
    }
}

#[test]
fn a_landscape_of_a_million_samples_a_side_is_made_on_demand() {
    let terrain = Terrain::load(&world("landscape = { size = 1048577, cell-size = 1 }")).unwrap();
    assert!(terrain.stream_counters().tiles < 30);
    let hold = terrain.keep_loaded(DVec3::new(900_000.0, 0.0, 500_001.0), 1.0);
    hold.wait().unwrap();
    let mut expected = [0.0];
    escarp::heightmap::Landscape::new(7, [1_048_577; 2], 1.0).unwrap().window(
        [900_000, 500_001],
        [1, 1],
        1,
        &mut expected,
    );
    assert_eq!(terrain.snapshot().height_at(900_000.0, 500_001.0), Ok(expected[0].into()));
}

#[test]
fn a_source_that_lies_fails_or_panics_is_reported_and_stood_in_for() {
    struct Faulty(fn(UVec2) -> Result<f32, SourceError>);
    impl TileSource for Faulty {
        fn size(&self) -> UVec2 {
            UVec2::splat(2000)
        }
        fn cell(&self) -> DVec2 {
            DVec2::ONE
        }
        fn heights(&self, window: Window, out: &mut [f32]) -> Result<(), SourceError> {
            let height = |at| if window.stride == 1 { self.0(at) } else { Ok(0.0) };
            window.samples().zip(out).try_for_each(|(at, out)| height(at).map(|height| *out = height))
        }
        fn height_range(&self) -> [f32; 2] {
            [0.0, 100.0]
        }
        fn steepest(&self) -> f32 {
            1.0
        }
    }
    let faults = [
        (Faulty(|_| Ok(f32::NAN)), "NaN"),
        (Faulty(|_| Ok(1.0)), "different heights"),
        (Faulty(|at| Ok((at.x % 8) as f32 * 10.0)), "steeper"),
        (Faulty(|_| Err("no licence".into())), "no licence"),
        (Faulty(|_| panic!("as it should")), "panicked"),
    ];
    for (source, message) in faults {
        let terrain = Terrain::from_source(source, &bare(), &LoadOptions::default()).unwrap();
        let (view, mut patches) =
            (View::look_at(DVec3::splat(9.0), DVec3::ZERO, 1.0, PICTURE).unwrap(), PatchList::default());
        assert!(terrain.select_settled(&view, &mut patches).failure.is_some() && !patches.runs().is_empty());
        assert!(terrain.take_errors()[0].to_string().contains(message), "{message}");
    }
}

#[test]
fn a_large_file_is_baked_to_the_cache_once_and_again_when_it_changes() {
    let (folder, bakes) = (tempfile::tempdir().unwrap(), AtomicU64::new(0));
    let (cache, progress) =
        (folder.path().join("cache"), |share| _ = bakes.fetch_add(u64::from(share == 1.0), Relaxed));
    let height = |world: &World, cache_folder| {
        let terrain =
            Terrain::load_with(world, &LoadOptions { cache_folder, progress: &progress, ..budget(1900) }).unwrap();
        let hold = terrain.keep_loaded(DVec3::ZERO, 1.0);
        hold.wait().unwrap();
        (
            terrain.snapshot().height_at(0.0, 0.0).unwrap(),
            bakes.load(Relaxed),
            cache.read_dir().map_or(0, Iterator::count),
        )
    };
    let level =
        |height, side| Map::from_fn(UVec2::splat(side), DVec2::ONE, |_| height).saved_in(folder.path(), &bare());
    let world = level(5.0, 513);
    assert_eq!(height(&world, None), (5.0, 0, 0));
    assert_eq!(height(&world, Some(&cache)), (5.0, 1, 1));
    assert_eq!(height(&World { exaggeration: Some(2.0), ..world }, Some(&cache)), (10.0, 1, 1));
    assert_eq!(height(&level(7.0, 513), Some(&cache)), (7.0, 2, 1));
    assert_eq!(height(&level(9.0, 65), Some(&cache)), (9.0, 2, 1), "a small file needs no cache");
}

#[test]
fn a_moved_terrain_selects_what_it_did_before() {
    let (terrain, view) = (RANGE.terrain(&bare()), cameras(&RANGE, 4, PICTURE).next().unwrap());
    let (view, shift) = (View { eye: view.eye.round(), ..view }, DVec3::new(-5e8, 4096.0, 7e6));
    let [mut before, mut after] = [(); 2].map(|()| PatchList::default());
    terrain.select(&view, &mut before);
    terrain.clone().set_position(shift).unwrap();
    terrain.select(&View { eye: view.eye + shift, ..view }, &mut after);
    assert!(
        before.patches().collect::<Vec<_>>() == after.patches().collect::<Vec<_>>()
            && terrain.set_position(DVec3::NAN).is_err()
    );
}
