//! A track's line on the ground, against each pixel's distance from it.

use escarp::Shading;
use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};

use super::{Studio, gpu, pixel_centres, ray, shaded};
use crate::tracks::{gpx_of, in_degrees, open};

#[test]
fn a_track_is_drawn_along_its_line_and_nowhere_else_from_near_and_far() {
    let (gpu, terrain, size) = (gpu(), in_degrees(), UVec2::splat(300));
    let shares = [(0.1, 0.1), (0.5, 0.5), (0.52, 0.48), (0.49, 0.53), (0.9, 0.6), (0.3, 0.9)].map(DVec2::from);
    let track = open(gpx_of(shares), &terrain).unwrap();
    let distance = |at: DVec2| {
        let from = |[a, b]: &[DVec2; 2]| {
            at.distance(a.lerp(*b, ((at - a).dot(b - a) / a.distance_squared(*b)).clamp(0.0, 1.0)))
        };
        track.stretches()[0].array_windows().map(from).fold(f64::INFINITY, f64::min)
    };
    for (shading, height) in [(Shading::Full, 60.0), (Shading::Splat, 3000.0)] {
        let mut studio = Studio::new(&gpu, terrain.clone(), size, shaded(shading));
        studio.offscreen.compositor.set_surface_hook(Some(track.surface_hook(&gpu.device, &gpu.queue))).unwrap();
        let middle = terrain.extent() / 2.0;
        let ground = DVec3::new(middle.x, terrain.floor_at(middle), middle.y);
        let view = escarp::View::look_at(ground + DVec3::Y * height, ground, 0.6, size).unwrap();
        let (picture, mut painted) = (studio.draw(&view), 0);
        for ((pixel, depth), [red, _, blue, _]) in pixel_centres(size).zip(studio.depths()).zip(picture.pixels) {
            let is_orange = red > blue.saturating_add(40);
            // In half widths of the line.
            let aside = distance((view.eye + ray(&view, pixel) * depth).xz()) / (0.004 * depth).max(0.6);
            assert!(if is_orange { aside < 1.5 } else { aside > 0.4 }, "{shading:?}: {pixel} is {aside} aside");
            painted += usize::from(is_orange);
        }
        assert!(painted > 1000, "{shading:?}: {painted}");
    }
}
