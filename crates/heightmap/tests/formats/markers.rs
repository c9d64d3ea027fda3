//! Voids that files do not declare, and heights that only look like them.

use escarp_heightmap::{Assumption, Encoding, Nodata};

use crate::bands::assert_agrees;
use crate::samples::tiff::{Tiff, Value};
use crate::*;

pub fn in_utm(kind: u16, sample_bytes: usize) -> Tiff {
    Tiff { kind, sample_bytes, ..Tiff::default() }.placed([4e5, 38e5], 30.0, &[[1024, 1], [3072, 32611]])
}

/// Hills with a void strip down the west side, and a void lake.
pub fn holed(width: usize, height: usize) -> Surface {
    let hills = Surface::hills(width, height);
    Surface::from_fn(width, height, |x, y| if x < 3 || x / 4 == 3 && y / 4 == 2 { f32::NAN } else { hills.at(x, y) })
}

pub fn marked(surface: &Surface, marker: f32) -> Surface {
    surface.map(|height| if height.is_nan() { marker } else { height })
}

fn with_nodata(nodata: Nodata) -> ImportOptions {
    ImportOptions { nodata: Some(nodata), ..untouched() }
}

fn in_every_format(surface: &Surface) -> [Files; 6] {
    [
        file("a.tif", in_utm(3, 4).write(surface)),
        file("a.tif", in_utm(2, 2).write(surface)),
        file("a.asc", surface.asc()),
        file("a.xyz", surface.xyz()),
        file("a.r32", surface.bytes(f32::to_le_bytes)),
        [file("a.flt", surface.bytes(f32::to_le_bytes)), file("a.hdr", surface.esri_header())].concat(),
    ]
}

#[test]
fn a_marker_at_the_foot_of_a_cliff_is_a_void_and_is_told() {
    let holed = holed(41, 41);
    let signed = [-999.0, -9999.0, -32767.0, -32768.0, 32767.0]
        .into_iter()
        .flat_map(|marker| in_every_format(&marked(&holed, marker)).map(|files| (marker, files)));
    let unsigned = (65535.0, file("a.tif", in_utm(1, 2).write(&marked(&holed, 65535.0))));
    for (marker, files) in signed.chain([unsigned]) {
        let read = import(&files, &untouched());
        assert_heights(&read, &holed, 0.0);
        assert!(read.assumptions.contains(&Assumption::VoidMarker(marker)));
        assert_heights(&import(&files, &with_nodata(Nodata::None)), &marked(&holed, marker), 0.0);
    }
}

#[test]
fn sea_floor_that_passes_through_a_marker_is_kept() {
    let hills = Surface::hills(41, 41);
    for floor in [
        hills.map(|height| height - hills.at(20, 20) - 9999.0),
        hills.map(|height| (height - 11_000.0).max(-9999.0)),
        Surface::from_fn(41, 41, |_, y| -9799.0 - 10.0 * y as f32),
    ] {
        assert!(floor.heights.contains(&-9999.0));
        for files in in_every_format(&floor) {
            let read = import(&files, &untouched());
            assert_heights(&read, &floor, 0.0);
            assert!(!read.assumptions.contains(&Assumption::VoidMarker(-9999.0)));
        }
    }
    let abyss = holed(41, 41).map(|height| height - 7000.0);
    assert_heights(&import(&file("a.asc", marked(&abyss, -9999.0).asc()), &untouched()), &abyss, 0.0);
}

#[test]
fn a_painted_wall_is_no_void() {
    let walled = marked(&holed(41, 41), 65535.0);
    assert_heights(&import(&file("a.png", walled.png16()), &as_stored()), &walled, 0.0);
}

#[test]
fn markers_are_found_under_a_scale_in_bands_and_in_tiles_of_nothing_else() {
    let hills = holed(30, 900);
    let tall = Surface::from_fn(30, 900, |x, y| if y < 600 { f32::NAN } else { hills.at(x, y) });
    let files = file("a.tif", in_utm(2, 2).write(&marked(&tall, -9999.0)));
    let scaled = ImportOptions { height_scale: Some(0.5), ..untouched() };
    assert_heights(&import(&files, &scaled), &tall.map(|height| height / 2.0), 0.0);
    assert_agrees(&files, &scaled);

    let tile = |name, top, rows| {
        let part = joining::part(&marked(&tall, -9999.0), [0, top], [30, rows]);
        joining::utm_tile(name, &part, [0.0, top as f64], 30.0, 32611)
    };
    assert_heights(&import(&[tile("a.tif", 0, 500), tile("b.tif", 500, 400)].concat(), &untouched()), &tall, 0.0);
}

#[test]
fn the_option_takes_the_place_of_what_the_file_declares() {
    let surface = Surface { width: 2, height: 2, heights: vec![0.0, 7.0, 8.0, 9.0] };
    let files = file("a.tif", in_utm(3, 4).with(42113, Value::Text("7".into())).write(&surface));
    assert_heights(&import(&files, &with_nodata(Nodata::None)), &surface, 0.0);
    let no_sea = surface.map(|height| if height == 0.0 { f32::NAN } else { height });
    assert_heights(&import(&files, &with_nodata(Nodata::Value(0.0))), &no_sea, 0.0);

    for json in [r#"{"nodata":-9999.0}"#, r#"{"nodata":"none"}"#] {
        assert_eq!(serde_json::to_string(&serde_json::from_str::<ImportOptions>(json).unwrap()).unwrap(), json);
    }
    for written in ["-9999", r#""-9999""#] {
        assert_eq!(serde_json::from_str::<Nodata>(written).unwrap(), Nodata::Value(-9999.0));
    }
    assert!(serde_json::from_str::<Nodata>("true").unwrap_err().to_string().contains("\"none\""));
}

#[test]
fn black_among_packed_heights_is_a_void_unless_the_ground_leads_there() {
    let (holed, options) = (holed(41, 41), ImportOptions { encoding: Some(Encoding::TerrainRgb), ..untouched() });
    let black = file("a.png", marked(&holed, -10_000.0).terrain_rgb());
    let read = import(&black, &options);
    assert_heights(&read, &holed, 1e-3);
    assert_eq!(read.assumptions[0], Assumption::VoidMarker(-10_000.0));

    let declared = "<PAMDataset><PAMRasterBand band='1'><NoDataValue>0</NoDataValue></PAMRasterBand></PAMDataset>";
    let read = import(&[black, file("a.png.aux.xml", declared)].concat(), &options);
    assert_heights(&read, &holed, 1e-3);
    assert!(matches!(read.assumptions[..], [Assumption::CellSize(_)]));

    let trench = Surface::hills(41, 41).map(|height| (height - 11_000.0).max(-10_000.0));
    assert_heights(&import(&file("a.png", trench.terrain_rgb()), &options), &trench, 1e-3);
}
