//! Each pass against its picture in `tests/references`. `ESCARP_BLESS=1` rewrites them.

use std::path::Path;

use escarp::{DebugView, Gpu, Look, Shading, Sun, View, wgpu};
use glam::{DVec2, DVec3, UVec2};

use super::{Picture, Studio, gpu, post, shaded};
use crate::{MOUNTAINS, bare, world};

const SIZE: UVec2 = UVec2::new(192, 108);
/// Room for one driver to differ from another. SwiftShader's coarse snapping shifts near textures.
const LIMIT: f32 = 0.015;
const LIMIT_SNAPPED: f32 = 0.02;
/// It also moves the edges of leaves and blades, which are all that some pictures hold.
const LIMIT_SNAPPED_PLANTS: f32 = 0.03;
/// Back ends disagree on which pixels a line covers.
const LIMIT_WITH_LINES: f32 = 0.08;

#[track_caller]
pub fn assert_matches_reference(gpu: &Gpu, picture: &Picture, name: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/references/{name}.png"));
    if std::env::var_os("ESCARP_BLESS").is_some_and(|value| value == "1") {
        picture.save(&path);
    }
    let missing = |error| panic!("{}: {error}. ESCARP_BLESS=1 writes it", path.display());
    let limit = match name {
        "debug-bounds" => LIMIT_WITH_LINES,
        "forest" | "grass" if super::snaps_coarsely(gpu) => LIMIT_SNAPPED_PLANTS,
        _ if super::snaps_coarsely(gpu) => LIMIT_SNAPPED,
        _ => LIMIT,
    };
    picture.assert_looks_like(&Picture::open(&path).unwrap_or_else(missing), limit, name);
}

/// Toward the middle of the mountains from the south, from `height` over the ground, pitched up by `rise`.
fn view(height: f64, rise: f64) -> View {
    let eye = MOUNTAINS.ground(DVec2::new(1700.0, 3300.0)) + DVec3::Y * height;
    View::look_at(eye, eye + DVec3::new(0.3, rise, -1.0), 1.0, SIZE).unwrap().with_near(1.0)
}

fn check(name: &str, world: &escarp::World, look: Look, view: View) {
    let gpu = gpu();
    assert_matches_reference(&gpu, &Studio::new(&gpu, MOUNTAINS.terrain(world), SIZE, look).draw(&view), name);
}

#[test]
fn plain() {
    check("plain", &bare(), shaded(Shading::Plain), view(600.0, -0.4));
}

#[test]
fn splat() {
    check("splat", &world(""), shaded(Shading::Splat), view(6.0, -0.3));
}

#[test]
fn shadows() {
    let look = Look { sun: Sun { azimuth: 260.0, elevation: 14.0 }, haze: 0.0, clouds: 0.0, ..Look::default() };
    check("shadows", &bare(), look, view(1500.0, -1.3));
}

#[test]
fn sky() {
    check("sky", &bare(), Look { sun: Sun { azimuth: 35.0, elevation: 18.0 }, ..Look::default() }, view(2000.0, 0.4));
}

#[test]
fn water() {
    let level = view(0.0, 0.0).eye.y + 150.0;
    check("water", &world(&format!("water-level = {level}")), Look::default(), view(260.0, -0.25));
}

#[test]
fn post() {
    let gpu = gpu();
    assert_matches_reference(
        &gpu,
        &post::processed(&gpu, wgpu::TextureFormat::Rgba8UnormSrgb, post::test_card),
        "post",
    );
}

#[test]
fn debug_views() {
    let gpu = gpu();
    let mut studio = Studio::new(&gpu, MOUNTAINS.terrain(&world("")), SIZE, shaded(Shading::Splat));
    // The rest show a population, and are tested with one.
    for debug_view in DebugView::ALL.into_iter().take_while(|&view| view != DebugView::Spheres) {
        studio.set_look(Look { debug_view: Some(debug_view), splat_range: Some(900.0), ..shaded(Shading::Splat) });
        let picture = studio.draw_with(&view(600.0, -0.4), crate::cameras::without(&[], 6.0));
        assert_matches_reference(&gpu, &picture, &format!("debug-{}", debug_view.name()));
    }
}
