//! Reading, checking and saving world files.

use std::fs;
use std::path::Path;

use escarp::{Paths, Preset, Terrain, WaterLevel, World};
use tempfile::tempdir;

use crate::{world, world_in};

const GRID: &str = "ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 30\n10 20\n30 50\n";
const EVERYTHING: &str = r#"# Our valley.
version = 1
heightmap = ["maps/a.png", "maps/b.png"] # both halves
preset = "desert"
exaggeration = 1.5 # for drama
water-level = "12.5%"
colour-map = "photo.jpg"
splat-maps = ["paths.png"]

[import]
cell-size = [2, 3]
height-scale = 0.1

# Evening.
[sun]
time = 18.25

[[layer]] # the floor
texture = "grass"

[[layer]] # tracks
texture = { albedo = "textures/mud.png" }
slope = { below = 30, fade = 4 }
channel = 0
"#;

fn refusal(text: &str) -> String {
    World::parse(text, Path::new("w.toml")).unwrap_err().to_string()
}

#[test]
fn every_preset_is_a_valid_world_with_layers() {
    for preset in Preset::ALL {
        assert!(!preset.world().layers.is_empty(), "{preset:?}");
        assert_eq!(world(&format!("preset = '{}'", preset.name())).preset, Some(preset));
    }
}

#[test]
fn a_mistake_is_one_line_that_names_its_line_and_key() {
    let layer = "[[layer]]\ntexture = 'grass'\n";
    for (text, line, key) in [
        ("hieghtmap = 'a.png'", 2, "hieghtmap"),
        ("\nheightmap = 5", 3, "heightmap"),
        ("heightmap = []", 2, "heightmap"),
        ("preset = 'moon'", 2, "preset"),
        ("exaggeration = 0", 2, "exaggeration"),
        ("exaggeration = nan", 2, "exaggeration"),
        ("exaggeration = 1,5", 2, "exaggeration"),
        ("water-level = 'deep'", 2, "water-level"),
        ("water-level = '120%'", 2, "water-level"),
        ("heightmap = C:\\maps\\a.png", 2, "heightmap"),
        ("preset = 'alpine'\npreset = 'desert'", 3, "preset"),
        ("heightmap = 'a.png'\n[import]\nbig-endian = true\ncell-size = -1", 5, "import.cell-size"),
        ("heightmap = 'a.png'\n[import]\nheight-scale = 0", 4, "import.height-scale"),
        ("heightmap = 'a.png'\n[import]\nheight-range = [5, 5]", 4, "import.height-range"),
        ("[landscape]\nseed = 1\nsize = 1", 4, "landscape.size"),
        ("[sun]\ntime = 25", 3, "sun.time"),
        ("[sky]\n\nclouds = 'many'", 4, "sky.clouds"),
        ("[[layer]]\ntexture = 'gras'", 3, "layer[0].texture"),
        ("[[layer]]\ncolour = [0, 0, 256]", 3, "layer[0].colour"),
        (&format!("{layer}[[layer]]\nrepeat = 2"), 4, "layer[1].texture"),
        (&format!("{layer}{layer}slope = {{ above = 40, below = 30 }}"), 6, "layer[1].slope"),
        (&format!("{layer}slope = {{ over = 40 }}"), 4, "over"),
        (&format!("{layer}channel = 0"), 4, "layer[0].channel"),
        (&layer.repeat(33), 66, "layer[32]"),
    ] {
        let message = refusal(&format!("version = 1\n{text}"));
        assert!(message.starts_with(&format!("w.toml, line {line}: ")), "{text}\n{message}");
        assert!(message.contains(key) && !message.contains('\n'), "{text}\n{message}");
    }
}

#[test]
fn only_version_1_is_read() {
    assert_eq!(World::parse("version = 1", Path::new("w.toml")).unwrap(), World::default());
    for text in ["", "preset = 'desert'", "version = 2\nnew-key = true", "version = '1'", "version = -1"] {
        assert!(refusal(text).contains("`version = 1`"), "{text}");
    }
}

#[test]
fn paths_are_relative_to_the_file_whatever_editor_saved_it() {
    let folder = tempdir().unwrap();
    let file = folder.path().join("worlds/Valley.TOML");
    fs::create_dir(folder.path().join("worlds")).unwrap();
    fs::write(folder.path().join("vallée.asc"), GRID).unwrap();
    let text = "\u{feff}version = 1\r\nheightmap = '../vallée.asc'\r\nexaggeration = 2\r\nwater-level = 15\r\n";
    for bytes in [text.as_bytes().to_vec(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        fs::write(&file, bytes).unwrap();
        let terrain = Terrain::open(&file).unwrap();
        assert_eq!((terrain.height_range(), terrain.water_level()), ([20.0, 100.0], Some(30.0)));
    }
}

#[test]
fn a_saved_world_reads_back_the_same_with_relative_paths() {
    let folder = tempdir().unwrap();
    let (folder, presets) = (&folder.path().canonicalize().unwrap(), Preset::ALL.map(|preset| preset.world().clone()));
    let others = [World::parse(EVERYTHING, &folder.join("w.toml")).unwrap(), world("[landscape]\nisland = true")];
    // Each is saved to a new file, and over those before it.
    for (index, world) in presets.iter().chain(&others).enumerate() {
        for file in (0..=index).map(|index| folder.join(format!("{index}.toml"))) {
            world.save(&file).unwrap();
            let text = fs::read_to_string(&file).unwrap();
            assert_eq!(World::open(&file).as_ref().ok(), Some(world), "{text}");
            assert!(!text.contains(folder.to_str().unwrap()), "{text}");
        }
    }
}

#[test]
fn saving_changes_only_what_differs_and_keeps_comments() {
    let folder = tempdir().unwrap();
    let file = folder.path().join("w.toml");
    fs::write(&file, EVERYTHING).unwrap();
    let mut world = World::open(&file).unwrap();
    (world.exaggeration, world.sun.time, world.sky.haze) = (Some(2.1), Some(7.5), Some(0.3));
    world.water_level = Some(WaterLevel::None);
    world.save(&file).unwrap();

    let saved = fs::read_to_string(&file).unwrap();
    let expected = EVERYTHING.replace("1.5", "2.1").replace("18.25", "7.5").replace("12.5%", "none");
    assert_eq!(saved.replace("\n[sky]\nhaze = 0.3\n", ""), expected);
    assert_eq!(World::open(&file).unwrap(), world);
}

#[test]
fn saving_elsewhere_still_finds_the_heightmap() {
    let folder = tempdir().unwrap();
    fs::create_dir(folder.path().join("copies")).unwrap();
    fs::write(folder.path().join("a.asc"), GRID).unwrap();
    let copy = folder.path().join("copies/w.toml");
    world_in(folder.path(), "heightmap = 'a.asc'").save(&copy).unwrap();
    assert_eq!(Terrain::open(copy).unwrap().height_range(), [10.0, 50.0]);
}

#[test]
fn a_file_with_a_mistake_is_not_saved_over() {
    let folder = tempdir().unwrap();
    let (file, text) = (folder.path().join("w.toml"), "version = 1\n# hours of work\n[sun");
    fs::write(&file, text).unwrap();
    assert!(World::default().save(&file).unwrap_err().to_string().contains("line 3"));
    assert_eq!(fs::read_to_string(&file).unwrap(), text);
}

#[test]
fn a_world_file_cannot_be_mixed_with_heightmaps() {
    assert!(World::from_inputs(&["a.png", "w.toml"]).unwrap_err().to_string().contains("w.toml"));
    let heightmap = World::from_inputs(&["a.png", "b.png"]).unwrap().heightmap;
    assert_eq!(heightmap, Some(Paths(vec!["a.png".into(), "b.png".into()])));
}

/// An ASCII grid of 40×40 cells, 10 m wide, that declares no void marker.
fn open_grid(world: World, height: impl Fn(u32, u32) -> f32) -> escarp::Terrain {
    let folder = tempfile::tempdir().unwrap();
    let heights: String = (0..41 * 41).map(|index| format!("{} ", height(index % 41, index / 41))).collect();
    let file = folder.path().join("grid.asc");
    std::fs::write(&file, format!("ncols 41\nnrows 41\nxllcorner 5000\nyllcorner 5000\ncellsize 10\n{heights}"))
        .unwrap();
    escarp::Terrain::load(&World { heightmap: Some(escarp::Paths(vec![file])), ..world }).unwrap()
}

#[test]
fn exaggeration_neither_makes_nor_drains_a_sea() {
    for (lowest, has_sea) in [(1.5, false), (0.8, true)] {
        for exaggeration in [0.1, 1.0, 10.0] {
            let world = World { exaggeration: Some(exaggeration), ..World::default() };
            let terrain = open_grid(world, |x, _| if x < 5 { -9999.0 } else { lowest + (x - 5) as f32 });
            assert_eq!(terrain.water_level().is_some(), has_sea, "{lowest} m at {exaggeration}x");
        }
    }
}

#[test]
fn the_tour_keeps_above_ground_that_is_surrounded_by_undeclared_voids() {
    for marker in [-9999.0, -32768.0] {
        let is_ground = |x, z| (25..38).contains(&x) && (2..12).contains(&z);
        let terrain = open_grid(World::default(), |x, z| if is_ground(x, z) { 200.0 + z as f32 } else { marker });
        assert_eq!(terrain.height_range(), [202.0, 211.0]);
        for pose in escarp::CameraPath::tour(&terrain).poses {
            assert!(pose.eye.y > 203.0 && pose.eye.distance(glam::DVec3::new(310.0, 206.0, 65.0)) < 150.0, "{pose:?}");
        }
    }
}

#[test]
fn no_message_repeats_a_password() {
    let url = "http://me:hunter2@127.0.0.1/a.png";
    for text in [format!("heightmap = '{url}"), format!("colour-map = '{url}'"), format!("edits = '{url}'")] {
        let message = World::parse(&format!("version = 1\n{text}"), "a.toml".as_ref()).unwrap_err().to_string();
        assert!(!message.contains("hunter"), "{message}");
    }
}

#[test]
fn saving_writes_no_password_and_removes_none() {
    let (folder, text) = (tempdir().unwrap(), "heightmap = 'https://me:hunter2@127.0.0.1:8/@a/b.escarp?key=hunter3'\n");
    let (world, [new, old]) = (world(text), ["new.toml", "old.toml"].map(|name| folder.path().join(name)));
    assert!(world.save(&new).unwrap().is_some_and(|warning| warning.contains("query")));
    assert_eq!(World::open(&new).unwrap().save(&new).unwrap(), None);
    assert_eq!(fs::read_to_string(new).unwrap(), "version = 1\nheightmap = \"https://127.0.0.1:8/@a/b.escarp\"\n");

    fs::write(&old, format!("version = 1\n{text}")).unwrap();
    let changed = World { exaggeration: Some(2.0), ..world };
    assert_eq!(changed.save(&old).unwrap(), None);
    assert_eq!(World::open(old).unwrap(), changed);
}
