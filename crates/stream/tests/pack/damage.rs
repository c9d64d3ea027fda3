//! Packs that are damaged, cut off, foreign or replaced.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};

use escarp_stream::{Pack, PackFault, ReadAt, Supply};
use escarp_tiles::TileId;
use glam::UVec2;

use crate::world::{World, ids, load, load_all, open};

/// After the header and the worlds' five bytes of metadata.
const INDEX: usize = 64 + 5;

#[test]
fn no_changed_byte_goes_unnoticed() {
    let bytes = World::hills([24, 20], 1).marked(1).bytes();
    for at in 0..bytes.len() {
        let mut damaged = bytes.clone();
        damaged[at] ^= 1 << (at % 8);
        let fault = open(damaged).and_then(|pack| load_all(&pack)).err();
        assert!(fault.is_some(), "byte {at}");
        assert_eq!(matches!(fault, Some(PackFault::DamagedTile(_))), at >= INDEX, "byte {at}: {fault:?}");
    }
}

#[test]
fn a_damaged_tile_is_named_and_the_others_load() {
    let world = World::hills([300, 200], 2);
    let mut bytes = world.bytes();
    let sound = load_all(&open(bytes.clone()).unwrap()).unwrap();
    // The finest level is written first.
    bytes[INDEX + 16 * sound.len() + 100] ^= 4;
    let pack = open(bytes).unwrap();
    let failure = |id: TileId| pack.load(id, sound.get(&id.parent())).err().map(|error| error.to_string());
    assert_eq!(ids(world.layout).filter_map(failure).collect::<Vec<_>>(), ["world: tile 0,0 of level 0 is damaged"]);
}

#[test]
fn a_tile_cannot_pass_for_another_or_for_one_of_another_pack() {
    // Level ground, so that the records themselves would do for each other.
    let world = World::new([513, 129], |_| 5.0);
    let (mut swapped, count) = (world.bytes(), ids(world.layout).count());
    swapped[INDEX + 16 * (count - 3)..INDEX + 16 * (count - 1)].rotate_left(16);
    assert!(matches!(load_all(&open(swapped).unwrap()), Err(PackFault::DamagedTile(_))));

    let (mut spliced, other) = (world.bytes(), World::new([513, 129], |_| 7.0).bytes());
    assert_eq!(spliced.len(), other.len());
    spliced[INDEX..].copy_from_slice(&other[INDEX..]);
    assert!(matches!(load_all(&open(spliced).unwrap()), Err(PackFault::DamagedTile(_))));
}

#[test]
fn cut_off_foreign_and_newer_files_are_refused_by_name() {
    let bytes = World::hills([24, 20], 3).bytes();
    for length in 8..bytes.len() {
        let fault = open(bytes[..length].to_vec()).unwrap_err();
        assert!(matches!(fault, PackFault::CutOff { found, .. } if found == length as u64), "{length}: {fault}");
    }
    for foreign in [&b""[..], b"II*\0", &[0; 500]] {
        assert!(matches!(open(foreign.to_vec()), Err(PackFault::NotAPack)));
    }
    let mut newer = bytes[..12].to_vec();
    newer[8] = 3;
    assert!(matches!(open(newer), Err(PackFault::NewerVersion(3))));

    let folder = tempfile::tempdir().unwrap();
    assert!(matches!(Pack::open(folder.path()).unwrap_err().fault, PackFault::NotAPack));
    assert!(Pack::open(folder.path().join("absent.escarp")).unwrap_err().to_string().contains("absent.escarp: "));
}

#[test]
fn a_tile_off_the_map_or_without_its_parent_is_refused() {
    let pack = open(World::hills([300, 200], 4).bytes()).unwrap();
    let top = load(&pack, pack.layout().top(), None).unwrap();
    for (level, at) in [(0, UVec2::ZERO), (0, UVec2::MAX), (u32::MAX, UVec2::ZERO)] {
        for parent in [None, Some(&top)] {
            assert!(matches!(load(&pack, TileId { level, at }, parent), Err(PackFault::BadRequest(_))));
        }
    }
}

#[test]
fn a_file_that_is_overwritten_while_open_has_changed() {
    let folder = tempfile::tempdir().unwrap();
    let (path, bytes) = (folder.path().join("world.escarp"), World::hills([300, 200], 5).bytes());
    for later in [World::hills([300, 200], 6).bytes(), bytes[..bytes.len() / 2].to_vec(), Vec::new()] {
        std::fs::write(&path, &bytes).unwrap();
        let pack = Pack::open(&path).unwrap();
        std::fs::write(&path, later).unwrap();
        assert!(matches!(load_all(&pack), Err(PackFault::Changed)));
    }
}

#[test]
fn a_corrupt_read_of_the_index_is_not_remembered() {
    struct Flaky(Vec<u8>, AtomicBool);
    impl ReadAt for Flaky {
        fn read_at(&self, offset: u64, length: usize) -> io::Result<Vec<u8>> {
            let mut bytes = self.0.read_at(offset, length)?;
            if self.1.swap(false, Ordering::Relaxed) {
                bytes[INDEX] ^= 1;
            }
            Ok(bytes)
        }

        fn size(&self) -> io::Result<u64> {
            self.0.size()
        }
    }

    let world = World::hills([40, 40], 7);
    let pack = Pack::from_reader("flaky", Flaky(world.bytes(), true.into())).unwrap();
    assert!(matches!(load_all(&pack), Err(PackFault::DamagedTile(_))));
    world.assert_is_in(&pack);
}
