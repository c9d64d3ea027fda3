//! The land and the sea beyond the map.

use escarp::{
    Brush, Edit, Look, Targets, View,
    wgpu::{Features, TextureFormat},
};
use glam::{DVec2, DVec3, UVec2, dvec2, dvec3};

use super::game::{Canvas, pixel_of, prepared, renderer, settled};
use super::passes::assert_matches_reference;
use super::{Picture, Studio, from_above, gpu, pixel_centres, ray, with_optional_features};
use crate::map::Map;
use crate::{MOUNTAINS, bare, world};

const SIZE: UVec2 = UVec2::new(192, 108);

fn looking(eye: DVec3, way: DVec3) -> View {
    View::look_at(eye, eye + way, 1.0, SIZE).unwrap().with_near(4.0)
}

fn clear() -> Look {
    Look { haze: 0.0, clouds: 0.0, exposure: Some(0.0), ..Look::default() }
}

/// The share of what is well below the horizon that is the ground's red.
fn land_in(picture: &Picture, view: &View) -> f64 {
    let below = pixel_centres(SIZE).zip(&picture.pixels).filter(|(at, _)| ray(view, *at).normalize().y < -0.03);
    let are_red = Vec::from_iter(below.map(|(_, [red, _, blue, _])| red > blue));
    are_red.iter().filter(|&&is_red| is_red).count() as f64 / are_red.len() as f64
}

#[test]
fn land_goes_on_to_the_horizon_with_no_crack_and_has_no_depth() {
    let gpu = gpu();
    let terrain = MOUNTAINS.terrain(&world("water-level = 'none'\nlayer = [{ colour = [200, 20, 0] }]"));
    let (top, mut rng) = (f64::from(terrain.height_range()[1]), fastrand::Rng::with_seed(1));
    let mut studio = Studio::new(&gpu, terrain, SIZE, clear());
    for turn in 0..12 {
        // From inside and outside each side, toward its edge.
        let (outward, is_outside) = (DVec2::from_angle(std::f64::consts::FRAC_PI_2 * f64::from(turn)), turn % 3 == 2);
        let edge = 2048.0 + outward * 2048.0 + outward.perp() * (rng.f64() - 0.5) * 4000.0;
        let way = if is_outside { -outward } else { outward } + outward.perp() * (rng.f64() - 0.5);
        let eye = edge - way * 600.0;
        let view = looking(dvec3(eye.x, top + 50.0, eye.y), dvec3(way.x, -0.5, way.y));
        assert_eq!(land_in(&studio.draw(&view), &view), 1.0, "turn {turn}");
    }

    let view = looking(MOUNTAINS.ground(dvec2(3900.0, 2000.0)).with_y(top), dvec3(1.0, -0.5, 0.0));
    studio.terrain.edit(&Edit::Lower(Brush::soft(dvec2(4096.0, 2000.0), 150.0), 120.0)).unwrap();
    let view_down = looking(view.eye, MOUNTAINS.ground(dvec2(4096.0, 2000.0)) - view.eye);
    assert_eq!(land_in(&studio.draw(&view_down), &view_down), 1.0, "the seam follows an edit");

    studio.draw(&view);
    let (depths, draws) = (studio.depths(), studio.drawn.draw_calls);
    studio.set_look(Look { edge_mist: false, ..clear() });
    assert!(land_in(&studio.draw(&view), &view) < 0.5);
    assert_eq!((studio.depths(), studio.drawn.draw_calls + 1), (depths, draws));
}

#[test]
fn the_sea_goes_on_where_the_edge_is_wet() {
    let gpu = gpu();
    // The coast is so near the east edge that it would be mirrored.
    let heights = crate::map::lattice(UVec2::splat(65)).map(|at| (58 - at.x) as f32).collect();
    let map = Map { size: UVec2::splat(65), cell: DVec2::splat(32.0), heights };
    let terrain = map.terrain(&world("water-level = 0\nlayer = [{ colour = [200, 20, 0] }]"));
    let mut studio = Studio::new(&gpu, terrain, SIZE, clear());
    let [west, east] = [(0.0, -1.0), (2100.0, 1.0)].map(|(x, way)| {
        let view = View::look_at(dvec3(x, 150.0, 1024.0), dvec3(x + way, 149.8, 1024.0), 0.4, SIZE).unwrap();
        view.with_near(4.0)
    });
    assert_eq!(land_in(&studio.draw(&west), &west), 1.0);
    let sea = studio.draw(&east);
    assert_eq!(land_in(&sea, &east), 0.0);
    studio.set_look(Look { edge_mist: false, ..clear() });
    assert!(sea.differences(&studio.draw(&east), 10) > sea.pixels.len() / 2, "it is water, and not the sky");
}

#[test]
fn their_motion_vectors_lead_back_to_the_last_frame() {
    let gpu = gpu();
    let terrain = Map { size: UVec2::splat(33), cell: DVec2::splat(8.0), heights: vec![0.0; 33 * 33] }.terrain(&bare());
    let [first, second] = [220.0, 250.0].map(|x| looking(dvec3(x, 90.0, x - 100.0), dvec3(1.0, -0.8, 0.0)));
    let targets = Targets { motion: Some(TextureFormat::Rg16Float), ..Targets::new(TextureFormat::Rgba8Unorm) };
    let (mut renderer, mut patches) = (renderer(&gpu, &terrain, targets, clear()), settled(&terrain, &first));
    renderer.set_surroundings(true);
    prepared(&gpu, &mut renderer, &patches);
    terrain.select_settled(&second, &mut patches);
    let (draw, canvas) = (prepared(&gpu, &mut renderer, &patches), Canvas::new(&gpu, &second, targets));
    canvas.draw(&gpu, |pass| renderer.render(pass, &draw));
    for (at, motion) in pixel_centres(SIZE).zip(canvas.read::<[u16; 2]>(&gpu, 1)) {
        let on_plain = second.eye - ray(&second, at) * second.eye.y / ray(&second, at).y;
        let moved = DVec2::from(motion.map(|bits| half::f16::from_bits(bits).to_f64())) * SIZE.as_dvec2();
        assert!(moved.distance(at - pixel_of(&first, on_plain)) < 0.2, "{at}: {moved}");
    }
}

#[test]
fn they_look_as_they_did_and_are_timed_only_when_in_view() {
    let turn = gpu();
    let gpu = with_optional_features(&turn);
    let terrain = MOUNTAINS.terrain(&world(""));
    let view = looking(dvec3(3300.0, f64::from(terrain.height_range()[1]) + 200.0, 1000.0), dvec3(1.0, -0.3, -0.6));
    let mut studio = Studio::new(&gpu, terrain, SIZE, Look::default());
    studio.offscreen.compositor.set_timing(true);
    assert_matches_reference(&gpu, &studio.draw(&view), "surroundings");
    let is_timed =
        |studio: &Studio| studio.offscreen.times().passes.iter().flatten().any(|it| it.label == "surroundings");
    assert_eq!(is_timed(&studio), gpu.adapter.features().contains(Features::TIMESTAMP_QUERY));
    studio.draw(&from_above(MOUNTAINS.ground(DVec2::splat(2048.0)), 2.0, SIZE));
    assert!(!is_timed(&studio));
}
