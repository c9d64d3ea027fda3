//! What the tools draw over the scene.

use std::f64::consts::TAU;

use egui::Color32;
use escarp::glam::{DVec2, DVec3, Mat3, Vec3, Vec3Swizzles};
use escarp::{Model, Terrain};

use crate::window::canvas::Canvas;

pub const BOLD: Color32 = Color32::from_rgb(255, 214, 64);
pub const FAINT: Color32 = Color32::from_rgba_premultiplied(170, 170, 170, 170);
const SHADE: Color32 = Color32::from_black_alpha(110);
const RING_POINTS: u8 = 64;

/// With a dark edge, so that it shows on snow too.
pub fn line(canvas: &Canvas, points: &[DVec3], colour: Color32) {
    for (width, colour) in [(3.5, SHADE), (1.5, colour)] {
        canvas.line(points.iter().copied(), egui::Stroke::new(width, colour));
    }
}

pub fn dot(canvas: &Canvas, point: DVec3, radius: f32, colour: Color32) {
    if let Some(at) = canvas.project(point) {
        canvas.painter.circle(at, radius, colour, (1.5, Color32::BLACK));
    }
}

/// Over holes and beyond the map, it is at a `height`.
pub fn draped(terrain: &Terrain, points: impl Iterator<Item = DVec2>, height: f64) -> Vec<DVec3> {
    let ground = terrain.queries();
    points.map(|at| DVec3::new(at.x, ground.height_at(at.x, at.y).unwrap_or(height), at.y)).collect()
}

pub fn ring(canvas: &Canvas, terrain: &Terrain, centre: DVec3, radius: f64, colour: Color32) {
    let point = |index: u8| centre.xz() + DVec2::from_angle(f64::from(index) / f64::from(RING_POINTS) * TAU) * radius;
    line(canvas, &draped(terrain, (0..=RING_POINTS).map(point), centre.y), colour);
}

/// The corners of the box around what a model has over the ground.
pub fn bounds_of(model: &Model) -> [Vec3; 2] {
    let [min, max] = [Vec3::min, Vec3::max].map(|pick| model.positions().reduce(pick).unwrap_or_default());
    [min.with_y(min.y.max(0.0).min(max.y)), max]
}

pub fn frame(canvas: &Canvas, [min, max]: [Vec3; 2], position: DVec3, basis: Mat3, colour: Color32) {
    let around = [[min.x, min.z], [max.x, min.z], [max.x, max.z], [min.x, max.z], [min.x, min.z]];
    let [floor, top] = [min.y, max.y].map(|y| around.map(|[x, z]| position + (basis * Vec3::new(x, y, z)).as_dvec3()));
    line(canvas, &floor, colour);
    line(canvas, &top, colour);
    (0..4).for_each(|corner| line(canvas, &[floor[corner], top[corner]], colour));
}
