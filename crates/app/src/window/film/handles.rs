//! The path and its keys in the scene, where they can be picked and dragged.

use egui::{Align2, Color32, FontId, Stroke};
use escarp::glam::{DVec2, DVec3, UVec2, Vec3Swizzles};
use escarp::{CameraPath, Pose};

use super::{Film, Flown};
use crate::window::canvas::Canvas;
use crate::window::tab::{Pointer, Workspace};
use crate::window::theme::ACCENT;

/// The path is drawn as this many straight pieces.
const PIECES: u32 = 600;
/// With more keys than this, only the selected one has a number and a camera.
const MOST_LABELLED: usize = 24;
/// A key's disc, in points.
const RADIUS: f32 = 9.0;
/// How near a press must be to a key, in points.
const PICKING: f64 = 14.0;
/// A key's camera is drawn this deep, as a share of its distance.
const CAMERA_DEPTH: f64 = 0.05;
/// What is nearer the eye than these metres would fill the picture, and is left out.
const NEAREST: f64 = 2.0;

/// A key that is being dragged across the picture.
pub struct Grab {
    index: usize,
    /// Metres along the view axis.
    depth: f64,
    /// From the point under the cursor to the key.
    offset: DVec3,
}

impl Film {
    /// From on the path, the film is seen as it is.
    pub(super) fn shows_path(&self, work: &Workspace) -> bool {
        let is_off_it = |flown: &Flown| flown.flight.pose_at(self.playhead).eye.distance(work.view.eye) > NEAREST;
        !self.is_playing && self.flown.as_ref().is_some_and(is_off_it)
    }

    pub(super) fn draw_path(&self, canvas: &Canvas, work: &Workspace) {
        let Some(flown) = &self.flown else { return };
        let (flight, keys) = (&flown.flight, flown.keys.poses());
        let is_clear = |point: &DVec3| point.distance(work.view.eye) > NEAREST;
        let eye_at = |piece: u32| flight.pose_at(flight.duration() * f64::from(piece) / f64::from(PIECES)).eye;
        let eyes: Vec<_> = (0..=PIECES).map(eye_at).collect();
        for stroke in [Stroke::new(4.5, Color32::from_black_alpha(110)), Stroke::new(2.5, ACCENT)] {
            canvas.line(eyes.iter().copied(), stroke);
        }
        for (index, key) in keys.iter().enumerate().filter(|(_, key)| is_clear(&key.eye)) {
            let Some(centre) = canvas.project(key.eye) else { continue };
            let is_selected = self.selected == Some(index);
            let colour = if is_selected { Color32::WHITE } else { ACCENT };
            if is_selected || keys.len() <= MOST_LABELLED {
                draw_camera(canvas, work, key, flown.keys.path(), Stroke::new(1.5, colour));
                canvas.painter.circle(centre, RADIUS, colour, Stroke::new(1.0, Color32::BLACK));
                canvas.painter.text(
                    centre,
                    Align2::CENTER_CENTER,
                    index + 1,
                    FontId::proportional(11.0),
                    Color32::BLACK,
                );
            } else {
                canvas.painter.circle_filled(centre, RADIUS / 3.0, colour);
            }
        }
    }

    /// Says whether a key has taken the event.
    pub(super) fn drag_keys(&mut self, event: Pointer, work: &mut Workspace) -> bool {
        match (event, &self.grab) {
            (Pointer::Press, _) => {
                self.grab = key_under_cursor(work).filter(|_| self.shows_path(work)).map(|index| {
                    let eye = work.stage.scene.keys.poses()[index].eye;
                    let depth = (eye - work.view.eye).dot(work.view.forward().into());
                    Grab { index, depth, offset: eye - under_cursor(work, depth) }
                });
                self.selected = self.grab.as_ref().map(|grab| grab.index).or(self.selected);
            }
            (Pointer::Move, Some(Grab { index, depth, offset })) => {
                let mut eye = under_cursor(work, *depth) + offset;
                eye.y = eye.y.max(work.terrain().floor_at(eye.xz()) + NEAREST);
                let keys = &mut work.stage.scene.keys;
                if let Some(&key) = keys.poses().get(*index) {
                    keys.replace(*index, Pose { eye, target: key.target + eye - key.eye, ..key });
                }
            }
            (Pointer::Release, _) => return self.grab.take().is_some(),
            (Pointer::Move, None) => {}
        }
        self.grab.is_some()
    }

    /// Puts the camera above and to one side of the keys, where it sees them all.
    pub(super) fn stand_back(&mut self, work: &mut Workspace) {
        let eyes = || work.stage.scene.keys.poses().iter().map(|key| key.eye);
        let (Some(min), Some(max)) = (eyes().reduce(DVec3::min), eyes().reduce(DVec3::max)) else { return };
        let (middle, radius) = ((min + max) / 2.0, (min.distance(max) / 2.0).max(10.0));
        let along = eyes().next_back().zip(eyes().next()).map_or(DVec2::ZERO, |(last, first)| (last - first).xz());
        let aside = along.normalize_or(DVec2::X).perp();
        let mut eye = middle + DVec3::new(aside.x, 0.8, aside.y) * radius * 2.0;
        eye.y = eye.y.max(work.terrain().floor_at(eye.xz()) + radius / 2.0);
        work.look_at(eye, middle);
        (self.is_playing, self.lens) = (false, None);
    }
}

/// A pyramid that points as `key` does, and is as wide as its view.
fn draw_camera(canvas: &Canvas, work: &Workspace, key: &Pose, path: &CameraPath, stroke: Stroke) {
    let Ok(view) = key.view(path.fov_y_deg, UVec2::new(16, 9)) else { return };
    let (depth, half) = (CAMERA_DEPTH * key.eye.distance(work.view.eye), view.half_extent().as_dvec2());
    let corner = |(x, y): (f64, f64)| {
        key.eye + view.basis.as_dmat3() * DVec3::new(x * half.x, y * half.y, -1.0).normalize() * depth * 1.5
    };
    let corners = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0)].map(corner);
    canvas.line(corners, stroke);
    corners[..4].iter().for_each(|&corner| canvas.line([key.eye, corner], stroke));
}

fn key_under_cursor(work: &Workspace) -> Option<usize> {
    let miss = |(index, key): (usize, &Pose)| {
        let pixel = work.pixel_of(key.eye).filter(|_| key.eye.distance(work.view.eye) > NEAREST)?;
        Some((index, work.distance_to_cursor(pixel)))
    };
    let misses = work.stage.scene.keys.poses().iter().enumerate().filter_map(miss);
    misses.filter(|&(_, miss)| miss < PICKING).min_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index)
}

/// At so many metres along the view axis.
fn under_cursor(work: &Workspace, depth: f64) -> DVec3 {
    work.view.eye + work.ray() * (depth / work.ray().dot(work.view.forward().into()))
}
