//! What is drawn at full detail, against what queries answer.

use escarp::{Brush, Edit, Shading, View};
use fastrand::Rng;
use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};

use super::{Studio, gpu, nudges, pixel_centres, ray, shaded, snaps_coarsely};
use crate::bare;
use crate::cameras::without;
use crate::map::{Map, between};

const SIZE: UVec2 = UVec2::new(160, 120);

#[test]
fn drawn_depths_are_within_a_centimetre_of_ray_casts_after_edits_too() {
    let (gpu, rng, position) = (gpu(), &mut Rng::with_seed(1), DVec3::new(5e5, -700.0, -5e5));
    let rough = |at: DVec2| 2000.0 + (at.x / 9.0).sin() * (at.y / 7.0).cos() * 5.0 + rng.f64() * 0.4;
    let terrain = Map::from_fn(UVec2::splat(257), DVec2::new(1.0, 0.8), rough).terrain(&bare());
    terrain.set_position(position).unwrap();
    let mut studio = Studio::new(&gpu, terrain.clone(), SIZE, shaded(Shading::Plain));
    let (nudges, least_exact_percent) = (nudges(&gpu), if snaps_coarsely(&gpu) { 90 } else { 99 });
    // Where four tiles meet.
    let target = position + DVec3::new(128.0, 2000.0, 102.4);
    for round in 0..8 {
        let around = DVec2::from_angle(rng.f64() * 7.0) * 25.0;
        let view = View::look_at(target + DVec3::new(around.x, 40.0, around.y), target, 0.5, SIZE).unwrap();
        let view = terrain.with_fitted_near_plane(view);
        studio.draw_with(&view, without(&[], 0.0));
        let (queries, mut exact) = (terrain.queries(), 0);
        for (pixel, depth) in pixel_centres(SIZE).zip(studio.depths()) {
            let hit = |nudge: &DVec2| {
                let direction = ray(&view, pixel + nudge);
                let hit = queries.cast_ray(view.eye, direction, f64::INFINITY).unwrap();
                hit.map_or(f64::INFINITY, |hit| hit.distance / direction.length())
            };
            let hits: Vec<_> = nudges.iter().map(hit).collect();
            let (nearest, farthest) =
                (hits.iter().fold(f64::INFINITY, |a, &b| a.min(b)), hits.iter().fold(0.0, |a, &b| b.max(a)));
            let slack = 0.01 + super::overshoot(snaps_coarsely(&gpu), nearest, farthest);
            let is_between = (nearest - slack..=farthest + slack).contains(&depth);
            assert!(is_between, "round {round}, pixel {pixel}: drawn at {depth} m, and hit at {hits:?}");
            exact += u32::from(depth == hits[0] || (depth - hits[0]).abs() < 0.01);
        }
        assert!(
            exact * 100 > SIZE.element_product() * least_exact_percent,
            "round {round}: {exact} pixels need no nudge"
        );

        let brush = Brush::soft(target.xz() + DVec2::new(rng.f64(), rng.f64()) * 16.0 - 8.0, between(rng, 3.0, 12.0));
        let edits = [Edit::Raise(brush, 4.0), Edit::Smooth(brush), Edit::Lower(brush, 3.0), Edit::Hole(brush, true)];
        terrain.edit(&edits[round % 4]).unwrap();
    }
}
