//! The overdraw view.

use escarp::Optimisation::FrontToBack;
use escarp::{DebugView, Look, Prop, Shading, Sun};
use glam::{DVec2, DVec3};

use super::{SIZE, Stage, board, looking, model};
use crate::cameras::without;
use crate::gpu::{Picture, Studio, gpu, pixel_centres, ray, shaded};
use crate::map::Map;

fn counting(shading: Shading) -> Look {
    Look { debug_view: Some(DebugView::Overdraw), ..shaded(shading) }
}

fn counts(picture: &Picture) -> Vec<usize> {
    let count = |pixel: &[u8; 4]| DebugView::OVERDRAW_COLOURS.iter().position(|colour| *colour == pixel[..3]);
    picture.pixels.iter().map(|pixel| count(pixel).expect("a colour of the legend")).collect()
}

#[test]
fn boards_count_once_each_from_the_back_and_once_in_all_from_the_front() {
    let (gpu, view) = (gpu(), looking([128.0, 0.7, 134.0], [128.0, 0.7, 128.0]));
    let far_to_near: Vec<_> =
        (0..10).map(|index| DVec2::new(127.3, 126.0) + DVec2::new(0.15, 0.4) * index as f64).collect();
    for (feet, most) in [(far_to_near.clone(), 8), (far_to_near.into_iter().rev().collect(), 1)] {
        let mut stage = Stage::level(&gpu, "", Sun::default());
        stage.studio.set_look(counting(Shading::Full));
        // Models are drawn in the order that they were added.
        for &foot in &feet {
            let model = stage.population.add_model(model([board(Default::default())]));
            stage.population.add_prop(Prop::standing(model, foot)).unwrap();
        }
        let drawn = counts(&stage.draw_with(&view, without(&[escarp::Optimisation::DepthPrepass], 2.0)));
        let expected = pixel_centres(SIZE).map(|pixel| {
            let ray = ray(&view, pixel);
            let is_hit = |foot: &&DVec2| {
                let at = view.eye + ray * (view.eye.z - foot.y) - DVec3::new(foot.x, 1.0, foot.y);
                at.x.abs() < 1.0 && at.y.abs() < 1.0
            };
            feet.iter().filter(is_hit).count().clamp((ray.y < 0.0).into(), most)
        });
        let wrong = drawn.iter().zip(expected).filter(|(drawn, expected)| **drawn != *expected).count();
        assert!(wrong == 0 && drawn.contains(&most), "{wrong} pixels are wrong");
    }
}

#[test]
fn ridges_are_shaded_once_from_front_to_back_and_more_often_otherwise() {
    let gpu = gpu();
    let map =
        Map::from_fn([129; 2].into(), DVec2::splat(4.0), |at| 12.0 * (at.x / 9.0).sin() + 12.0 * (at.y / 11.0).sin());
    let mut studio = Studio::new(&gpu, map.terrain(&crate::world("")), SIZE, counting(Shading::Plain));
    let view = looking([400.0, 50.0, 420.0], [200.0, 0.0, 180.0]);
    let in_order = counts(&studio.draw(&view));
    let covered: Vec<_> = studio.depths().iter().map(|depth| usize::from(depth.is_finite())).collect();
    assert!(in_order.iter().zip(&covered).all(|(&count, &covered)| count.min(1) == covered));
    let unordered = counts(&studio.draw_with(&view, without(&[FrontToBack], 2.0)));
    let [least, ordered, unordered] = [covered, in_order, unordered].map(|counts| counts.iter().sum::<usize>());
    assert!(ordered * 10 < least * 11 && unordered * 10 > least * 13, "{least}, {ordered} and {unordered}");
}
