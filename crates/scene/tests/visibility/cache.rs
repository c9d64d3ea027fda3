//! The files that bakes are kept in.

use std::fs;
use std::path::{Path, PathBuf};

use escarp_scene::{Cached, CubeSettings, Cubes};
use escarp_tiles::Pyramid;
use fastrand::Rng;

use crate::map::Map;
use crate::rays::{eye, ridges, small_cubes};

fn files(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

fn answers(map: &Map, pyramid: &Pyramid, cubes: &Cubes) -> Vec<(f64, Vec<bool>)> {
    let rng = &mut Rng::with_seed(0);
    let sights = (0..20).map(|_| cubes.sight_from(pyramid, eye(map, cubes, rng)));
    sights.map(|sight| (sight.farthest(), sight.ground_cubes().map(|cube| cube.is_visible).collect())).collect()
}

#[test]
fn a_bake_is_loaded_only_for_the_same_ground_and_settings() {
    let (map, settings, folder) = (ridges(1, 130), small_cubes(), tempfile::tempdir().unwrap());
    let folder = folder.path().join("not/yet/there");
    let open = |map: &Map, settings| {
        let pyramid = map.pyramid();
        let (cubes, cached) = Cubes::open(&pyramid, &settings, &folder).unwrap();
        assert!(answers(map, &pyramid, &cubes) == answers(map, &pyramid, &Cubes::bake(&pyramid, &settings).unwrap()));
        format!("{cached:?}")
    };
    let mut dented = map.clone();
    dented.heights[5000] -= 9.0;
    let cases = [
        (&map, settings),
        (&dented, settings),
        (&Map { cell: map.cell * 1.01, ..map.clone() }, settings),
        (&map, CubeSettings { side: Some(16.1), ..settings }),
        (&map, CubeSettings { range: 5, ..settings }),
        (&map, CubeSettings { mesh_error: 0.05, ..settings }),
        (&map, CubeSettings { stature: 9.0, ..settings }),
    ];
    for expected in ["Saved", "Loaded"] {
        cases.iter().for_each(|&(map, settings)| assert_eq!(open(map, settings), expected, "{settings:?}"));
    }
    assert_eq!(files(&folder).len(), cases.len());
}

#[test]
fn a_damaged_file_is_baked_afresh_and_replaced() {
    let (pyramid, folder, rng) = (ridges(2, 70).pyramid(), tempfile::tempdir().unwrap(), &mut Rng::with_seed(2));
    let open = || Cubes::open(&pyramid, &small_cubes(), folder.path()).unwrap().1;
    open();
    let path = files(folder.path()).remove(0);
    let sound = fs::read(&path).unwrap();
    for round in 0..160 {
        let (mut bytes, at) = (sound.clone(), rng.usize(..sound.len()));
        match if round < 32 { 0 } else { rng.u8(1..6) } {
            0 => bytes[round] ^= 1 << rng.u8(..8),
            1 => bytes[at] ^= rng.u8(1..),
            2 => bytes.truncate(at >> rng.u8(..12)),
            3 => bytes.insert(at, rng.u8(..)),
            4 => rng.fill(&mut bytes[at..]),
            _ => bytes[at / 2..].rotate_left(1),
        }
        fs::write(&path, &bytes).unwrap();
        assert_eq!(matches!(open(), Cached::Loaded), bytes == sound, "round {round}");
        assert!(fs::read(&path).unwrap() == sound && files(folder.path()).len() == 1, "round {round}");
    }
}

#[test]
fn a_cache_that_cannot_be_written_costs_only_the_saving() {
    let (pyramid, folder) = (ridges(3, 70).pyramid(), tempfile::tempdir().unwrap());
    let open = |folder: &Path| Cubes::open(&pyramid, &small_cubes(), folder).unwrap().1;
    open(folder.path());
    let path = files(folder.path()).remove(0);
    assert!(matches!(open(&path), Cached::Unsaved(_)));
    fs::remove_file(&path).and_then(|()| fs::create_dir(&path)).unwrap();
    assert!(matches!(open(folder.path()), Cached::Unsaved(_)) && files(folder.path()) == [path]);
}

#[test]
fn a_full_cache_loses_what_was_used_least_recently() {
    let folder = tempfile::tempdir().unwrap();
    let open = |seed| Cubes::open(&ridges(seed, 70).pyramid(), &small_cubes(), folder.path()).unwrap().1;
    let days = |days: u64| std::time::UNIX_EPOCH + std::time::Duration::from_secs(days * 86_400);
    open(4);
    fs::File::options().write(true).open(files(folder.path()).remove(0)).unwrap().set_modified(days(1)).unwrap();
    let large = fs::File::create(folder.path().join("0123456789abcdef.cubes")).unwrap();
    large.set_len(1 << 30).and_then(|()| large.set_modified(days(2))).unwrap();
    assert!(matches!([4, 5, 4].map(open), [Cached::Loaded, Cached::Saved, Cached::Loaded]));
    assert_eq!(files(folder.path()).len(), 2);
}
