//! Baking, and drawing from packs.

use escarp::glam::DVec2;
use escarp::{Brush, Edit, Terrain};

use crate::bad_input::assert_refused;
use crate::nginx::Nginx;
use crate::{Folder, stdout};

const DRAW: &str = "--camera-path path.json --size 240x135 --depth";

/// With `land.toml`, a world of 513² samples with a splat map, and `path.json`.
fn landscape() -> Folder {
    let folder = Folder::new();
    folder.run("generate --size 513 --out land.tif");
    image::RgbImage::from_fn(300, 300, |x, y| [(x % 99) as u8, (y % 70) as u8, 0].into())
        .save(folder.path("splat.png"))
        .unwrap();
    let layers = "[{ colour = [200, 30, 30], channel = 0 }, { colour = [30, 30, 200], channel = 1 }]";
    folder.write("land.toml", format!("version = 1\nheightmap = 'land.tif'\nsplat-maps = ['splat.png']\nexaggeration = 2\nsun.time = 9\nlayer = {layers}"));
    folder.write("path.json", r#"{"poses": [{"eye": [700, 900, 600], "target": [2000, 200, 2000]}]}"#);
    folder
}

/// The share of pixels that differ visibly.
fn difference(folder: &Folder, a: &str, b: &str) -> f64 {
    let [a, b] = [a, b].map(|name| folder.picture(&format!("{name}/0000.png")));
    a.iter().zip(b.iter()).filter(|(a, b)| a.abs_diff(**b) > 6).count() as f64 / a.len() as f64
}

#[test]
fn a_pack_gives_the_picture_that_its_source_does_from_disk_a_server_and_the_cache() {
    let (folder, server) = (landscape(), Nginx::start());
    assert!(folder.run("bake land.toml --out land.escarp").starts_with("Wrote land.escarp"));
    std::fs::copy(folder.path("land.escarp"), server.root().join("land.escarp")).unwrap();
    folder.run(&format!("render land.toml {DRAW} --out source"));
    folder.run(&format!("render land.escarp {DRAW} --out disk"));
    folder.run(&format!("render {} {DRAW} --out web", server.url("land.escarp")));
    assert!(difference(&folder, "source", "disk") < 0.005);
    assert!(
        ["png", "pfm"]
            .iter()
            .all(|it| folder.read(&format!("disk/0000.{it}")) == folder.read(&format!("web/0000.{it}")))
    );
    assert!(folder.run(&format!("info {}", server.url("land.escarp"))).contains("513 x 513"));

    let run_with_cache = |line: &str| stdout(folder.command(line).env("XDG_CACHE_HOME", folder.path("cache")));
    run_with_cache(&format!("render land.toml {DRAW} --shading plain --out roomy"));
    assert!(!folder.path("cache/escarp").exists());
    let mut starved =
        folder.command(&format!("render land.toml {DRAW} --shading plain --memory-budget 1 --out starved"));
    let said = String::from_utf8(starved.env("XDG_CACHE_HOME", folder.path("cache")).output().unwrap().stderr).unwrap();
    let report: serde_json::Value = serde_json::from_slice(&folder.read("starved/frames.json")).unwrap();
    assert!(report[0]["over_budget"] == true && report[0]["tile_bytes"].as_u64() <= Some(1 << 20), "{report}");
    let drawn = report[0]["pixel_error"].as_f64().unwrap();
    assert!(drawn > 2.0 && said.contains(&format!("up to {drawn:.1} px")), "{said}");
    assert_eq!(folder.list("cache/escarp").len(), 1);
}

#[test]
fn a_pack_is_opened_once_and_can_be_baked_again_and_converted() {
    let (folder, server) = (landscape(), Nginx::start());
    folder.run("bake land.toml --out land.escarp");
    std::fs::copy(folder.path("land.escarp"), server.root().join("land.escarp")).unwrap();
    folder.run(&format!("info {}", server.url("land.escarp")));
    folder.run(&format!("render {} {DRAW} --shading plain --out web", server.url("land.escarp")));
    assert_eq!(server.requests(2).iter().filter(|[.., bytes]| *bytes == 32 << 10).count(), 2);

    folder.run(&format!("bake {} --out again.escarp", server.url("land.escarp")));
    assert!(folder.read("again.escarp") == folder.read("land.escarp"));
    assert_refused(&mut folder.command("bake land.escarp --out land.escarp"), 1, "is being read");
    let [source, packed] = ["land.tif", "land.escarp"].map(|input| {
        folder.run(&format!("convert {input} --out land.r32"));
        Vec::from_iter(folder.read("land.r32").as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)))
    });
    assert!(source.len() == packed.len() && source.iter().zip(packed).all(|(a, b)| (a - b).abs() < 0.008));
}

#[test]
fn a_pack_that_is_damaged_or_cut_off_gives_no_picture() {
    let folder = landscape();
    folder.run("bake land.tif --preset relief --out land.escarp");
    let (mut bytes, draw) = (folder.read("land.escarp"), |name| {
        folder.command(&format!("render {name} {DRAW} --out out")).output().unwrap()
    });
    folder.write("short.escarp", &bytes[..bytes.len() - 1]);
    bytes[5000] ^= 1;
    folder.write("damaged.escarp", bytes);
    for (name, message) in [("damaged.escarp", "of level 0 is damaged"), ("short.escarp", "cut off")] {
        let (output, said) = Some(draw(name)).map(|it| (it.status, String::from_utf8(it.stderr).unwrap())).unwrap();
        assert!(output.code() == Some(1) && said.contains(name) && said.contains(message), "{said}");
        assert!(!folder.path("out/0000.png").exists());
    }
}

#[test]
fn bake_and_convert_take_edits() {
    let folder = landscape();
    let terrain = Terrain::open(folder.path("land.tif")).unwrap();
    terrain.edit(&Edit::Flatten(Brush::circle(DVec2::ZERO, 50.0), 3210.0)).unwrap();
    terrain.edits().save(folder.path("a.edits")).unwrap();
    folder.run("convert land.tif --edits a.edits --out edited.r32");
    assert_eq!(folder.read("edited.r32")[..4], 3210_f32.to_le_bytes());
    folder.run("bake land.tif --edits a.edits --out edited.escarp");
    assert_eq!(Terrain::open(folder.path("edited.escarp")).unwrap().height_range()[1], 3210.0);
    assert!(!folder.command("bake world.toml --edits a.edits --out other.escarp").output().unwrap().status.success());
}

#[test]
fn a_world_that_would_not_open_is_not_baked() {
    let folder = landscape();
    folder
        .write("land.toml", String::from_utf8(folder.read("land.toml")).unwrap().replace("channel = 1", "channel = 3"));
    assert_refused(&mut folder.command("bake land.toml --out land.escarp"), 1, "channel");
    assert!(!folder.path("land.escarp").exists());
}
