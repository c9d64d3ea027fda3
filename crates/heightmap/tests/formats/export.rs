//! Writing, and replacing a file only with a whole one.

use std::fs;
use std::io::Cursor;

use escarp_heightmap::{CellSize, ExportFormat, Heightmap, is_own_export, open, save, write_geotiff};

use crate::samples::tiff::Tiff;
use crate::*;

fn written(format: ExportFormat, import: &Import) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    format.write(&mut bytes, &import.map, import.georeference.as_ref()).unwrap();
    bytes.into_inner()
}

#[test]
fn a_geotiff_comes_back_with_the_same_heights_cells_and_coordinates() {
    let hills = Surface::hills(41, 41).map(|height| if height > 1700.0 { f32::NAN } else { height });
    let feet = Tiff::default().placed([6e6, 2e6], 3.0, &[[1024, 1], [3072, 2227], [4099, 9003]]).write(&hills);
    let with_prj = |prj| [file("a.asc", hills.asc()), file("a.prj", prj)].concat();
    for files in [
        file("a.tif", feet),
        file("N60E010.hgt", hills.hgt()),
        file("a.asc", hills.asc()),
        with_prj(r#"PROJCS["Local",UNIT["Foot",0.3048]]"#),
        with_prj("Projection STATEPLANE\nUnits FEET"),
        file("a.r32", hills.map(|height| height / 2000.0).bytes(f32::to_le_bytes)),
    ] {
        let first = import(&files, &untouched());
        let second = import(&file("out.tif", written(ExportFormat::GeoTiff, &first)), &untouched());
        assert_heights(&second, &Surface { heights: first.map.heights, ..hills.clone() }, 0.0);
        assert_near(second.map.cell, first.map.cell, 1e-9);
        if let Some(before) = first.georeference {
            let after = second.georeference.unwrap();
            assert_near(after.to_map([50.0; 2]), before.to_map([50.0; 2]), 1e-6);
            assert_eq!(after.system(), before.system());
        }
    }
}

#[test]
fn any_cell_size_survives_a_geotiff() {
    for cell in [[7.0, 9.0], [0.05; 2], [0.0005; 2]] {
        let options = ImportOptions { cell_size: Some(CellSize::Oblong(cell)), ..untouched() };
        let resized = import(&file("N60E010.hgt", Surface::hills(5, 5).hgt()), &options);
        assert_eq!(import(&file("out.tif", written(ExportFormat::GeoTiff, &resized)), &untouched()).map.cell, cell);
    }
}

#[test]
fn levels_span_the_reported_range_and_floats_are_plain_metres() {
    let folder = tempfile::tempdir().unwrap();
    let map = Heightmap { width: 2, height: 2, cell: [1.0; 2], heights: vec![-50.0, 250.0, 50.0, f32::NAN] };
    let saved = |name: &str| {
        let export = save(folder.path().join(name), &map, None).unwrap();
        assert_eq!((export.range, export.holes), ([-50.0, 250.0], 1));
        fs::read(folder.path().join(name)).unwrap()
    };
    let levels = [0, 65535, 21845, 0];
    assert_eq!(saved("a.r16"), levels.map(u16::to_le_bytes).concat());
    assert_eq!(image::load_from_memory(&saved("a.PNG")).unwrap().into_luma16().into_raw(), levels);
    assert_eq!(saved("a.r32"), [-50.0, 250.0, 50.0, f32::NAN].map(f32::to_le_bytes).concat());
    assert!(save(folder.path().join("a.bmp"), &map, None).unwrap_err().to_string().contains(".r16"));
}

#[test]
fn bands_of_any_size_make_one_file_and_a_failed_write_leaves_the_old_one() {
    let (folder, hills) = (tempfile::tempdir().unwrap(), Surface::hills(300, 500));
    let path = folder.path().join("world.tif");
    write_geotiff(&path, [300, 500], [2.0; 2], None, hills.heights.chunks(7 * 300)).unwrap();
    for height in [499, 501] {
        assert!(write_geotiff(&path, [300, height], [2.0; 2], None, [vec![0.0; 300 * 500]]).is_err());
    }
    assert_heights(&open(&[&path], &untouched()).unwrap(), &hills, 0.0);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn exports_are_known_for_escarps_own_and_other_files_are_not() {
    let hills = Surface::hills(9, 7);
    let map = Heightmap { width: 9, height: 7, cell: [1.0; 2], heights: hills.heights.clone() };
    let folder = tempfile::tempdir().unwrap();
    for name in ["a.tif", "a.png"] {
        let path = folder.path().join(name);
        assert!(!is_own_export(&path));
        save(&path, &map, None).unwrap();
        assert!(is_own_export(&path), "{name}");
        for other in [Tiff::default().write(&hills), hills.png16(), b"Software Escarp".into(), Vec::new()] {
            fs::write(&path, other).unwrap();
            assert!(!is_own_export(&path));
        }
    }
    assert!(!is_own_export(folder.path()));
    assert!(save(folder.path().join("a.tif.gz"), &map, None).is_err());
}
