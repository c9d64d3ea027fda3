//! Natural forms that are read, and what is said of the rest.

use std::fs;

use escarp::{CameraPath, Error, Terrain, World};
use escarp_material::{Painter, Square};
use toml::Value;

use crate::{GRID, parse};

const EVERY_KEY: &str = r#"
heightmap = "a.tif"
preset = "desert"
exaggeration = 2
water-level = 4
colour-map = "b.png"
hole-mask = "c.png"
edits = "a.edits"
tour = "a.json"
splat-maps = ["d.png"]
import = { cell-size = 2, height-range = [0, 9], height-unit = "feet", raw-size = [9, 9], flip-y = true, voids = "fill" }
sun = { time = 9, azimuth = 1, elevation = 2, off = false }
sky = { haze = 1, clouds = 0.5, edge-mist = true }
visibility = { cubes = true, side = 64, range = 8 }
anti-portal = [{ points = [[0, 0, 0], [1, 1, 1]] }]
trigger = [{ box = [[0, 0, 0], [1, 1, 1]], hides = ["porch"] }]
light = [{ at = [1, 2, 3], colour = [1, 2, 3], direction = [0, 1, 0], name = "porch", box = [[0, 0, 0], [1, 1, 1]] }]
object = [{ model = "rock", at = [1, 2], scale = 2 }, { model = "fence", along = [[0, 0], [9, 9]] }]

[[layer]]
texture = { albedo = "e.png", normal-convention = "directx" }
colour = [1, 2, 3]
height = { above = 1, below = 2, fade = 1 }
relief = { above = 0 }
shore = { above = 0 }
slope = { above = 0 }
curvature = { above = 0 }
noise = { size = 9, cover = 0.5 }
along = [{ points = [[0, 0]], width = 2 }]
channel = 0

[[model]]
name = "own"
from = ["a.glb", "b.glb"]
pixels = [9]
anti-portal = [[0, 0, 0], [1, 1, 1]]
light = [{ at = [1, 2, 3] }]

[[scatter]]
model = "rock"
density = 1
seed = 1
scale = [1, 2]
height = { above = 1 }
area = [[0, 0], [9, 9]]
clearings = [{ points = [[0, 0]], width = 2 }]
"#;

/// Copies of `value` with one part, at any depth, replaced by `wrong`.
fn spoilt(value: &Value, wrong: &Value) -> Vec<Value> {
    let keys: Vec<Box<dyn toml::value::Index>> = match value {
        Value::Table(table) => table.keys().map(|key| Box::new(key.clone()) as _).collect(),
        Value::Array(list) => (0..list.len()).map(|index| Box::new(index) as _).collect(),
        _ => Vec::new(),
    };
    let mut copies = Vec::new();
    for key in keys {
        for part in spoilt(&value[&*key], wrong).into_iter().chain([wrong.clone()]) {
            copies.push(value.clone());
            copies.last_mut().unwrap()[&*key] = part;
        }
    }
    copies
}

fn all_spoilt(sound: &Value) -> Vec<Value> {
    let wrong: Value = "['x', -1, 0.5, 99999999999, true, 2020-01-01, [], [1], [[1]], {}, { x = 1 }]".parse().unwrap();
    wrong.as_array().unwrap().iter().flat_map(|wrong| spoilt(sound, wrong)).collect()
}

#[track_caller]
fn assert_is_plain(error: &Error) {
    let jargon = "struct enum variant sequence tuple array string integer boolean floating f32 f64 u8 u32 u64 usize \
        invalid element elements wanted";
    let message = error.to_string();
    let mut words = message.split(|it: char| !it.is_alphanumeric());
    assert!(!words.any(|word| jargon.split(' ').any(|it| it == word)) && !message.contains(['\n', '$']), "{message}");
    assert!(!message.contains("field `"), "{message}");
}

fn camera_path(text: &str) -> Result<CameraPath, Error> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, text).unwrap();
    CameraPath::open(&file)
}

#[test]
fn natural_forms_read_as_the_long_ones() {
    let layer = |line: &str| format!("[[layer]]\nopacity = 1\ncolour = [1, 2, 3]\n{line}");
    for [natural, long] in [
        ["slope = [30, 90]", "slope = { above = 30, below = 90 }"].map(layer),
        ["height = [-5, 2.5, 4, 1]", "height = { above = -5, below = 2.5, fade = 4, wander = 1 }"].map(layer),
        ["texture = 'rock.png'", "texture = { albedo = 'rock.png' }"].map(layer),
        ["texture = 'sets/Rock_v1.2'", "texture = { folder = 'sets/Rock_v1.2' }"].map(layer),
        ["'#0aFF80'", "[10, 255, 128]"].map(|colour| format!("[[layer]]\ncolour = {colour}")),
        ["'#0aFF80'", "[10, 255, 128]"].map(|colour| format!("[[light]]\nat = [0, 0, 0]\ncolour = {colour}")),
        ["'a.png'", "['a.png']"].map(|maps| format!("splat-maps = {maps}\n{}", layer("channel = 0"))),
        ["'16:30'", "16.5"].map(|time| format!("sun.time = {time}")),
        ["'7:15'", "7.25"].map(|time| format!("sun.time = {time}")),
        ["16:30", "'16.5'"].map(|time| format!("sun.time = {time}")),
        ["06:00:00", "6"].map(|time| format!("sun.time = {time}")),
    ] {
        assert_eq!(parse(&natural).unwrap(), parse(&long).unwrap());
    }
    let poses = r#"[ {"eye": [1, 2, 3], "target": [4, 5, 6]}]"#;
    assert_eq!(camera_path(poses).unwrap(), camera_path(&format!(r#"{{"poses": {poses}}}"#)).unwrap());
}

#[test]
fn slopes_from_0_take_in_level_ground() {
    let world = parse("layer = [{ colour = [1, 1, 1] }, { colour = [9, 9, 9], slope = [0, 30] }]").unwrap();
    let level = escarp::heightmap::Heightmap { width: 9, height: 9, cell: [1.0; 2], heights: vec![5.0; 81] };
    let (terrain, square) = (Terrain::new(level, &world).unwrap(), Square { level: 0, origin: [0; 2].into(), side: 4 });
    assert_eq!(Painter::new(terrain.as_ref(), square).weight_of(1).unwrap(), [1.0; 16]);
}

#[test]
fn a_form_with_no_one_meaning_is_shown_one_that_works() {
    for (text, shown) in [
        ("[[layer]]\nslope = 30", "not 30; write it like `slope = { above = 30, below = 90 }`"),
        ("[[layer]]\nslope = [30]", "not a list of 1; write it like `slope = {"),
        ("[[layer]]\nslope = 30-90", "`slope = {"),
        ("[[layer]]\ncolour = [0.5, 0.5, 0.5]", "from 0 to 255, not 0.5"),
        ("[[layer]]\ncolour = '#abc'", "#rrggbb"),
        ("[[layer]]\ntexture = 'Rock023'", "`{ folder = \"Rock023\" }`"),
        ("\n[layer]\ntexture = 'rock'", "`[[layer]]`"),
        ("\nheightmap = [\"a\\\", \"b\\\"]", "in single quotes"),
        ("\nsun = 16", "`[sun]`"),
        ("[sun]\ntime = '16:75'", "`time = \"16:30\"`"),
        ("[sun]\ntime = '-0:30'", "`time = \"16:30\"`"),
        ("[sun]\ntime = 7:30", "`time = \"16:30\"`"),
        ("\nexaggeration = '2x'", "expected a number, not the text \"2x\""),
    ] {
        let message = parse(text).unwrap_err().to_string();
        assert!(message.starts_with("w.toml, line 3: ") && message.contains(shown), "{message}");
    }
}

#[test]
fn no_mistake_in_a_world_is_told_in_the_words_of_rust() {
    parse(EVERY_KEY).unwrap();
    let worlds = all_spoilt(&Value::Table(EVERY_KEY.parse().unwrap()));
    let errors: Vec<_> = worlds.iter().filter_map(|world| parse(&toml::to_string(world).unwrap()).err()).collect();
    assert!(errors.len() > 1500, "{}", errors.len());
    errors.iter().for_each(assert_is_plain);
    assert!(errors.iter().all(|error| matches!(error, Error::File { line: Some(_), .. })));
}

#[test]
fn every_example_that_is_shown_works_where_the_mistake_was() {
    let (sound, mut count) = (Value::Table(EVERY_KEY.parse().unwrap()), 0);
    for world in spoilt(&sound, &true.into()).iter() {
        let Err(error) = parse(&toml::to_string(world).unwrap()) else { continue };
        let message = error.to_string();
        let Some((key, form)) = message.split("write it like ").nth(1).and_then(|it| it.split_once(" = ")) else {
            continue;
        };
        let (text, wrong) = (toml::to_string(world).unwrap(), format!("\n{} = true\n", &key[1..]));
        if format!("\n{text}").contains(&wrong) {
            parse(&format!("\n{text}").replace(&wrong, &wrong.replace("true", form.trim_end_matches('`')))).unwrap();
            count += 1;
        }
    }
    assert!(count > 25, "{count}");
}

#[test]
fn no_mistake_in_a_camera_path_is_told_in_the_words_of_rust() {
    let sound = "{ version = 1, fov_y_deg = 50, poses = [{ eye = [1, 2, 3], target = [4, 5, 6], time = 0 }] }";
    let paths = all_spoilt(&sound.parse().unwrap()).into_iter().filter(|path| !path.to_string().contains("2020"));
    let texts = paths.map(|path| serde_json::to_string(&path).unwrap());
    let others = ["", "[]", "[[1, 2, 3]]", "null", "{\"poses\": null}", "{'poses': []}", "{\"poses\": []} x"];
    let errors: Vec<_> = texts.chain(others.map(String::from)).filter_map(|text| camera_path(&text).err()).collect();
    assert!(errors.len() > 90, "{}", errors.len());
    errors.iter().for_each(assert_is_plain);

    let message = camera_path("{\"poses\": [\n{\"eye\": {\"x\": 1}}]}").unwrap_err().to_string();
    assert!(message.contains("line 2: `poses[0].eye`: expected a list of 3, not an object"), "{message}");
    camera_path(message.rsplit('`').nth(1).unwrap()).unwrap();
}

#[test]
fn a_channel_that_a_grey_mask_lacks_is_named_by_its_line() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("w.toml");
    fs::write(folder.path().join("a.asc"), GRID).unwrap();
    image::GrayImage::from_fn(2, 2, |x, _| [x as u8 * 255].into()).save(folder.path().join("mask.png")).unwrap();
    let text =
        "version = 1\nheightmap = 'a.asc'\nsplat-maps = ['mask.png']\n[[layer]]\ncolour = [1, 2, 3]\nchannel = 1";
    fs::write(&file, text).unwrap();
    let mut world = World::open(&file).unwrap();
    assert!(matches!(Terrain::load(&world), Err(Error::File { path, line: Some(6), .. }) if path == file));
    world.layers[0].channel = Some(2);
    assert!(matches!(Terrain::load(&world), Err(Error::Value(_))), "the file is no longer at fault");
}
