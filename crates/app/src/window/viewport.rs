//! Where in the window the scene is drawn.

use egui::Rect;
use escarp::glam::{DVec2, UVec2};

#[derive(Clone, Copy)]
pub struct Viewport {
    /// In the window's pixels.
    pub corner: DVec2,
    pub size: UVec2,
    /// Of what no panel covers, in pixels from the corner.
    pub middle: DVec2,
    pub pixels_per_point: f64,
    /// Whether it keeps clear of the panels. Otherwise it is the whole window.
    pub is_letterboxed: bool,
}

impl Viewport {
    /// With the shape of a `film`, it is the largest that fits the `room` between the panels, which is in points.
    pub fn new(window: UVec2, room: Rect, pixels_per_point: f32, film: Option<UVec2>) -> Self {
        let pixels_per_point = f64::from(pixels_per_point);
        let (corner, middle) = (DVec2::ZERO, window.as_dvec2() / 2.0);
        let whole = Self { corner, size: window, middle, pixels_per_point, is_letterboxed: false };
        if !room.is_positive() {
            return whole;
        }
        let in_pixels = |points: egui::Vec2| DVec2::new(points.x.into(), points.y.into()) * pixels_per_point;
        let (centre, space) = (in_pixels(room.center().to_vec2()), in_pixels(room.size()).min(window.as_dvec2()));
        let Some(film) = film.map(|size| size.as_dvec2()) else { return Self { middle: centre, ..whole } };
        let size = (film * (space / film).min_element()).round().max(DVec2::ONE);
        Self { corner: centre - size / 2.0, size: size.as_uvec2(), middle: size / 2.0, is_letterboxed: true, ..whole }
    }
}
