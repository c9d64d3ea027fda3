//! Writes a known surface in every format and layout, and checks what comes back.

mod bands;
mod damage;
mod downloads;
mod export;
mod geotiff;
mod guesses;
mod images;
mod joining;
mod markers;
mod pictures;
mod projections;
mod raw;
mod repair;
mod resampling;
mod samples;
mod scale;
mod sidecars;
mod spacing;
mod text;
mod vrt;
mod web;
mod windows;

use escarp_heightmap::{Import, ImportOptions, Voids, open_bytes};
use samples::Surface;

/// Named files.
type Files = Vec<(String, Vec<u8>)>;

fn file(name: &str, contents: impl Into<Vec<u8>>) -> Files {
    vec![(name.into(), contents.into())]
}

/// Options that leave voids open and 8-bit values as they are.
fn untouched() -> ImportOptions {
    ImportOptions { voids: Some(Voids::Hole), keep_terraces: true, ..Default::default() }
}

/// The same, taking each stored unit for a metre.
fn as_stored() -> ImportOptions {
    ImportOptions { height_scale: Some(1.0), ..untouched() }
}

#[track_caller]
fn import(files: &Files, options: &ImportOptions) -> Import {
    open_bytes(files, options).unwrap()
}

#[track_caller]
fn assert_refused(files: &Files, options: &ImportOptions, words: &[&str]) {
    let message = open_bytes(files, options).map(|import| import.found).unwrap_err().to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{message:?} lacks one of {words:?}");
}

#[track_caller]
fn assert_heights(import: &Import, expected: &Surface, tolerance: f32) {
    assert_eq!([import.map.width as usize, import.map.height as usize], [expected.width, expected.height]);
    for (index, (found, wanted)) in import.map.heights.iter().zip(&expected.heights).enumerate() {
        let right = (found - wanted).abs() <= tolerance || found.is_nan() && wanted.is_nan();
        assert!(right, "sample {index} of {:?} is {found}, not {wanted}", import.found.files);
    }
}

#[track_caller]
fn assert_near(found: [f64; 2], wanted: [f64; 2], tolerance: f64) {
    assert!((0..2).all(|axis| (found[axis] - wanted[axis]).abs() <= tolerance), "{found:?} is not {wanted:?}");
}
