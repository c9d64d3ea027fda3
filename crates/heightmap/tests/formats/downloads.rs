//! Files as they are downloaded: gzipped, with extras, or in a format that is not read.

use escarp_heightmap::{Assumption, Encoding, open_picture_bytes};

use crate::bands::assert_agrees;
use crate::joining::part;
use crate::markers::in_utm;
use crate::samples::tiff::Tiff;
use crate::samples::{gzip, zip};
use crate::*;

#[test]
fn a_gzipped_file_reads_as_the_plain_one() {
    let hills = Surface::hills(31, 31);
    for plain in [
        file("N46E007.hgt", hills.hgt()),
        file("a.tif", in_utm(3, 4).write(&hills)),
        file("a.xyz", hills.xyz()),
        [file("a.flt", hills.bytes(f32::to_le_bytes)), file("a.hdr", hills.esri_header())].concat(),
    ] {
        let expected = import(&plain, &untouched());
        let in_two_members = |bytes: &[u8]| [gzip(&bytes[..9]), gzip(&bytes[9..])].concat();
        for pack in [gzip, in_two_members] {
            let files: Files = plain.iter().map(|(name, bytes)| (format!("{name}.gz"), pack(bytes))).collect();
            let read = import(&files, &untouched());
            assert_eq!((&read.map, &read.georeference), (&expected.map, &expected.georeference));
            assert_agrees(&files, &untouched());
        }
    }
    assert_heights(&import(&file("N46E007.hgt.gz", hills.hgt()), &untouched()), &hills, 0.0);
}

#[test]
fn a_cut_or_damaged_gzip_and_a_bomb_are_refused() {
    let mut packed = gzip(&Surface::hills(31, 31).hgt());
    assert_refused(&file("a.hgt.gz", &packed[..packed.len() - 20]), &untouched(), &["a.hgt.gz", "cut off"]);
    let checksum = packed.len() - 8;
    packed[checksum] ^= 1;
    assert_refused(&file("a.hgt.gz", packed), &untouched(), &["a.hgt.gz", "damaged"]);
    let bomb = gzip(&[0; 1 << 20]).repeat(4096);
    assert_refused(&file("a.r16.gz", bomb), &untouched(), &["a.r16.gz", "100 times"]);
}

#[test]
fn extras_are_passed_over_and_named() {
    let hills = Surface::hills(20, 20);
    let (heights, counts) = (in_utm(2, 2).write(&hills), hills.map(|height| height % 12.0));
    let colours = hills.png(png::ColorType::Rgb, png::BitDepth::Eight, |it| [it as u8, 9, 200]);
    for (name, extra, bytes) in [
        ("T_dem.tif", "T_num.tif", in_utm(1, 1).write(&counts)),
        ("T_DEM.tif", "T_DEM_HEM.tif", in_utm(3, 4).write(&counts)),
        ("T_DSM.tif", "T_other.tif", in_utm(2, 2).write(&counts)),
        ("north_slope_dem.tif", "north_slope_dem_error.tif", in_utm(3, 4).write(&counts)),
        ("T.tif", "U.tif", in_utm(1, 1).write(&counts)),
        ("T.tif", "T.png", colours),
        ("T.tif", "T_MSK.tif", Tiff { kind: 6, ..in_utm(3, 4) }.write(&counts)),
    ] {
        let zipped = file("all.zip", zip(&[(name, &heights), (extra, &bytes)]));
        for files in [zipped, [file(name, heights.clone()), file(extra, bytes)].concat()] {
            let read = import(&files, &untouched());
            assert_heights(&read, &hills, 0.0);
            assert_eq!(read.assumptions, [Assumption::PassedOver(vec![extra.into()])]);
        }
    }
}

#[test]
fn a_neighbour_or_a_rival_is_never_taken_for_an_extra() {
    let whole = Surface::hills(40, 20).map(|height| (height / 10.0).round());
    let tile = |name, left: usize, bytes| {
        let placed = in_utm(1, bytes).placed([4e5 + 30.0 * left as f64, 38e5], 30.0, &[[1024, 1], [3072, 32611]]);
        file(name, placed.write(&part(&whole, [left, 0], [20, 20])))
    };
    for east in [tile("east_slope.tif", 20, 2), tile("lowland.tif", 20, 1), tile("east.tif", 20, 2)] {
        assert_heights(&import(&[tile("dem.tif", 0, 2), east].concat(), &untouched()), &whole, 0.0);
    }
    let rival = file("dsm.tif", in_utm(1, 2).write(&Surface::hills(20, 20)));
    assert_refused(&[tile("dtm.tif", 0, 2), rival].concat(), &untouched(), &["dsm.tif", "dtm.tif", "same ground"]);

    let grey = whole.png(png::ColorType::Grayscale, png::BitDepth::Eight, |it| [it as u8]);
    for [a, b] in [["height.png", "flow.png"], ["photo.png", "north_slope.png"]] {
        assert_refused(&[file(a, grey.clone()), file(b, whole.png16())].concat(), &untouched(), &[a, b]);
    }
}

#[test]
fn other_formats_are_named_with_the_line_that_converts_them() {
    for (name, start, format) in [
        ("a.dt1", &b"UHL10070000E"[..], "DTED"),
        ("a.img", b"EHFA_HEADER_TAG", "ERDAS"),
        ("a.grd", b"CDF\x01", "netCDF"),
        ("a.tif", b"TERRAGENTERRAIN ", "Terragen"),
        ("a.dem", b"    QUADRANGLE", "USGS DEM"),
    ] {
        assert_refused(&file(name, start), &untouched(), &[format, &format!("gdal_translate {name} ")]);
    }
    assert_refused(&file("a.zip", zip(&[("b.nc", b"CDF\x01")])), &untouched(), &["b.nc", "netCDF", "gdal_translate"]);
    for (name, word) in [("my photo.jp2", "gdal_translate \"my photo.jp2\""), ("photo.xcf", "not a picture")] {
        let message = open_picture_bytes(&file(name, "bytes"), &untouched()).unwrap_err().to_string();
        assert!(message.contains(word) && message.contains("PNG, JPEG") && !message.contains("heightmap"), "{message}");
    }
}

#[test]
fn only_lossless_webp_holds_packed_heights() {
    let options = ImportOptions { encoding: Some(Encoding::TerrainRgb), ..untouched() };
    let mut lossless = Vec::new();
    let encoder = image::codecs::webp::WebPEncoder::new_lossless(&mut lossless);
    encoder.encode(&[1, 134, 170].repeat(4), 2, 2, image::ExtendedColorType::Rgb8).unwrap();
    assert_heights(&import(&file("a.webp", lossless), &options), &Surface::from_fn(2, 2, |_, _| 1.0), 1e-3);
    // The header of a key frame of 16x16 pixels.
    let lossy = b"RIFF\x16\0\0\0WEBPVP8 \x0a\0\0\0\x10\0\0\x9d\x01\x2a\x10\0\x10\0";
    assert_refused(&file("a.webp", lossy), &options, &["a.webp", "lossy WebP cannot hold"]);
}
