//! Bakes that repeat, fail or are killed.

use std::path::Path;

use escarp_stream::{Bake, BakeError, Pack, Rows, bake};
use escarp_tiles::{Grid, Layout, MAX_SIDE};
use glam::{DVec2, UVec2};

use crate::world::World;

fn names(folder: &Path) -> Vec<String> {
    let mut names: Vec<_> =
        folder.read_dir().unwrap().map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn the_bytes_do_not_depend_on_the_threads() {
    let world = World::hills([600, 400], 1).marked(1);
    let on = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| world.bytes());
    assert!(on(1) == on(5));
}

#[test]
fn progress_rises_to_one() {
    let (world, folder, mut shares) = (World::hills([20, 900], 2), tempfile::tempdir().unwrap(), Vec::new());
    let mut rows = world.rows();
    bake(&folder.path().join("a"), world.settings(), |count| Ok(rows(count)), |share| shares.push(share)).unwrap();
    assert!(shares.len() > 5 && shares.is_sorted() && shares[0] < 0.2 && shares.last() == Some(&1.0), "{shares:?}");
}

#[test]
fn a_failed_bake_leaves_the_earlier_pack_and_nothing_else() {
    let (world, folder) = (World::hills([40, 700], 3), tempfile::tempdir().unwrap());
    let path = folder.path().join("world.escarp");
    world.bake(&path).unwrap();
    let spoil_last_band = |spoil: fn(&mut Rows) -> Result<(), &'static str>| {
        let mut rows = world.rows();
        let read = |count| {
            let mut band = rows(count);
            if count < 128 {
                spoil(&mut band)?
            }
            Ok(band)
        };
        bake(&path, world.settings(), read, |_| {}).unwrap_err()
    };
    assert_eq!(spoil_last_band(|_| Err("cancelled")).to_string(), "cancelled");
    for error in [
        spoil_last_band(|rows| {
            rows.heights[7] = f32::NAN;
            Ok(())
        }),
        spoil_last_band(|rows| {
            rows.heights[7] = 3e38;
            Ok(())
        }),
        spoil_last_band(|rows| {
            rows.heights.clear();
            Ok(())
        }),
        spoil_last_band(|rows| {
            rows.marks = Some(Vec::new());
            Ok(())
        }),
    ] {
        assert!(matches!(error, BakeError::Heights(_)), "{error}");
    }
    let crowded = World { pictures: |_| vec![Grid::filled(UVec2::splat(1024), [0; 4]); 17], ..World::hills([9, 9], 3) };
    assert!(matches!(crowded.bake(&path), Err(BakeError::TooLarge(_))));
    let vast = Bake { layout: Layout::new(UVec2::splat(MAX_SIDE), DVec2::ONE).unwrap(), ..world.settings() };
    assert!(matches!(bake(&path, vast, |_| unreachable!(), |_| {}), Err(BakeError::TooLarge(_))));
    assert!(world.bake(&folder.path().join("absent/world")).unwrap_err().to_string().contains("absent"));

    assert_eq!(names(folder.path()), ["world.escarp"]);
    world.assert_is_in(&Pack::open(path).unwrap());
}

#[test]
fn a_bake_clears_what_a_killed_one_left_but_not_a_live_ones_file() {
    let (world, folder) = (World::hills([40, 700], 4), tempfile::tempdir().unwrap());
    let (folder, mut rows) = (folder.path(), world.rows());
    std::fs::write(folder.join(".escarp-config"), "the user's own").unwrap();
    let read = |count| {
        if count < 128 {
            // A copy of the partial file is what a kill would leave: the same bytes, and no lock.
            let partial = names(folder).into_iter().find(|name| name != ".escarp-config").unwrap();
            std::fs::copy(folder.join(partial), folder.join(".escarp-killed.partial"))?;
            World::hills([9, 9], 5).bake(&folder.join("other"))?;
        }
        Ok(rows(count))
    };
    bake(&folder.join("world"), world.settings(), read, |_| {}).unwrap();
    assert_eq!(names(folder), [".escarp-config", "other", "world"]);
}
