//! What goes into a pack comes out of it.

use std::io::{self, Cursor};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use escarp_stream::{Pack, ReadAt, Supply, packed_height};
use escarp_tiles::{Area, Grid, MAX_HEIGHT, TileId};
use glam::UVec2;

use crate::world::{World, load, load_all, open};

fn assert_round_trip(world: &World) {
    world.assert_is_in(&open(world.bytes()).unwrap());
}

#[test]
fn tiles_equal_the_built_ones_at_every_awkward_size() {
    let sizes = [[2, 2], [3, 2], [2, 300], [9, 10], [128, 129], [129, 130], [131, 257], [258, 6], [700, 515]];
    for (seed, size) in (0..).zip(sizes) {
        assert_round_trip(&World::hills(size, seed));
        assert_round_trip(&World::hills(size, seed).marked(seed));
    }
}

#[test]
fn level_ground_and_the_wildest_noise_survive() {
    let mut rng = fastrand::Rng::with_seed(1);
    for height in [0.0, -0.001, 7.0, MAX_HEIGHT, -MAX_HEIGHT] {
        assert_round_trip(&World::new([140, 135], |_| height));
    }
    assert_round_trip(&World::new([140, 135], |_| if rng.bool() { MAX_HEIGHT } else { -MAX_HEIGHT }));
    assert_round_trip(&World::new([140, 135], |_| (rng.f32() * 2.0 - 1.0) * 10f32.powi(rng.i32(0..8))));
    // Only the finest level has a fraction, so it has another shift than its parent.
    assert_round_trip(&World::new([140, 135], |at| (at.x * 4) as f32 + (at.y % 2) as f32 / 8.0));
}

#[test]
fn heights_keep_within_a_centimetre_and_whole_metres_exactly() {
    let mut rng = fastrand::Rng::with_seed(2);
    for _ in 0..100_000 {
        let height = (rng.f32() * 2.0 - 1.0) * 10f32.powi(rng.i32(0..8));
        assert!((packed_height(height) - height).abs() < 0.01);
        assert_eq!(packed_height(height.round()), height.round());
    }
}

#[test]
fn whole_metres_take_fewer_bytes_than_fractions() {
    let mut world = World::hills([513, 513], 3);
    let bits_a_sample = |world: &World| world.bytes().len() as f32 * 8.0 / world.heights.len() as f32;
    let fractions = bits_a_sample(&world);
    world.heights.iter_mut().for_each(|height| *height = height.round());
    let whole = bits_a_sample(&world);
    // The noise alone is 7.6 bits, and 1.8 when rounded.
    assert!(fractions < 9.5 && whole < 3.5, "{fractions} and {whole}");
}

#[test]
fn pictures_and_long_metadata_come_back() {
    let mut world = World::hills([300, 140], 4);
    world.metadata = (0..100_000u32).map(|index| (index % 251) as u8).collect();
    world.pictures = |id| {
        let mut rng = fastrand::Rng::with_seed(u64::from(id.level * 100 + id.at.x * 10 + id.at.y));
        let picture = |side: u32| Grid::from_fn(UVec2::new(side * 70, side * 3), |_| rng.u32(..).to_le_bytes());
        [2, 0, 1].into_iter().take(id.level as usize).map(picture).collect()
    };
    assert_round_trip(&world);
}

#[test]
fn a_tile_needs_only_its_own_quadrant_of_its_parent() {
    let pack = open(World::hills([257, 257], 5).bytes()).unwrap();
    let tiles = load_all(&pack).unwrap();
    for id in pack.layout().tiles_over(0, Area::of_size(UVec2::splat(257))) {
        let (mut edited, own) = (tiles[&id.parent()].clone(), Area { first: id.at * 64, last: id.at * 64 + 64 });
        edited.heights =
            Grid::from_fn(edited.heights.size, |at| if own.contains(at) { edited.heights[at] } else { 0.3 });
        assert!(load(&pack, id, Some(&edited)).unwrap() == tiles[&id]);
    }
}

#[test]
fn a_pack_opens_from_a_file_or_any_reader() {
    let (world, folder) = (World::hills([200, 150], 6), tempfile::tempdir().unwrap());
    let path = folder.path().join("world.escarp");
    world.bake(&path).unwrap();
    assert!(escarp_stream::is_pack(&path) && !escarp_stream::is_pack(folder.path()));
    world.assert_is_in(&Pack::open(&path).unwrap());
    world.assert_is_in(&Pack::from_reader("archive", Mutex::new(Cursor::new(world.bytes()))).unwrap());
}

#[test]
fn opening_is_one_small_read_and_a_tile_at_most_two() {
    struct Counted(Vec<u8>, Arc<[AtomicUsize; 2]>);
    impl ReadAt for Counted {
        fn read_at(&self, offset: u64, length: usize) -> io::Result<Vec<u8>> {
            self.1[0].fetch_add(1, Ordering::Relaxed);
            self.1[1].fetch_add(length, Ordering::Relaxed);
            self.0.read_at(offset, length)
        }

        fn size(&self) -> io::Result<u64> {
            self.0.size()
        }
    }

    // Wide enough for several pages of index on a level.
    let (world, counts) = (World::hills([20_000, 4], 7), Arc::<[AtomicUsize; 2]>::default());
    let pack = Pack::from_reader("counted", Counted(world.bytes(), counts.clone())).unwrap();
    let take = || counts.each_ref().map(|count| count.swap(0, Ordering::Relaxed));
    assert_eq!(take(), [1, 32 << 10]);
    let mut parent = None;
    for level in (0..=world.layout.top().level).rev() {
        parent = Some(load(&pack, TileId { level, at: UVec2::new(150 >> level, 0) }, parent.as_ref()).unwrap());
        assert_eq!(take()[0], if level < 3 { 2 } else { 1 });
    }
    world.assert_is_in(&pack);
}

/// The world in `version-1.escarp`. Whole-number arithmetic makes it the same everywhere.
fn version_1() -> World {
    let mut world = World::new([200, 140], |at| {
        let [x, z] = (at.as_ivec2() - 70).to_array();
        (x * x - 2 * z * z + x * z % 7) as f32 / 16.0
    });
    for (at, mark) in Area::of_size(world.layout.size()).iter().zip(&mut world.marks) {
        mark.hole = at.as_ivec2().distance_squared([125, 120].into()) < 200;
        mark.pinned = at == UVec2::splat(30);
        mark.coats[1] = escarp_tiles::Coat { layer: u8::from(at.x < 9), weight: if at.x < 9 { at.y as u8 } else { 0 } };
    }
    world.pictures =
        |id| vec![Grid::from_fn(UVec2::new(16, 9), |at| [at.x, at.y * 9, id.level, 255 - id.at.x].map(|it| it as u8))];
    world
}

/// Nodes are worked out again as tiles are read, so a change in how they are built is a change of format too.
#[test]
fn a_pack_of_version_1_still_reads() {
    let path = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/pack/version-1.escarp");
    if !path.exists() && std::env::var("ESCARP_BLESS").is_ok_and(|bless| bless == "1") {
        version_1().bake(&path).unwrap();
    }
    version_1().assert_is_in(&Pack::open(path).unwrap());
}
