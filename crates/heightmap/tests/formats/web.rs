//! Web tiles in either order, with and without borders.

use std::f64::consts::PI;

use escarp_heightmap::{Assumption, Encoding};

use crate::joining::part;
use crate::*;

const ZOOM: u32 = 12;
const NORTH_WEST: [usize; 2] = [2138, 1447];

fn terrain_rgb() -> ImportOptions {
    ImportOptions { encoding: Some(Encoding::TerrainRgb), ..untouched() }
}

/// Cuts `whole` into tiles of `core` pixels and an `overlap`.
fn tiles(whole: &Surface, core: usize, overlap: usize, tms: bool) -> Files {
    let [across, down] = [whole.width, whole.height].map(|side| (side - overlap) / core);
    let tile = |index: usize| {
        let [column, row] = [index % across, index / across];
        let [x, y] = [NORTH_WEST[0] + column, NORTH_WEST[1] + row];
        let y = if tms { (1 << ZOOM) - 1 - y } else { y };
        let pixels = part(whole, [column * core, row * core], [core + overlap; 2]);
        file(&format!("tiles/{ZOOM}/{x}/{y}.png"), pixels.terrain_rgb())
    };
    (0..across * down).flat_map(tile).collect()
}

/// Checks where the second tile's west edge and the first one's north edge lie, and that a tile is `core` cells wide.
#[track_caller]
fn assert_placed(read: &Import, core: usize, overlap: usize) {
    let (border, equator) = ((overlap as f64 - 1.0) / 2.0, 2.0 * PI * 6_378_137.0);
    let [x, y] = [NORTH_WEST[0] + 1, NORTH_WEST[1]].map(|index| (index as f64 / 4096.0 - 0.5) * equator);
    let at = [(border + core as f64) * read.map.cell[0], border * read.map.cell[1]];
    assert_near(read.georeference.as_ref().unwrap().to_map(at), [x, -y], 1e-3);
}

#[test]
fn seams_show_the_order_and_the_size_shows_the_border() {
    for (overlap, tms) in [0, 1, 2, 3, 4].into_iter().flat_map(|overlap| [(overlap, false), (overlap, true)]) {
        let whole = Surface::hills(2 * 64 + overlap, 3 * 64 + overlap);
        let read = import(&tiles(&whole, 64, overlap, tms), &terrain_rgb());
        assert_heights(&read, &whole, 1e-3);
        assert_placed(&read, 64, overlap);
        let told =
            [(overlap > 0).then_some(Assumption::TileOverlap(overlap as u32)), tms.then_some(Assumption::FlippedY)];
        assert_eq!(read.assumptions, Vec::from_iter(told.into_iter().flatten()));
    }
}

#[test]
fn any_overlap_can_be_given() {
    let whole = Surface::hills(2 * 20 + 6, 2 * 20 + 6);
    let read = import(&tiles(&whole, 20, 6, false), &ImportOptions { tile_overlap: Some(6), ..terrain_rgb() });
    assert_heights(&read, &whole, 1e-3);
    assert_placed(&read, 20, 6);
    let all = ImportOptions { tile_overlap: Some(26), ..terrain_rgb() };
    assert_refused(&tiles(&whole, 20, 6, false), &all, &["--tile-overlap 26"]);
}

#[test]
fn the_sea_around_an_island_does_not_turn_it_inside_out() {
    let island = |sea: f32| {
        Surface::from_fn(64, 64, |x, y| {
            let height = 900.0 - 40.0 * (x as f32 - 30.0).hypot(y as f32 - 35.0).round();
            if height > 0.0 { height } else { sea }
        })
    };
    for (whole, tms) in [0.0, f32::NAN].into_iter().flat_map(|sea| [(island(sea), false), (island(sea), true)]) {
        assert_heights(&import(&tiles(&whole, 32, 0, tms), &terrain_rgb()), &whole, 1e-3);
    }
    let named = |y: usize| file(&format!("a_x0_y{y}.png"), part(&island(0.0), [0, 32 * y], [64, 32]).png16());
    assert_heights(&import(&[named(0), named(1)].concat(), &as_stored()), &island(0.0), 0.0);
}

#[test]
fn with_no_seam_a_tile_map_decides_and_the_guess_is_told() {
    let row = Surface::hills(64, 32);
    let tile_map =
        |profile| file("tiles/tilemapresource.xml", format!("<TileMap><TileSets profile='{profile}'/></TileMap>"));
    for (files, told) in [
        (tiles(&row, 32, 0, false), Assumption::UnflippedY),
        ([tiles(&row, 32, 0, true), tile_map("mercator")].concat(), Assumption::DeclaredTms),
    ] {
        let read = import(&files, &terrain_rgb());
        assert_placed(&read, 32, 0);
        assert_eq!(read.assumptions, [told]);
    }
    let mislabelled = [tiles(&Surface::hills(64, 64), 32, 0, false), tile_map("mercator")].concat();
    assert_placed(&import(&mislabelled, &terrain_rgb()), 32, 0);
    assert_refused(&[tiles(&row, 32, 0, true), tile_map("geodetic")].concat(), &terrain_rgb(), &["geodetic"]);
}
