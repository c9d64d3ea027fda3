//! Draws marks over the scene, at places in the world.

use egui::{Painter, Pos2, Rect, Stroke};
use escarp::View;
use escarp::glam::{DVec2, DVec3};

/// Lines are cut off this many metres in front of the eye.
const NEAR: f64 = 0.1;

pub struct Canvas {
    /// It keeps to the part of the window that no panel covers.
    pub painter: Painter,
    view: View,
    /// The view's, in the window's pixels.
    corner: DVec2,
}

impl Canvas {
    pub fn new(context: &egui::Context, room: Rect, view: View, corner: DVec2) -> Self {
        Self { painter: context.layer_painter(egui::LayerId::background()).with_clip_rect(room), view, corner }
    }

    /// Where a point is drawn, unless it is behind the eye.
    pub fn project(&self, point: DVec3) -> Option<Pos2> {
        let at = (self.corner + pixel_of(&self.view, point)?).as_vec2() / self.painter.pixels_per_point();
        Some(Pos2::new(at.x, at.y))
    }

    /// Draws as much of a line through `points` as is in front of the eye. Nothing in the scene hides it.
    pub fn line(&self, points: impl IntoIterator<Item = DVec3>, stroke: impl Into<Stroke>) {
        let (points, stroke) = (Vec::from_iter(points), stroke.into());
        let ahead = |point: DVec3| (point - self.view.eye).dot(self.view.forward().as_dvec3()) - NEAR;
        for &[from, to] in points.array_windows().filter(|ends| ends.iter().any(|&end| ahead(end) > 0.0)) {
            let crossing = || from.lerp(to, ahead(from) / (ahead(from) - ahead(to)));
            let ends = [from, to].map(|end| self.project(if ahead(end) > 0.0 { end } else { crossing() }));
            if let [Some(from), Some(to)] = ends {
                self.painter.line_segment([from, to], stroke);
            }
        }
    }
}

pub fn pixel_of(view: &View, point: DVec3) -> Option<DVec2> {
    let seen = view.basis.as_dmat3().transpose() * (point - view.eye);
    let aside = DVec2::new(seen.x, -seen.y) / -seen.z;
    (seen.z < 0.0).then(|| view.size.as_dvec2() / 2.0 + aside * f64::from(view.focal_length()))
}

/// The direction from the eye, of unit length.
pub fn ray_through(view: &View, pixel: DVec2) -> DVec3 {
    let aside = (pixel - view.size.as_dvec2() / 2.0) / f64::from(view.focal_length());
    (view.basis.as_dmat3() * DVec3::new(aside.x, -aside.y, -1.0)).normalize()
}
