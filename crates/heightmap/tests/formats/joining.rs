//! Several files as one terrain.

use escarp_heightmap::{Assumption, Encoding, open};

use crate::samples::tiff::Tiff;
use crate::*;

pub fn part(whole: &Surface, [left, top]: [usize; 2], [width, height]: [usize; 2]) -> Surface {
    Surface::from_fn(width, height, |x, y| whole.at(left + x, top + y))
}

pub fn utm_tile(name: &str, surface: &Surface, [column, row]: [f64; 2], cell: f64, epsg: u16) -> Files {
    let tiff = Tiff::default().placed([4e5 + 30.0 * column, 38e5 - 30.0 * row], cell, &[[1024, 1], [3072, epsg]]);
    file(name, tiff.write(surface))
}

#[test]
fn georeferenced_files_join_in_any_order_with_any_margin() {
    let mut rng = fastrand::Rng::with_seed(6);
    for _ in 0..50 {
        let (size, counts, margin) =
            ([rng.usize(8..20), rng.usize(8..20)], [rng.usize(1..4), rng.usize(2..4)], rng.usize(..7));
        let whole = Surface::hills(size[0] * counts[0] + margin, size[1] * counts[1] + margin);
        let mut files = Files::new();
        for index in 0..counts[0] * counts[1] {
            let at = [index % counts[0] * size[0], index / counts[0] * size[1]];
            let tile = part(&whole, at, size.map(|side| side + margin));
            files.extend(utm_tile(&format!("{}.tif", rng.u64(..)), &tile, at.map(|it| it as f64), 30.0, 32611));
        }
        let read = import(&files, &untouched());
        assert_heights(&read, &whole, 0.0);
        assert_eq!((read.georeference.unwrap().to_map([0.0; 2]), read.assumptions), ([400_015.0, 3_799_985.0], vec![]));
    }
}

#[test]
fn srtm_tiles_share_an_edge_even_across_the_antimeridian() {
    let whole = Surface::hills(21, 21);
    let holed = Surface::from_fn(21, 21, |x, y| if x > 10 && y > 10 { f32::NAN } else { whole.at(x, y) });
    let tile = |name, at| file(name, part(&whole, at, [11, 11]).hgt());
    let files = [tile("S17W180.hgt", [10, 0]), tile("S18E179.hgt", [0, 10]), tile("S17E179.hgt", [0, 0])].concat();
    let read = import(&files, &untouched());
    assert_heights(&read, &holed, 0.0);
    assert_eq!(read.assumptions, [Assumption::Gaps]);
}

#[test]
fn files_that_do_not_fit_are_both_named() {
    let hills = Surface::hills(20, 20);
    for (east, word) in [
        (utm_tile("east.tif", &hills, [20.0, 0.0], 30.0, 32612), "far apart"),
        (utm_tile("east.tif", &hills.map(|it| it / 8.0), [0.0, 0.0], 25.0, 32611), "same ground"),
        (utm_tile("east.tif", &hills, [9000.0, 9000.0], 30.0, 32611), "far apart"),
        (utm_tile("east.tif", &hills.map(|it| it + 9.0), [0.0, 0.0], 30.0, 32611), "same ground"),
        (file("east.png", hills.png16()), "coordinates"),
    ] {
        let files = [utm_tile("west.tif", &hills, [0.0; 2], 30.0, 32611), east].concat();
        assert_refused(&files, &as_stored(), &["west.tif", "east.", word]);
    }
}

#[test]
fn named_tiles_join_however_they_are_numbered() {
    let mut rng = fastrand::Rng::with_seed(7);
    for _ in 0..150 {
        let (side, counts) = (rng.usize(12..20), [rng.usize(1..4), rng.usize(2..12)]);
        let (overlap, northward, first, style) = (rng.usize(..4), rng.bool(), rng.usize(..2), rng.u8(..4));
        let whole = Surface::hills((side - overlap) * counts[0] + overlap, (side - overlap) * counts[1] + overlap);
        let mut files = Files::new();
        for (column, row) in (0..counts[0] * counts[1]).map(|index| (index % counts[0], index / counts[0])) {
            let tile = part(&whole, [column, row].map(|it| it * (side - overlap)), [side; 2]);
            let (x, y) = (first + column, first + if northward { counts[1] - 1 - row } else { row });
            files.extend(match style {
                0 => file(&format!("rocky2_x{x}_y{y}.png"), tile.png16()),
                1 => file(&format!("Height Output_Y{y:02}_X{x:02}.r32"), tile.bytes(f32::to_le_bytes)),
                2 => file(&format!("x{x}y{y}.r16"), tile.bytes(|it| (it as u16).to_le_bytes())),
                _ => file(&format!("box4x4-y{y}-x{x}_final.png"), tile.png16()),
            });
        }
        rng.shuffle(&mut files);
        let told = ImportOptions { flip_y: northward, tile_overlap: Some(overlap as u32), ..as_stored() };
        assert_heights(&import(&files, &told), &whole, 0.0);
        if overlap < 2 {
            assert_heights(&import(&files, &as_stored()), &whole, 0.0);
        }
    }
}

#[test]
fn one_assumed_range_covers_a_set() {
    let whole = Surface::hills(65, 33);
    let tile = |name, left| file(name, part(&whole, [left, 0], [33, 33]).png16());
    let joined = import(&[tile("a_x0_y0.png", 0), tile("a_x1_y0.png", 32)].concat(), &untouched());
    assert_eq!(joined.map, import(&file("a.png", whole.png16()), &untouched()).map);
}

#[test]
fn a_muddled_set_of_tiles_is_refused() {
    let tile = |name, side| file(name, Surface::hills(side, side).png16());
    let floats = file("a_x1_y0.r32", Surface::hills(8, 8).bytes(f32::to_le_bytes));
    for (other, word) in [
        (tile("splat_x1_y0.png", 8), "different sets"),
        (tile("a_x1_y0.png", 9), "9x9"),
        (tile("a_x2_y0.png", 8), "missing"),
        (tile("a_x00_y00.png", 8), "same x and y"),
        (tile("other.png", 8), "other.png"),
        (floats, "--height-range"),
    ] {
        assert_refused(&[tile("a_x0_y0.png", 8), other].concat(), &untouched(), &["a_x0_y0.png", word]);
    }
}

#[test]
fn a_folder_of_web_tiles_opens_at_its_deepest_zoom() {
    let (folder, whole) = (tempfile::tempdir().unwrap(), Surface::hills(32, 32));
    let write = |name: String, bytes: Vec<u8>| {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    };
    for [x, y] in [[0, 0], [1, 0], [0, 1], [1, 1]] {
        write(format!("10/{}/{}.png", 512 + x, 511 + y), part(&whole, [16 * x, 16 * y], [16; 2]).terrain_rgb());
    }
    write("9/256/255.png".into(), whole.terrain_rgb());
    write("10/512/._511.png".into(), b"junk".into());
    write("tiles.json".into(), b"{}".into());

    let read = open(&[folder.path()], &ImportOptions { encoding: Some(Encoding::TerrainRgb), ..untouched() }).unwrap();
    assert_heights(&read, &whole, 1e-3);
    assert_eq!(read.assumptions, [Assumption::Zoom(10)]);
    // The equator is 40,075 km long, and meets Greenwich's meridian halfway down the west side.
    let [x, z] = read.map.cell;
    assert_near([x, z], [40_075_017.0 / 1024.0 / 16.0; 2], 17.0);
    assert_near(read.georeference.unwrap().to_map([-0.5 * x, 15.5 * z]), [0.0; 2], 1e-3);
}

#[test]
fn a_folder_or_archive_with_no_raster_says_what_it_has() {
    for (name, word) in [("survey.LAZ", "point cloud"), ("notes.md", "no heightmap")] {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(name), "LASF").unwrap();
        assert!(open(&[folder.path()], &untouched()).unwrap_err().to_string().contains(word));
        assert_refused(&file("a.zip", samples::zip(&[(name, b"LASF")])), &untouched(), &["a.zip", word]);
    }
}
