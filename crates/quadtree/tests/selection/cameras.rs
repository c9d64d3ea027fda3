//! Awkward cameras, and where they show a point. The GPU tests use them too.

use std::f64::consts::{FRAC_PI_2, PI};

use escarp_quadtree::{Optimisations, Settings, View};
use fastrand::Rng;
use glam::{DMat3, DVec2, DVec3, EulerRot, UVec2};

use crate::Switch;
use crate::map::{Map, between};

pub fn without(off: &[Switch], pixel_error: f32) -> Settings {
    Settings { pixel_error, optimisations: off.iter().fold(Optimisations::default(), |on, &off| on.with(off, false)) }
}

/// By turns: at boot height, flying, straight down, tumbling, off the map, underground, with the near plane in the
/// ground, and exactly over a corner of many nodes.
pub fn cameras(map: &Map, seed: u64, size: UVec2) -> impl Iterator<Item = View> {
    let mut rng = Rng::with_seed(seed);
    (0..8).cycle().map(move |kind| {
        let (rng, span, cell) = (&mut rng, map.extent().max_element(), map.cell.x);
        let mut at = map.random_point(rng);
        let (mut yaw, mut pitch, mut roll) = (between(rng, -PI, PI), between(rng, -0.5, 0.2), between(rng, -0.3, 0.3));
        let (mut over_ground, mut near) = (between(rng, 0.3, 2.0) * cell, 0.02 * cell);
        match kind {
            1 => over_ground = between(rng, 0.02, 0.3) * span,
            2 => (over_ground, pitch) = (between(rng, 0.05, 2.0) * span, -FRAC_PI_2),
            3 => (pitch, roll) = (between(rng, -FRAC_PI_2, 0.8), between(rng, -PI, PI)),
            4 => {
                at = map.extent() / 2.0 + DVec2::new(yaw.sin(), yaw.cos()) * between(rng, 0.6, 2.0) * span;
                over_ground = between(rng, -0.1, 0.3) * span;
            }
            5 => over_ground *= -3.0,
            6 => near = over_ground * between(rng, 0.5, 3.0),
            7 => (at, yaw) = ((at / map.cell / 48.0).floor() * 48.0 * map.cell, (yaw / FRAC_PI_2).round() * FRAC_PI_2),
            _ => {}
        }
        let ground = Some(map.height(at)).filter(|height| height.is_finite()).unwrap_or(0.0);
        let (eye, fov_y) = (DVec3::new(at.x, ground + over_ground, at.y), between(rng, 20.0, 110.0).to_radians());
        let level = View::look_at(eye, eye + DVec3::X, fov_y as f32, size).unwrap().with_near(near as f32);
        View { basis: DMat3::from_euler(EulerRot::YXZ, yaw, pitch, roll).as_mat3(), ..level }
    })
}

/// Pixels right of and above the picture's centre. `None` behind the near plane.
pub fn project(view: &View, point: DVec3) -> Option<DVec2> {
    let clip = view.projection.as_dmat4() * (view.basis.as_dmat3().inverse() * (point - view.eye)).extend(1.0);
    let is_ahead = clip.w > f64::from(view.near().unwrap_or(0.0)) / 2.0;
    is_ahead.then(|| DVec2::new(clip.x, clip.y) / clip.w * view.size.as_dvec2() / 2.0)
}

/// How many pixels a point in the picture is from the one at `height` above or below it.
pub fn pixels_to_height(view: &View, point: DVec3, height: f64) -> Option<f64> {
    let pixel = project(view, point).filter(|pixel| pixel.abs().cmple(view.size.as_dvec2() / 2.0).all())?;
    Some(pixel.distance(project(view, point.with_y(height))?))
}
