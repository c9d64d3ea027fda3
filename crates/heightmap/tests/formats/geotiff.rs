//! TIFF's layouts and codecs, and its ways to mark voids.

use std::io::Cursor;

use crate::samples::tiff::*;
use crate::*;

pub fn random_layout(rng: &mut fastrand::Rng) -> Tiff {
    let (kind, sample_bytes) = rng
        .choice(
            [1, 2, 3]
                .into_iter()
                .flat_map(|kind| [1, 2, 4, 8].map(|it| (kind, it)))
                .filter(|&it| it != (3, 1))
                .collect::<Vec<_>>(),
        )
        .unwrap();
    let compression = rng.choice([NONE, LZW, DEFLATE, ZSTANDARD, PACKBITS]).unwrap();
    let tiled = rng.bool();
    Tiff {
        kind,
        sample_bytes,
        bands: rng.usize(1..4),
        planar: rng.bool(),
        big_endian: rng.bool(),
        tile_width: tiled.then(|| 16 * rng.usize(1..3)),
        chunk_rows: if tiled { 16 } else { rng.usize(1..60) },
        compression,
        predictor: if [NONE, PACKBITS].contains(&compression) { 1 } else { rng.u16(1..=if kind == 3 { 3 } else { 2 }) },
        ..Tiff::default()
    }
}

#[test]
fn every_layout_gives_the_heights_that_were_written() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..600 {
        let layout = random_layout(&mut rng);
        let lowest = if layout.kind == 1 { 0 } else { -120 };
        let highest = if layout.sample_bytes == 1 { 120 } else { 2000 };
        let surface = Surface::from_fn(rng.usize(2..50), rng.usize(2..50), |_, _| rng.i32(lowest..highest) as f32);
        let read = import(&file("map.tif", layout.write(&surface)), &as_stored());
        assert_eq!(read.map.heights, surface.heights, "{layout:?}");
    }
}

/// Guards against the samples and the decoder sharing one misreading of the specification.
#[test]
fn another_decoder_agrees_with_the_samples() {
    let surface = Surface::hills(45, 37);
    for (compression, predictor) in [(NONE, 1), (PACKBITS, 1), (LZW, 1), (LZW, 3), (DEFLATE, 3)] {
        for (big_endian, tile_width) in [(false, None), (true, None), (true, Some(16))] {
            let layout = Tiff { compression, predictor, big_endian, tile_width, ..Tiff::default() };
            let read =
                ::tiff::decoder::Decoder::new(Cursor::new(layout.write(&surface))).unwrap().read_image().unwrap();
            assert!(matches!(read, ::tiff::decoder::DecodingResult::F32(it) if it == surface.heights), "{layout:?}");
        }
    }
}

#[test]
fn reads_a_bigtiff_from_another_encoder() {
    use ::tiff::encoder::{Compression, Predictor, TiffEncoder, colortype::Gray16};
    let surface = Surface::hills(400, 300);
    let levels: Vec<u16> = surface.heights.iter().map(|&height| height as u16).collect();
    let mut bytes = Cursor::new(Vec::new());
    let encoder = TiffEncoder::new_big(&mut bytes).unwrap().with_compression(Compression::Lzw);
    encoder.with_predictor(Predictor::Horizontal).write_image::<Gray16>(400, 300, &levels).unwrap();
    assert_heights(&import(&file("big.TIFF", bytes.into_inner()), &as_stored()), &surface, 0.0);
}

#[test]
fn large_images_are_shared_out_rightly_whatever_their_strips() {
    let surface = Surface::hills(700, 611);
    for (chunk_rows, compression) in [(1, NONE), (100, NONE), (611, NONE), (1, DEFLATE), (611, ZSTANDARD)] {
        let bytes = Tiff { chunk_rows, compression, ..Tiff::default() }.write(&surface);
        assert_heights(&import(&file("map.tif", bytes), &untouched()), &surface, 0.0);
    }
}

#[test]
fn every_kind_of_void_becomes_a_hole() {
    let hills = Surface::hills(70, 50);
    let holed =
        Surface::from_fn(70, 50, |x, y| if (10..55).contains(&x) && y < 35 { f32::NAN } else { hills.at(x, y) });
    let marked = |marker: f32| holed.map(|height| if height.is_nan() { marker } else { height });
    let placed = || Tiff::default().placed([4e5, 38e5], 30.0, &[[1024, 1], [3072, 32611]]);
    let nodata = |text: &str| placed().with(42113, Value::Text(text.into()));
    let integers = |tiff| Tiff { kind: 2, sample_bytes: 2, ..tiff };
    for bytes in [
        placed().write(&holed),
        nodata("-9999").write(&marked(-9999.0)),
        nodata("0").write(&marked(0.0)),
        nodata("-9999.9").write(&marked(-9999.9)),
        nodata("-3.40282e+38").write(&marked(f32::MIN)),
        Tiff { sample_bytes: 2, ..nodata("-9999") }.write(&marked(-9999.0)),
        integers(nodata("32767")).write(&marked(32767.0)),
        integers(placed()).write(&marked(-32768.0)),
        Tiff { masked: true, ..integers(placed()) }.write(&holed),
        Tiff { compression: LERC, tile_width: Some(32), ..placed() }.write(&holed),
        Tiff { sparse: true, tile_width: Some(16), ..nodata("nan") }.write(&holed),
    ] {
        assert_heights(&import(&file("map.tif", bytes), &untouched()), &holed, 0.0);
    }
    assert_refused(
        &file("void.tif", placed().write(&hills.map(|_| f32::NAN))),
        &untouched(),
        &["void.tif", "no heights"],
    );
}

#[test]
fn what_cannot_be_read_is_named() {
    let refused = |tiff: Tiff, word| {
        assert_refused(&file("map.tif", tiff.write(&Surface::hills(20, 20))), &untouched(), &["map.tif", word])
    };
    let rotation = [[26.0, 15.0, 0.0, 4e5], [15.0, -26.0, 0.0, 38e5], [0.0; 4], [0.0, 0.0, 0.0, 1.0]];
    refused(Tiff::default().with(34264, Value::Doubles(rotation.concat())), "rotated");
    refused(Tiff::default().with(33922, Value::Doubles(vec![1.0; 18])), "control points");
    refused(Tiff { compression: 34925, ..Tiff::default() }, "compression 34925");
    refused(Tiff { kind: 6, ..Tiff::default() }, "complex");
}
