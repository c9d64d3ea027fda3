//! Reading in bands, against reading whole.

use std::path::Path;

use escarp_heightmap::{Assumption, Bands, Encoding, Georeference, Heightmap, Landscape};
use escarp_heightmap::{open, open_bands_holding, open_if, save};
use tempfile::TempDir;

use crate::geotiff::random_layout;
use crate::joining::{part, utm_tile};
use crate::samples::tiff::{DEFLATE, Tiff};
use crate::*;

pub fn on_disk(files: &Files) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| std::fs::write(folder.path().join(name), bytes).unwrap());
    folder
}

/// However small the map is.
pub fn in_windows(folder: &TempDir, options: &ImportOptions) -> Bands {
    open_bands_holding(&[folder.path()], options, 0).unwrap()
}

/// The ground, and its holes, read in bands of random sizes.
pub fn read_all(bands: &mut Bands, seed: u64) -> (Surface, Vec<bool>) {
    let ([width, height], mut rng) = (bands.size.map(|side| side as usize), fastrand::Rng::with_seed(seed));
    let (mut heights, mut holes) = (Vec::new(), Vec::new());
    while bands.rows_left() > 0 {
        let most = 1 << rng.u32(..10);
        let band = bands.next_rows(rng.u32(..=most)).unwrap();
        assert!(band.holes.as_ref().is_none_or(|holes| holes.contains(&true)));
        holes.extend(band.holes.unwrap_or(vec![false; band.heights.len()]));
        heights.extend(band.heights);
    }
    assert!(heights.iter().all(|height| height.is_finite()));
    assert_eq!([heights.len(), holes.len()], [width * height; 2]);
    assert!(bands.next_rows(1).unwrap().heights.is_empty());
    (Surface { width, height, heights }, holes)
}

#[track_caller]
pub fn assert_agrees(files: &Files, options: &ImportOptions) {
    let folder = on_disk(files);
    let Import { map, georeference, assumptions, found, .. } = open(&[folder.path()], options).unwrap();
    for held in [0, u64::MAX] {
        let mut bands = open_bands_holding(&[folder.path()], options, held).unwrap();
        assert_eq!((bands.size, bands.cell, bands.range()), ([map.width, map.height], map.cell, map.range()));
        assert_eq!((&bands.georeference, &bands.assumptions), (&georeference, &assumptions));
        assert_eq!(bands.found.as_ref(), Some(&found));
        let (ground, holes) = read_all(&mut bands, map.heights.len() as u64);
        for (index, whole) in map.heights.iter().enumerate() {
            let same = if holes[index] { whole.is_nan() } else { ground.heights[index] == *whole };
            assert!(same, "sample {index} of {:?}", found.files);
        }
    }
    if !assumptions.contains(&Assumption::TileOverlap(1)) {
        let opened = open_if(&[folder.path()], options, |size| size == [map.width, map.height]).unwrap();
        assert_eq!(opened.expect("the headers give its size").map.heights.len(), map.heights.len());
    }
}

fn world_file(extension: &str, [dx, dy]: [i32; 2]) -> Files {
    file(&format!("a.{extension}"), format!("{dx}\n0\n0\n{dy}\n400015\n3799985\n"))
}

#[test]
fn every_tiff_layout_agrees_whichever_way_up() {
    let mut rng = fastrand::Rng::with_seed(20);
    for _ in 0..120 {
        let masked = rng.u8(..4) == 0;
        let layout = Tiff { masked, ..random_layout(&mut rng) };
        let mut surface = Surface::from_fn(rng.usize(2..50), rng.usize(2..700), |_, _| {
            if masked && rng.u8(..9) == 0 { f32::NAN } else { rng.u8(..120).into() }
        });
        surface.heights[0] = 1.0;
        let mut files = file("a.tif", layout.write(&surface));
        if rng.bool() {
            files.extend(world_file("tfw", [(); 2].map(|()| if rng.bool() { 30 } else { -30 })));
        }
        assert_agrees(&files, &untouched());
    }
}

#[test]
fn every_other_format_agrees() {
    // These are large enough for a PNG to be read by rows, and a zipped file to be unpacked late.
    let (large, small) = (Surface::hills(751, 751), Surface::hills(23, 300));
    for files in [
        file("a.png", large.png16()),
        [file("a.png", large.png16()), world_file("pgw", [-30, 30])].concat(),
        file("a.r16", large.bytes(|height| (height as u16).to_be_bytes())),
        file("a.zip", samples::zip(&[("N42E001.hgt", &large.hgt()), ("N43E001.hgt", &large.hgt())])),
        [file("a.flt", small.bytes(f32::to_le_bytes)), file("a.hdr", small.esri_header())].concat(),
        file("a.exr", small.exr(&[("Y", 1.0)], false, exr::prelude::Encoding::SMALL_LOSSLESS)),
        file("a.asc", small.asc()),
        file("a.xyz", small.xyz()),
    ] {
        assert_agrees(&files, &untouched());
    }
    let terrain_rgb = ImportOptions { encoding: Some(Encoding::TerrainRgb), ..untouched() };
    assert_agrees(&file("a.png", large.terrain_rgb()), &terrain_rgb);
}

#[test]
fn mosaics_agree() {
    let mut rng = fastrand::Rng::with_seed(21);
    for case in 0..40 {
        let (size, counts) = ([rng.usize(12..20), rng.usize(60..300)], [rng.usize(1..4), rng.usize(2..4)]);
        let (overlap, northward) = (rng.usize(..2), rng.bool());
        let whole = Surface::hills(size[0] * counts[0] + overlap, size[1] * counts[1] + overlap);
        let missing = rng.usize(2..12);
        let mut files = Files::new();
        for index in 0..counts[0] * counts[1] {
            let [x, y] = [index % counts[0], index / counts[0]];
            let at = [x * size[0], y * size[1]];
            let tile = part(&whole, at, size.map(|side| side + overlap));
            if case % 2 == 0 {
                files.extend(file(&format!("a_x{x}_y{}.png", if northward { 9 - y } else { y }), tile.png16()));
            } else if index != missing {
                files.extend(utm_tile(&format!("{}.tif", rng.u64(..)), &tile, at.map(|it| it as f64), 30.0, 32611));
            }
        }
        assert_agrees(&files, &untouched());
    }
}

#[test]
fn two_surveys_of_the_same_ground_are_refused_though_no_band_holds_much_of_them() {
    let hills = Surface::hills(20, 2000);
    let files = [("a.tif", 0.0), ("b.tif", 9.0)]
        .map(|(name, lift)| utm_tile(name, &hills.map(|it| it + lift), [0.0; 2], 30.0, 32611));
    let error = open_bands_holding(&[on_disk(&files.concat()).path()], &untouched(), 0).unwrap_err();
    assert!(error.to_string().contains("same ground"), "{error}");
}

#[test]
fn a_map_too_large_to_hold_is_measured_but_not_opened_whole() {
    let folder = tempfile::tempdir().unwrap();
    let path = [folder.path().join("vast.r8")];
    // Most file systems store none of these zeros.
    std::fs::File::create(&path[0]).unwrap().set_len(46_341 * 46_341).unwrap();
    assert_eq!(open_if(&path, &untouched(), |size| size != [46_341; 2]).unwrap(), None);
    assert!(open(&path, &untouched()).unwrap_err().to_string().contains("past the limit"));
}

#[test]
fn a_file_that_changes_between_the_passes_is_an_error_and_leaves_no_output() {
    let hills = Surface::hills(600, 600);
    let whole = hills.bytes(f32::to_le_bytes);
    for changed in [whole[..whole.len() / 2].to_vec(), hills.map(|_| f32::NAN).bytes(f32::to_le_bytes)] {
        let folder = on_disk(&file("a.r32", whole.clone()));
        let [mut read, first, second] = [(); 3].map(|()| in_windows(&folder, &untouched()));
        std::fs::write(folder.path().join("a.r32"), changed).unwrap();
        assert!(read.next_rows(600).is_err() && read.next_rows(1).is_err());
        for (bands, name) in [(first, "out.tif"), (second, "out.r32")] {
            assert!(
                bands
                    .save(folder.path().join(name), |_, _| Ok::<_, escarp_heightmap::Error>(()))
                    .unwrap_err()
                    .to_string()
                    .contains("a.r32")
            );
        }
        assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}

#[test]
fn saving_by_bands_writes_what_saving_the_edited_whole_does() {
    let sea = Surface::from_fn(2100, 2100, |x, y| if x + y < 40 { f32::NAN } else { (x + 2 * y) as f32 });
    let tiff = Tiff { compression: DEFLATE, ..Tiff::default() }.placed([4e5, 38e5], 30.0, &[[1024, 1], [3072, 32611]]);
    let folder = on_disk(&file("a.tif", tiff.write(&sea)));
    let Import { mut map, georeference, .. } = open(&[folder.path()], &untouched()).unwrap();
    let tilt = |top: u32, heights: &mut [f32]| {
        (top..).zip(heights.chunks_mut(2100)).for_each(|(y, row)| row.iter_mut().for_each(|it| *it += y as f32));
    };
    tilt(0, &mut map.heights);
    for extension in ["tif", "r32", "r16"] {
        let out = tempfile::tempdir().unwrap();
        let [banded, whole] =
            ["banded", "whole"].map(|name| out.path().join(Path::new(name).with_extension(extension)));
        let export = in_windows(&folder, &untouched()).save(&banded, |top, band| {
            tilt(top, &mut band.heights);
            Ok::<_, escarp_heightmap::Error>(())
        });
        assert_eq!(export.unwrap(), save(&whole, &map, georeference.as_ref()).unwrap());
        assert!(std::fs::read(banded).unwrap() == std::fs::read(whole).unwrap());
    }
}

#[test]
fn maps_and_landscapes_give_bands_too() {
    let landscape = Landscape::new(3, [70, 90], 8.0).unwrap();
    let map = landscape.heightmap();
    assert_eq!(read_all(&mut landscape.into(), 1).0.heights, map.heights);
    let holed =
        |heights: &[f32]| Bands::from(Heightmap { width: 2, height: 2, cell: [1.0; 2], heights: heights.into() });
    let (ground, holes) = read_all(&mut holed(&[7.0, f32::NAN, f32::INFINITY, 7.0]), 1);
    assert_eq!((ground.heights, holes), (vec![7.0; 4], vec![false, true, true, false]));
    assert_eq!(read_all(&mut holed(&[f32::NAN; 4]), 1).1, [true; 4]);
    assert!(holed(&[1.0; 3]).next_rows(1).is_err());
}

#[test]
fn a_georeference_comes_back_from_serde_unless_it_makes_no_sense() {
    let hills = Surface::hills(9, 9);
    let prj = r#"PROJCS["P",GEOGCS["G",UNIT["Degree",0.017]],UNIT["Foot",0.3048]]"#;
    for files in [
        utm_tile("a.tif", &hills, [0.0; 2], 30.0, 32611),
        file("N42E001.hgt", hills.hgt()),
        [file("a.prj", prj), file("a.asc", hills.asc())].concat(),
    ] {
        let georeference = import(&files, &untouched()).georeference.unwrap();
        let json = serde_json::to_value(&georeference).unwrap();
        assert_eq!(serde_json::from_value::<Georeference>(json.clone()).unwrap(), georeference);
        for (field, value) in
            [("/step/0", "0"), ("/step/1", "1"), ("/cell/0", "-1"), ("/cell/1", "1e99"), ("/crs/units", "null")]
        {
            let mut json = json.clone();
            *json.pointer_mut(field).unwrap() = value.parse().unwrap();
            assert!(serde_json::from_value::<Georeference>(json).is_err(), "{field}");
        }
    }
}
