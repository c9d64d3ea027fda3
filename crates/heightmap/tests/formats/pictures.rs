//! Splat maps and aerial photos.

use escarp_heightmap::{Picture, open_picture_bytes};
use image::ImageEncoder;
use png::{BitDepth, ColorType};

use crate::samples::tiff::{Tiff, Value};
use crate::*;

type Colouring = fn(u8) -> [u8; 4];

fn picture(files: &Files) -> Picture {
    open_picture_bytes(files, &ImportOptions::default()).unwrap()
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
