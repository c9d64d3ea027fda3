//! GDAL's virtual rasters.

use std::fs;

use escarp_heightmap::{Band, open, open_bands_holding, open_picture_bytes};

use crate::markers::{holed, in_utm, marked};
use crate::samples::tiff::{DEFLATE, Tiff};
use crate::*;

pub fn document([width, height]: [usize; 2], band: &str, sources: &str) -> String {
    format!(
        r#"<VRTDataset rasterXSize="{width}" rasterYSize="{height}">
             <SRS>EPSG:32632</SRS><GeoTransform>5e5, 10, 0, 51e5, 0, -10</GeoTransform>
             <VRTRasterBand dataType="Float32" band="1">{band}{sources}</VRTRasterBand>
           </VRTDataset>"#
    )
}

pub fn source(name: &str, from: [i32; 2], to: [i32; 2], [width, height]: [i32; 2], more: &str) -> String {
    let rectangle = |[x, y]: [i32; 2]| format!(r#"xOff="{x}" yOff="{y}" xSize="{width}" ySize="{height}""#);
    format!(
        r#"<ComplexSource><SourceFilename relativeToVRT="1">{name}</SourceFilename>
             <SrcRect {}/><DstRect {}/>{more}</ComplexSource>"#,
        rectangle(from),
        rectangle(to)
    )
}

#[test]
fn windows_of_any_files_are_pasted_in_order_whole_or_in_bands() {
    let mut rng = fastrand::Rng::with_seed(30);
    for _ in 0..40 {
        let (folder, size) = (tempfile::tempdir().unwrap(), [rng.usize(12..40), rng.usize(300..600)]);
        let (mut expected, mut sources) = (Surface::from_fn(size[0], size[1], |_, _| f32::NAN), String::new());
        for index in 0..rng.usize(1..4) {
            let own = holed(40, 500).map(|height| height + index as f32);
            let stored = marked(&own, 7.0);
            let (name, bytes) = match rng.u8(..4) {
                0 => (format!("{index}.png"), stored.png16()),
                1 => (format!("{index}.asc.gz"), samples::gzip(stored.asc().as_bytes())),
                2 => (format!("{index}.tif"), in_utm(2, 2).write(&stored)),
                _ => (
                    format!("{index}.tif"),
                    Tiff { compression: DEFLATE, tile_width: Some(16), ..in_utm(3, 4) }.write(&stored),
                ),
            };
            fs::write(folder.path().join(&name), bytes).unwrap();
            let [from, to] = [(); 2].map(|()| [rng.i32(-3..4), rng.i32(-50..100)]);
            let (window, scale) = ([rng.i32(15..50), rng.i32(300..600)], rng.choice([1.0, 1.0, 0.5]).unwrap());
            sources += &source(&name, from, to, window, &format!("<NODATA>7</NODATA><ScaleRatio>{scale}</ScaleRatio>"));
            expected = Surface::from_fn(size[0], size[1], |x, y| {
                let [dx, dy] = [x as i32 - to[0], y as i32 - to[1]];
                let [column, row] = [from[0] + dx, from[1] + dy];
                let inside = (0..window[0]).contains(&dx) && (0..window[1]).contains(&dy);
                let inside = inside && (0..40).contains(&column) && (0..500).contains(&row);
                let new = inside.then(|| own.at(column as usize, row as usize) * scale);
                new.filter(|height| !height.is_nan()).unwrap_or(expected.at(x, y))
            });
        }
        let path = folder.path().join("all.vrt");
        fs::write(&path, document(size, "", &sources)).unwrap();
        let read = open(&[&path], &untouched()).unwrap();
        assert_heights(&read, &expected, 0.0);
        assert_eq!(read.georeference.unwrap().to_map([0.0; 2]), [500_005.0, 5_099_995.0]);

        let Band { heights, .. } = open_bands_holding(&[&path], &untouched(), 0).unwrap().next_rows(600).unwrap();
        assert!(heights.iter().zip(&expected.heights).all(|(found, wanted)| wanted.is_nan() || found == wanted));
    }
}

#[test]
fn a_vrt_labels_its_source_which_may_be_named_beside_it() {
    let holed = holed(20, 20);
    let band = "<NoDataValue>7</NoDataValue><Scale>0.5</Scale><Offset>100</Offset>";
    let vrt = document([20, 20], band, "<SimpleSource><SourceFilename>b.png</SourceFilename></SimpleSource>");
    let files = [file("a.vrt", vrt), file("b.png", marked(&holed, 7.0).png16())].concat();
    assert_heights(&import(&files, &untouched()), &holed.map(|value| value / 2.0 + 100.0), 0.0);
}

#[test]
fn the_bands_of_a_picture_pass_through() {
    let photo = Surface::from_fn(4, 4, |x, y| (4 * y + x) as f32);
    let png = photo.png(png::ColorType::Rgb, png::BitDepth::Eight, |it| [it as u8, 50, 200]);
    let band = |band| {
        let source = source("b.png", [1, 1], [0, 0], [2, 1], &format!("<SourceBand>{band}</SourceBand>"));
        format!("<VRTRasterBand>{source}</VRTRasterBand>")
    };
    let files = |bands: [u8; 3]| {
        let vrt = format!(r#"<VRTDataset rasterXSize="2" rasterYSize="1">{}</VRTDataset>"#, bands.map(band).concat());
        [file("a.vrt", vrt), file("b.png", png.clone())].concat()
    };
    assert_eq!(
        open_picture_bytes(&files([1, 2, 3]), &untouched()).unwrap().pixels,
        [[5, 50, 200, 255], [6, 50, 200, 255]]
    );
    assert!(open_picture_bytes(&files([3, 2, 1]), &untouched()).unwrap_err().to_string().contains("gdal_translate"));
}

#[test]
fn a_vrt_that_is_not_plain_is_refused_with_the_cure() {
    let of = |name, more| document([9, 9], "", &source(name, [0, 0], [0, 0], [9, 9], more));
    let with_source = |vrt| [file("a.vrt", vrt), file("b.png", Surface::hills(9, 9).png16())].concat();
    for (vrt, word) in [
        (of("a.vrt", ""), "refers to a VRT"),
        (of("https://example.invalid/b.png", ""), "plain files"),
        (of("/vsizip/b.zip/b.png", ""), "plain files"),
        (of("NETCDF:b.nc:z", ""), "plain files"),
        (of("b.png", "<LUT>0:0,9:1</LUT>"), "looks up"),
        (of("b.png", "<SourceBand>2</SourceBand>"), "band"),
        (of("b.png", "").replacen("xSize=\"9\"", "xSize=\"4\"", 1), "resamples"),
        (of("b.png", "").replace("<VRTDataset", "<VRTDataset subClass='VRTWarpedDataset'"), "warps"),
    ] {
        assert_refused(&with_source(vrt), &untouched(), &[word, "gdal_translate a.vrt"]);
    }
    assert_refused(&with_source(of("gone.tif", "")), &untouched(), &["a.vrt", "gone.tif"]);
    let vast = of("b.png", "").replace("rasterXSize=\"9\"", "rasterXSize=\"900000\"");
    assert_refused(&with_source(vast), &untouched(), &["a.vrt", "sixteenth"]);
}
