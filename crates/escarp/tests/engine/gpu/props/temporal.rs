//! Temporal anti-aliasing, against pictures with nine samples to a pixel.

use escarp::models::Material;
use escarp::{AntiAliasing, Gpu, Look, Prop, Sun, View};
use glam::{DVec2, DVec3, Mat3, UVec2, Vec3, Vec4};

use super::{SIZE, Stage, board, looking, model};
use crate::gpu::{Picture, Studio, gpu};

const FRAMES: u32 = 12;

fn look(anti_aliasing: AntiAliasing) -> Look {
    Look { anti_aliasing, clouds: 0.0, exposure: Some(0.0), ..Look::default() }
}

/// A row of dark posts, each about a pixel wide, in pictures that are `scale` times the usual size.
fn posts(gpu: &Gpu, anti_aliasing: AntiAliasing, scale: u32) -> Stage {
    let mut stage = Stage::level(gpu, "", Sun::default());
    stage.studio = Studio::new(gpu, stage.studio.terrain.clone(), SIZE * scale, Look::default());
    stage.studio.offscreen.compositor.set_look(look(anti_aliasing)).unwrap();
    stage.studio.offscreen.compositor.set_filming(true);
    let post = stage.population.add_model(model([board(Material { colour: Vec3::splat(0.02), ..Default::default() })]));
    for index in 0..30 {
        let basis = Mat3::from_rotation_z(0.1) * Mat3::from_diagonal(Vec3::new(0.08, 3.0, 1.0));
        let prop = Prop::standing(post, DVec2::new(113.0 + f64::from(index) * 1.07, 120.0));
        stage.population.add_prop(Prop { basis, ..prop }).unwrap();
    }
    stage
}

fn passing(frame: u32) -> View {
    let x = 128.0 + 0.04 * f64::from(frame);
    looking([x, 2.0, 138.0], [x, 2.0, 120.0])
}

fn reduced(picture: &Picture, by: u32) -> Picture {
    let block = |at: UVec2| crate::map::lattice(UVec2::splat(by)).map(move |within| at * by + within.as_uvec2());
    let light = |at: UVec2| glam::U8Vec4::from(picture.at(at.x, at.y)).as_vec4();
    let mean = |at: UVec2| (block(at).map(light).sum::<Vec4>() / (by * by) as f32).round().as_u8vec4().to_array();
    Picture { size: SIZE, pixels: crate::map::lattice(SIZE).map(|at| mean(at.as_uvec2())).collect() }
}

fn root_mean_square(values: impl Iterator<Item = f32>) -> f32 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value * value, count + 1.0));
    (sum / count).sqrt()
}

fn greens(picture: &Picture) -> impl Iterator<Item = f32> {
    picture.pixels.iter().map(|pixel| f32::from(pixel[1]))
}

fn error(picture: &Picture, expected: &Picture) -> f32 {
    root_mean_square(greens(picture).zip(greens(expected)).map(|(found, expected)| found - expected))
}

/// Of each pixel's second difference in time.
fn flicker(film: &[Picture]) -> f32 {
    let triples = film.windows(3).flat_map(|it| greens(&it[0]).zip(greens(&it[1])).zip(greens(&it[2])));
    root_mean_square(triples.map(|((before, now), after)| before - 2.0 * now + after))
}

#[test]
fn thin_posts_hold_steady_and_sharp_in_motion() {
    let gpu = gpu();
    let film = |anti_aliasing, scale| {
        let mut stage = posts(&gpu, anti_aliasing, scale);
        // The first few fill the history.
        let first = if anti_aliasing == AntiAliasing::Temporal { 0 } else { FRAMES - 4 };
        let mut film: Vec<_> = (first..FRAMES)
            .map(|frame| reduced(&stage.draw(&View { size: SIZE * scale, ..passing(frame) }), scale))
            .collect();
        film.split_off(film.len() - 4)
    };
    let [truth, fxaa, temporal] = [(AntiAliasing::Fxaa, 3), (AntiAliasing::Fxaa, 1), (AntiAliasing::Temporal, 1)]
        .map(|(anti_aliasing, scale)| film(anti_aliasing, scale));
    let flickers = [&truth, &fxaa, &temporal].map(|film| flicker(film));
    let errors = [&fxaa, &temporal].map(|film| error(&film[3], &truth[3]));
    println!("flicker {flickers:?}, errors {errors:?}");
    assert!(flickers[2] < 1.3 * flickers[0] && flickers[1] > 1.5 * flickers[0], "{flickers:?}");
    assert!(errors[1] < errors[0], "{errors:?}");
}

#[test]
fn neither_a_cut_nor_what_has_gone_leaves_a_ghost_and_depths_have_no_jitter() {
    let (gpu, elsewhere) = (gpu(), looking([140.0, 3.0, 132.0], [135.0, 2.0, 120.0]));
    let mut stage = posts(&gpu, AntiAliasing::Temporal, 1);
    let fresh = stage.draw(&elsewhere);
    let wall = stage.population.add_model(model([board(Material {
        colour: Vec3::ZERO,
        emissive: Vec3::X,
        ..Default::default()
    })]));
    let prop = Prop { position: DVec3::new(128.0, 2.0, 132.0), ..Prop::standing(wall, DVec2::ZERO) };
    let wall = stage.population.add_prop(prop).unwrap();
    let reds = |picture: Picture| picture.pixels.iter().filter(|it| i32::from(it[0]) > i32::from(it[1]) + 20).count();
    let shown = (0..6).map(|frame| reds(stage.draw(&passing(frame)))).last();
    stage.population.remove_prop(wall);
    let left = reds(stage.draw(&passing(6)));
    // Beside the posts, the room that keeps them from blinking lets a few pixels fade slowly.
    assert!(shown > Some(300) && Some(50 * left) < shown, "{left} of {shown:?} are left");
    assert_eq!(stage.draw(&elsewhere).differences(&fresh, 1), 0);

    let jittered = stage.studio.depths();
    stage.studio.offscreen.compositor.set_filming(false);
    stage.draw(&elsewhere);
    assert!(jittered == stage.studio.depths());
}

#[test]
fn a_refined_still_is_nearer_the_truth_than_fxaa() {
    let (gpu, view) = (gpu(), passing(0));
    let truth = reduced(&posts(&gpu, AntiAliasing::Fxaa, 3).draw(&View { size: SIZE * 3, ..view }), 3);
    let fxaa = posts(&gpu, AntiAliasing::Fxaa, 1).draw(&view);
    let mut stage = posts(&gpu, AntiAliasing::Temporal, 1);
    stage.draw(&view);
    let Studio { offscreen, patches, .. } = &mut stage.studio;
    let seen = stage.population.cull(patches, &mut stage.visible);
    offscreen.refine(|offscreen| offscreen.draw_populated(patches, seen, &view)).unwrap();
    let errors = [fxaa, Picture { size: SIZE, pixels: offscreen.pixels().unwrap() }].map(|it| error(&it, &truth));
    assert!(errors[1] < 0.7 * errors[0], "{errors:?}");
}
