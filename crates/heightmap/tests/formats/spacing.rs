//! Maps that are given finer or coarser cells.

use escarp_heightmap::{Band, Heightmap, Import, ImportOptions, open, open_bands_holding, open_if};

use crate::samples::Surface;
use crate::{Files, assert_near, assert_refused, file, import, untouched};

/// With cells of 30 m.
fn grid(surface: &Surface) -> Files {
    let Surface { width, height, .. } = surface;
    let header =
        format!("ncols {width}\nnrows {height}\nxllcorner 400000\nyllcorner 5e6\ncellsize 30\nNODATA_value -9999\n");
    let values = surface.heights.iter().map(|height| format!("{} ", if height.is_nan() { -9999.0 } else { *height }));
    file("a.asc", header + &values.collect::<String>())
}

fn options(metres: f64, roughen: Option<f64>) -> ImportOptions {
    ImportOptions { resample: Some(metres), roughen, ..untouched() }
}

fn resampled(surface: &Surface, metres: f64, roughen: Option<f64>) -> Heightmap {
    import(&grid(surface), &options(metres, roughen)).map
}

/// Each sample's place, in the old cells, and its height.
fn samples(map: &Heightmap) -> impl Iterator<Item = ([f64; 2], f32)> {
    let place =
        |at: u32| [f64::from(at % map.width) * map.cell[0] / 30.0, f64::from(at / map.width) * map.cell[1] / 30.0];
    (0..).map(place).zip(map.heights.iter().copied())
}

fn swells([x, y]: [f64; 2]) -> f32 {
    (500.0 + 40.0 * (x / 3.0 + y / 5.0).sin() + 20.0 * (y / 2.5).cos()) as f32
}

#[test]
fn a_finer_map_keeps_its_samples_and_its_place_and_follows_the_curve_between() {
    let surface = Surface::from_fn(40, 30, |x, y| swells([x as f64, y as f64]));
    let [before, after]: [Import; 2] =
        [untouched(), options(4.0, None)].map(|options| import(&grid(&surface), &options));
    assert_eq!((after.map.width, after.map.height, after.map.cell), (39 * 8 + 1, 29 * 8 + 1, [3.75; 2]));
    let [old, new] = [&before, &after].map(|it| it.georeference.as_ref().unwrap().to_map([1170.0, 333.0]));
    assert_near(new, old, 1e-6);
    let mut errors = Vec::new();
    for (at @ [x, y], height) in samples(&after.map) {
        assert!(x.fract() + y.fract() > 0.0 || height == surface.at(x as usize, y as usize));
        errors.push((height - swells(at)).abs());
    }
    // Straight lines between the samples would be 0.35 m off on average.
    let mean = errors.iter().sum::<f32>() / errors.len() as f32;
    assert!(mean < 0.05, "{mean}");
}

#[test]
fn cliffs_do_not_ring_and_water_stays_level_however_rough() {
    let mut rng = fastrand::Rng::with_seed(1);
    // A lake, a shelf and a plateau, with a pit and a peak that keep the map's range out of it.
    let level = |x: usize, y: usize| [20.0, 21.0, 300.0][((x + y / 2) / 7).min(2)];
    let surface = Surface::from_fn(30, 20, |x, y| if x == 29 { rng.f32() * 2000.0 - 1000.0 } else { level(x, y) });
    let (smooth, rough) = (resampled(&surface, 5.0, None), resampled(&surface, 5.0, Some(2.0)));
    let mut most = 0.0_f32;
    for (([x, y], height), rough) in samples(&smooth).zip(rough.heights).filter(|(([x, _], _), _)| *x < 27.0) {
        let corners =
            [[0, 0], [1, 0], [0, 1], [1, 1]].map(|[east, south]| level(x as usize + east, y as usize + south));
        let [low, high] = [f32::min, f32::max].map(|pick| corners.into_iter().reduce(pick).unwrap());
        assert!((low - 1e-4..=high + 1e-4).contains(&height), "{height} at {x}, {y}");
        assert!(low < high || (height, rough) == (low, low), "{rough} at {x}, {y}");
        most = most.max((rough - height).abs());
    }
    assert!((0.5..=2.0).contains(&most), "{most}");
}

#[test]
fn a_finer_map_lacks_exactly_the_ground_that_its_survey_does() {
    let mut rng = fastrand::Rng::with_seed(2);
    let surface = Surface::from_fn(20, 20, |x, _| if rng.u8(..12) == 0 { f32::NAN } else { x as f32 });
    let map = resampled(&surface, 10.0, None);
    let fine = Surface { width: 58, height: 58, heights: map.heights };
    let is_hole = |it: &Surface, x, y| (it.at(x, y) + it.at(x + 1, y) + it.at(x, y + 1) + it.at(x + 1, y + 1)).is_nan();
    assert!((0..57 * 57).all(|at| is_hole(&fine, at % 57, at / 57) == is_hole(&surface, at % 57 / 3, at / 57 / 3)));
}

#[test]
fn a_coarser_map_covers_the_same_ground_without_aliasing() {
    let surface = Surface::from_fn(101, 62, |x, y| (x + 2 * y) as f32 + [5.0, -5.0][(x + y) % 2]);
    let map = resampled(&surface, 100.0, None);
    assert_eq!([map.width, map.height], [31, 20]);
    assert_near([map.cell[0] * 30.0, map.cell[1] * 19.0], [3000.0, 1830.0], 1e-9);
    let mut inland = samples(&map).filter(|([x, y], _)| (1.0..99.0).contains(x) && (1.0..60.0).contains(y));
    assert!(inland.all(|([x, y], height)| (f64::from(height) - x - 2.0 * y).abs() < 0.3));
    assert_eq!(resampled(&surface, 1e6, None).heights.len(), 4);
    assert_eq!(resampled(&surface, 30.0, None).heights, surface.heights);
}

#[test]
fn bands_of_any_size_are_the_whole_map() {
    let (folder, mut rng) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(3));
    let paths = [folder.path().join("a.asc")];
    for case in 0..12 {
        let mut surface = Surface::hills(rng.usize(2..30), rng.usize(2..200));
        // A large map's voids are filled in another way, which would show beside them.
        let is_held = case % 2 == 0;
        surface.heights.iter_mut().skip(4).filter(|_| is_held && rng.u8(..9) == 0).for_each(|it| *it = f32::NAN);
        std::fs::write(&paths[0], &grid(&surface)[0].1).unwrap();
        let options = options([7.0, 16.0, 31.0, 200.0][rng.usize(..4)], Some(3.0));
        let whole = open(&paths, &options).unwrap().map;
        assert!(open_if(&paths, &options, |size| size == [whole.width, whole.height]).unwrap().is_some());
        let mut bands = open_bands_holding(&paths, &options, if is_held { u64::MAX } else { 0 }).unwrap();
        let mut wanted = whole.heights.iter();
        while bands.rows_left() > 0 {
            let Band { heights, holes } = bands.next_rows(rng.u32(1..150)).unwrap();
            for (index, (height, wanted)) in heights.iter().zip(&mut wanted).enumerate() {
                let is_hole = holes.as_ref().is_some_and(|holes| holes[index]);
                assert!(height.is_finite() && if is_hole { wanted.is_nan() } else { height == wanted }, "case {case}");
            }
        }
        assert_eq!(wanted.len(), 0);
    }
}

#[test]
fn senseless_cells_are_refused() {
    let files = grid(&Surface::hills(50, 50));
    assert_refused(&files, &options(0.001, None), &["--resample 0.001", "1470001x1470001"]);
    assert_refused(&files, &options(0.02, None), &["--resample 0.02", "2147483648 in all"]);
    for metres in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        assert_refused(&files, &options(metres, None), &["--resample must"]);
    }
    assert_refused(&files, &options(10.0, Some(f64::NAN)), &["--roughen must"]);
    assert_refused(&files, &ImportOptions { roughen: Some(1.0), ..untouched() }, &["needs --resample"]);
}
