//! Damaged files of every format: refused by name, or read into something fit to draw, and never a panic.

use crate::samples::tiff::*;
use crate::*;

/// In each set, the first file is the one to damage.
fn samples() -> Vec<Files> {
    let hills = Surface::hills(19, 19);
    let placed =
        Tiff::default().placed([4e5, 38e5], 30.0, &[[1024, 1], [3072, 32611]]).with(42113, Value::Text("-9999".into()));
    let tiff = |compression| {
        file("a.tif", Tiff { compression, predictor: 1, tile_width: Some(16), ..placed.clone() }.write(&hills))
    };
    let mut jpeg = Vec::new();
    let grey = hills.bytes(|height| [(height / 8.0) as u8]);
    image::codecs::jpeg::JpegEncoder::new(&mut jpeg).encode(&grey, 19, 19, image::ExtendedColorType::L8).unwrap();
    let mut samples = vec![
        file("a.jpg", jpeg),
        file("a.png", hills.png16()),
        file("a.exr", hills.exr(&[("Y", 1.0)], true, exr::prelude::Encoding::SMALL_LOSSLESS)),
        file("a.zip", samples::zip(&[("N42E001.hgt", &hills.hgt())])),
        [file("a.flt", hills.bytes(f32::to_le_bytes)), file("a.hdr", hills.esri_header())].concat(),
    ];
    samples.extend([NONE, LZW, DEFLATE, ZSTANDARD, PACKBITS, LERC].map(tiff));
    samples
}

fn text_samples() -> Vec<Files> {
    let hills = Surface::hills(5, 5);
    let prj = r#"PROJCS["P",GEOGCS["G",UNIT["Degree",0.017]],UNIT["Foot",0.3048]],VERTCS["V",UNIT["Foot",0.3048]]"#;
    vec![
        file("a.asc", hills.asc()),
        file("a.xyz", hills.xyz()),
        [
            file("a.hdr", hills.esri_header() + "nbits 32\nnbands 1\nskipbytes 0"),
            file("a.flt", hills.bytes(f32::to_le_bytes)),
        ]
        .concat(),
        [file("a.prj", prj), file("a.asc", hills.asc())].concat(),
        [file("a.pgw", "30\n0\n0\n-30\n400015\n3799985\n"), file("a.png", hills.png16())].concat(),
    ]
}

#[test]
fn a_file_cut_off_anywhere_is_refused_or_loses_nothing() {
    for whole in samples() {
        let (name, bytes) = &whole[0];
        let expected = import(&whole, &as_stored()).map;
        for len in 0..bytes.len() {
            match open_bytes(&[&file(name, &bytes[..len]), &whole[1..]].concat(), &as_stored()) {
                Ok(read) => assert_eq!(read.map, expected, "{name} cut to {len} bytes"),
                Err(error) => assert!(error.to_string().contains(name), "{error}"),
            }
        }
    }
}

#[test]
fn random_damage_never_panics() {
    let mut rng = fastrand::Rng::with_seed(10);
    for whole in samples().into_iter().chain(text_samples()) {
        for _ in 0..400 {
            let mut files = whole.clone();
            for _ in 0..rng.u8(1..4) {
                let (at, any) = (rng.usize(..files[0].1.len()), rng.u8(..));
                files[0].1[at] = if rng.bool() { any } else { *rng.choice(b"\0\xff09e-, \n[]\"").unwrap() };
            }
            match open_bytes(&files, &ImportOptions::default()) {
                Ok(Import { map, .. }) => {
                    assert_eq!(map.heights.len(), map.width as usize * map.height as usize);
                    assert!(map.range().unwrap().iter().all(|height| height.is_finite()));
                    assert!(map.cell.iter().all(|side| side.is_normal() && *side > 0.0));
                }
                Err(error) => {
                    assert!(error.to_string().starts_with("a.") && !error.to_string().contains('\n'), "{error}")
                }
            }
        }
    }
}

#[test]
fn a_header_that_claims_more_than_the_file_could_hold_is_refused() {
    let hills = Surface::hills(16, 16);
    let vast = || Value::Longs(vec![40_000]);
    let tiff =
        |compression| Tiff { compression, ..Tiff::default() }.with(256, vast()).with(257, vast()).with(278, vast());
    let mut png = Vec::new();
    let mut writer = png::Encoder::new(&mut png, 40_000, 40_000).write_header().unwrap();
    writer.write_chunk(png::chunk::IDAT, &[0x78, 0x9c]).unwrap();
    drop(writer);
    let flt = [file("vast.flt", vec![1; 64]), file("vast.hdr", "ncols 40000\nnrows 40000")].concat();
    let tiffs = [NONE, DEFLATE, ZSTANDARD, LERC].map(|compression| file("vast.tif", tiff(compression).write(&hills)));
    for files in tiffs.into_iter().chain([file("vast.png", png), flt]) {
        assert_refused(&files, &untouched(), &["vast.", "claims more"]);
    }
}
