//! Bare samples: RAW, SRTM tiles, BIL and FLT.

use escarp_heightmap::Assumption;

use crate::*;

fn little(surface: &Surface) -> Vec<u8> {
    surface.bytes(|height| (height as u16).to_le_bytes())
}

#[test]
fn any_size_reads_back_in_either_byte_order() {
    let mut rng = fastrand::Rng::with_seed(2);
    for _ in 0..100 {
        let surface = Surface::from_fn(rng.usize(2..400), rng.usize(2..400), |_, _| rng.u16(..).into());
        let (name, big_endian, bytes) = match rng.u8(..4) {
            0 => ("a.r16", false, little(&surface)),
            1 => ("a.RAW", true, surface.bytes(|height| (height as u16).to_be_bytes())),
            2 => ("a.r32", false, surface.bytes(f32::to_le_bytes)),
            _ => ("a.raw", true, surface.bytes(f32::to_be_bytes)),
        };
        let raw_size = Some([surface.width as u32, surface.height as u32]);
        assert_heights(
            &import(&file(name, bytes), &ImportOptions { raw_size, big_endian, ..as_stored() }),
            &surface,
            0.0,
        );
    }
}

#[test]
fn a_square_is_inferred_and_anything_else_asked_for() {
    let (hills, bytes) = (Surface::hills(33, 33), Surface::hills(33, 33).map(|height| (height / 8.0).floor()));
    assert_heights(&import(&file("a.raw", little(&hills)), &as_stored()), &hills, 0.0);
    assert_heights(&import(&file("a.raw", hills.bytes(f32::to_le_bytes)), &as_stored()), &hills, 0.0);
    assert_heights(&import(&file("a.raw", bytes.bytes(|height| [height as u8])), &as_stored()), &bytes, 0.0);
    assert_refused(&file("a.r16", little(&Surface::hills(100, 37))), &as_stored(), &["a.r16", "--raw-size"]);
    assert_refused(&file("a.raw", little(&Surface::hills(64, 32))), &as_stored(), &["a.raw", "--raw-size 64x32"]);
    let wrong = ImportOptions { raw_size: Some([33, 32]), ..as_stored() };
    assert_refused(&file("a.raw", little(&hills)), &wrong, &["--raw-size 33x32"]);
}

#[test]
fn big_endian_is_noticed_but_never_imagined() {
    let hills = Surface::hills(129, 129);
    for factor in [0.5, 1.0, 30.0] {
        let surface = hills.map(|height| (height * factor).round());
        for files in [
            file("a.r16", surface.bytes(|it| (it as u16).to_be_bytes())),
            file("a.r32", surface.bytes(f32::to_be_bytes)),
        ] {
            let read = import(&files, &as_stored());
            assert_heights(&read, &surface, 0.0);
            assert!(read.assumptions.contains(&Assumption::BigEndian));
        }
    }
    let widened = |times: f32| hills.map(|height| ((height / 7.0).floor() * times).min(65535.0));
    for surface in [hills.map(|it| (it / 300.0).floor()), widened(256.0), widened(257.0), widened(1.0)] {
        assert_heights(&import(&file("a.r16", little(&surface)), &as_stored()), &surface, 0.0);
    }
}

#[test]
fn an_srtm_tile_is_placed_by_its_name_zipped_or_not() {
    let tile = Surface::hills(121, 121).map(|height| if height > 1700.0 { f32::NAN } else { height - 200.0 });
    let zipped =
        samples::zip(&[("readme.txt", b"hello"), ("__MACOSX/._s34w071.hgt", b"junk"), ("s34w071.hgt", &tile.hgt())]);
    for files in [file("S34W071.hgt", tile.hgt()), file("S34W071.SRTMGL3.hgt.zip", zipped)] {
        let read = import(&files, &untouched());
        assert_heights(&read, &tile, 0.0);
        let (georeference, [x, z]) = (read.georeference.unwrap(), read.map.cell);
        assert_near(georeference.to_map([0.0; 2]), [-71.0, -33.0], 1e-9);
        assert_near(georeference.to_map([120.0 * x, 120.0 * z]), [-70.0, -34.0], 1e-9);
    }
    assert_eq!(import(&file("renamed.hgt", tile.hgt()), &untouched()).assumptions, [Assumption::CellSize(930.0)]);
    assert_refused(&file("N10E010.hgt", vec![0; 100_000]), &untouched(), &["N10E010.hgt", "cut off"]);
}

#[test]
fn a_header_means_the_same_in_any_order() {
    let hills = Surface::hills(9, 7).map(|height| height - 1100.0);
    let header = "NROWS 7,NCOLS 9,NBITS 16,NBANDS 1,NODATA -9999,BYTEORDER M,LAYOUT BIL,XDIM 2,YDIM 3,SKIPBYTES 1";
    let (mut lines, mut rng) = (header.split(',').collect::<Vec<_>>(), fastrand::Rng::with_seed(11));
    for _ in 0..50 {
        rng.shuffle(&mut lines);
        let files = [file("a.bil", [vec![0], hills.hgt()].concat()), file("a.hdr", lines.join("\n"))].concat();
        let read = import(&files, &untouched());
        assert_heights(&read, &hills, 0.0);
        assert_eq!(read.map.cell, [2.0, 3.0]);
    }
}

#[test]
fn bil_and_flt_follow_their_header() {
    let hills = Surface::hills(31, 17).map(|height| if height > 1700.0 { f32::NAN } else { height - 1100.0 });
    let marked = hills.map(|height| if height.is_nan() { -9999.0 } else { height });
    let bil = "NROWS 17\r\nNCOLS 31\r\nULXMAP 400015\r\nULYMAP 3800495\r\nXDIM 30\r\nYDIM 30\r\nNODATA -9999\r\n";
    let shorts = marked.bytes(|height| (height as i16).to_be_bytes());
    let two_bands = shorts.chunks(62).flat_map(|row| [row, &[7; 62]].concat());
    for (name, header, bytes) in [
        ("a.flt", hills.esri_header() + "byteorder LSBFIRST", marked.bytes(f32::to_le_bytes)),
        ("a.flt", hills.esri_header() + "byteorder MSBFIRST", marked.bytes(f32::to_be_bytes)),
        ("a.dem", format!("{bil}BYTEORDER M\nNBITS 16"), shorts.clone()),
        ("a.bil", format!("{bil}BYTEORDER I\nNBITS 32\nPIXELTYPE FLOAT"), marked.bytes(f32::to_le_bytes)),
        (
            "a.bil",
            format!("{bil}BYTEORDER M\nNBITS 16\nNBANDS 2\nSKIPBYTES 3"),
            [0; 3].into_iter().chain(two_bands).collect(),
        ),
    ] {
        let read = import(&[file(name, bytes), file("a.hdr", header)].concat(), &untouched());
        assert_heights(&read, &hills, 0.0);
        assert_eq!(read.georeference.unwrap().to_map([30.0; 2]), [400_045.0, 3_800_465.0]);
    }
    assert_refused(&file("a.bil", shorts), &untouched(), &["a.bil", ".hdr"]);
}
