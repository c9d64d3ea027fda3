//! Tiles and pictures on other grids, brought to one.

use escarp_heightmap::{Assumption, PictureUse};

use crate::bands::{in_windows, on_disk, read_all};
use crate::pictures::picture_on;
use crate::projections::Keys;
use crate::*;

/// A tile of `ground`, which gives the height at any coordinates.
fn tile(
    name: &str,
    code: u16,
    corner: [f64; 2],
    cell: [f64; 2],
    size: [usize; 2],
    ground: impl Fn([f64; 2]) -> f64,
) -> Files {
    let at =
        |x: usize, y: usize| ground([corner[0] + (x as f64 + 0.5) * cell[0], corner[1] - (y as f64 + 0.5) * cell[1]]);
    Keys::epsg(code).tiff(name, &Surface::from_fn(size[0], size[1], |x, y| at(x, y) as f32), corner, cell)
}

/// Each sample's coordinates, and its height.
fn samples(read: &Import) -> impl Iterator<Item = ([f64; 2], f32)> {
    let (georeference, width, [x, z]) = (read.georeference.as_ref().unwrap(), read.map.width as usize, read.map.cell);
    let place = move |index: usize| georeference.to_map([(index % width) as f64 * x, (index / width) as f64 * z]);
    read.map.heights.iter().enumerate().map(move |(index, &height)| (place(index), height))
}

#[track_caller]
fn assert_ground(read: &Import, ground: impl Fn([f64; 2]) -> f64, tolerance: f64) {
    for (place, height) in samples(read) {
        assert!((f64::from(height) - ground(place)).abs() <= tolerance, "{height} at {place:?}, not {}", ground(place));
    }
}

#[track_caller]
fn assert_the_same_in_bands(files: &Files, whole: &Import) {
    let (ground, holes) = read_all(&mut in_windows(&on_disk(files), &untouched()), 3);
    let agrees =
        |(index, height): (usize, &f32)| if holes[index] { height.is_nan() } else { ground.heights[index] == *height };
    assert!(whole.map.heights.iter().enumerate().all(agrees));
}

/// Bilinear interpolation gives a plane back exactly.
fn slope([east, north]: [f64; 2]) -> f64 {
    (east - 4e5) * 0.1 + (north - 38e5) * 0.2
}

#[test]
fn tiles_that_narrow_toward_the_pole_join_on_the_finest_grid() {
    // As Copernicus has them: samples on the west and north edges only, and half as far apart again past 50°.
    let ground = |[east, north]: [f64; 2]| (east - 8.0) * 600.0 + (north - 49.0) * 100.0;
    let copernicus = |west: f64, north: f64, columns: usize| {
        let cell = [1.0 / columns as f64, 1.0 / 60.0];
        tile(
            &format!("{west}_{north}.tif"),
            4326,
            [west - cell[0] / 2.0, north + cell[1] / 2.0],
            cell,
            [columns, 60],
            ground,
        )
    };
    let files =
        [copernicus(8.0, 50.0, 60), copernicus(9.0, 50.0, 60), copernicus(8.0, 51.0, 40), copernicus(9.0, 51.0, 40)];
    let read = import(&files.concat(), &untouched());
    assert_eq!([read.map.width, read.map.height], [120, 120]);
    // The last column lies past the wide tiles' last samples, and repeats them.
    assert_ground(&read, |[east, north]| ground([if north > 50.001 { east.min(9.975) } else { east }, north]), 1e-3);
    assert_eq!(read.assumptions, [Assumption::Resampled { files: 2, onto: "8_50.tif".into() }]);
}

#[test]
fn srtm_tiles_of_two_resolutions_end_on_their_degrees() {
    let srtm = |name, side: usize| file(name, Surface::from_fn(side, side, |x, _| (x * 300 / (side - 1)) as f32).hgt());
    let read = import(&[srtm("N10E010.hgt", 31), srtm("N11E010.hgt", 11)].concat(), &untouched());
    assert_heights(&read, &Surface::from_fn(31, 61, |x, _| x as f32 * 10.0), 1e-3);
}

#[test]
fn neighbours_of_any_cell_size_and_offset_join_with_no_crack() {
    let mut rng = fastrand::Rng::with_seed(16);
    for _ in 0..30 {
        let (cell, rows, shift) =
            ([10.0, 12.0, 15.0, 20.0, 30.0][rng.usize(..5)], rng.usize(1..40) * 60, rng.f64() * 9.0);
        let size = [(300.0 / cell) as usize, (rows as f64 * 3.0 / cell) as usize];
        let files = [
            tile("west.tif", 32611, [4e5, 38e5], [10.0; 2], [40, rows * 3 / 10], slope),
            tile("east.tif", 32611, [400_400.0 - shift, 38e5], [cell; 2], size, slope),
        ];
        let read = import(&files.concat(), &untouched());
        assert_eq!((read.map.cell, read.map.height as usize), ([10.0; 2], rows * 3 / 10));
        // Only samples in the outer half cell of the coarse tile are off the plane.
        assert_ground(&read, slope, 0.3 * cell / 2.0);
        let inner = samples(&read)
            .filter(|([east, north], _)| (400_420.0..400_670.0).contains(east) && (38e5 - north - 90.0).abs() < 70.0);
        assert!(inner.map(|(place, height)| (f64::from(height) - slope(place)).abs()).all(|error| error < 1e-3));
        assert_the_same_in_bands(&files.concat(), &read);
    }
}

#[test]
fn tiles_join_across_utm_zones() {
    // The eastern tile's heights say where they are in its zone. PROJ gives the same points in both.
    let points = [
        ([745_000.0, 5_090_000.0], [279_742.58, 5_089_068.48]),
        ([760_000.0, 5_080_000.0], [293_945.68, 5_077_972.29]),
    ];
    for axis in [0, 1] {
        let corner = [270_000.0, 5_100_000.0];
        let files = [
            tile("32.tif", 32632, [699_950.0, 5_100_050.0], [100.0; 2], [350, 300], |_| 0.0),
            tile("33.tif", 32633, corner, [100.0; 2], [300, 300], |place| place[axis] - corner[axis]),
        ];
        let read = import(&files.concat(), &untouched());
        assert_eq!(read.georeference.as_ref().unwrap().epsg(), Some(32632));
        for (here, there) in points {
            let (_, height) =
                samples(&read).find(|(place, _)| (place[0] - here[0]).hypot(place[1] - here[1]) < 1.0).unwrap();
            assert!((f64::from(height) + corner[axis] - there[axis]).abs() < 1.0, "{height}");
        }
        assert!(read.assumptions.contains(&Assumption::Gaps));
        assert_the_same_in_bands(&files.concat(), &read);
    }
}

#[test]
fn a_tile_that_lies_upside_down_is_read_in_bands_too() {
    // On the Antarctic grid, north is down along the 180th meridian.
    let files = [
        tile("polar.tif", 3031, [-30_000.0, -90_000.0], [100.0; 2], [600, 20], |_| -89.0),
        tile("degrees.tif", 4326, [170.0, -88.4], [0.2, 0.001], [100, 700], |[_, north]| north),
    ];
    let read = import(&files.concat(), &untouched());
    assert_eq!(read.georeference.as_ref().unwrap().epsg(), Some(3031));
    // PROJ puts 89°S 108,655 m from the pole.
    let known: Vec<_> = samples(&read).filter(|([_, y], height)| *y < -1e5 && !height.is_nan()).collect();
    assert!(known.len() > 200_000);
    assert!(known.iter().all(|&([x, y], height)| (f64::from(height) + 90.0 - x.hypot(y) / 108_655.0).abs() < 1e-3));
    assert_the_same_in_bands(&files.concat(), &read);
}

#[test]
fn the_finer_survey_stands_and_a_speck_does_not_set_the_grid() {
    let coarse = tile("coarse.tif", 32611, [4e5, 38e5], [30.0; 2], [100, 100], |_| 100.0);
    let holed = |[east, _]: [f64; 2]| if east < 400_330.0 { f64::NAN } else { 105.0 };
    for (cell, whole_cell) in [(10.0, 10.0), (0.5, 30.0)] {
        let fine = tile("fine.tif", 32611, [400_300.0, 3_799_700.0], [cell; 2], [(90.0 / cell) as usize; 2], holed);
        let read = import(&[coarse.clone(), fine].concat(), &untouched());
        assert_eq!((read.map.cell, f64::from(read.map.width)), ([whole_cell; 2], 3000.0 / whole_cell));
        let is_fine = |[east, north]: [f64; 2]| {
            (400_330.0..400_390.0).contains(&east) && (3_799_610.0..3_799_700.0).contains(&north)
        };
        assert_ground(&read, |place| if is_fine(place) { 105.0 } else { 100.0 }, 0.0);
    }
}

#[test]
fn a_void_stays_as_large_as_it_was_and_taints_no_neighbour() {
    let holed =
        |[east, north]: [f64; 2]| if (east - 400_345.0).hypot(north - 3_799_955.0) < 1.0 { f64::NAN } else { 7.0 };
    let files = [
        tile("west.tif", 32611, [4e5, 38e5], [10.0; 2], [30, 9], holed),
        tile("east.tif", 32611, [400_300.0, 38e5], [30.0; 2], [3, 3], holed),
    ];
    let read = import(&files.concat(), &untouched());
    assert_eq!((read.found.voids, read.map.range()), (9, Some([7.0; 2])));
}

#[test]
fn only_the_part_of_a_planets_picture_that_is_on_the_map_is_kept() {
    // It brightens from 170°E to 170°W, across its own edge.
    let shade = |east: f64| ((east.rem_euclid(360.0) - 170.0) / 20.0).clamp(0.0, 1.0);
    let planet = tile("planet.tif", 4326, [-180.0, 90.0], [0.5; 2], [720, 360], |[east, _]| shade(east));
    let map = import(&tile("map.tif", 4326, [175.0, 5.0], [0.1; 2], [100, 100], |_| 0.0), &untouched());
    let photo = picture_on(&planet, PictureUse::Weights, Some(&map)).unwrap();
    assert!((20..26).contains(&photo.width) && (20..26).contains(&photo.height));
    let georeference = map.georeference.as_ref().unwrap();
    let [west, east] = photo.corners_in(georeference).unwrap().unwrap().map(|corner| georeference.to_map(corner)[0]);
    for (x, pixel) in photo.pixels[..photo.width as usize].iter().enumerate() {
        let longitude = west + (east - west) * (x as f64 + 0.5) / f64::from(photo.width);
        assert!((f64::from(pixel[0]) - 255.0 * shade(longitude)).abs() < 4.0, "{pixel:?} at {longitude}");
    }
}

#[test]
fn the_corners_beside_a_turned_picture_change_nothing() {
    let map = import(&tile("map.tif", 32632, [730_000.0, 5_105_000.0], [300.0; 2], [150, 150], |_| 0.0), &untouched());
    let grey = tile("grey.tif", 32633, [270_000.0, 5_100_000.0], [300.0; 2], [100, 100], |_| 0.6);
    for (wanted_for, beside) in
        [(PictureUse::Colours, [0; 4]), (PictureUse::Weights, [0, 0, 0, 255]), (PictureUse::Holes, [255; 4])]
    {
        let pixels = picture_on(&grey, wanted_for, Some(&map)).unwrap().pixels;
        let on_it = pixels.iter().filter(|&&pixel| pixel == [153, 153, 153, 255]).count();
        assert!((9900..10_100).contains(&on_it), "{on_it}");
        assert_eq!(pixels.iter().filter(|&&pixel| pixel == beside).count(), pixels.len() - on_it);
    }
}
