//! Lakes and rivers are drawn where queries say that they are.

use escarp::{Look, Sun, Terrain, View};
use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};

use super::passes::assert_matches_reference;
use super::{Studio, from_above, gpu, pixel_centres, ray};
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
