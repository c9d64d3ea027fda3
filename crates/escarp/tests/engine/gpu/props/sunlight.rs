//! Props in and above the terrain's shadows.

use escarp::{Prop, Sun};
use glam::{DVec2, DVec3, Mat3, UVec2, Vec3};

use super::{BARE, Stage, board, looking, model, seen_at};
use crate::gpu::gpu;
use crate::map::Map;

#[test]
fn a_tower_in_a_shaded_valley_has_a_sunlit_top_and_a_shaded_foot() {
    // The ridge is 1,500 m south of the tower, so its shadow reaches 1000 − 1500 tan 20° = 454 m up it.
    let map = Map::from_fn(UVec2::splat(257), DVec2::splat(10.0), |at| (1000.0 - (at.y - 2000.0).abs() * 2.0).max(0.0));
    let (gpu, sun) = (gpu(), Sun { azimuth: 180.0, elevation: 20.0 });
    let mut stage = Stage::new(&gpu, &map, &crate::world(BARE), sun);
    let tower = stage.population.add_model(model([board(Default::default())]));
    let basis = Mat3::from_diagonal(Vec3::new(60.0, 400.0, 60.0));
    stage.population.add_prop(Prop { basis, ..Prop::standing(tower, DVec2::new(1280.0, 500.0)) }).unwrap();

    let view = looking([1280.0, 400.0, 1400.0], [1280.0, 400.0, 500.0]);
    let picture = stage.draw(&view);
    let [foot, below, above, top] =
        [40.0, 425.0, 485.0, 760.0].map(|height| seen_at(&picture, &view, DVec3::new(1280.0, height, 500.0)).x);
    // Bloom spills a little light across the edge.
    assert!(top > 2.0 * foot && above > 0.9 * top && below < (foot + top) / 2.0, "{foot}, {below}, {above} and {top}");
}
