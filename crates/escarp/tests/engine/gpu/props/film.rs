//! Pictures that are made of many frames: samples against larger pictures, and tiles against whole ones.

use escarp::models::Material;
use escarp::{AntiAliasing, FilmCamera, FilmFormat, Look, Prop, RenderError, Shading, Sun, View};
use glam::{DVec2, DVec3, Mat3, UVec2, Vec3};

use super::{SIZE, Stage, board, looking, model, shore};
use crate::gpu::{Picture, gpu};

/// With the shutter open for a second, from wherever `view_at` is at each delay. Returns the depths too.
fn take(stage: &mut Stage, camera: &mut FilmCamera, view_at: impl Fn(f64) -> View) -> (Picture, Vec<f32>) {
    let Stage { studio, population, visible } = stage;
    let photo = camera.take(1.0, |offscreen, subframe| {
        let whole = view_at(subframe.delay);
        studio.terrain.select_settled(&whole, &mut studio.patches);
        population.update(&[&studio.patches]);
        let seen = population.cull(&mut studio.patches, visible);
        offscreen.draw_populated(&studio.patches, seen, &subframe.view(&whole))
    });
    let photo = photo.unwrap();
    (Picture { size: view_at(0.0).size, pixels: photo.pixels }, photo.depths)
}

/// The mean light of each column, over some rows.
fn columns(picture: &Picture, rows: std::ops::Range<u32>) -> Vec<f32> {
    let mean = |x| rows.clone().map(|y| picture.light_at(x, y).y).sum::<f32>() / rows.len() as f32;
    (0..picture.size.x).map(mean).collect()
}

#[test]
fn tiles_make_the_same_picture_as_one_frame() {
    let gpu = gpu();
    let (mut stage, _) = shore(&gpu);
    // Over the water into a low sun, with its bloom and its glitter on a seam, and the bank mirrored across others.
    let size = UVec2::new(400, 304);
    let view = View::look_at(DVec3::new(95.0, 1.5, 225.0), DVec3::new(125.0, 3.0, 180.0), 1.0, size).unwrap();
    let look = Look { sun: Sun { azimuth: 31.0, elevation: 14.0 }, ..Look::default() };
    let fixed = Look { exposure: Some(0.0), ..look };
    for (name, look, samples) in [
        ("temporal", look, 1),
        ("fxaa", Look { anti_aliasing: AntiAliasing::Fxaa, ..fixed }, 1),
        ("sampled", Look { reflections: false, ..fixed }, 2),
        ("splat", Look { shading: Shading::Splat, ..look }, 2),
    ] {
        let format = FilmFormat { size, samples, has_depths: true };
        let [(whole, depths), (tiled, tiled_depths)] = [400, 288].map(|largest| {
            let mut camera = FilmCamera::with_tiles(&gpu, &stage.studio.terrain, format, look, largest).unwrap();
            take(&mut stage, &mut camera, |delay| View { eye: view.eye + DVec3::X * delay * 0.2, ..view })
        });
        // Tiles mirror a smaller picture than a whole frame does.
        let mirrors = look.reflections && look.shading == Shading::Full;
        tiled.assert_looks_like(&whole, if mirrors { 0.02 } else { 0.01 }, &format!("tiled-{name}"));
        let strays = tiled.differences(&whole, if mirrors { 12 } else { 3 });
        assert!(strays < whole.pixels.len() / if mirrors { 80 } else { 2000 }, "{name}: {strays} pixels differ");
        let is_off = |(a, b): &(&f32, &f32)| a != b && (*a / *b - 1.0).abs() > 0.01;
        assert!(depths.len() == 400 * 304 && depths.iter().zip(&tiled_depths).filter(is_off).count() < 100, "{name}");
    }
}

#[test]
fn a_still_may_be_wider_than_the_adapter_allows_and_no_wider_than_the_limit() {
    let gpu = gpu();
    let (mut stage, look) =
        (Stage::level(&gpu, "", Sun::default()), Look { shading: Shading::Plain, ..Look::default() });
    let size = UVec2::new(FilmFormat::LARGEST_SIDE, 21);
    assert!(gpu.check_size(size).is_err());
    let mut camera =
        FilmCamera::new(&gpu, &stage.studio.terrain, FilmFormat { has_depths: true, ..FilmFormat::new(size) }, look);
    // Straight down on the middle of the map, whose 256 m span the middle half of the picture.
    let fov = 2.0 * (21.0 / 32.0 / 2.0 / 500.0_f32).atan();
    let view = View::look_at(DVec3::new(128.0, 500.0, 128.0), DVec3::new(128.0, 0.0, 128.0), fov, size).unwrap();
    let (_, depths) = take(&mut stage, camera.as_mut().unwrap(), |_| view);
    for (x, depth) in (0..size.x).cycle().zip(depths).filter(|(x, _)| x.abs_diff(8192).abs_diff(4096) > 1) {
        assert!(
            if x.abs_diff(8192) < 4096 { (depth - 500.0).abs() < 0.1 } else { depth.is_infinite() },
            "{x}: {depth}"
        );
    }
    let refused = FilmCamera::new(&gpu, &stage.studio.terrain, FilmFormat::new(size + UVec2::X), look);
    assert!(matches!(refused, Err(RenderError::Size { limit: 16_384, .. })));
}

#[test]
fn samples_smooth_an_edge_and_blur_motion_and_keep_the_light() {
    let gpu = gpu();
    let mut stage = Stage::level(&gpu, "", Sun::default());
    let black = stage.population.add_model(model([board(Material { colour: Vec3::ZERO, ..Default::default() })]));
    let basis = Mat3::from_diagonal(Vec3::new(0.3, 10.0, 1.0));
    stage.population.add_prop(Prop { basis, ..Prop::standing(black, DVec2::new(128.0, 120.0)) }).unwrap();
    let look = Look { clouds: 0.0, exposure: Some(0.0), ..Look::default() };
    let format = FilmFormat { samples: 16, ..FilmFormat::new(SIZE) };
    let mut camera = FilmCamera::new(&gpu, &stage.studio.terrain, format, look).unwrap();

    // How much of the sky's light the post takes from each column.
    let mut shadow = |x: f64, speed: f64| {
        let view_at = |delay: f64| looking([x + speed * delay, 5.0, 140.0], [x + speed * delay, 5.0, 120.0]);
        let columns = columns(&take(&mut stage, &mut camera, view_at).0, 20..24);
        let sky = |x: usize| columns[60] + (columns[100] - columns[60]) * (x - 60) as f32 / 40.0;
        (60..100)
            .map(|x| 1.0 - columns[x] / sky(x))
            .map(|share| if share > 0.02 { share } else { 0.0 })
            .collect::<Vec<_>>()
    };
    let sum = |shadow: &[f32]| shadow.iter().sum::<f32>();
    let width = |shadow: &[f32]| shadow.iter().filter(|&&share| share > 0.06).count();
    let middle = |shadow: &[f32]| (0..).zip(shadow).map(|(x, share)| x as f32 * share).sum::<f32>() / sum(shadow);
    let pixels_a_metre = looking([0.0; 3], [1.0; 3]).focal_length() / 20.0;

    let (sharp, shifted, blurred) = (shadow(128.0, 0.0), shadow(128.06, 0.0), shadow(128.0, 3.0));
    let shift = middle(&sharp) - middle(&shifted);
    assert!((shift - 0.06 * pixels_a_metre).abs() < 0.08, "it moves by {shift} of a pixel");
    assert!(width(&sharp) <= 5 && (width(&blurred) as f32 / pixels_a_metre - 3.6).abs() < 0.5, "{sharp:?} {blurred:?}");
    // In any other measure than linear light, a smear would hide more or less than the post does.
    assert!((sum(&blurred) / sum(&sharp) - 1.0).abs() < 0.08, "{} and {}", sum(&blurred), sum(&sharp));
    assert!((middle(&blurred) - middle(&sharp)).abs() < 1.0);
}
