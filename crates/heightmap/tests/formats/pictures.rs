//! Splat maps and aerial photos.

use escarp_heightmap::{Assumption, Canvas, Picture, PictureUse, open_picture_bytes, open_picture_on};
use image::ImageEncoder;
use png::{BitDepth, ColorType};

use crate::bands::on_disk;
use crate::samples::tiff::{Tiff, Value};
use crate::*;

type Colouring = fn(u8) -> [u8; 4];

fn picture(files: &Files) -> Picture {
    open_picture_bytes(files, &ImportOptions::default()).unwrap()
}

pub fn picture_on(files: &Files, wanted_for: PictureUse, map: Option<&Import>) -> Result<Picture, String> {
    let ground =
        map.map(|it| Canvas { georeference: it.georeference.as_ref().unwrap(), size: [it.map.width, it.map.height] });
    open_picture_on(&[on_disk(files).path()], &ImportOptions::default(), wanted_for, ground)
        .map_err(|it| it.to_string())
}

/// One row of pixels, each with its own value in every band.
fn row_of<const BANDS: usize>(tiff: Tiff, pixels: &[[f32; BANDS]]) -> Files {
    // Interleaved bands are stored as one band would be in a row that many times as long.
    let row = Surface { width: BANDS * pixels.len(), height: 1, heights: pixels.as_flattened().to_vec() };
    let each = |value: usize| Value::Shorts(vec![value as u16; BANDS]);
    let tiff = Tiff { bands: 1, ..tiff }.placed([4e5, 38e5], 1.0, &[[1024, 1], [3072, 32611]]);
    let (bits, kind) = (each(8 * tiff.sample_bytes), each(tiff.kind.into()));
    let tiff = tiff.with(256, Value::Shorts(vec![pixels.len() as u16])).with(277, Value::Shorts(vec![BANDS as u16]));
    file("a.tif", tiff.with(258, bits).with(339, kind).write(&row))
}

fn grey_tiff(kind: u16, sample_bytes: usize) -> Tiff {
    Tiff { kind, sample_bytes, ..Tiff::default() }
}

fn with_nodata(tiff: Tiff, value: &str) -> Tiff {
    tiff.with(42113, Value::Text(value.into()))
}

fn levels() -> Surface {
    Surface::hills(48, 32).map(|height| (height / 8.0).floor())
}

fn rgb_tiff() -> Tiff {
    Tiff { kind: 1, sample_bytes: 1, bands: 3, ..Tiff::default() }.with(262, Value::Shorts(vec![2]))
}

#[test]
fn every_kind_of_image_becomes_rgba() {
    let levels = levels();
    let (grey, rgb, rgba) = (|it| [it, it, it, 255], |it| [it, it + 1, it + 2, 255], |it| [it, it + 1, it + 2, it + 3]);
    let palette = (0..3).flat_map(|band| (0..256).map(move |entry| (entry + band).min(255) * 257)).collect();
    let indexed = Tiff { bands: 1, ..rgb_tiff() }.with(262, Value::Shorts(vec![3])).with(320, Value::Shorts(palette));
    let exr =
        levels.map(|it| it / 255.0).exr(&[("R", 1.0), ("G", 0.0), ("B", 1.0), ("A", 0.0)], false, Default::default());
    let cases: [(_, Colouring); 8] = [
        (levels.png(ColorType::Grayscale, BitDepth::Eight, |it| [it as u8]), grey),
        (levels.map(|it| it * 257.0).png16(), grey),
        (levels.png(ColorType::Rgba, BitDepth::Eight, |it| rgba(it as u8)), rgba),
        (rgb_tiff().write(&levels), rgb),
        (Tiff { planar: true, tile_width: Some(32), ..rgb_tiff() }.write(&levels), rgb),
        (Tiff { bands: 4, ..rgb_tiff() }.write(&levels), rgba),
        (indexed.write(&levels), rgb),
        (exr, |it| [it, 0, it, 0]),
    ];
    for (case, (bytes, colour)) in cases.into_iter().enumerate() {
        assert!(
            picture(&file("a.png", bytes)).pixels.as_flattened() == levels.bytes(|it| colour(it as u8)),
            "case {case}"
        );
    }
}

#[test]
fn jpeg_reads_alone_and_inside_a_tiff_and_webp_exactly() {
    let rgb = levels().bytes(|it| [it as u8, 100, 255 - it as u8]);
    let (mut jpeg, mut webp, kind) = (Vec::new(), Vec::new(), image::ExtendedColorType::Rgb8);
    image::codecs::jpeg::JpegEncoder::new_with_quality(&mut jpeg, 100).write_image(&rgb, 48, 32, kind).unwrap();
    image::codecs::webp::WebPEncoder::new_lossless(&mut webp).write_image(&rgb, 48, 32, kind).unwrap();
    // The one strip begins right after the header, and has room for the JPEG.
    let mut tiff =
        Tiff { compression: 7, chunk_rows: 32, ..rgb_tiff() }.with(262, Value::Shorts(vec![6])).write(&levels());
    tiff[8..][..jpeg.len()].copy_from_slice(&jpeg);
    for (files, tolerance) in [(file("a.jpg", jpeg), 4), (file("a.tif", tiff), 4), (file("a.webp", webp), 0)] {
        let read = picture(&files).pixels.into_iter().flat_map(|[r, g, b, _]| [r, g, b]);
        assert!(read.zip(&rgb).map(|(read, &wanted)| read.abs_diff(wanted)).max().unwrap() <= tolerance);
    }
}

#[test]
fn splat_maps_tile_like_heightmaps() {
    let (whole, weights) = (levels(), |it: f32| [it as u8, 0, 255 - it as u8, 0]);
    let tile = |x: usize, y: usize| {
        let tile = Surface::from_fn(24, 16, |column, row| whole.at(24 * x + column, 16 * y + row));
        file(&format!("splat_x{x}_y{y}.png"), tile.png(ColorType::Rgba, BitDepth::Eight, weights))
    };
    let joined = picture(&[tile(1, 1), tile(0, 0), tile(1, 0), tile(0, 1)].concat());
    assert_eq!((joined.width, joined.height, joined.pixels.as_flattened()), (48, 32, &whole.bytes(weights)[..]));
}

#[test]
fn a_photo_is_placed_on_a_map_by_its_own_coordinates() {
    let in_zone = |tiff: Tiff, corner, cell, epsg| {
        file("a.tif", tiff.placed(corner, cell, &[[1024, 1], [3072, epsg]]).write(&levels()))
    };
    let map = import(&in_zone(Tiff::default(), [4e5, 38e5], 30.0, 32611), &untouched()).georeference.unwrap();
    let photo = |epsg| in_zone(rgb_tiff(), [400_115.0, 3_799_785.0], 2.0, epsg);
    let bare = file("a.png", levels().png16());
    let with_world_file = [bare.clone(), file("a.pgw", "2\r\n0\r\n0\r\n-2,0\r\n400116\r\n3799784\r\n")].concat();
    // The second is the same zone on NAD83.
    for files in [photo(32611), photo(26911), with_world_file] {
        assert_eq!(picture(&files).corners_in(&map).unwrap(), Some([[100.0, 200.0], [196.0, 264.0]]));
    }
    assert_eq!(picture(&bare).corners_in(&map).unwrap(), None);
    assert!(picture(&photo(32612)).corners_in(&map).unwrap_err().to_string().contains("EPSG:32612"));
}

#[test]
fn a_photo_is_transparent_where_every_band_is_void() {
    let photo = |files| picture_on(&files, PictureUse::Colours, None).unwrap().pixels;
    let pixels = [[0.0; 3], [200.0, 0.0, 0.0], [255.0; 3]];
    assert_eq!(photo(row_of(with_nodata(rgb_tiff(), "0"), &pixels)), [[0; 4], [200, 0, 0, 255], [255; 4]]);
    assert_eq!(photo(row_of(with_nodata(rgb_tiff(), "255"), &pixels)), [[0, 0, 0, 255], [200, 0, 0, 255], [0; 4]]);
    let floats = Tiff { kind: 3, sample_bytes: 4, ..rgb_tiff() };
    let pixels = [[f32::NAN; 3], [-9999.0; 3], [1.0, 0.2, 0.0]];
    assert_eq!(photo(row_of(with_nodata(floats, "-9999"), &pixels)), [[0; 4], [0; 4], [255, 51, 0, 255]]);
}

#[test]
fn a_deep_photo_is_stretched_unless_it_fills_its_range() {
    let colours = [[250, 50, 50], [50, 200, 50], [50, 50, 150]];
    let stored = |kind, sample_bytes, times: f32, plus: f32| {
        let mut pixels = colours.map(|pixel| pixel.map(|it: u8| f32::from(it) * times + plus)).repeat(40);
        // A glint and a margin, neither of which may set the levels.
        pixels.extend([[255.0 * times + plus; 3]].into_iter().chain([[0.0; 3]; 60]));
        picture_on(&row_of(Tiff { kind, sample_bytes, ..rgb_tiff() }, &pixels), PictureUse::Colours, None).unwrap()
    };
    // 12 bits, Landsat's offset, signed, and reflectance.
    for photo in [stored(1, 2, 12.0, 0.0), stored(1, 2, 30.0, 7000.0), stored(2, 2, 9.0, 0.0), stored(3, 4, 0.001, 0.0)]
    {
        assert_eq!(photo.pixels[..3], [[255, 51, 51, 255], [51, 204, 51, 255], [51, 51, 153, 255]]);
        assert!(matches!(photo.assumptions[..], [Assumption::Levels(_)]));
    }
    for photo in
        [stored(1, 2, 257.0, 0.0), stored(1, 2, 1.0, 0.0), stored(3, 4, 1.0, 0.0), stored(3, 4, 1.0 / 255.0, 0.0)]
    {
        assert_eq!(photo.pixels[..3], colours.map(|[red, green, blue]| [red, green, blue, 255]));
    }
}

#[test]
fn bands_are_those_that_the_metadata_names_or_else_the_first_three() {
    let item = |(band, name)| format!(r#"<Item name="COLORINTERP" sample="{band}" role="colorinterp">{name}</Item>"#);
    let named = |names: [&'static str; 4]| {
        let items: String = names.into_iter().enumerate().map(item).collect();
        grey_tiff(1, 1).with(42112, Value::Text(format!("<GDALMetadata>{items}</GDALMetadata>")))
    };
    for (tiff, colour, assumptions) in [
        (named(["Red", "Green", "Blue", "Undefined"]), [10, 20, 30, 255], vec![]),
        (named(["Blue", "Green", "Red", "Alpha"]), [30, 20, 10, 40], vec![]),
        (named(["NIR", "Red", "Green", "Blue"]), [20, 30, 40, 255], vec![]),
        (grey_tiff(1, 1), [10, 20, 30, 255], vec![Assumption::BandOrder]),
    ] {
        let photo = picture_on(&row_of(tiff, &[[10.0, 20.0, 30.0, 40.0]]), PictureUse::Colours, None).unwrap();
        assert_eq!((photo.pixels, photo.assumptions), (vec![colour], assumptions));
    }
}

#[test]
fn a_mask_is_full_at_one_in_any_type() {
    let mask = |tiff, values: [f32; 3], wanted_for| {
        let pixels = picture_on(&row_of(tiff, &values.map(|it| [it])), wanted_for, None).unwrap().pixels;
        assert!(pixels.iter().all(|pixel| pixel[3] == 255), "alpha would be one more channel, or a hole");
        pixels.iter().map(|pixel| pixel[0]).collect::<Vec<_>>()
    };
    for (kind, bytes) in [(1, 1), (1, 2), (2, 2), (2, 4), (3, 4)] {
        assert_eq!(mask(grey_tiff(kind, bytes), [0.0, 1.0, 0.0], PictureUse::Weights), [0, 255, 0]);
        assert_eq!(mask(grey_tiff(kind, bytes), [0.0, 1.0, 200.0], PictureUse::Weights), [0, 1, 200]);
        let holed = || with_nodata(grey_tiff(kind, bytes), "255");
        assert_eq!(mask(holed(), [0.0, 1.0, 255.0], PictureUse::Weights), [0, 255, 0]);
        assert_eq!(mask(holed(), [0.0, 1.0, 255.0], PictureUse::Holes), [0, 255, 255]);
    }
}

#[test]
fn one_scale_covers_all_the_tiles_of_a_mask() {
    let tile = |name, value| {
        file(name, Surface::from_fn(4, 4, |_, _| value).png(ColorType::Grayscale, BitDepth::Eight, |it| [it as u8]))
    };
    let mask = picture_on(&[tile("a_x0_y0.png", 1.0), tile("a_x1_y0.png", 90.0)].concat(), PictureUse::Weights, None);
    assert_eq!(mask.unwrap().pixels[3..5], [[1, 1, 1, 255], [90, 90, 90, 255]]);
}
