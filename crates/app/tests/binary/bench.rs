//! `escarp bench`. No test depends on how long anything took.

use serde_json::{Value, json};

use crate::bad_input::assert_refused;
use crate::{Folder, WORLD};

const VERSION_1: &str = include_str!("../../../../benches/src/report/version-1.json");
const BRIEFLY: &str = "--quick --rounds 2 --live-for 0.05 --size 64x36 --shading plain";

fn report(folder: &Folder, name: &str) -> Value {
    serde_json::from_slice(&folder.read(&format!("{name}/report.json"))).unwrap()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().unwrap().iter()
}

/// Of every frame.
fn counters(report: &Value) -> Vec<&Value> {
    items(&report["paths"]).flat_map(|path| items(&path["frames"])).map(|frame| &frame["counters"]).collect()
}

#[test]
fn a_populated_world_is_measured_ablated_and_compared() {
    let (folder, name) = (Folder::new(), "a&b'.toml");
    folder.write(name, format!("{WORLD}object = [{{ model = 'house', at = [640, 640] }}]"));
    folder.run(&format!("bench {name} {BRIEFLY} --frames 1 --ablate --out first"));
    assert_eq!(folder.list("first"), ["report.html", "report.json"]);
    let page = String::from_utf8(folder.read("first/report.html")).unwrap();
    assert!(page.contains("<h1>a&amp;b'.toml</h1>") && page.matches("src=\"data:image/jpeg;base64,/9j/").count() == 5);

    let first = report(&folder, "first");
    let names: Vec<_> = items(&first["paths"]).map(|path| &path["name"]).collect();
    assert_eq!(names, ["on foot", "low", "high", "fast sweep", "teleports"]);
    assert!(counters(&first).iter().any(|frame| frame["objects"] == 1));
    let names: Vec<_> = items(&first["live"]).map(|flight| &flight["name"]).collect();
    assert_eq!(names, ["walk", "low", "high", "dusk"]);
    for frame in items(&first["live"]).map(|flight| &flight["frames"][0]) {
        assert!(["cpu_ms", "gpu_ms"].iter().all(|key| frame[key].as_f64() > Some(0.0)), "{frame}");
    }
    // Were the house measured as ground, it would be many pixels out.
    let errors: Vec<_> =
        items(&first["accuracy"]).map(|it| ["setting", "worst_px"].map(|key| it[key].as_f64().unwrap())).collect();
    assert!(errors.iter().all(|[setting, worst]| 0.0 < *worst && worst <= setting), "{errors:?}");

    let row = |name: &str| items(&first["ablation"]).find(|row| row["optimisation"] == name).unwrap();
    let triangles = ["on", "off"].map(|state| row("vertex-skipping")["gain"][state]["triangles"].as_u64().unwrap());
    assert!(triangles[0] * 4 < triangles[1], "{triangles:?}");
    assert!(row("object-culling")["gain"].is_object());
    assert_eq!(row("light-bounds")["note"], "Does not apply: the world has no lights");

    let said = folder.run("bench compare first/report.json first/report.json");
    assert!(said.contains("Every counter is the same") && said.contains("live hitches"), "{said}");
    let mut exact = first.clone();
    exact["accuracy"][0]["worst_px"] = json!(0);
    folder.write("exact.json", exact.to_string());
    assert_refused(&mut folder.command("bench compare exact.json first/report.json"), 3, "a regression in worst error");

    let (_, unread) = std::io::pipe().unwrap();
    assert_refused(folder.command("bench compare exact.json first/report.json").stdout(unread), 3, "a regression");
    let over_itself = format!("bench {name} {BRIEFLY} --frames 1 --baseline ./first/report.json --out first");
    assert_refused(&mut folder.command(&over_itself), 1, "is the baseline");

    // The same world under another name, drawn less accurately.
    std::fs::rename(folder.path(name), folder.path("moved.toml")).unwrap();
    let line =
        format!("bench moved.toml {BRIEFLY} --frames 1 --pixel-error 16 --baseline first/report.json --out second");
    let output = folder.command(&line).output().unwrap();
    let said = String::from_utf8(output.stdout).unwrap();
    assert_eq!(output.status.code(), Some(3), "{said}");
    assert!(said.contains("Pixel error differs: it was 2, and is 16") && !said.contains("hash differs"), "{said}");
    assert!(String::from_utf8(folder.read("second/report.html")).unwrap().contains("There is a regression"));
}

#[test]
fn a_pack_streams_and_still_counts_the_same_each_time() {
    let folder = Folder::new();
    folder.write(
        "hills.toml",
        "version = 1\nlandscape = { size = 513, cell-size = 4 }\nlayer = [{ colour = [9, 9, 9] }]",
    );
    let poses = [[300, 2500, 300], [1700, 0, 900]].map(|eye| json!({ "eye": eye, "target": [900, 0, 900] }));
    folder.write("path.json", json!({ "poses": poses }).to_string());
    folder.run("bake hills.toml --out hills.escarp");
    let [once, twice] = ["once", "twice"].map(|out| {
        folder.run(&format!(
            "bench hills.escarp {BRIEFLY} --frames 2 --camera-path path.json --stream-for 0.1 --out {out}"
        ));
        report(&folder, out)
    });
    assert!(once["streaming"]["frames"].as_u64() > Some(0));
    assert_eq!((counters(&once), &once["conditions"]), (counters(&twice), &twice["conditions"]));
    assert_eq!(counters(&once).len(), 2);
    let worst = once["accuracy"][0]["worst_px"].as_f64().unwrap();
    assert!(0.0 < worst && worst <= 2.0, "{worst}");

    // A report of version 1 flew as many frames. Whether they were faster is no matter.
    folder.write("old.json", VERSION_1);
    let line = format!("bench hills.escarp {BRIEFLY} --frames 2 --camera-path path.json --stream-for 0.1");
    let output = folder.command(&format!("{line} --baseline old.json")).output().unwrap();
    let said = String::from_utf8(output.stdout).unwrap();
    assert!(matches!(output.status.code(), Some(0 | 3)) && said.contains("worst error"), "{said}");
    assert!(said.contains("frames a second") && said.contains("Live flights are not compared"), "{said}");
}

#[test]
fn bad_input_is_refused_before_anything_is_measured_or_written() {
    let folder = Folder::new();
    folder.write("old.json", VERSION_1);
    folder.write("cut.json", &VERSION_1[..500]);
    for (line, status, cause) in [
        ("--baseline missing.json", 1, "missing.json"),
        ("--baseline cut.json", 1, "cut.json: the report is cut off"),
        ("--baseline cone.png", 1, "not a report"),
        ("--baseline old.json", 1, "the older flew 2 frames (own path), and the newer 200 frames"),
        ("--out cone.png", 1, "cannot make the folder cone.png"),
        ("missing.tif --out escarp-bench/deeper", 1, "missing.tif"),
        ("--rounds 1", 2, "--rounds"),
        ("--live-for 0", 2, "--live-for"),
        ("compare old.json .", 1, "give the report.json in it"),
        ("compare old.json", 2, "<NEW>"),
    ] {
        assert_refused(&mut folder.command(&format!("bench {line}")), status, cause);
    }
    assert!(!folder.path("escarp-bench").exists());
}
