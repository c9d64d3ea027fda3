//! Whatever is wrong gets one line that names the cause, and status 1 or 2.

use std::process::Command;

use crate::{CONE, Folder, WORLD};

#[track_caller]
pub fn assert_refused(command: &mut Command, status: i32, cause: &str) {
    let output = command.output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(status), "{command:?}: {said}");
    assert!(said.starts_with("escarp: ") && said.lines().count() == 1 && said.contains(cause), "{command:?}: {said}");
}

#[test]
fn a_bad_option_is_named() {
    let folder = Folder::new();
    for option in [
        "--size 0x720",
        "--size big",
        "--pixel-error -1",
        "--pixel-error NaN",
        "--splat-range -5",
        "--disable frustum,fog",
        "--shading fancy",
        "--preset moon",
        "--debug-view x-ray",
        "--exaggeration 0",
        "--time 25",
        "--time 24:30",
        "--water-level deep",
        "--fps 0",
        "--fps -1",
        "--duration inf",
        "--duration -1",
        "--repeat 0",
        "--height-range 5",
        "--colour",
    ] {
        assert_refused(&mut folder.command(&format!("render {option}")), 2, option.split(' ').next().unwrap());
    }
}

#[test]
fn a_bad_file_or_value_is_named_and_nothing_is_written() {
    let folder = Folder::new();
    let cone = folder.read("cone.png");
    folder.write("cut.png", &cone[..cone.len() / 2]);
    folder.write("empty.png", "");
    folder.write("nan.json", r#"{"poses": [{"eye": [0, NaN, 0], "target": [1, 1, 1]}]}"#);
    folder.write("still.json", r#"{"poses": [{"eye": [1, 1, 1], "target": [1, 1, 1]}]}"#);
    folder.write("typo.toml", format!("{WORLD}[sun]\ntiem = 9"));
    folder.write("untextured.toml", WORLD.replace("colour = [200, 30, 30]", "texture.albedo = 'lost.jpg'"));
    let files = folder.list("");
    for (line, cause) in [
        ("render missing.png", "missing.png"),
        ("render missing.toml", "missing.toml"),
        ("render cut.png", "cut.png"),
        ("render empty.png", "empty.png"),
        ("render cone.png --cell-size 0", "cell-size"),
        ("render cone.png --height-scale NaN", "height-scale"),
        ("render --cell-size 10", "--cell-size"),
        (&format!("render {CONE} --seed 1"), "--seed"),
        ("render typo.toml", "typo.toml, line 6: `sun.tiem`"),
        ("render untextured.toml", "lost.jpg"),
        ("render world.toml cone.png", "world.toml"),
        ("render world.toml --size 1000000x10", "1000000x10"),
        ("render world.toml --camera-path missing.json", "missing.json"),
        ("render world.toml --camera-path nan.json", "NaN"),
        ("render world.toml --camera-path still.json", "the same point"),
        ("render world.toml --colour-map missing.jpg", "missing.jpg"),
        ("render world.toml --water-level NaN", "water-level"),
        ("render world.toml --out cone.png", "cone.png"),
        ("render world.toml --video tour.txt", ".mp4"),
        ("render world.toml --video missing/tour.mp4", "missing"),
        ("render world.toml --fps 1000 --duration 86400", "limit"),
        ("generate --size 0 --out a.tif", "0"),
        ("generate --cell-size -1 --out a.tif", "-1"),
        ("generate --size 65 --out a.png", ".tif"),
        ("generate --size 65 --out missing/a.tif", "missing"),
    ] {
        assert_refused(&mut folder.command(line), 1, cause);
        assert_eq!(folder.list(""), files, "{line}");
    }
}

#[test]
fn with_no_adapter_it_says_what_to_install() {
    // No build has this back end.
    assert_refused(Folder::new().command("render world.toml").env("WGPU_BACKEND", "webgpu"), 1, "mesa-vulkan-drivers");
}

#[test]
fn a_missing_ffmpeg_is_named() {
    let folder = Folder::new();
    assert_refused(folder.command("render world.toml --video a.mp4").env("PATH", folder.path("")), 1, "ffmpeg");
    assert_eq!(folder.list(""), ["cone.png", "world.toml"]);
}

#[test]
fn no_message_gives_away_a_urls_credentials() {
    let (folder, url) = (Folder::new(), "http://me:secret@localhost:0/a?token=secret");
    for option in ["--camera-path", "--edits", "--colour-map", "--size", "--video"] {
        for url in [url.into(), format!(" {url}")] {
            let output = folder.command("render world.toml").args([option, &url]).output().unwrap();
            let said = String::from_utf8_lossy(&output.stderr);
            assert!(!output.status.success() && !said.contains("secret"), "{said}");
        }
    }
}
