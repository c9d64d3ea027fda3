//! How far a drawn picture is from the true surface, by casting a ray through its pixels.
//!
//! A ray's error is how many pixels the surface would have to move, vertically, to explain what it shows: either the
//! drawn point is off the surface, or the ray went underground on its way there. So one figure covers coarse detail,
//! cracks and ground that was wrongly culled.

use escarp::glam::{DVec2, DVec3, UVec2, Vec3Swizzles};
use escarp::{Miss, Queries, Terrain, View};
use escarp_tiles::Cover;

use crate::Error;

/// A rasteriser moves vertices by a small part of a pixel, which on a cliff would read as a large vertical error.
const NUDGES: [DVec2; 5] =
    [DVec2::ZERO, DVec2::new(0.02, 0.0), DVec2::new(-0.02, 0.0), DVec2::new(0.0, 0.02), DVec2::new(0.0, -0.02)];
/// A ray is followed no deeper than this many pixels.
const DEEPEST: f64 = 100.0;

/// The errors of about `rays` pixels, for each of several `pictures` of the depths in one upright perspective view.
/// Pixels that rightly show the sky are left out.
pub fn measure(terrain: &Terrain, view: &View, pictures: &[Vec<f32>], rays: u32) -> Result<Vec<Vec<f64>>, Error> {
    let (pyramid, size) = (terrain.snapshot(), view.size);
    let is_over_map = view.eye.xz().cmpge(DVec2::ZERO).all() && view.eye.xz().cmple(terrain.extent()).all();
    let is_closed = is_over_map && pyramid.bounds().cover < Cover::Holed;
    let gauge = Gauge { view, step: pyramid.cell().min_element() / 2.0, is_closed };
    drop(pyramid);

    let stride = (size.element_product() / rays).isqrt().clamp(1, size.min_element());
    let along = |side: u32| (stride / 2..side).step_by(stride as usize);
    let mut errors = vec![Vec::new(); pictures.len()];
    // Column by column, and all pictures at once, so that a streamed terrain loads each tile about once.
    for pixel in along(size.x).flat_map(|x| along(size.y).map(move |y| UVec2::new(x, y))) {
        for (depths, errors) in pictures.iter().zip(&mut errors) {
            let depth = f64::from(depths[(pixel.y * size.x + pixel.x) as usize]);
            let error = terrain.wait_for(|queries| gauge.pixel(queries, pixel.as_dvec2() + 0.5, depth))?;
            errors.extend(error.filter(|&error| error > 0.0 || depth.is_finite()));
        }
    }
    Ok(errors)
}

struct Gauge<'a> {
    view: &'a View,
    /// Metres between looks at the ground over a buried ray.
    step: f64,
    /// Otherwise a ray may rightly pass underground, through a hole or under the map's edge.
    is_closed: bool,
}

impl Gauge<'_> {
    fn pixel(&self, queries: &Queries, pixel: DVec2, depth: f64) -> Result<f64, Miss> {
        NUDGES.iter().try_fold(f64::INFINITY, |least, nudge| Ok(least.min(self.ray(queries, pixel + nudge, depth)?)))
    }

    fn ray(&self, queries: &Queries, pixel: DVec2, depth: f64) -> Result<f64, Miss> {
        let aside = (pixel - self.view.size.as_dvec2() / 2.0) / f64::from(self.view.focal_length());
        let ray = self.view.basis.as_dmat3() * DVec3::new(aside.x, -aside.y, -1.0);
        let (direction, reach) = (ray.normalize(), depth * ray.length());
        let at = |metres: f64| self.view.eye + direction * metres;
        let mut worst = if depth.is_finite() { self.under_surface(queries, at(reach))?.abs() } else { 0.0 };
        let mut gone = 0.0;
        while self.is_closed
            && gone < reach
            && let Some(hit) = queries.cast_ray(at(gone), direction, reach - gone)?
        {
            gone += hit.distance;
            loop {
                gone += self.step;
                let buried = if gone < reach { self.under_surface(queries, at(gone))? } else { 0.0 };
                worst = worst.max(buried);
                if worst >= DEEPEST {
                    return Ok(DEEPEST);
                } else if buried <= 0.0 {
                    break;
                }
            }
        }
        Ok(worst.min(DEEPEST))
    }

    /// Pixels on screen from `point` to the ground: positive if that is over it, and 0 where there is none.
    fn under_surface(&self, queries: &Queries, point: DVec3) -> Result<f64, Miss> {
        let height = match queries.height_at(point.x, point.z) {
            Err(Miss::OffMap | Miss::Hole) => return Ok(0.0),
            known => known?,
        };
        let project = |point: DVec3| {
            let seen = self.view.basis.as_dmat3().transpose() * (point - self.view.eye);
            seen.xy() / (-seen.z).max(1e-3) * f64::from(self.view.focal_length())
        };
        Ok(project(point).distance(project(point.with_y(height))).copysign(height - point.y))
    }
}

#[cfg(test)]
mod tests {
    use escarp::World;
    use escarp::heightmap::Heightmap;

    use super::*;

    const SIDE: u32 = 40;
    const EYE: DVec3 = DVec3::new(500.0, 10.0, 990.0);

    /// The errors of a picture of a plain at `drawn` metres, taken looking level and north with a focal length of 20.
    /// The true ground has these heights by row, 10 m apart.
    fn errors(drawn: f64, height: fn(u32) -> f32) -> Vec<f64> {
        let heights = (0..101 * 101).map(|index| height(index / 101)).collect();
        let map = Heightmap { width: 101, height: 101, cell: [10.0; 2], heights };
        let terrain = Terrain::new(map, &World::default()).unwrap();
        let view = View::look_at(EYE, EYE + DVec3::NEG_Z, 90_f32.to_radians(), UVec2::splat(SIDE)).unwrap();
        let depth = |index: u32| match f64::from(index / SIDE) + 0.5 - 20.0 {
            down @ 0.0.. => ((EYE.y - drawn) * 20.0 / down) as f32,
            _ => f32::INFINITY,
        };
        measure(&terrain, &view, &[(0..SIDE * SIDE).map(depth).collect()], SIDE * SIDE).unwrap().remove(0)
    }

    fn worst(errors: Vec<f64>) -> f64 {
        errors.into_iter().fold(0.0, f64::max)
    }

    #[test]
    fn the_true_surface_has_no_error_and_the_sky_is_left_out() {
        let errors = errors(0.0, |_| 0.0);
        assert_eq!(errors.len() as u32, SIDE * SIDE / 2);
        assert!(worst(errors) < 1e-3);
    }

    #[test]
    fn ground_drawn_too_high_or_low_is_off_by_its_height_on_screen() {
        // The bottom row is 19.5 pixels under the horizon.
        assert!((worst(errors(1.0, |_| 0.0)) - 19.5 / 9.0).abs() < 0.03);
        assert!((worst(errors(-1.0, |_| 0.0)) - 19.5 / 11.0).abs() < 0.03);
    }

    #[test]
    fn a_ridge_that_was_not_drawn_counts_though_every_drawn_point_is_right() {
        // It stands 30 m high and 290 m off, where no row of pixels meets the plain.
        let error = worst(errors(0.0, |row| if row == 70 { 30.0 } else { 0.0 }));
        assert!((1.3..1.9).contains(&error), "{error}");
    }
}
