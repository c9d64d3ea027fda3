//! PNG, EXR and heights packed into colours.

use escarp_heightmap::Encoding;
use exr::prelude::{Blocks, Compression, LineOrder, Vec2};
use png::{BitDepth, ColorType};

use crate::*;

#[test]
fn grey_keeps_all_its_bits_however_it_is_stored() {
    let levels = Surface::from_fn(257, 600, |x, y| ((257 * y + x) % 65_536) as f32);
    let bytes = levels.map(|level| level % 256.0);
    let wide = |level: f32| (level as u16).to_be_bytes();
    for (png, expected) in [
        (levels.png16(), &levels),
        (
            levels.png(ColorType::Rgb, BitDepth::Sixteen, |it| std::array::from_fn::<_, 6, _>(|at| wide(it)[at % 2])),
            &levels,
        ),
        (levels.png(ColorType::GrayscaleAlpha, BitDepth::Sixteen, |it| [wide(it)[0], wide(it)[1], 0, 0]), &levels),
        (bytes.png(ColorType::Grayscale, BitDepth::Eight, |it| [it as u8]), &bytes),
        (bytes.png(ColorType::Rgba, BitDepth::Eight, |it| [it as u8; 4]), &bytes),
        (bytes.png(ColorType::Rgb, BitDepth::Eight, |it| [it as u8, 0, 0]), &bytes),
    ] {
        assert_heights(&import(&file("misnamed.jpg", png), &as_stored()), expected, 0.0);
    }
}

#[test]
fn packed_colours_need_their_encoding() {
    let hills = Surface::hills(30, 20).map(|height| if height > 1500.0 { f32::NAN } else { height - 1100.5 });
    let encoded = |encoding| ImportOptions { encoding: Some(encoding), ..untouched() };
    let mapbox = file("tile.png", hills.terrain_rgb());
    assert_heights(&import(&mapbox, &encoded(Encoding::TerrainRgb)), &hills, 1e-3);
    assert_refused(&mapbox, &untouched(), &["tile.png", "--encoding"]);

    // 137 × 256 + 219 + 68 / 256 − 32768
    let peak = Surface::from_fn(2, 2, |_, _| 2523.266);
    let mapzen = file("tile.png", peak.png(ColorType::Rgb, BitDepth::Eight, |_| [137, 219, 68]));
    assert_heights(&import(&mapzen, &encoded(Encoding::Terrarium)), &peak, 1e-3);
}

#[test]
fn exr_gives_its_height_channel_in_any_layout() {
    let hills = Surface::hills(70, 45);
    let layouts = [Blocks::ScanLines, Blocks::Tiles(Vec2(32, 16))];
    let compressions = [Compression::Uncompressed, Compression::RLE, Compression::ZIP16, Compression::PIZ];
    let channel_sets: [&[_]; 4] = [
        &[("Y", 1.0)],
        &[("anything", 1.0)],
        &[("R", 1.0), ("G", 0.0), ("B", 0.0), ("A", 0.5)],
        &[("A", 0.0), ("base.height", 1.0)],
    ];
    for (blocks, compression) in layouts.into_iter().flat_map(|blocks| compressions.map(|it| (blocks, it))) {
        for (channels, half) in channel_sets.into_iter().flat_map(|channels| [(channels, false), (channels, true)]) {
            let encoding = exr::prelude::Encoding { compression, blocks, line_order: LineOrder::Increasing };
            assert_heights(&import(&file("map.exr", hills.exr(channels, half, encoding)), &untouched()), &hills, 0.0);
        }
    }
}

#[test]
fn the_wrong_encoding_is_pointed_out() {
    use escarp_heightmap::Encoding::{TerrainRgb, Terrarium};
    let hills = Surface::hills(9, 9);
    let pack = |height: f32| [((height + 32_768.0) / 256.0) as u8, (height % 256.0) as u8, 0];
    let terrarium = hills.png(png::ColorType::Rgb, png::BitDepth::Eight, pack);
    for (png, right) in [(hills.terrain_rgb(), TerrainRgb), (terrarium, Terrarium)] {
        for given in [TerrainRgb, Terrarium] {
            let read = import(&file("a.png", png.clone()), &ImportOptions { encoding: Some(given), ..untouched() });
            assert_eq!(read.assumptions.iter().any(|it| it.to_string().contains("--encoding")), given != right);
        }
    }
}
