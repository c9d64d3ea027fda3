//! Paths that go between Windows and other systems.

use std::fs;
use std::path::PathBuf;

use escarp::{Pack, Paths, Terrain, World};

use crate::{GRID, parse};

#[test]
fn backslashes_are_separators_in_any_quotes() {
    for (written, meant) in [
        (r"'maps\a.tif'", "maps/a.tif"),
        (r#""maps\\a.tif""#, "maps/a.tif"),
        (r#""maps\new\terrain.tif" # not "\n""#, "maps/new/terrain.tif"),
        (r#""C:\Users\Zoë\a.tif""#, "C:/Users/Zoë/a.tif"),
        (r#""..\tiles\""#, "../tiles"),
        (r#""vall\u00e9e \"2\".tif""#, "vallée \"2\".tif"),
    ] {
        let world = parse(&format!("heightmap = {written}\r\nexaggeration = 2")).unwrap();
        assert_eq!(world.heightmap, Some(Paths(vec![PathBuf::from(meant)])), "{written}");
    }
}

#[test]
fn a_world_from_windows_opens_and_is_saved_and_baked_with_slashes() {
    let folder = tempfile::tempdir().unwrap();
    let [file, copy, pack] = ["w.toml", "copy.toml", "w.escarp"].map(|name| folder.path().join(name));
    fs::create_dir(folder.path().join("maps")).unwrap();
    fs::write(folder.path().join("maps/a.asc"), GRID).unwrap();
    fs::create_dir(folder.path().join("sets")).unwrap();
    image::RgbImage::new(4, 4).save(folder.path().join("sets/rock.png")).unwrap();
    let text =
        "version = 1\nheightmap = \"maps\\a.asc\" # ours\n[[layer]]\ntexture = 'sets\\rock.png'\nslope = [0, 9]\n";
    fs::write(&file, text).unwrap();
    assert_eq!(Terrain::open(&file).unwrap().height_range(), [10.0, 50.0]);

    let world = World { exaggeration: Some(2.0), ..World::open(&file).unwrap() };
    world.save(&file).and_then(|_| world.save(&copy)).unwrap();
    assert_eq!(World::open(&file).unwrap(), world);
    assert!(fs::read_to_string(&file).unwrap().contains("\"maps/a.asc\" # ours"));
    world.bake(&pack, drop).unwrap();
    assert!(fs::read_to_string(copy).unwrap().contains("\"sets/rock.png"));
    assert!(String::from_utf8_lossy(Pack::open(pack).unwrap().metadata()).contains("\"pack:/rock.png"));
}

#[test]
#[cfg(unix)]
fn a_name_that_really_has_a_backslash_still_opens() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(r"a\b.asc"), GRID).unwrap();
    World::from_inputs(&[folder.path().join(r"a\b.asc")]).unwrap().save(folder.path().join("w.toml")).unwrap();
    assert_eq!(Terrain::open(folder.path().join("w.toml")).unwrap().height_range(), [10.0, 50.0]);
}
