//! Grass, against the layers' weights and the true ground.

use escarp::models::Level;
use escarp::{Brush, Edit, Gpu, Look, Optimisation, Placement, Settings, Shading, Sun, View};
use glam::{DVec2, DVec3, Mat3, UVec2, Vec3, Vec3Swizzles};

use super::{Stage, board, looking, model};
use crate::gpu::passes::assert_matches_reference;
use crate::gpu::{Studio, gpu, pixel_centres, ray, with_fov, with_optional_features};
use crate::map::Map;

const SUN: Sun = Sun { azimuth: 200.0, elevation: 50.0 };
/// Short red grass on blue ground, which a street crosses.
const STREET: &str = "
    water-level = 0
    layer = [{ colour = [0, 0, 160] }, { colour = [0, 0, 160], along = [{ points = [[30, 0], [34, 64]], width = 4 }] }]
    grass = [{ layer = 0, colour = [255, 0, 0], length = 0.35 }]";

fn meadow(gpu: &Gpu) -> (Stage, View) {
    let map = Map::from_fn(UVec2::splat(65), DVec2::splat(4.0), |at| (at.x / 9.0).sin() - at.y / 20.0);
    let text = "water-level = 'none'\nlayer = [{ colour = [78, 93, 54] }]
        grass = [{ layer = 0, density = 0.7, flowers = 0.8, stones = 0.5 }]";
    let eye = map.ground(DVec2::splat(128.0)) + DVec3::Y * 0.8;
    let view = with_fov(looking(eye.into(), (eye + DVec3::new(0.3, -0.2, -1.0)).into()), 0.45);
    let mut stage = Stage::new(gpu, &map, &crate::world(text), SUN);
    stage.studio.set_look(Look { sun: SUN, clouds: 0.0, exposure: Some(0.0), edge_mist: false, ..Look::default() });
    (stage, view)
}

#[test]
fn a_meadow_matches_its_picture_whether_or_not_it_is_culled() {
    let gpu = gpu();
    let (mut stage, view) = meadow(&gpu);
    let (culled, triangles) = (stage.draw(&view), stage.studio.drawn.grass_triangles);
    assert_matches_reference(&gpu, &culled, "grass");

    let optimisations = Settings::default().optimisations.with(Optimisation::GrassCulling, false);
    let whole = stage.draw_with(&view, Settings { optimisations, ..Settings::default() });
    assert_eq!(whole.differences(&culled, 0), 0);
    let all = stage.studio.drawn.grass_triangles;
    assert!(triangles > 0 && all > 2 * triangles, "{triangles} of {all}");
}

#[test]
fn grass_has_a_timed_pass_and_none_where_it_would_not_show() {
    let guard = gpu();
    let gpu = with_optional_features(&guard);
    let (mut stage, view) = meadow(&gpu);
    stage.studio.offscreen.compositor.set_timing(true);
    let mut drawn = |view: View, detail, shading| {
        stage.studio.set_look(Look { shading, ..Look::default() });
        stage.population.plant_detail = detail;
        stage.draw(&view);
        let (counters, passes) = (stage.studio.drawn, &stage.studio.offscreen.times().passes);
        let has_pass = passes.as_ref().map(|passes| passes.iter().any(|pass| pass.label == "grass"));
        assert!(has_pass.is_none_or(|has_pass| has_pass == (counters.grass_triangles > 0)));
        (counters.grass_triangles, counters.model_bytes)
    };
    let aloft = drawn(View { eye: view.eye + DVec3::Y * 120.0, ..view }, 1.0, Shading::Full);
    let on_foot = drawn(view, 1.0, Shading::Full);
    assert!(aloft.0 == 0 && aloft.1 < on_foot.1, "from the air it takes no memory");
    assert!((1..on_foot.0 * 3 / 4).contains(&drawn(view, 0.3, Shading::Full).0));
    for (detail, shading) in [(0.0, Shading::Full), (f32::NAN, Shading::Full), (1.0, Shading::Splat)] {
        assert_eq!(drawn(view, detail, shading).0, 0);
    }
}

#[test]
fn grass_follows_its_layer_and_keeps_out_of_holes_and_water() {
    let (gpu, size) = (gpu(), UVec2::new(480, 320));
    // Far from the origin, a shore that rises southward to a level of 1.
    let map = Map::from_fn(UVec2::splat(65), DVec2::ONE, |at| ((at.y - 24.0) * 0.5).min(1.0));
    let world = crate::world(STREET);
    let (terrain, offset) = (map.terrain(&world), DVec2::new(4e6, -7e6));
    terrain.set_position(DVec3::new(offset.x, 0.0, offset.y)).unwrap();
    let (population, look) = (world.populate(&terrain, None).unwrap(), Look { sun: SUN, haze: 0.0, ..Look::default() });
    let studio =
        Studio::new(&gpu, terrain.clone(), size, Look { edge_mist: false, clouds: 0.0, exposure: Some(0.0), ..look });
    let mut stage = Stage { studio, population, visible: Default::default() };
    let eye = (DVec2::new(32.0, 30.0) + offset).extend(16.0).xzy();
    let view = View::look_at(eye, eye - DVec3::Y, 0.9, size).unwrap();
    stage.draw(&view);
    let brush = |x: f64| Brush::circle(DVec2::new(x, 33.0) + offset, 2.5);
    terrain.edit(&Edit::Paint(brush(24.0), 1)).unwrap();
    terrain.edit(&Edit::Hole(brush(40.0), true)).unwrap();
    let (picture, queries) = (stage.draw(&view), terrain.queries());
    stage.population.plant_detail = 0.0;
    let mown = stage.draw(&view);

    let weight_at = |at: DVec2| match queries.height_at(at.x, at.y) {
        Ok(height) if height > 0.0 => {
            queries.material_at(at.x, at.y).unwrap().iter().find(|(layer, _)| *layer == 0).map_or(0.0, |it| it.1)
        }
        _ => 0.0,
    };
    let (mut bare, mut grassy) = (Vec::new(), Vec::new());
    for pixel in pixel_centres(size).step_by(13) {
        let at = (view.eye + ray(&view, pixel) * 15.0).xz();
        let around = [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y].map(|way| weight_at(at + way * 0.8));
        let [red, of_ground] = [&picture, &mown].map(|picture| picture.at(pixel.x as u32, pixel.y as u32)[0]);
        let is_red = red.saturating_sub(of_ground) > 12;
        bare.extend(around.iter().all(|&weight| weight < 0.1).then_some(is_red));
        grassy.extend(around.iter().all(|&weight| weight > 0.9).then_some(is_red));
    }
    let [on_bare, on_grassy] = [&bare, &grassy].map(|pixels| pixels.iter().filter(|&&is_red| is_red).count());
    println!("red on {on_bare} of {} bare pixels, and {on_grassy} of {} grassy ones", bare.len(), grassy.len());
    assert!(bare.len() > 500 && on_bare == 0 && on_grassy > 20);
}

#[test]
fn no_grass_grows_on_the_floor_of_a_building_wherever_it_is_moved() {
    let (gpu, size) = (gpu(), UVec2::new(480, 320));
    let mut stage = Stage::level(&gpu, "grass = [{ layer = 0, colour = [255, 0, 0], length = 0.15 }]", SUN);
    stage.studio = Studio::new(&gpu, stage.studio.terrain.clone(), size, Look { sun: SUN, ..Look::default() });
    // A roofless room that is 6 m by 4 m. Its walls face out, so from inside they hide nothing.
    let wall = |turn: f32, width: f32, out: f32| {
        let (mut part, turn) = (board(Default::default()).parts.remove(0), Mat3::from_rotation_y(turn.to_radians()));
        let place = |at: Vec3| turn * (at * Vec3::new(width, 1.2, 1.0) + Vec3::Z * out);
        part.vertices.iter_mut().for_each(|vertex| vertex.position = place(vertex.position));
        part
    };
    let parts = vec![wall(0.0, 3.0, 2.0), wall(90.0, 2.0, 3.0), wall(180.0, 3.0, 2.0), wall(270.0, 2.0, 3.0)];
    let room = stage.population.add_model(model([Level { parts, least_pixels: 0.0 }]));
    stage.population.name_model("room", room).unwrap();
    let added = stage.studio.terrain.edit(&Edit::AddObject("room", Placement::standing(DVec2::splat(30.0))));
    let key = added.unwrap().added.unwrap();

    for (at, turn) in [(DVec2::new(101.0, 77.0), 0.6), (DVec2::new(150.3, 203.0), 2.0)] {
        let placement = Placement { basis: Mat3::from_rotation_y(turn), ..Placement::standing(at) };
        stage.studio.terrain.edit(&Edit::MoveObject(key, placement)).unwrap();
        let view = View::look_at(at.extend(6.0).xzy(), at.extend(0.0).xzy(), 1.1, size).unwrap();
        let picture = stage.draw(&view);
        let [mut inside, mut outside] = [0, 0];
        for (x, y) in (0..view.size.x).flat_map(|x| (0..view.size.y).map(move |y| (x, y))) {
            let (way, light) = (ray(&view, UVec2::new(x, y).as_dvec2() + 0.5), picture.light_at(x, y));
            let in_room = placement.basis.transpose() * (way * (6.0 / -way.y)).as_vec3();
            let beyond = (in_room.x.abs() - 3.0).max(in_room.z.abs() - 2.0);
            let is_grass = light.x > 1.5 * light.y;
            inside += u32::from(is_grass && beyond < -0.3);
            outside += u32::from(is_grass && (0.0..0.6).contains(&beyond));
        }
        assert!(inside == 0 && outside > 100, "{inside} pixels of grass inside, and {outside} just outside");
    }
}
