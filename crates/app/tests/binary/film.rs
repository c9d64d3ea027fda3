//! Films and large stills from the command line.

use crate::Folder;
use crate::bad_input::assert_refused;

/// Past the cone, quickly.
const FLY_BY: &str = r#"{"poses": [
    {"eye": [340, 250, 1270], "target": [340, 250, 0], "time": 0},
    {"eye": [940, 250, 1270], "target": [940, 250, 0], "time": 0.1}
]}"#;

impl Folder {
    /// Adds `hill.asc`, a slope of about a kilometre at 46°N 7°E, and `walk.gpx`, which crosses it.
    pub fn with_walk(self) -> Self {
        let heights: String = (0..33 * 33).map(|index| format!("{} ", 500 + 3 * (index % 33))).collect();
        self.write("hill.asc", format!("ncols 33\nnrows 33\nxllcenter 7\nyllcenter 46\ncellsize 0.0003\n{heights}"));
        self.write("hill.toml", "version = 1\nheightmap = 'hill.asc'\nlayer = [{ colour = [40, 90, 120] }]");
        let points =
            r#"<trkpt lat="46.002" lon="7.002"/><trkpt lat="46.005" lon="7.004"/><trkpt lat="46.007" lon="7.008"/>"#;
        self.write("walk.gpx", format!("<gpx><trk><trkseg>{points}</trkseg></trk></gpx>"));
        self
    }
}

/// How many pixels have the colour of a track.
pub fn orange(picture: &image::RgbImage) -> usize {
    picture.pixels().filter(|pixel| pixel[0] > pixel[2].saturating_add(50)).count()
}

#[test]
fn a_video_has_eight_samples_and_pictures_have_one_unless_told_otherwise() {
    let folder = Folder::new();
    folder.write("path.json", FLY_BY);
    let picture = |options: &str| {
        folder.run(&format!(
            "render world.toml --shading plain --size 96x54 --camera-path path.json --out out {options}"
        ));
        folder.picture("out/0001.png")
    };
    let [sharp, blurred] = ["--fps 30 --samples 1", "--fps 30 --samples 8"].map(picture);
    assert!(picture("--fps 30") == sharp && picture("--video a.mp4") == blurred);
    // Along this row, the cone's sides are steps against the sky, or slopes.
    let steepest =
        |picture: &image::RgbImage| (1..96).map(|x| picture[(x, 24)][2].abs_diff(picture[(x - 1, 24)][2])).max();
    assert!(steepest(&blurred).unwrap() < steepest(&sharp).unwrap() / 2);
    assert_refused(&mut folder.command("render --samples 0"), 2, "--samples");
}

#[test]
fn each_still_has_its_own_zoom_roll_and_hour() {
    let folder = Folder::new();
    let pose = |own: &str| format!(r#"{{"eye": [640, 250, 1270], "target": [640, 250, 0]{own}}}"#);
    let pictures = |poses: &[String], header: &str, options: &str| {
        folder.write("path.json", format!(r#"{{{header}"poses": [{}]}}"#, poses.join(",")));
        folder.run(&format!("render world.toml --size 48x48 --camera-path path.json --out out {options}"));
        (0..poses.len()).map(|index| folder.picture(&format!("out/{index:04}.png"))).collect::<Vec<_>>()
    };
    let own = pictures(&[r#", "fov_y_deg": 20, "hour": 7"#, r#", "roll_deg": 180"#, ""].map(pose), "", "");
    let difference = |a: &image::RgbImage, b: &image::RgbImage| {
        a.iter().zip(b.iter()).map(|(a, b)| f64::from(a.abs_diff(*b))).sum::<f64>() / a.len() as f64
    };
    assert!(difference(&own[0], &pictures(&[pose("")], r#""fov_y_deg": 20, "#, "--time 7")[0]) < 1.0);
    assert!(difference(&own[1], &image::imageops::rotate180(&own[2])) < 3.0 && difference(&own[1], &own[2]) > 20.0);
}

#[test]
fn a_still_is_up_to_16384_pixels_wide() {
    let folder = Folder::new();
    folder.write("path.json", r#"{"fov_y_deg": 0.1, "poses": [{"eye": [640, 250, 1270], "target": [640, 250, 0]}]}"#);
    folder.run("render world.toml --shading plain --size 16384x16 --camera-path path.json --out out");
    let picture = folder.picture("out/0000.png");
    let is_sky: Vec<_> = (0..16_384).map(|x| picture[(x, 8)][2] > picture[(x, 8)][0]).collect();
    // The cone is in the middle, in one piece.
    let edges: Vec<_> = (1..16_384).filter(|&x| is_sky[x] != is_sky[x - 1]).collect();
    assert!(edges.len() == 2 && (edges[0] + edges[1]).abs_diff(16_384) < 100 && edges[0] < 4000, "{edges:?}");
}

#[test]
fn a_track_is_drawn_and_followed() {
    let folder = Folder::new().with_walk();
    folder.run("render hill.toml --shading splat --size 320x180 --track walk.gpx --fps 1 --duration 4 --out out");
    let pictures = [0, 1, 2, 3].map(|index| folder.picture(&format!("out/{index:04}.png")));
    for picture in &pictures {
        assert!(orange(&image::imageops::crop_imm(picture, 140, 70, 40, 40).to_image()) > 10);
    }
    assert!(pictures[0] != pictures[3]);
}

#[test]
fn a_track_that_cannot_be_followed_is_refused() {
    let folder = Folder::new().with_walk();
    let walk = String::from_utf8(folder.read("walk.gpx")).unwrap();
    folder.write("cut.gpx", &walk[..walk.len() - 6]);
    folder.write("far.gpx", walk.replace("46.", "47."));
    folder.write(
        "hill.toml",
        folder.read("hill.toml").into_iter().chain(*b"\nimport.cell-size = 30").collect::<Vec<_>>(),
    );
    for (line, cause) in [
        ("hill.toml --track missing.gpx", "missing.gpx"),
        ("hill.toml --track cut.gpx", "cut.gpx, line 1: it is cut short"),
        ("hill.toml --track far.gpx", "far.gpx: the track is off the map"),
        ("world.toml --track walk.gpx", "walk.gpx: the map has no coordinates"),
    ] {
        assert_refused(&mut folder.command(&format!("render {line}")), 1, cause);
        assert!(!folder.path("escarp-tour").exists());
    }
}
