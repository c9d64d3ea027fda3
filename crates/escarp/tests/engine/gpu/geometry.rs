//! What is drawn, against rays cast at the stored heights.

use escarp::{Shading, View};
use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};

use super::{Studio, from_above, gpu, nudges, pixel_centres, ray, shaded, tour};
use crate::cameras::{cameras, pixels_to_height, without};
use crate::map::Map;
use crate::{MOUNTAINS, bare};

const SIZE: UVec2 = UVec2::new(120, 80);

/// Tries the cameras that are over the map and clear of the ground, on ten maps.
fn for_each_view(pixel_error: f32, check: impl Fn(&Map, &View, DVec2, f64) -> Result<(), String>) {
    let gpu = gpu();
    for (seed, map) in (0..10).map(|seed| (seed, Map::random(seed, 300))) {
        let mut studio = Studio::new(&gpu, map.terrain(&bare()), SIZE, shaded(Shading::Plain)).with_grain_for(seed);
        for (index, view) in cameras(&map, seed, SIZE).take(4).enumerate() {
            studio.draw_with(&view, without(&[], pixel_error));
            for (pixel, depth) in pixel_centres(SIZE).zip(studio.depths()) {
                check(&map, &view, pixel, depth)
                    .unwrap_or_else(|fault| panic!("map {seed}, camera {index}, pixel {pixel} at {depth} m: {fault}"));
            }
        }
    }
}

#[test]
fn full_detail_is_the_surface_that_a_ray_hits() {
    let nudges = nudges(&gpu());
    let is_coarse = super::snaps_coarsely(&gpu());
    for_each_view(0.0, |map, view, pixel, depth| {
        let (mut nearest, mut farthest) = (f64::INFINITY, 0.0_f64);
        let brackets = nudges.iter().any(|nudge| {
            let hit = map.cast(view.eye, ray(view, pixel + nudge));
            (nearest, farthest) = (nearest.min(hit), farthest.max(hit));
            let slack = super::overshoot(is_coarse, nearest, farthest);
            (nearest * 0.999 - slack..=farthest * 1.001 + slack).contains(&depth)
        });
        if brackets { Ok(()) } else { Err(format!("rays hit from {nearest} to {farthest} m")) }
    });
}

/// No point of a ray before what it shows is far underground, as it would be had it gone through a crack; and the
/// point that it shows is near the surface.
#[test]
fn coarser_detail_keeps_the_pixel_error_and_has_no_cracks() {
    let nudges = nudges(&gpu());
    for pixel_error in [2.0, 10.0] {
        for_each_view(pixel_error, |map, view, pixel, depth| {
            let stray = |nudge: &DVec2| {
                let direction = ray(view, pixel + nudge);
                let passed = map.crossings(view.eye, direction).into_iter().step_by(3).take_while(|&at| at < depth);
                let passed = passed.map(|along| view.eye + direction * along);
                let buried = passed.filter(|point| point.y < map.height(point.xz()));
                let points = buried.chain(depth.is_finite().then(|| view.eye + direction * depth));
                points.filter_map(|point| pixels_to_height(view, point, map.height(point.xz()))).fold(0.0, f64::max)
            };
            let is_kept = nudges.iter().map(stray).any(|pixels| pixels <= f64::from(pixel_error));
            if is_kept { Ok(()) } else { Err(format!("{} px from the surface", stray(&DVec2::ZERO))) }
        });
    }
}

#[test]
fn holes_and_the_land_past_the_edge_are_not_drawn() {
    let (gpu, map) = (gpu(), Map::from_fn(UVec2::new(51, 30), DVec2::new(2.0, 2.4), |_| 0.0).with_holes(3));
    let view = from_above(DVec3::new(50.1, 0.0, 35.1), 1.0, SIZE);
    let mut studio = Studio::new(&gpu, map.terrain(&bare()), SIZE, shaded(Shading::Plain));
    studio.draw(&view);
    let is_ground = |pixel| {
        let at = (view.eye + ray(&view, pixel) * view.eye.y).xz();
        map.contains(at) && map.height(at).is_finite()
    };
    for (pixel, depth) in pixel_centres(SIZE).zip(studio.depths()) {
        // The corners of holes are rounded by filtering.
        let nearby = [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y].map(|step| pixel + step);
        assert!(nearby.map(is_ground).contains(&depth.is_finite()), "pixel {pixel} at {depth} m");
    }
}

#[test]
fn normals_do_not_change_with_the_pixel_error() {
    // Ripples too low to earn vertices, and steep enough to catch the light.
    let map = Map::from_fn(UVec2::splat(257), DVec2::ONE, |at| 0.4 * at.x.sin() + 0.3 * (at.y * 0.7).sin());
    let (gpu, view) = (gpu(), super::with_fov(from_above(DVec3::new(128.0, 0.0, 128.0), 30.0, SIZE), 0.02));
    let mut studio = Studio::new(&gpu, map.terrain(&bare()), SIZE, shaded(Shading::Plain));
    let (fine, fine_triangles) = (studio.draw_with(&view, without(&[], 0.0)), studio.patches.triangles());
    let coarse = studio.draw_with(&view, without(&[], 8.0));
    assert!(studio.patches.triangles() * 10 < fine_triangles);
    assert!(fine.pixels.iter().filter(|pixel| pixel[0].abs_diff(fine.pixels[0][0]) > 10).count() > 1000);
    assert_eq!(fine.differences(&coarse, 2), 0);
}

#[test]
fn a_renderer_that_has_flown_about_draws_as_a_fresh_one_does() {
    // Long enough for every window of the surface maps to wrap, and for tiles to be evicted.
    let size = UVec2::new(6000, 300);
    let map = Map::from_fn(size, MOUNTAINS.cell, |at| MOUNTAINS.height(((at + 4e3) % 8e3 - 4e3).abs()));
    let (gpu, terrain) = (gpu(), map.terrain(&crate::world("")));
    let stops = tour(&terrain, SIZE).into_iter().chain(cameras(&map, 1, SIZE).take(24));
    let views: Vec<_> = stops.map(|view| super::with_fov(view, 1.0)).collect();
    let mut warm = Studio::new(&gpu, terrain.clone(), SIZE, shaded(Shading::Splat));
    views.iter().for_each(|view| drop(warm.draw(view)));
    for (index, shading) in [(9, Shading::Splat), (2, Shading::Plain), (17, Shading::Full)] {
        warm.set_look(shaded(shading));
        let fresh = Studio::new(&gpu, terrain.clone(), SIZE, shaded(shading)).draw(&views[index]);
        assert_eq!(warm.draw(&views[index]).differences(&fresh, 0), 0, "{shading:?}");
        warm.draw(&views[index]);
        assert_eq!(warm.drawn.pages_painted, 0, "a camera that is still needs nothing new");
    }
}

/// Long enough for the ring of patches to come round several times.
#[test]
fn a_live_flight_uploads_only_what_changes_and_draws_the_depths_of_a_settled_frame() {
    let (gpu, terrain, mut rng) = (gpu(), MOUNTAINS.terrain(&bare()), fastrand::Rng::with_seed(1));
    let [mut live, mut patient] =
        [(); 2].map(|()| Studio::new(&gpu, terrain.clone(), SIZE, shaded(Shading::Plain)).with_grain_for(1));
    let (settings, mut heading, mut uploaded, mut drawn) = (without(&[], 0.03), DVec3::X, 0, 0);
    live.terrain.settings = settings;
    for frame in 0..300 {
        if frame % 25 == 0 {
            heading = DVec2::from_angle(rng.f64() * 6.3).extend(-0.4).xzy();
        }
        let eye = MOUNTAINS.ground(DVec2::new(600.0, 900.0) + DVec2::new(9.0, 7.0) * f64::from(frame)).with_y(1500.0);
        let view = View::look_at(eye, eye + heading, 1.0, SIZE).unwrap().with_near(20.0);
        live.draw_live(&view);
        (uploaded, drawn) = (uploaded + live.drawn.patches_uploaded as usize, drawn + live.patches.patch_count());
        if frame % 7 == 0 {
            patient.draw_with(&view, settings);
            let differs = |(a, b): &(f64, f64)| a != b && (a / b - 1.0).abs() > 1e-3;
            assert_eq!(live.depths().into_iter().zip(patient.depths()).filter(differs).count(), 0, "frame {frame}");
        }
    }
    assert!(uploaded > 150_000 && uploaded * 3 < drawn, "{uploaded} of {drawn} patches were uploaded");
}
