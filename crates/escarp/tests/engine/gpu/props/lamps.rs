//! Lamps, and shadows from them and from the sun.

use escarp::{Prop, Sun};
use glam::{DVec2, DVec3, Mat3, UVec2, Vec3};

use super::{BARE, SIZE, Stage, board, looking, model, seen_at};
use crate::gpu::{from_above, gpu, pixel_centres, ray};
use crate::map::Map;

const MIDDLE: DVec3 = DVec3::new(128.0, 0.0, 128.0);
/// In linear light, more than starlight gives.
const LIT: f32 = 0.01;

/// Boards that face south, as their west end and their width. Each is as tall as it is wide.
const BOARDS: [(DVec3, f64); 3] =
    [(DVec3::new(122.0, 0.0, 124.0), 3.0), (DVec3::new(130.0, 0.0, 131.0), 4.0), (DVec3::new(134.0, 0.0, 125.5), 2.0)];

fn with_boards(mut stage: Stage) -> Stage {
    let model = stage.population.add_model(model([board(Default::default())]));
    for (west, width) in BOARDS {
        let (at, basis) = (DVec2::new(west.x + width / 2.0, west.z), Mat3::IDENTITY * width as f32 / 2.0);
        stage.population.add_prop(Prop { basis, ..Prop::standing(model, at) }).unwrap();
    }
    stage
}

fn is_clear(from: DVec3, to: DVec3) -> bool {
    BOARDS.iter().all(|&(west, width)| {
        let share = (west.z - from.z) / (to.z - from.z);
        let met = from.lerp(to, share) - west;
        !((0.0..1.0).contains(&share) && (0.0..width).contains(&met.x) && (0.0..width).contains(&met.y))
    })
}

/// Checks from above that level ground is brighter than `limit` wherever `is_lit`, and only there, away from edges.
#[track_caller]
fn assert_lit_where(stage: &mut Stage, limit: f32, is_lit: impl Fn(DVec3) -> Option<bool>) {
    let view = from_above(MIDDLE, 0.2, SIZE);
    let (picture, mut counts) = (stage.draw(&view), [0; 2]);
    for pixel in pixel_centres(SIZE) {
        let ground = view.eye + ray(&view, pixel) * view.eye.y;
        let around = [DVec3::ZERO, DVec3::X, DVec3::Z, DVec3::NEG_X, DVec3::NEG_Z].map(|way| ground + way * 0.5);
        let is_sure = around.iter().all(|&near| is_lit(near) == is_lit(ground) && is_clear(near, view.eye));
        if let Some(expected) =
            is_lit(ground).filter(|_| is_sure && BOARDS.iter().all(|it| (it.0.z - ground.z).abs() > 0.6))
        {
            let light = picture.light_at(pixel.x as u32, pixel.y as u32).x;
            assert_eq!(light > limit, expected, "{light} at {ground}");
            counts[usize::from(expected)] += 1;
        }
    }
    assert!(counts.iter().all(|&count| count > 50), "{counts:?}");
}

#[test]
fn a_lamp_lights_what_its_rays_reach() {
    let (gpu, lamp) = (gpu(), MIDDLE + DVec3::Y * 5.0);
    let text = "[[light]]\nat = [128, 5, 128]\nintensity = 130\nrange = 14\nshadows = true\n";
    // It fades toward its range, and toward the edge of its cone.
    let within = |value: f64, [full, none]: [f64; 2]| Some(value < full).filter(|_| value < full || value > none);
    let by_point = |at: DVec3| within(at.distance(lamp), [10.0, 14.0]).map(|is_near| is_near && is_clear(at, lamp));
    assert_lit_where(&mut with_boards(Stage::level(&gpu, text, Sun::OFF)), LIT, by_point);

    for axis in [DVec3::new(1.0, -1.0, 0.7), DVec3::NEG_Y] {
        let spot = format!("{text}direction = {:?}\nangle = 60", axis.to_array());
        let in_cone = |at: DVec3| within((at - lamp).angle_between(axis).to_degrees(), [45.0, 60.0]);
        let by_spot = |at: DVec3| Some(by_point(at)? & in_cone(at)?);
        assert_lit_where(&mut with_boards(Stage::level(&gpu, &spot, Sun::OFF)), LIT, by_spot);
    }
}

#[test]
fn props_shade_the_ground_from_the_sun_in_either_cascade() {
    let (gpu, sun) = (gpu(), Sun { azimuth: 160.0, elevation: 35.0 });
    for distance in [400, 60] {
        let mut stage = with_boards(Stage::level(&gpu, &format!("visibility.shadow-distance = {distance}"), sun));
        let sunlit = stage.draw(&from_above(MIDDLE, 0.2, SIZE)).light_at(0, 0).x;
        assert_lit_where(&mut stage, sunlit * 0.6, |at| Some(is_clear(at, at + sun.direction().as_dvec3() * 99.0)));
    }
}

#[test]
fn a_ridge_shades_the_ground_and_the_props_behind_it() {
    // The ground by the lamp is out of the picture, where it makes no bloom.
    let (gpu, view) = (gpu(), looking([133.0, 14.0, 128.0], [144.0, 0.0, 127.0]));
    let map = Map::from_fn(UVec2::splat(129), DVec2::splat(2.0), |at| (6.0 - (at.x - 130.0).abs() * 2.0).max(0.0));
    for shadows in [false, true] {
        let text = format!(
            "{BARE}object = [{{ model = 'boulder', at = [143, 122] }}]\n[[light]]\nat = [120, 3, 128]\nintensity = 4000\nrange = 50\nshadows = {shadows}"
        );
        let picture = Stage::new(&gpu, &map, &crate::world(&text), Sun::OFF).draw(&view);
        let is_lit = |at: [f64; 3]| seen_at(&picture, &view, at.into()).x > LIT;
        assert_eq!([[144.0, 0.0, 132.0], [142.0, 1.0, 122.5]].map(is_lit), [!shadows; 2]);
    }
}

#[test]
fn a_shadow_map_is_drawn_only_when_it_is_seen_and_has_changed() {
    let gpu = gpu();
    let mut stage = Stage::level(&gpu, "light = [{ at = [128, 4, 100], range = 15, shadows = true }]", Sun::OFF);
    let model = stage.population.add_model(escarp::BuiltIn::Rock.model());
    let [near, far] =
        [103.0, 20.0].map(|z| stage.population.add_prop(Prop::standing(model, DVec2::new(128.0, z))).unwrap());
    let [toward, away] = [0.0, 256.0].map(|z| looking([128.0, 5.0, 140.0], [128.0, 0.0, z]));
    let nudge = |stage: &mut Stage, id| {
        let position = stage.population.prop(id).unwrap().0.position + DVec3::X * 2.0;
        stage.population.move_prop(id, position, Mat3::IDENTITY).unwrap();
    };

    assert_eq!((stage.passes(&away), stage.studio.drawn.lights), (0, 0));
    assert_eq!((stage.passes(&toward), stage.studio.drawn.lights), (1, 1));
    let before = stage.draw(&toward);
    assert_eq!([stage.passes(&toward), stage.passes(&away), stage.passes(&toward)], [0; 3]);
    assert_eq!(before.differences(&stage.draw(&toward), 0), 0);
    nudge(&mut stage, far);
    assert_eq!(stage.passes(&toward), 0);
    nudge(&mut stage, near);
    assert_eq!([stage.passes(&away), stage.passes(&toward), stage.passes(&toward)], [0, 1, 0]);
}

#[test]
fn the_suns_maps_are_drawn_only_when_they_have_changed() {
    let gpu = gpu();
    let mut stage = Stage::level(&gpu, "object = [{ model = 'house', at = [128, 110] }]", Sun::default());
    let [toward, away] = [0.0, 256.0].map(|z| looking([128.0, 5.0, 140.0], [128.0, 0.0, z]));
    assert_eq!([stage.passes(&toward), stage.passes(&toward), stage.passes(&away)], [2, 0, 0]);
    let (house, prop, _) = stage.population.props().next().unwrap();
    stage.population.move_prop(house, prop.position, Mat3::from_rotation_y(0.3)).unwrap();
    assert_eq!([stage.passes(&toward), stage.passes(&toward)], [2, 0]);
    stage.population.remove_prop(house);
    let mut bare = Stage::level(&gpu, "", Sun::default());
    assert_eq!(stage.draw(&toward).differences(&bare.draw(&toward), 1), 0);
}

#[test]
fn boxes_and_triggers_hide_lights() {
    let text = "light = [{ at = [128, 3, 128], name = 'hall', box = [[0, 0, 0], [256, 50, 256]] }]
        trigger = [{ box = [[0, 0, 0], [256, 10, 256]], hides = ['hall'] }]";
    let gpu = gpu();
    let mut stage = Stage::level(&gpu, text, Sun::OFF);
    for (height, is_lit) in [(5.0, false), (20.0, true), (60.0, false)] {
        let view = looking([128.0, height, 140.0], MIDDLE.into());
        let light = seen_at(&stage.draw(&view), &view, MIDDLE);
        assert_eq!(light.dot(Vec3::X) > LIT, is_lit, "from {height} m");
    }
}

#[test]
fn street_lamps_go_out_by_day_and_other_lights_do_not() {
    let (gpu, view) = (gpu(), looking([128.0, 3.6, 132.0], [128.0, 3.6, 128.0]));
    let lamps = |text: &str, sun| {
        let mut stage = Stage::level(&gpu, &format!("object = [{{ model = 'it', at = [128, 128] }}]\n{text}"), sun);
        let is_flame = |pixel: &&[u8; 4]| pixel[0] > 235;
        (stage.draw(&view).pixels.iter().filter(is_flame).count(), stage.studio.drawn.lights)
    };
    let model =
        |from, keys| format!("model = [{{ name = 'it', from = '{from}', light = [{{ at = [0, 4, 1]{keys} }}] }}]");
    let (noon, dusk) = (Sun::at_hour(12.0), Sun::at_hour(19.0));
    assert!(matches!(lamps(&model("lamp-post", ""), dusk), (1.., 1)));
    assert_eq!(lamps(&model("lamp-post", ""), noon), (0, 0));
    assert_eq!(lamps(&model("lamp-post", ", by-day = true"), noon).1, 1);
    let free = "light = [{ at = [126, 2, 128] }, { at = [130, 2, 128], by-day = false }]";
    assert_eq!(lamps(&format!("{}\n{free}", model("rock", "")), noon).1, 2);
}
