//! What GDAL writes beside a raster.

use std::fs;

use escarp_heightmap::files_read;

use crate::bands::assert_agrees;
use crate::markers::{holed, in_utm, marked};
use crate::samples::tiff::{Tiff, Value};
use crate::*;

#[test]
fn an_aux_xml_overrides_its_raster() {
    let holed = holed(20, 20);
    let aux = r#"<PAMDataset>
        <SRS>EPSG:32632</SRS>
        <GeoTransform> 5.0e+05, 2.0, 0, 5.1e+06, 0, -3.0</GeoTransform>
        <PAMRasterBand band="2"><NoDataValue>1</NoDataValue></PAMRasterBand>
        <PAMRasterBand band="1">
          <NoDataValue>7.00000000000000E+00</NoDataValue>
          <UnitType>ft</UnitType><Offset>-50</Offset><Scale>0.1</Scale>
        </PAMRasterBand>
      </PAMDataset>"#;
    let stored = marked(&holed, 7.0);
    let tiff = in_utm(1, 2).with(42113, Value::Text("0".into())).write(&stored);
    for (name, bytes) in [("a.TIF", tiff), ("a.png", stored.png16())] {
        let files = [file(name, bytes), file(&format!("{name}.aux.xml"), aux)].concat();
        let read = import(&files, &untouched());
        assert_heights(&read, &holed.map(|value| (value / 10.0 - 50.0) * 0.3048), 1e-4);
        let place = read.georeference.unwrap();
        assert_eq!((place.to_map([0.0; 2]), place.epsg()), ([500_001.0, 5_099_998.5], Some(32632)));
        assert_eq!(read.assumptions, []);
    }
}

#[test]
fn an_aux_xml_of_statistics_changes_nothing_and_a_broken_one_is_named() {
    let tiff = file("a.tif", in_utm(3, 4).write(&Surface::hills(9, 9)));
    let with = |aux: &str| [tiff.clone(), file("a.tif.aux.xml", aux)].concat();
    let counts = "0|".repeat(1 << 20);
    let histogram =
        format!("<PAMDataset><PAMRasterBand band='1'><HistCounts>{counts}</HistCounts></PAMRasterBand></PAMDataset>");
    for aux in [&histogram, ""] {
        assert_eq!(import(&with(aux), &untouched()), import(&tiff, &untouched()));
    }
    assert_refused(&with("<PAMDataset><PAMR"), &untouched(), &["a.tif", ".aux.xml"]);
}

#[test]
fn a_mask_beside_a_raster_marks_its_voids() {
    let holed = holed(30, 700);
    let mask = Tiff { kind: 1, sample_bytes: 1, ..Tiff::default() };
    let mask = mask.write(&holed.map(|height| if height.is_nan() { 0.0 } else { 255.0 }));
    let files = [file("a.tif", in_utm(3, 4).write(&marked(&holed, 0.0))), file("a.tif.msk", mask)].concat();
    assert_heights(&import(&files, &untouched()), &holed, 0.0);
    assert_agrees(&files, &untouched());
}

#[test]
fn every_file_that_an_input_leads_to_is_listed() {
    let folder = tempfile::tempdir().unwrap();
    let vrt = vrt::document([2, 2], "", &vrt::source("parts/a.bil.gz", [0, 0], [0, 0], [2, 2], ""));
    for (input, names) in [
        ("all.vrt", &["all.vrt", "parts/a.bil.aux.xml", "parts/a.bil.gz", "parts/a.hdr.gz"][..]),
        ("b.tif", &["b.tfw", "b.tif", "b.tif.aux.xml", "b.tif.msk"]),
        ("tiles/3", &["tiles/3/2/1.png", "tiles/tilemapresource.xml"]),
    ] {
        let paths: Vec<_> = names.iter().map(|name| folder.path().join(name)).collect();
        for path in &paths {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, &vrt).unwrap();
        }
        assert_eq!(files_read(&folder.path().join(input)), paths);
    }
}
