//! No command writes over what it reads, or over a picture that is not Escarp's.

use crate::bad_input::assert_refused;
use crate::{Folder, WORLD};

const PATH: &str = r#"{"poses": [{"eye": [640, 1000, 600], "target": [640, 0, 640]}]}"#;
const QUICKLY: &str = "--shading plain --size 32x32";

#[test]
fn an_input_is_never_replaced_however_its_path_is_spelt() {
    let folder = Folder::new();
    folder.run("convert world.toml --out own.tif");
    std::fs::create_dir(folder.path("hm")).unwrap();
    folder.write("hm/0000.png", folder.read("cone.png"));
    folder.write("numbered.toml", WORLD.replace("cone.png", "hm/0000.png"));
    ["frames.json", "report.json"].into_iter().for_each(|name| folder.write(name, PATH));
    let mut lines = vec![
        "convert own.tif --out own.tif".into(),
        "convert ./own.tif --force --out hm/../own.tif".into(),
        "convert world.toml --force --out cone.png".into(),
        "convert hm --force --out hm/0000.png".into(),
        format!("render numbered.toml {QUICKLY} --force --out hm"),
        format!("render numbered.toml {QUICKLY} --out absent/../hm"),
        format!("render world.toml {QUICKLY} --camera-path frames.json --out ."),
        format!("bench world.toml {QUICKLY} --camera-path report.json --out hm/.."),
    ];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("own.tif", folder.path("link.tif")).unwrap();
        lines.extend(["convert own.tif --out link.tif".into(), "convert link.tif --out own.tif".into()]);
    }
    let state = || (folder.list(""), ["own.tif", "cone.png", "hm/0000.png", "frames.json"].map(|it| folder.read(it)));
    let before = state();
    for line in lines {
        assert_refused(&mut folder.command(&line), 1, "is being read");
        assert!(state() == before, "{line}");
    }
}

#[test]
fn another_programs_picture_is_replaced_only_by_force() {
    let folder = Folder::new();
    folder.write("path.json", PATH);
    let render = format!("render world.toml {QUICKLY} --camera-path path.json --out .");
    for (line, name) in
        [("convert world.toml --out a.png", "a.png"), ("generate --size 9 --out a.tif", "a.tif"), (&render, "0000.png")]
    {
        folder.write(name, folder.read("cone.png"));
        assert_refused(&mut folder.command(line), 1, "--force");
        assert!(folder.read(name) == folder.read("cone.png"));
        folder.run(&format!("{line} --force"));
        _ = std::fs::remove_file(folder.path("frames.json"));
        folder.run(line);
    }
}

#[test]
fn a_landscape_world_converts_to_what_generate_writes() {
    let folder = Folder::new();
    folder.write("land.toml", "version = 1\nlandscape = { size = 65, seed = 3 }");
    folder.run("convert land.toml --out converted.tif");
    folder.run("generate --size 65 --seed 3 --out generated.tif");
    assert!(folder.read("converted.tif") == folder.read("generated.tif"));
}

#[test]
fn a_raw_tile_is_not_taken_for_the_output() {
    let folder = Folder::new();
    ["x0_y0.r16", "x1_y0.r16"].into_iter().for_each(|name| folder.write(name, [7; 2 * 81]));
    assert_refused(&mut folder.command("convert --out x0_y0.r16 x1_y0.r16"), 1, "--force");
}
