//! What `render` and `generate` write.

use std::process::Command;

use serde_json::Value;

use crate::{CONE, Folder, stdout};

/// Level and northward past the cone's east side, then straight down on its tip.
const PATH: &str = r#"{"fov_y_deg": 50, "poses": [
    {"eye": [1100, 150, 1270], "target": [1100, 150, 0], "time": 1},
    {"eye": [640, 1000, 640], "target": [640, 0, 640], "time": 3}
]}"#;

/// Renders [`PATH`] into `out`, and returns the report.
fn render(folder: &Folder, options: &str) -> Vec<Value> {
    folder.write("path.json", PATH);
    folder.run(&format!("render {options} --size 97x55 --camera-path path.json --out out"));
    serde_json::from_slice(&folder.read("out/frames.json")).unwrap()
}

#[test]
fn render_writes_a_picture_depths_and_a_report_for_each_pose() {
    let folder = Folder::new();
    let report = render(&folder, &format!("{CONE} --shading plain --depth --repeat 2 --pixel-error 0"));
    assert_eq!(folder.list("out"), ["0000.pfm", "0000.png", "0001.pfm", "0001.png", "frames.json"]);
    assert_eq!(report.len(), 2);
    for key in ["frame_ms", "select_ms", "patches", "triangles", "draw_calls", "frustum_tests"] {
        assert!(report.iter().all(|frame| frame[key].as_f64() > Some(0.0)), "{key}");
    }

    let [level, down] = ["out/0000.pfm", "out/0001.pfm"].map(|name| {
        let bytes = folder.read(name);
        let values = bytes.strip_prefix(b"Pf\n97 55\n-1.0\n").unwrap();
        values.as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes)).collect::<Vec<_>>()
    });
    assert!((down[97 * 55 / 2] - 600.0).abs() < 0.1, "the tip is {} m away", down[97 * 55 / 2]);
    // Depths go from the bottom row up, and pictures from the top down.
    assert!(level[48].is_finite() && level[97 * 55 - 1].is_infinite());
    let picture = folder.picture("out/0000.png");
    let (sky, ground) = (picture[(96, 0)], picture[(48, 54)]);
    assert!(picture.dimensions() == (97, 55) && sky[2] > sky[0] && ground[0] > ground[2]);
}

#[test]
fn drawing_options_reach_the_engine() {
    let folder = Folder::new();
    let count = |options: &str, key: &str| {
        render(&folder, &format!("world.toml --shading plain {options}"))[0][key].as_u64().unwrap()
    };
    assert!(count("--disable frustum,horizon,vertex-skipping", "triangles") >= 128 * 128 * 2);
    assert_eq!(count("--disable frustum", "frustum_tests"), 0);
    assert!(count("--pixel-error 8", "triangles") < count("--pixel-error 0.5", "triangles"));
}

#[test]
fn each_world_option_changes_the_picture() {
    let folder = Folder::new();
    let picture = |options: &str| {
        render(&folder, &format!("world.toml {options}"));
        folder.picture("out/0001.png")
    };
    let usual = picture("");
    assert!(picture("") == usual);
    for option in ["--preset relief", "--exaggeration 2", "--time 7:30", "--water-level 250", "--colour-map cone.png"] {
        assert!(picture(option) != usual, "{option}");
    }
}

#[test]
fn fps_and_duration_set_how_many_pictures_there_are() {
    for (options, count) in [("--fps 3", 6), ("--fps 4 --duration 0.75", 3), ("--duration 0.2", 6)] {
        let folder = Folder::new();
        assert_eq!(render(&folder, &format!("world.toml --shading plain {options}")).len(), count, "{options}");
        assert_eq!(folder.list("out").len(), count + 1, "{options}");
        assert!(folder.picture("out/0001.png") != folder.picture("out/0002.png"), "{options}");
    }
}

#[test]
fn a_shorter_run_removes_what_is_left_of_the_last_and_nothing_else() {
    let folder = Folder::new();
    render(&folder, "world.toml --shading plain --depth --fps 2");
    folder.write("out/0004.png", "the user's own");
    render(&folder, "world.toml --shading plain");
    let kept = ["0000.png", "0001.png", "0004.png", "frames.json"];
    assert_eq!(folder.list("out"), kept);

    folder.write("out/frames.json", "[{}, {}, {}, {}, {}]");
    render(&folder, "world.toml --shading plain");
    assert_eq!(folder.list("out"), kept, "another program's list accounts for nothing");
}

#[test]
fn a_video_has_every_frame_of_the_tour_and_leaves_nothing_else() {
    let folder = Folder::new();
    folder.run("render world.toml --shading splat --size 97x55 --fps 5 --duration 2 --video=-my:tour.mp4");
    assert_eq!(folder.list(""), ["-my:tour.mp4", "cone.png", "world.toml"]);
    let question = "-v error -count_frames -show_entries stream=width,height,r_frame_rate,nb_read_frames -of csv=p=0";
    let answer = stdout(Command::new("ffprobe").args(question.split(' ')).arg(folder.path("-my:tour.mp4")));
    assert_eq!(answer.trim(), "98,56,5/1,10");
}

#[test]
fn generate_writes_the_same_geotiff_for_the_same_seed() {
    let folder = Folder::new();
    let [first, again, other] = [3, 3, 4].map(|seed| {
        folder.run(&format!("generate --seed {seed} --size 70x301 --cell-size 12 --out land.tif"));
        escarp::heightmap::open(&[folder.path("land.tif")], &Default::default()).unwrap().map
    });
    assert!(first == escarp::heightmap::Landscape::new(3, [70, 301], 12.0).unwrap().heightmap());
    assert!(first == again && first != other);
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_display_it_writes_the_tour_of_the_built_in_landscape_and_says_so() {
    let folder = Folder::new();
    let said = folder.run("--size 96x54");
    assert!(said.contains("no display") && said.contains("escarp-tour"), "{said}");
    assert!(folder.picture("escarp-tour/0000.png") != folder.picture("escarp-tour/0003.png"));
}
