//! Layers, users' textures and pictures over the map land where they should.

use std::fs;
use std::path::Path;

use escarp::{Gpu, Look, Shading, Sun, Terrain, wgpu};
use glam::{DVec2, DVec3, UVec2, Vec3};
use tempfile::tempdir;

use super::{Picture, Studio, from_above, gpu, shaded};
use crate::cameras::without;
use crate::map::{Map, lattice};
use crate::{world, world_in};

/// From above, a pixel to a metre shows the whole of [`plain`].
const SIZE: UVec2 = UVec2::splat(128);
const RED: [u8; 4] = [165, 33, 33, 255];
const GREEN: [u8; 4] = [33, 165, 33, 255];
const BLUE: [u8; 4] = [33, 33, 165, 255];
const YELLOW: [u8; 4] = [165, 165, 33, 255];
const COLOURS: [[u8; 4]; 4] = [RED, GREEN, BLUE, YELLOW];
/// The middles of the north-west, north-east, south-west and south-east quarters.
const QUARTERS: [(u32, u32); 4] = [(32, 32), (96, 32), (32, 96), (96, 96)];

fn plain() -> Map {
    Map::from_fn(UVec2::splat(65), DVec2::splat(2.0), |_| 10.0)
}

fn write_png(path: &Path, side: u32, pixel: impl Fn(u32, u32) -> [u8; 4]) {
    image::RgbaImage::from_fn(side, side, |x, y| pixel(x, y).into()).save(path).unwrap();
}

fn noon() -> Look {
    Look { sun: Sun { azimuth: 0.0, elevation: 90.0 }, splat_range: Some(1e4), ..shaded(Shading::Splat) }
}

fn overhead(gpu: &Gpu, terrain: Terrain, look: Look) -> Picture {
    Studio::new(gpu, terrain, SIZE, look).draw(&from_above(DVec3::new(64.0, 10.0, 64.0), 1.0, SIZE))
}

/// Which of `palette` a pixel is nearest to in hue, however it is lit.
fn hue(picture: &Picture, (x, y): (u32, u32), palette: &[[u8; 4]]) -> usize {
    let swatches = Picture { size: UVec2::new(palette.len() as u32, 1), pixels: palette.to_vec() };
    let angle = |index: &usize| swatches.light_at(*index as u32, 0).angle_between(picture.light_at(x, y));
    (0..palette.len()).min_by(|a, b| angle(a).total_cmp(&angle(b))).unwrap()
}

/// A layer of each of [`COLOURS`], with the rule that goes with it.
fn coloured_layers(rules: [&str; 4]) -> String {
    let layer = |(colour, rule): (&[u8; 4], _)| format!("[[layer]]\ncolour = {:?}\n{rule}\n", &colour[..3]);
    COLOURS.iter().zip(rules).map(layer).collect()
}

#[track_caller]
fn assert_quarters(terrain: Terrain, expected: [usize; 4]) {
    let picture = overhead(&gpu(), terrain, noon());
    assert_eq!(QUARTERS.map(|pixel| hue(&picture, pixel, &COLOURS)), expected);
}

/// How like itself a picture is, so many pixels along its rows: 1 if it repeats exactly.
fn likeness(picture: &Picture, lag: usize) -> f64 {
    let rows = picture.pixels.chunks(picture.size.x as usize);
    // Slopes leave out the broad stains.
    let slopes = rows.map(|row| Vec::from_iter(row.windows(2).map(|it| f64::from(it[1][1]) - f64::from(it[0][1]))));
    let product =
        |row: &[f64], lag| row.iter().zip(&row[lag..]).map(|(a, b)| a * b).sum::<f64>() / (row.len() - lag) as f64;
    slopes.clone().map(|row| product(&row, lag)).sum::<f64>() / slopes.map(|row| product(&row, 0)).sum::<f64>()
}

#[test]
fn full_shading_shows_no_grid_of_repeats() {
    let (gpu, size) = (gpu(), UVec2::new(192, 96));
    let map = Map { size: UVec2::splat(33), cell: DVec2::splat(4.0), heights: vec![0.0; 33 * 33] };
    let terrain = map.terrain(&world("layer = [{ texture = 'dirt', repeat = 4 }]"));
    let view = from_above(DVec3::new(64.0, 0.0, 64.0), 4.0 / 32.0, size);
    let [splat, full] = [Shading::Splat, Shading::Full].map(|shading| {
        let look = Look { clouds: 0.0, ..shaded(shading) };
        likeness(&Studio::new(&gpu, terrain.clone(), size, look).draw(&view), 32)
    });
    assert!(splat > 0.6 && full < 0.3, "{splat} and {full}");
}

#[test]
fn each_of_32_layers_shows_its_own_texture_at_its_own_height() {
    let levels = [43, 105, 140, 168];
    let cube = (0..64).map(|index| [levels[index & 3], levels[index >> 2 & 3], levels[index >> 4], 255]);
    let palette: Vec<_> = cube.filter(|colour| colour.contains(&168)).take(32).collect();
    let (folder, mut text) = (tempdir().unwrap(), String::new());
    for (index, &colour) in palette.iter().enumerate() {
        write_png(&folder.path().join(format!("{index}.png")), 4 << (index % 3), |_, _| colour);
        text += &format!("[[layer]]\ntexture.albedo = '{index}.png'\nheight.above = {}\n", 10.0 + index as f32 * 0.04);
    }
    let ramp = Map::from_fn(UVec2::splat(129), DVec2::ONE, |at| 10.0 + at.x * 0.01);
    let picture = overhead(&gpu(), ramp.terrain(&world_in(folder.path(), &text)), noon());
    for layer in 0..32 {
        assert_eq!(hue(&picture, (layer * 4 + 2 - layer / 16, 64), &palette), layer as usize);
    }
}

#[test]
fn rules_place_layers_by_slope_and_height() {
    // The east is steep, and the south is high.
    let shape =
        |at: DVec2| if at.x > 64.0 { (at.x - 96.0) * 0.5 } else { -16.0 } + at.y.clamp(60.0, 68.0) * 5.0 - 330.0;
    let layers = coloured_layers(["", "slope.above = 15", "height.above = -12", "height.above = 0\nslope.above = 15"]);
    assert_quarters(Map::from_fn(UVec2::splat(65), DVec2::splat(2.0), shape).terrain(&world(&layers)), [0, 1, 2, 3]);
}

#[test]
fn a_splat_map_of_any_resolution_places_a_layer_for_each_channel() {
    let folder = tempdir().unwrap();
    let layers = coloured_layers(["channel = 3", "channel = 2", "channel = 1", "channel = 0"]);
    for side in [4, 65, 500] {
        let quarter = |x, y| (x * 2 / side + y * 2 / side * 2) as usize;
        write_png(&folder.path().join("splat.png"), side, |x, y| {
            std::array::from_fn(|c| u8::from(c == quarter(x, y)) * 255)
        });
        let world = world_in(folder.path(), &format!("splat-maps = ['splat.png']\n{layers}"));
        assert_quarters(plain().terrain(&world), [3, 2, 1, 0]);
    }
}

#[test]
fn grey_masks_lie_over_the_layers_that_rules_place() {
    let folder = tempdir().unwrap();
    let mask = |is_on: bool| if is_on { [255; 4] } else { [0, 0, 0, 255] };
    write_png(&folder.path().join("north-east.png"), 16, |x, y| mask(x >= 8 && y < 8));
    write_png(&folder.path().join("south-west.png"), 200, |x, y| mask(x < 100 && y >= 100));
    let layers = coloured_layers(["", "channel = 1", "channel = 0", "height.above = 1000"]);
    let world = world_in(folder.path(), &format!("splat-maps = ['north-east.png', 'south-west.png']\n{layers}"));
    assert_quarters(plain().terrain(&world), [0, 2, 1, 0]);
}

#[test]
fn a_colour_map_covers_the_map_as_far_as_it_is_opaque() {
    let (folder, quarters) = (tempdir().unwrap(), [YELLOW, [0; 4], GREEN, BLUE]);
    write_png(&folder.path().join("photo.png"), 50, |x, y| quarters[(x / 25 + y / 25 * 2) as usize]);
    let text = format!("colour-map = 'photo.png'\nlayer = [{{ texture = 'sand', colour = {:?} }}]", &RED[..3]);
    assert_quarters(plain().terrain(&world_in(folder.path(), &text)), [3, 0, 1, 2]);
}

#[test]
fn a_colour_map_with_coordinates_lies_where_they_say() {
    let folder = tempdir().unwrap();
    let header = "ncols 65\nnrows 65\nxllcenter 500000\nyllcenter 4000000\ncellsize 2\n";
    fs::write(folder.path().join("map.asc"), header.to_owned() + &"10 ".repeat(65 * 65)).unwrap();
    // From 80 to 120 m east of the map's north-west corner, and from 8 to 48 m south.
    write_png(&folder.path().join("photo.png"), 80, |_, y| if y < 40 { GREEN } else { BLUE });
    fs::write(folder.path().join("photo.pgw"), "0.5\n0\n0\n-0.5\n500080.25\n4000119.75\n").unwrap();
    let text = format!("heightmap = 'map.asc'\ncolour-map = 'photo.png'\nlayer = [{{ colour = {:?} }}]", &RED[..3]);
    let picture = overhead(&gpu(), Terrain::load(&world_in(folder.path(), &text)).unwrap(), noon());
    let pixels = [(81, 9), (118, 26), (81, 29), (118, 46), (78, 9), (81, 6), (121, 46), (118, 49)];
    assert_eq!(pixels.map(|pixel| hue(&picture, pixel, &COLOURS)), [1, 1, 2, 2, 0, 0, 0, 0]);
}

/// A 16² DDS file in BC1, with all its mips. Each column of blocks has one of [`COLOURS`].
fn striped_dds() -> Vec<u8> {
    let mut words = vec![0; 32];
    words[..8].copy_from_slice(&[u32::from_le_bytes(*b"DDS "), 124, 0x2_1007, 16, 16, 0, 0, 5]);
    (words[19], words[20], words[21], words[27]) = (32, 4, u32::from_le_bytes(*b"DXT1"), 0x40_1008);
    let packed = COLOURS.map(|colour| colour.map(u32::from)).map(|[r, g, b, _]| r >> 3 << 11 | g >> 2 << 5 | b >> 3);
    words.extend(packed.iter().cycle().take(16 + 4 + 3).flat_map(|&colour| [colour, 0]));
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}

#[test]
fn a_users_texture_is_the_right_way_round_and_repeats_at_its_size() {
    let (gpu, folder) = (gpu(), tempdir().unwrap());
    write_png(&folder.path().join("east.png"), 64, |x, _| COLOURS[x as usize / 16]);
    write_png(&folder.path().join("south.png"), 64, |_, y| COLOURS[y as usize / 16]);
    fs::write(folder.path().join("east.dds"), striped_dds()).unwrap();
    let features = gpu.adapter.features() & wgpu::Features::TEXTURE_COMPRESSION_BC;
    let with_bc = Gpu::with(Gpu::headless().unwrap().adapter, features, escarp::required_limits()).unwrap();

    let cases = [(&*gpu, "east.png"), (&*gpu, "south.png"), (&*gpu, "east.dds"), (&with_bc, "east.dds")];
    let [.., decoded, compressed] = cases.map(|(gpu, file)| {
        let world = world_in(folder.path(), &format!("layer = [{{ texture.albedo = '{file}', repeat = 1 }}]"));
        let mut studio = Studio::new(gpu, plain().terrain(&world), SIZE, noon());
        let picture = studio.draw(&from_above(DVec3::new(64.0, 10.0, 64.0), 1.0 / 64.0, SIZE));
        let hue_at = |step| hue(&picture, if file.starts_with("east") { (step, 64) } else { (64, step) }, &COLOURS);
        // Each stripe is 16 pixels wide. Where two offsets of the texture blend, a few pixels may be neither.
        let in_order = (0..112).filter(|&step| hue_at(step + 16) == (hue_at(step) + 1) % 4).count();
        assert!(in_order > 90, "{file}: {:?}", (0..128).map(hue_at).collect::<Vec<_>>());
        studio.drawn.layer_bytes
    });
    assert_eq!(compressed < decoded, !features.is_empty(), "{compressed} and {decoded} bytes");
}

#[test]
fn a_normal_map_tilts_the_way_that_its_convention_says() {
    let (gpu, folder) = (gpu(), tempdir().unwrap());
    write_png(&folder.path().join("grey.png"), 4, |_, _| [128, 128, 128, 255]);
    // Toward the image's right, and toward its top or its bottom.
    write_png(&folder.path().join("tilt.png"), 4, |_, _| [190, 190, 220, 255]);
    for (convention, facing) in [("opengl", 45.0), ("directx", 135.0)] {
        let texture = format!("albedo = 'grey.png', normal = 'tilt.png', normal-convention = '{convention}'");
        let terrain = plain().terrain(&world_in(folder.path(), &format!("[[layer]]\ntexture = {{ {texture} }}")));
        let brightness = |azimuth| {
            overhead(&gpu, terrain.clone(), Look { sun: Sun { azimuth, elevation: 30.0 }, ..noon() }).at(64, 64)[1]
        };
        let brightest = [45.0, 135.0, 225.0, 315.0].into_iter().max_by_key(|&azimuth| brightness(azimuth));
        assert_eq!(brightest, Some(facing), "{convention}");
    }
}

#[test]
fn detail_stays_on_the_ground_far_from_the_origin() {
    let (gpu, pixel, shift) = (gpu(), 0.01, 7);
    let strip = Map::from_fn(UVec2::new(20_001, 3), DVec2::splat(100.0), |_| 3000.0);
    let terrain = strip.terrain(&world("water-level = 'none'\nlayer = [{ texture = 'dirt' }]"));
    let mut studio = Studio::new(&gpu, terrain, SIZE, shaded(Shading::Splat));
    // Here an f32 is good to only 12 pixels. The second step crosses a multiple of every power of two.
    for x in [1_999_000.3, f64::from(1 << 20) - 0.03] {
        let [before, after] = [0, shift].map(|pixels| {
            let view = from_above(DVec3::new(x + f64::from(pixels) * pixel, 3000.0, 90.0), pixel, SIZE);
            studio.draw_with(&view, without(&[], 2.0))
        });
        let change = |shift| {
            let overlap = lattice(SIZE - UVec2::X * 8).map(|at| at.as_uvec2());
            overlap.map(|at| (before.light_at(at.x + shift, at.y) - after.light_at(at.x, at.y)).abs()).sum::<Vec3>().y
        };
        assert!(change(shift) * 5.0 < change(shift + 1), "at {x}: {} and {}", change(shift), change(shift + 1));
    }
}
