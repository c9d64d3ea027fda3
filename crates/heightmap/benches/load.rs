//! How fast each format loads from disk.

#[allow(dead_code, reason = "the tests use more of it")]
#[path = "../tests/formats/samples/mod.rs"]
mod samples;

use std::fs;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use escarp_heightmap::{Encoding, ImportOptions, open};
use samples::Surface;
use samples::tiff::{self, Tiff};

const SIDE: usize = 2049;

fn load(criterion: &mut Criterion) {
    let folder = tempfile::tempdir().expect("a scratch folder");
    let mut group = criterion.benchmark_group("load");
    group.sample_size(20).throughput(Throughput::Elements((SIDE * SIDE) as u64));

    // Noise makes it compress about as well as a survey does.
    let (hills, mut rng) = (Surface::hills(SIDE, SIDE), fastrand::Rng::with_seed(0));
    let ground = Surface::from_fn(SIDE, SIDE, |x, y| hills.at(x, y) + f32::from(rng.u8(..16)) / 4.0);
    let tiled = |compression, predictor| {
        Tiff { compression, predictor, tile_width: Some(256), chunk_rows: 256, ..Tiff::default() }.write(&ground)
    };
    let eight_bits = || ground.png(png::ColorType::Grayscale, png::BitDepth::Eight, |height| [(height / 64.0) as u8]);
    fs::write(folder.path().join("floats.hdr"), ground.esri_header()).expect("a written header");

    let files: [(&str, &dyn Fn() -> Vec<u8>); 17] = [
        ("plain.tif", &|| Tiff::default().write(&ground)),
        ("lzw.tif", &|| tiled(tiff::LZW, 3)),
        ("deflate.tif", &|| tiled(tiff::DEFLATE, 3)),
        ("zstandard.tif", &|| tiled(tiff::ZSTANDARD, 3)),
        ("packbits.tif", &|| tiled(tiff::PACKBITS, 1)),
        ("lerc.tif", &|| tiled(tiff::LERC, 1)),
        ("grey.png", &|| ground.png16()),
        ("terraces.png", &eight_bits),
        ("terrain-rgb.png", &|| ground.terrain_rgb()),
        ("zip.exr", &|| ground.exr(&[("Y", 1.0)], false, exr::prelude::Encoding::SMALL_LOSSLESS)),
        ("levels.r16", &|| ground.bytes(|height| (height as u16).to_le_bytes())),
        ("voids.r32", &|| ground.bytes(|height| if height > 1400.0 { f32::NAN } else { height }.to_le_bytes())),
        ("N42E001.hgt", &|| ground.hgt()),
        ("N42E001.hgt.zip", &|| samples::zip(&[("N42E001.hgt", &ground.hgt())])),
        ("floats.flt", &|| ground.bytes(f32::to_le_bytes)),
        ("grid.asc", &|| ground.asc().into()),
        ("points.xyz", &|| ground.xyz().into()),
    ];
    for (name, contents) in files {
        let path = folder.path().join(name);
        let encoding = (name == "terrain-rgb.png").then_some(Encoding::TerrainRgb);
        let options = ImportOptions { encoding, ..ImportOptions::default() };
        group.bench_function(name, |bencher| {
            if !path.exists() {
                fs::write(&path, contents()).expect("a written sample");
            }
            bencher.iter(|| open(&[&path], &options).expect("a readable sample"));
        });
    }
}

criterion_group!(benches, load);
criterion_main!(benches);
