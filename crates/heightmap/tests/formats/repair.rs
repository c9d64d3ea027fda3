//! Filling voids, and taking the terraces out of 8-bit maps.

use png::{BitDepth, ColorType};

use crate::*;

fn opened(surface: &Surface, voids: Option<Voids>) -> Import {
    let raw_size = Some([surface.width as u32, surface.height as u32]);
    import(&file("a.r32", surface.bytes(f32::to_le_bytes)), &ImportOptions { raw_size, voids, ..as_stored() })
}

/// The voids that a walk from the edge can reach, found the slow way.
pub fn open_voids(surface: &Surface) -> Vec<bool> {
    let (width, height) = (surface.width, surface.height);
    let mut open = vec![false; width * height];
    let all = (0..width * height).map(|index| (index % width, index / width));
    let mut front: Vec<_> = all.filter(|&(x, y)| x == 0 || y == 0 || x == width - 1 || y == height - 1).collect();
    while let Some((x, y)) = front.pop() {
        if x < width && y < height && surface.at(x, y).is_nan() && !std::mem::replace(&mut open[y * width + x], true) {
            front.extend([(x + 1, y), (x.wrapping_sub(1), y), (x, y + 1), (x, y.wrapping_sub(1))]);
        }
    }
    open
}

#[test]
fn only_voids_that_reach_the_edge_stay_open() {
    let mut rng = fastrand::Rng::with_seed(8);
    for _ in 0..300 {
        let (density, blob, seed) = (rng.f32(), rng.usize(1..9), rng.u64(..1 << 32));
        let is_void =
            |x: usize, y: usize| fastrand::Rng::with_seed(seed + (x / blob * 100 + y / blob) as u64).f32() < density;
        let (width, height) = (rng.usize(2..70), rng.usize(2..70));
        let mut surface =
            Surface::from_fn(width, height, |x, y| if is_void(x, y) { f32::NAN } else { 100.0 + rng.f32() });
        surface.heights[rng.usize(..width * height)] = 100.5;

        for (voids, open) in [(None, open_voids(&surface)), (Some(Voids::Fill), vec![false; width * height])] {
            for ((read, stored), open) in opened(&surface, voids).map.heights.iter().zip(&surface.heights).zip(open) {
                assert_eq!(read.is_nan(), open);
                assert!(open || if stored.is_nan() { (99.999..=101.001).contains(read) } else { read == stored });
            }
        }
    }
}

#[test]
fn a_wide_void_is_filled_close_to_the_exact_membrane() {
    // A tilted saddle solves Laplace's equation. It spans 420 m across the void, so this is 1%.
    let saddle = Surface::from_fn(600, 500, |x, y| x as f32 * 0.7 + (x as f32 - 300.0) * (y as f32 - 200.0) / 200.0);
    let inside = |x: usize, y: usize| (x as f32 - 290.0).hypot(y as f32 - 260.0) < 170.0;
    let read = opened(&Surface::from_fn(600, 500, |x, y| if inside(x, y) { f32::NAN } else { saddle.at(x, y) }), None);
    assert_heights(&read, &saddle, 4.2);
    let crease =
        read.map.heights.chunks(600).flat_map(|row| row.windows(3)).map(|it| (it[0] - 2.0 * it[1] + it[2]).abs());
    let crease = crease.fold(0.0, f32::max);
    assert!(crease < 0.5, "the slope jumps by {crease}");
    assert_eq!(read.found.filled, read.found.voids);
}

fn smoothed(levels: &Surface) -> Import {
    let png = levels.png(ColorType::Grayscale, BitDepth::Eight, |level| [level as u8]);
    import(&file("a.png", png), &ImportOptions { keep_terraces: false, ..as_stored() })
}

#[test]
fn terraces_of_any_width_give_way_to_the_true_slope() {
    for tread in [1.7, 4.0, 12.0, 40.0] {
        let ramp = Surface::from_fn(300, 200, |x, y| 20.0 + (0.8 * x as f32 + 0.6 * y as f32) / tread);
        let heights = smoothed(&ramp.map(f32::round)).map.heights;
        let inner = (50..150).flat_map(|y| (50..250).map(move |x| 300 * y + x));
        let squares = inner.map(|at| ((heights[at + 1] - heights[at]) * tread / 0.8 - 1.0).powi(2));
        let slope_error = (squares.sum::<f32>() / 20_000.0).sqrt();
        // As stored, the error is between 100% and 700%.
        assert!(slope_error < 0.2, "slopes are off by {slope_error} where treads are {tread} wide");
    }
}

#[test]
fn smoothing_stays_within_half_a_level_so_cliffs_and_flats_remain() {
    let mut rng = fastrand::Rng::with_seed(9);
    for _ in 0..50 {
        let top = rng.u8(..);
        let rough = Surface::from_fn(rng.usize(2..40), rng.usize(2..40), |_, _| rng.u8(..=top).into());
        assert_heights(&smoothed(&rough), &rough, 0.5);
    }
    let flat = Surface::from_fn(30, 30, |_, _| 7.0);
    assert_heights(&smoothed(&flat), &flat, 1e-5);
}
