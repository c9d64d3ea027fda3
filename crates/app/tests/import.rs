//! `escarp info` and `escarp convert`, as a user runs them.

use std::fs;
use std::process::{Command, Output};

use serde_json::{Value, json};
use tempfile::TempDir;

const GRID: &str = "ncols 3\nnrows 3\nxllcorner 400000\nyllcorner 3800000\ncellsize 30\n1 2 3\n4 -9999 6\n7 8 9\n";

struct Folder(TempDir);

impl Folder {
    fn with(name: &str, contents: impl AsRef<[u8]>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join(name), contents).unwrap();
        Self(folder)
    }

    fn run(&self, line: &str) -> Output {
        Command::new(env!("CARGO_BIN_EXE_escarp")).args(line.split(' ')).current_dir(&self.0).output().unwrap()
    }

    /// What a command that must succeed prints.
    #[track_caller]
    fn stdout(&self, line: &str) -> String {
        let output = self.run(line);
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    fn heights(&self, input: &str) -> Vec<f32> {
        self.stdout(&format!("convert {input} --out heights.r32"));
        let bytes = fs::read(self.0.path().join("heights.r32")).unwrap();
        bytes.as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes)).collect()
    }
}

#[test]
fn info_says_what_was_found_and_assumed() {
    let folder = Folder::with("hill.asc", GRID);
    let info: Value = serde_json::from_str(&folder.stdout("info hill.asc --json")).unwrap();
    let expected =
        json!({"width": 3, "height": 3, "cell_size": [30.0, 30.0], "height_range": [1.0, 9.0], "voids_filled": 1});
    expected.as_object().unwrap().iter().for_each(|(key, value)| assert_eq!(&info[key], value, "{key}"));
    assert_eq!(info["georeference"]["north_west"], json!([400_015.0, 3_800_075.0]));
    let text = folder.stdout("info .");
    assert!(["3 x 3 samples", "1 filled", "assumed metres"].iter().all(|it| text.contains(it)), "{text}");
}

#[test]
fn each_option_reaches_the_importer() {
    let folder = Folder::with("mac.raw", [0u16, 65535, 13107, 0, 0, 0].map(u16::to_be_bytes).concat());
    let heights = |options| folder.heights(&format!("mac.raw --raw-size 3x2 --big-endian {options}"))[..3].to_vec();
    assert_eq!(heights("--height-range -50:-550"), [-50.0, -550.0, -150.0]);
    assert_eq!(heights("--height-scale -2"), [0.0, -131_070.0, -26_214.0]);
    assert_eq!(heights("--height-range 0:1000 --height-unit feet"), [0.0, 304.8, 60.96]);

    let folder = Folder::with("hill.asc", GRID);
    assert_eq!(folder.heights("hill.asc")[4], 5.0);
    assert!(folder.heights("hill.asc --voids hole")[4].is_nan());
    assert_eq!(folder.heights("hill.asc --nodata none")[4], -9999.0);
    assert_eq!(folder.heights("hill.asc --nodata -9999")[4], 5.0);

    let folder = Folder::with("points.csv", "1,0,1\n2,1,1\n3,0,0\n4,1,0\n");
    assert_eq!(folder.heights("points.csv --columns 2,3,1"), [1.0, 2.0, 3.0, 4.0]);

    let folder = Folder::with("t_x0_y0.r8", [5, 6, 3, 4]);
    fs::write(folder.0.path().join("t_x0_y1.r8"), [1, 2, 5, 6]).unwrap();
    assert_eq!(folder.heights(". --flip-y --tile-overlap 1 --height-scale 1"), [1.0, 2.0, 5.0, 6.0, 3.0, 4.0]);
}

#[test]
fn convert_names_the_options_that_bring_a_file_back() {
    let folder = Folder::with("hill.asc", GRID.replace("nrows 3", "nrows 4") + "-20.5 0 3000\n");
    let original = folder.heights("hill.asc");
    for name in ["out.tif", "out.png", "out.r16", "out.r32"] {
        let report = folder.stdout(&format!("convert hill.asc --cell-size 2x3 --out {name}"));
        assert!(report.contains("-20.5 to 3000 m"), "{report}");
        let input = format!("{name}{}", report.trim().split_once("open it with").unwrap_or_default().1);
        let half_a_level = 3020.5 / 65535.0 / 2.0;
        assert!(folder.heights(&input).iter().zip(&original).all(|(a, b)| (a - b).abs() <= half_a_level), "{name}");
        assert!(folder.stdout(&format!("info {input}")).contains("2.000 x 3.000 m"), "{name}");
    }
}

#[test]
fn a_failure_names_its_cause_and_leaves_the_old_file() {
    let folder = Folder::with("short.asc", &GRID[..GRID.len() - 4]);
    fs::write(folder.0.path().join("out.tif"), "precious").unwrap();
    for (arguments, word) in [
        ("short.asc --out out.tif", "short.asc"),
        ("missing.png --out out.tif", "missing.png"),
        ("short.asc --out out.obj", "out.obj"),
        ("short.asc --out out.tif --cell-size nan", "--cell-size"),
        ("short.asc --out out.tif --height-range 600", "MIN:MAX"),
        ("short.asc --out out.tif --encoding mapbox", "terrarium"),
    ] {
        let output = folder.run(&format!("convert {arguments} --force"));
        assert!(matches!(output.status.code(), Some(1 | 2)) && String::from_utf8_lossy(&output.stderr).contains(word));
    }
    assert_eq!(fs::read_to_string(folder.0.path().join("out.tif")).unwrap(), "precious");
    assert_eq!(fs::read_dir(&folder.0).unwrap().count(), 2);
}
