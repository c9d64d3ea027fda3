//! Voids and terraces, mended a window at a time.

use png::{BitDepth, ColorType};

use crate::bands::{in_windows, on_disk, read_all};
use crate::repair::open_voids;
use crate::*;

fn mended(surface: &Surface, voids: Option<Voids>, seed: u64) -> (Surface, Vec<bool>) {
    let raw_size = Some([surface.width as u32, surface.height as u32]);
    let folder = on_disk(&file("a.r32", surface.bytes(f32::to_le_bytes)));
    let mut bands = in_windows(&folder, &ImportOptions { raw_size, voids, ..as_stored() });
    let (ground, holes) = read_all(&mut bands, seed);
    let found = bands.found.unwrap();
    assert_eq!(found.voids - found.filled, holes.iter().filter(|hole| **hole).count());
    (ground, holes)
}

/// The most that the slope changes from one row to the next, in some columns.
fn crease(surface: &Surface, columns: std::ops::Range<usize>) -> f32 {
    let places = (2..surface.height).flat_map(|y| columns.clone().map(move |x| (x, y)));
    places
        .map(|(x, y)| (surface.at(x, y - 2) - 2.0 * surface.at(x, y - 1) + surface.at(x, y)).abs())
        .fold(0.0, f32::max)
}

#[test]
fn only_voids_that_reach_the_edge_stay_open_however_far_off_that_is() {
    let mut rng = fastrand::Rng::with_seed(22);
    for _ in 0..100 {
        let (density, blob, seed) = (rng.f32(), [rng.usize(1..4), 1 << rng.usize(..9)], rng.u64(..1 << 32));
        let is_void = |x: usize, y: usize| {
            fastrand::Rng::with_seed(seed + (x / blob[0] + y / blob[1] * 100) as u64).f32() < density
        };
        let (width, height) = (rng.usize(2..40), rng.usize(2..1200));
        let mut surface =
            Surface::from_fn(width, height, |x, y| if is_void(x, y) { f32::NAN } else { 100.0 + rng.f32() });
        surface.heights[rng.usize(..width * height)] = 100.5;
        let all = surface.heights.iter().map(|height| height.is_nan()).collect();
        for (voids, open) in
            [(None, open_voids(&surface)), (Some(Voids::Hole), all), (Some(Voids::Fill), vec![false; width * height])]
        {
            let (ground, holes) = mended(&surface, voids, seed);
            assert!(holes == open, "{voids:?} in {width}x{height}");
            for (read, stored) in ground.heights.iter().zip(&surface.heights) {
                assert!(if stored.is_nan() { (99.999..=101.001).contains(read) } else { read == stored });
            }
        }
    }
}

#[test]
fn a_void_across_many_windows_is_filled_close_to_the_exact_membrane_with_no_seam() {
    // A tilted saddle solves Laplace's equation. It spans 1000 m across the void, so this is 1.5%.
    let saddle = Surface::from_fn(1200, 1300, |x, y| y as f32 * 0.7 + (x as f32 - 600.0) * (y as f32 - 500.0) / 500.0);
    let inside = |x: usize, y: usize| (x as f32 - 590.0).hypot(y as f32 - 660.0) < 550.0;
    let holed = Surface::from_fn(1200, 1300, |x, y| if inside(x, y) { f32::NAN } else { saddle.at(x, y) });
    let (ground, _) = mended(&holed, None, 1);
    let error = ground.heights.iter().zip(&saddle.heights).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
    assert!(error < 15.0, "it is off by {error}");
    // The rim has a slight crease of its own, as when the map is filled whole.
    let within_rim = crease(&crate::joining::part(&ground, [400, 200], [400, 900]), 0..400);
    assert!(within_rim < 0.05 && crease(&ground, 0..1200) < 0.7, "{within_rim}");
    assert!(ground.heights == mended(&holed, None, 2).0.heights);
}

#[test]
fn the_ground_under_a_sea_carries_on_from_its_coast_with_no_seam() {
    let hills = Surface::hills(700, 1100);
    let coast = Surface::from_fn(700, 1100, |x, y| if x < 50 { hills.at(x, y) } else { f32::NAN });
    let (ground, _) = mended(&coast, None, 1);
    assert!(crease(&ground, 50..150) <= 1.5 * crease(&ground, 0..50));
    assert!(crease(&ground, 150..700) < 0.2);
}

#[test]
fn terraces_are_smoothed_with_no_seam() {
    for tread in [1.7, 12.0, 40.0, 300.0] {
        let ramp = Surface::from_fn(200, 1000, |x, y| 20.0 + (0.9 * x as f32 + 0.2 * y as f32) / tread);
        let ramp = if tread < 100.0 { ramp } else { Surface::from_fn(200, 1000, |_, y| y as f32 / tread) };
        let folder = on_disk(&file("a.png", ramp.png(ColorType::Grayscale, BitDepth::Eight, |it| [it.round() as u8])));
        let options = ImportOptions { keep_terraces: false, ..as_stored() };
        let (ground, _) = read_all(&mut in_windows(&folder, &options), 1);
        assert!(ground.heights.iter().zip(&ramp.heights).all(|(read, ramp)| (read - ramp.round()).abs() <= 0.5001));
        let whole =
            Surface { heights: escarp_heightmap::open(&[folder.path()], &options).unwrap().map.heights, ..ramp };
        let [banded, whole] = [ground, whole].map(|surface| crease(&surface, 0..200));
        assert!(banded < 1.2 * whole + 0.005, "treads of {tread}: {banded} against {whole}");
    }
}
