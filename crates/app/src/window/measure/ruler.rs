//! Measures between two places that the user clicks.

use egui::{Color32, Ui};
use escarp::glam::{DVec2, DVec3, Vec3Swizzles};

use crate::window::canvas::Canvas;
use crate::window::readouts::length;
use crate::window::tab::{Pointer, Workspace};
use crate::window::theme;
use crate::window::widgets::{note, readout};

/// A press that moves more points than this is a drag, to look around.
const CLICK_SLOP: f64 = 4.0;

#[derive(Default)]
pub struct Ruler {
    /// On the map, so that they follow its ground through edits and exaggeration. There are at most two.
    ends: Vec<DVec2>,
    pressed_at: Option<DVec2>,
}

impl Ruler {
    pub fn pointer(&mut self, event: Pointer, work: &Workspace) {
        match event {
            Pointer::Press => self.pressed_at = Some(work.cursor),
            Pointer::Move => self.pressed_at = self.pressed_at.filter(|&at| work.distance_to_cursor(at) <= CLICK_SLOP),
            Pointer::Release => {
                let Some(ground) = self.pressed_at.take().and_then(|_| work.ground()) else { return };
                if self.ends.len() == 2 {
                    self.ends.clear();
                }
                self.ends.push(ground.xz());
            }
        }
    }

    /// Until the second end is set, the cursor stands in for it.
    fn points(&self, work: &Workspace) -> Vec<DVec3> {
        let queries = work.terrain().queries();
        let set = self.ends.iter().filter_map(|at| Some(DVec3::new(at.x, queries.height_at(at.x, at.y).ok()?, at.y)));
        set.chain((self.ends.len() == 1).then(|| work.ground()).flatten()).collect()
    }

    pub fn controls(&self, ui: &mut Ui, work: &Workspace) {
        let [from, to] = self.points(work)[..] else {
            return note(ui, "Click two places in the scene, for a ruler.");
        };
        let (level, rise) = (from.xz().distance(to.xz()), (to.y - from.y) / work.stage.scene.exaggeration());
        let bearing = (to.x - from.x).atan2(from.z - to.z).to_degrees().rem_euclid(360.0);
        readout(ui, "Distance", format!("{} on the map", length(level)));
        readout(ui, "Rise", format!("{rise:+.1} m, at {:.1}°", rise.abs().atan2(level).to_degrees()));
        readout(ui, "Bearing", format!("{bearing:.0}°"));
    }

    pub fn draw(&self, canvas: &Canvas, work: &Workspace) {
        let points = self.points(work);
        canvas.line(points.iter().copied(), (4.0, Color32::from_black_alpha(140)));
        canvas.line(points.iter().copied(), (2.0, Color32::WHITE));
        for end in points.into_iter().filter_map(|point| canvas.project(point)) {
            canvas.painter.circle(end, 5.0, theme::CHOSEN, (2.0, Color32::WHITE));
        }
    }
}
