//! Lakes and rivers are drawn where queries say that they are.

use escarp::{Look, Sun, Terrain, View};
use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};

use super::passes::assert_matches_reference;
use super::{Studio, from_above, gpu, pixel_centres, ray};
use crate::map::Map;
use crate::water::{valley, watered};
use crate::world;

const SIZE: UVec2 = UVec2::new(192, 108);

fn noon() -> Look {
    Look {
        sun: Sun { azimuth: 180.0, elevation: 40.0 },
        haze: 0.0,
        clouds: 0.0,
        edge_mist: false,
        exposure: Some(0.0),
        ..Look::default()
    }
}

/// Pure red, so that all its blue is water's.
fn red_valley(cell: f64) -> Terrain {
    let world = watered(cell, &world("layer = [{ colour = [200, 0, 0] }]"));
    valley(cell).terrain(&world)
}

#[test]
fn water_is_drawn_where_rays_meet_it() {
    let gpu = gpu();
    for cell in [4.0, 30.0] {
        let terrain = red_valley(cell);
        let view = from_above(DVec3::new(70.0 * cell, 0.0, 40.0 * cell), 0.6 * cell, SIZE);
        let mut studio = Studio::new(&gpu, terrain.clone(), SIZE, noon());
        let (picture, queries) = (studio.draw(&view), terrain.queries());
        let water_under = |pixel: DVec2| {
            let hit = queries.cast_ray(view.eye, ray(&view, pixel), f64::INFINITY).unwrap()?.point.xz();
            queries.water_at(hit.x, hit.y).unwrap()
        };
        let mut counts = [0; 2];
        for (pixel, colour) in pixel_centres(SIZE).zip(&picture.pixels) {
            let around =
                [DVec2::ZERO, DVec2::X, DVec2::Y, -DVec2::X, -DVec2::Y].map(|step| water_under(pixel + step * 1.2));
            let is_blue = colour[2] > 0;
            if around.iter().all(|it| it.is_some_and(|it| it.depth > if it.height > 1.0 { 0.3 } else { 2.0 })) {
                assert!(is_blue, "{cell} m: {colour:?} at {pixel} is not water");
                counts[0] += 1;
            } else if around.iter().all(Option::is_none) {
                counts[1] += usize::from(is_blue);
            }
        }
        assert!(counts[0] > 300 && counts[1] < 20, "{cell} m: {counts:?}");
    }
}

#[test]
fn a_river_s_ripples_move_with_its_flow() {
    let (gpu, terrain) = (gpu(), red_valley(4.0));
    let (at, pixel, seconds) = (DVec2::new(55.0, 36.0) * 4.0, 0.1, 0.25);
    let water = terrain.queries().water_at(at.x, at.y).unwrap().unwrap();
    let view = from_above(DVec3::new(at.x, water.height, at.y), pixel, SIZE);
    let mut studio = Studio::new(&gpu, terrain, SIZE, noon());
    let [before, after] = [0.0, seconds].map(|seconds| {
        studio.offscreen.compositor.set_time(seconds);
        studio.draw(&view).pixels
    });
    let difference = |shift: glam::IVec2| {
        let blue = |pixels: &[[u8; 4]], at: glam::IVec2| pixels[(at.y * SIZE.x as i32 + at.x) as usize][2];
        let middle = crate::map::lattice(UVec2::new(96, 48)).map(|at| at + (SIZE / 2 - UVec2::new(48, 24)).as_ivec2());
        middle.map(|at| u32::from(blue(&before, at).abs_diff(blue(&after, at + shift)))).sum::<u32>()
    };
    let shifts = crate::map::lattice(UVec2::splat(29)).map(|shift| shift - 14);
    let seen = shifts.min_by_key(|&shift| difference(shift)).unwrap().as_dvec2() * pixel / seconds;
    assert!(water.flow.length() > 0.5 && seen.distance(water.flow.as_dvec2()) < 0.6, "{seen}, and not {}", water.flow);
}

#[test]
fn lakes_and_rivers() {
    let (gpu, terrain) = (gpu(), valley(4.0).terrain(&watered(4.0, &world(""))));
    let view = View::look_at(DVec3::new(30.0, 90.0, 230.0), DVec3::new(200.0, 10.0, 150.0), 1.0, SIZE).unwrap();
    let picture = Studio::new(&gpu, terrain, SIZE, noon()).draw(&view.with_near(1.0));
    assert_matches_reference(&gpu, &picture, "lakes-and-rivers");
}

/// A red wall and a green one across a lake, with nothing else to be seen in it but the sky.
fn walls() -> (Terrain, View) {
    let map = Map::from_fn(UVec2::splat(65), DVec2::splat(4.0), |at| if at.y < 60.0 { 25.0 } else { -30.0 });
    let green = "{ colour = [0, 220, 0], along = [{ points = [[200, 0], [200, 256]], width = 144 }] }";
    let terrain = map.terrain(&world(&format!("water-level = 0\nlayer = [{{ colour = [220, 0, 0] }}, {green}]")));
    (terrain, View::look_at(DVec3::new(128.0, 4.0, 240.0), DVec3::new(128.0, 0.0, 60.0), 0.6, SIZE).unwrap())
}

#[test]
fn water_mirrors_what_a_reflected_ray_meets() {
    let (gpu, (terrain, view)) = (gpu(), walls());
    let mut studio = Studio::new(&gpu, terrain.clone(), SIZE, noon());
    let mirrored = studio.draw(&view);
    let (mut counts, mut right) = ([0; 3], [0; 3]);
    for (pixel, colour) in pixel_centres(SIZE).zip(&mirrored.pixels) {
        // 0 for the red wall, 1 for the green and 2 for the sky: the channel that should be strongest.
        let seen = |step: DVec2| {
            let down = Some(ray(&view, pixel + step)).filter(|down| down.y < -0.03)?;
            let (surface, up) = (view.eye - down * view.eye.y / down.y, down.with_y(-down.y));
            let hit = terrain.queries().cast_ray(surface, up, 1e3).unwrap();
            Some(hit.map_or(2, |hit| usize::from(hit.point.x > 128.0)))
        };
        let around = [DVec2::X, DVec2::Y, -DVec2::X, -DVec2::Y].map(|step| seen(step * 6.0));
        if let Some(channel) = around[0].filter(|_| around.iter().all(|it| *it == around[0])) {
            right[channel] += usize::from(colour[..3].iter().max() == Some(&colour[channel]));
            counts[channel] += 1;
        }
    }
    // Waves send a few rays elsewhere.
    assert!(counts.iter().zip(right).all(|(&all, right)| all > 100 && right * 10 > all * 8), "{right:?} of {counts:?}");
    assert_matches_reference(&gpu, &mirrored, "reflections");

    studio.set_look(Look { reflections: false, ..noon() });
    let ([red, _, blue, _], [mirrored_red, _, mirrored_blue, _]) = (studio.draw(&view).at(48, 60), mirrored.at(48, 60));
    assert!(blue > red && mirrored_red > mirrored_blue);
}

#[test]
fn under_water_distant_ground_is_lost_and_the_sky_is_a_window_overhead() {
    let (gpu, (terrain, view)) = (gpu(), walls());
    let mut studio = Studio::new(&gpu, terrain, SIZE, noon());
    let mut from = |z: f64, toward: DVec3| {
        let eye = view.eye.with_y(-3.0).with_z(z).with_x(60.0);
        studio.draw(&View::look_at(eye, eye + toward, 1.6, SIZE).unwrap())
    };
    let ([near_red, ..], [far_red, _, far_blue, _]) =
        (from(66.0, DVec3::NEG_Z).at(96, 58), from(240.0, DVec3::NEG_Z).at(96, 58));
    assert!(near_red > far_red + 40 && far_blue > far_red + 20, "{near_red} {far_red} {far_blue}");
    let upward = from(200.0, DVec3::new(0.0, 1.0, -1.2));
    assert!(upward.light_at(96, 10).y > 2.0 * upward.light_at(96, 90).y);
    assert_matches_reference(&gpu, &upward, "under-water");
}

#[test]
fn reflections_go_with_temporal_anti_aliasing() {
    let (gpu, (terrain, view)) = (gpu(), walls());
    let mut studio = Studio::new(&gpu, terrain, SIZE, noon());
    let still = studio.draw(&view);
    studio.offscreen.compositor.set_look(noon()).unwrap();
    studio.offscreen.compositor.set_filming(true);
    studio.draw(&view).assert_looks_like(&still, 0.05, "filmed reflections");
}
