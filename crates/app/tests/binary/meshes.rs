//! `convert` to a `.glb`, as Khronos's validator sees it, and `--resample`.

use std::process::Command;

use escarp::Terrain;
use serde_json::{Value, json};

use crate::bad_input::assert_refused;
use crate::{CONE, Folder, cone_height, stdout};

/// Where `scripts/setup` puts it.
const VALIDATOR: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../target/npm/node_modules/gltf-validator");
const VALIDATE: &str = "require(process.argv[1]).validateBytes(new Uint8Array(fs.readFileSync(process.argv[2])))
    .then(report => console.log(JSON.stringify(report)))";

fn validate(folder: &Folder, name: &str) -> Value {
    assert!(std::path::Path::new(VALIDATOR).exists(), "there is no gltf-validator. Run scripts/setup");
    let report = stdout(Command::new("node").args(["-e", VALIDATE, VALIDATOR]).arg(folder.path(name)));
    serde_json::from_str(&report).unwrap()
}

#[test]
fn khronos_accepts_the_meshes_of_a_world_and_a_pack() {
    let folder = Folder::new();
    folder.run("bake world.toml --out cone.escarp");
    for (line, has_colours) in [
        ("world.toml --error 0.5", true),
        ("cone.escarp --area 900,333,105,1e9 --base 20 --texture-size 0 --error 4", false),
    ] {
        let said = folder.run(&format!("convert {line} --out cone.glb"));
        let Value::Object(report) = validate(&folder, "cone.glb") else { panic!() };
        let (issues, info) = (&report["issues"], &report["info"]);
        assert!(issues["numErrors"] == 0 && issues["numWarnings"] == 0, "{issues:#}");
        assert!(said.contains(&format!(" {} triangles", info["totalTriangleCount"])), "{said}");
        assert_eq!(info["hasTextures"], has_colours);
    }
    let file = folder.read("cone.glb");
    let document: Value = serde_json::Deserializer::from_slice(&file[20..]).into_iter().next().unwrap().unwrap();
    assert_eq!(document["nodes"][0]["translation"], json!([100.0, 0.0, 330.0]));
    assert_eq!(document["accessors"][1]["min"], json!([0.0, 80.0, 0.0]));
}

#[test]
fn a_refused_mesh_leaves_what_was_there() {
    let folder = Folder::new();
    folder.write("inn.glb", "someone's model");
    assert_refused(&mut folder.command("convert world.toml --out inn.glb"), 1, "--force");
    assert_refused(
        &mut folder.command("convert world.toml --out inn.glb --force --area 2000,0,3000,90"),
        1,
        "none of the map",
    );
    assert_refused(&mut folder.command("convert world.toml --out inn.glb --area 1,2,3"), 2, "two corners");
    assert_refused(&mut folder.command("convert world.toml --out cone.tif --error 1"), 1, "only to a .glb");
    assert_refused(&mut folder.command("convert world.toml --out cone.obj"), 1, ".glb");
    assert_eq!(folder.read("inn.glb"), b"someone's model");
}

#[test]
fn a_resampled_map_is_the_same_baked_or_loaded_and_keeps_its_hole_mask() {
    let folder = Folder::new();
    let mask = image::GrayImage::from_fn(129, 129, |x, y| [if [x, y] == [3, 3] { 0 } else { 255 }].into());
    mask.save(folder.path("mask.png")).unwrap();
    let world =
        "version = 1\nheightmap = 'cone.png'\nhole-mask = 'mask.png'\n[import]\ncell-size = 10\nheight-scale = 0.1";
    folder.write("fine.toml", format!("{world}\nresample = 2.5"));
    folder.run("bake fine.toml --out fine.escarp");
    for name in ["fine.toml", "fine.escarp"] {
        let terrain = Terrain::open(folder.path(name)).unwrap();
        let height = |x, z| terrain.wait_for(|queries| queries.height_at(x, z)).unwrap();
        assert_eq!(terrain.snapshot().layout().size(), [513; 2].into());
        assert!((height(507.0, 413.0).unwrap() - cone_height(507.0, 413.0)).abs() < 0.1);
        // The mask's pixel is centred on its sample of the survey.
        assert_eq!([21.0, 23.0, 34.0, 38.0].map(|x| height(x, 30.0).is_some()), [true, false, false, true]);
    }
    assert_refused(&mut folder.command(&format!("bake {CONE} --resample 0.001 --out no.escarp")), 1, "past the limit");
}
