//! How a model's maps are filtered, wrapped and cut.

use std::sync::Arc;

use escarp::models::{Level, Material, Picture, Sampler, Wrap};
use escarp::{Prop, Sun};
use glam::{DVec2, DVec3, Vec2, Vec3};

use super::{Stage, board, looking, model, seen_at};
use crate::gpu::gpu;

/// Red and green above blue and black.
fn quarters() -> Option<Arc<Picture>> {
    let texels = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [0, 0, 0, 255]];
    Some(Picture::from_fn(2, 2, |x, y| texels[(2 * y + x) as usize].into()).into())
}

fn glowing(sampler: Sampler) -> Material {
    let samplers = [Sampler::default(), Sampler::default(), sampler];
    Material { colour: Vec3::ZERO, emissive: Vec3::ONE, emissive_map: quarters(), samplers, ..Material::default() }
}

/// The light at any place on a `board`, from 0 to 1 across and down. `others` are added to the world as well.
fn light_on(board: Level, others: &str, sun: Sun) -> impl Fn(f64, f64) -> Vec3 {
    let (mut stage, view) = (Stage::level(&gpu(), others, sun), looking([128.0, 1.0, 130.0], [128.0, 1.0, 128.0]));
    let model = stage.population.add_model(model([board]));
    stage.population.add_prop(Prop::standing(model, DVec2::splat(128.0))).unwrap();
    let picture = stage.draw(&view);
    move |across, down| seen_at(&picture, &view, DVec3::new(127.0 + 2.0 * across, 2.0 - 2.0 * down, 128.0))
}

/// Which of the [`quarters`] a light is, if it is purely one.
fn quarter(light: Vec3) -> char {
    match light.to_array().map(|channel| u8::from(channel > 0.03) + u8::from(channel > 0.5)) {
        [2, 0, 0] => 'r',
        [0, 2, 0] => 'g',
        [0, 0, 2] => 'b',
        [0, 0, 0] => 'k',
        _ => '?',
    }
}

#[test]
fn a_pixelated_map_has_sharp_squares_whatever_the_size_of_other_maps() {
    let corners = [[0.46, 0.46], [0.54, 0.46], [0.46, 0.54], [0.54, 0.54], [0.04, 0.04], [0.96, 0.96]];
    for others in ["", "object = [{ model = 'house', at = [20, 20] }]"] {
        let light = light_on(board(glowing(Sampler { is_pixelated: true, ..Sampler::default() })), others, Sun::OFF);
        assert_eq!(String::from_iter(corners.map(|[x, y]| quarter(light(x, y)))), "rgbkrk", "{others}");
    }
    assert_eq!(quarter(light_on(board(glowing(Sampler::default())), "", Sun::OFF)(0.46, 0.46)), '?');
}

#[test]
fn each_axis_wraps_in_its_own_way() {
    for (wrap, top_row, left_column) in [
        ([Wrap::Repeat, Wrap::Clamp], "rgrgrg", "rrrbbb"),
        ([Wrap::Clamp, Wrap::Mirror], "rrrggg", "brrbbr"),
        ([Wrap::Mirror, Wrap::Repeat], "grrggr", "rbrbrb"),
    ] {
        let mut board = board(glowing(Sampler { is_pixelated: true, wrap }));
        board.parts[0].vertices.iter_mut().for_each(|vertex| vertex.uv = vertex.uv * 3.0 - 1.0);
        let (light, sixths) = (light_on(board, "", Sun::OFF), [0, 1, 2, 3, 4, 5].map(|it| (f64::from(it) + 0.5) / 6.0));
        assert_eq!(String::from_iter(sixths.map(|x| quarter(light(x, sixths[2])))), top_row, "{wrap:?}");
        assert_eq!(String::from_iter(sixths.map(|y| quarter(light(sixths[2], y)))), left_column, "{wrap:?}");
    }
}

#[test]
fn a_smooth_clamped_map_keeps_its_opposite_edge_out() {
    let light = light_on(board(glowing(Sampler { wrap: [Wrap::Clamp; 2], ..Sampler::default() })), "", Sun::OFF);
    assert_eq!([light(0.04, 0.04), light(0.96, 0.04), light(0.5, 0.04)].map(quarter), ['r', 'g', '?']);
}

#[test]
fn emissive_and_normal_maps_may_have_their_own_coordinates() {
    let emissive_uvs = Some(vec![Vec2::new(0.25, 0.75); 4]);
    let light = light_on(board(Material { emissive_uvs, ..glowing(Sampler::default()) }), "", Sun::OFF);
    assert_eq!([light(0.25, 0.25), light(0.75, 0.75)].map(quarter), ['b'; 2]);

    // The west half leans up and the east down. Turned end for end, the east is the one that faces the sun.
    let leaning = Picture::from_fn(16, 16, |x, _| [128, if x < 8 { 218 } else { 38 }, 218, 255].into());
    let mut board =
        board(Material { colour: Vec3::splat(0.2), normal_map: Some(leaning.into()), ..Material::default() });
    let turned = board.parts[0].vertices.iter().map(|vertex| vertex.uv.with_x(1.0 - vertex.uv.x)).collect();
    board.parts[0].material.normal_uvs = Some(turned);
    let light = light_on(board, "", Sun { azimuth: 180.0, elevation: 45.0 });
    assert!(light(0.75, 0.3).x > 2.0 * light(0.25, 0.3).x);
}

#[test]
fn a_cutoff_over_1_leaves_neither_the_surface_nor_its_shadow() {
    let (gpu, view) = (gpu(), looking([131.0, 3.0, 131.0], [128.0, 1.0, 128.0]));
    let pictures = [None, Some(1.25), Some(1.0)].map(|cutoff| {
        let mut stage = Stage::level(&gpu, "", Sun { azimuth: 330.0, elevation: 40.0 });
        let model = stage.population.add_model(model([board(Material { cutoff, ..Material::default() })]));
        cutoff.map(|_| stage.population.add_prop(Prop::standing(model, DVec2::splat(128.0))).unwrap());
        stage.draw(&view)
    });
    assert_eq!(pictures[0].differences(&pictures[1], 2), 0);
    assert!(pictures[0].differences(&pictures[2], 2) > 500);
}
