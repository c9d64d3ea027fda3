//! Average colours in the distance look as the layers' textures would.

use escarp::Optimisation::{BakedSun, MaterialLod, VertexSkipping};
use escarp::{Look, Preset, Shading, Sun, View, World};
use glam::{DVec2, DVec3, UVec2};

use super::{Studio, gpu, shaded, tour};
use crate::cameras::without;
use crate::map::Map;
use crate::{MOUNTAINS, world};

const SIZE: UVec2 = UVec2::new(384, 216);

#[test]
fn every_preset_is_within_a_mean_flip_of_two_hundredths_of_all_splat() {
    let gpu = gpu();
    for preset in Preset::ALL {
        let world = World { preset: Some(preset), ..World::default() };
        let mut studio = Studio::new(&gpu, MOUNTAINS.terrain(&world), SIZE, world.look());
        let views = tour(&studio.terrain, SIZE);
        let low_sun = Look { sun: Sun { azimuth: 250.0, elevation: 6.0 }, ..world.look() };
        let splat = Look { shading: Shading::Splat, ..world.look() };
        for (name, look) in [("full", world.look()), ("low-sun", low_sun), ("splat", splat)] {
            studio.set_look(look);
            for stop in [1, 5] {
                let all_splat = studio.draw_with(&views[stop], without(&[MaterialLod], 2.0));
                let (all, picture) = (studio.drawn.splat_patches, studio.draw(&views[stop]));
                assert!(all == 0 || studio.drawn.splat_patches < all, "{preset:?}: nothing is far enough to test");
                picture.assert_looks_like(&all_splat, 0.02, &format!("lod-{}-{name}-{stop}", preset.name()));
            }
        }
    }
}

#[test]
fn no_line_shows_where_the_two_shaders_meet() {
    // Filtering shortens the normals of rough ground, and both shaders must take that alike.
    [0.0, 0.7].into_iter().for_each(assert_no_line);
}

fn assert_no_line(roughness: f64) {
    let (gpu, range) = (gpu(), 30.0);
    let plain = Map::from_fn(UVec2::splat(201), DVec2::ONE, |at| roughness * (at.x * 1.7).sin());
    let terrain = plain.terrain(&world("water-level = 'none'\nlayer = [{ texture = 'rock' }]"));
    let view = View::look_at(DVec3::new(100.0, 8.0, 150.0), DVec3::new(100.0, 0.0, 130.0), 1.0, SIZE).unwrap();
    let mut studio = Studio::new(&gpu, terrain, SIZE, shaded(Shading::Splat));
    let [mixed, average] = [range, 0.0].map(|range| {
        studio.set_look(Look { splat_range: Some(range as f32), ..shaded(Shading::Splat) });
        studio.draw_with(&view, without(&[VertexSkipping], 2.0))
    });
    let depths = studio.depths();
    let contrast_between = |near: f64, far: f64| {
        // As drawn, since at a ripple's outline a ray can pass what the rasteriser shows.
        let distances =
            super::pixel_centres(SIZE).zip(&depths).map(|(at, depth)| depth * super::ray(&view, at).length());
        let pixels = distances.zip(mixed.pixels.iter().zip(&average.pixels));
        let within = pixels.filter(|(distance, _)| (near..far).contains(&(distance / range)));
        within.map(|(_, (mixed, average))| mixed[1].abs_diff(average[1])).max().unwrap()
    };
    assert!(contrast_between(0.0, 0.5) > 15, "near ground has no detail");
    assert!(contrast_between(0.98, 3.0) <= 2, "{roughness}");
}

#[test]
fn baked_sunlight_matches_the_normals_and_gives_way_when_the_sun_moves() {
    let (gpu, world) = (gpu(), World::default());
    let look = |hour| Look { sun: Sun::at_hour(hour), splat_range: Some(0.0), ..shaded(Shading::Splat) };
    let mut studio = Studio::new(&gpu, MOUNTAINS.terrain(&world), SIZE, look(12.0));
    let view = tour(&studio.terrain, SIZE)[1];
    let mut both = |hour| {
        studio.set_look(look(hour));
        [&[][..], &[BakedSun]].map(|off| studio.draw_with(&view, without(off, 2.0)))
    };
    let ([baked, morning], [moved, evening]) = (both(8.0), both(17.0));
    assert!(baked.differences(&morning, 0) > 0, "nothing was baked");
    assert_eq!((baked.differences(&morning, 6), moved.differences(&evening, 0)), (0, 0));
    assert!(morning.differences(&evening, 6) > 5000);
}

/// Small patches are mostly served by one layer of the maps, and large ones by several.
#[test]
fn colours_do_not_change_with_the_size_of_the_patches() {
    let (gpu, size) = (gpu(), UVec2::new(160, 64));
    let plain = Map::from_fn(UVec2::splat(513), DVec2::splat(4.0), |_| 0.0);
    let layers = "layer = [{ colour = [0, 0, 0] }, { colour = [255, 255, 255], noise = { size = 40, cover = 0.5 } }]";
    let terrain = plain.terrain(&world(&format!("water-level = 'none'\n{layers}")));
    let view = View::look_at(DVec3::new(30.0, 150.0, 30.0), DVec3::new(250.0, 0.0, 250.0), 1.0, size).unwrap();
    let mut studio = Studio::new(&gpu, terrain, size, shaded(Shading::Splat));
    let [large, small] = [&[][..], &[VertexSkipping]].map(|off| studio.draw_with(&view, without(off, 2.0)));
    // Mesa gives each block of four pixels one mip. Snapping shifts the pattern, whose dark edges are steep in sRGB.
    let differing = large.differences(&small, 12);
    assert!(differing < if super::snaps_coarsely(&gpu) { 500 } else { 100 }, "{differing} pixels differ");
}
