//! The panel's controls for the keys.

use egui::{Button, DragValue, Slider, Ui};
use escarp::{CameraPath, Pose, Track};

use super::keys::{LEAST_GAP, LONGEST};
use super::{EXPORTED, Film, OPENED};
use crate::window::tab::Workspace;
use crate::window::viewer::Action;
use crate::window::widgets::{note, primary_button, row, section, slider, warning};

/// The seconds that one press of the button smooths over.
const SMOOTHING: f64 = 1.0;

impl Film {
    pub(super) fn key_controls(&mut self, ui: &mut Ui, work: &mut Workspace) {
        section(ui, "Camera keys", |ui| {
            if primary_button(ui, "Add a key").on_hover_text("The film passes through this view (K)").clicked() {
                self.add_key(work);
            }
            ui.horizontal(|ui| {
                let record = Button::new("Record").selected(self.recording.is_some());
                if ui.add(record).on_hover_text("Makes keys as you fly, until you press it again (R)").clicked() {
                    work.actions.push(Action::Record);
                }
                if ui.button("Import…").on_hover_text("A camera path, or a GPX track to draw and follow").clicked() {
                    work.dialogs.open(&OPENED);
                }
                let export = ui.add_enabled(self.flown.is_some(), Button::new("Export…"));
                if export.on_hover_text("As a camera path. Saving the world keeps the keys too").clicked() {
                    work.dialogs.save(&EXPORTED, "camera-path.json");
                }
            });
            match work.stage.scene.keys.poses().len() {
                0 => note(ui, "Fly to where the film begins, and add a key. Then fly on, and add another."),
                1 => note(ui, "1 key. Fly on, and add another."),
                count => self.flight_controls(ui, count, work),
            }
            if let Some(count @ 1..) = self.track.as_ref().map(Track::points_off_the_map) {
                warning(ui, format!("Points of the track that are off the map are left out: {count} of them."));
            }
            if self.track.is_some() && ui.button("Hide the track").clicked() {
                (self.track, self.scene_serial) = (None, None);
            }
        });
        if let Some(index) = self.selected {
            section(ui, &format!("Key {}", index + 1), |ui| self.selected_controls(ui, index, work));
        }
    }

    fn flight_controls(&mut self, ui: &mut Ui, count: usize, work: &mut Workspace) {
        let keys = &mut work.stage.scene.keys;
        let (mut length, mut ease) = (keys.duration(), keys.path().ease);
        row(ui, "Length", |ui| {
            let response = ui.add(seconds(&mut length).range(LEAST_GAP..=LONGEST));
            ui.label(format!("{count} keys"));
            response
        });
        if length != keys.duration() {
            self.playhead *= length / keys.duration();
            keys.stretch(length);
        }
        ui.checkbox(&mut ease, "Ease in and out");
        keys.set_ease(ease);
        ui.horizontal(|ui| {
            if ui.button("Show the path").on_hover_text("Stands back, to see all the keys").clicked() {
                self.stand_back(work);
            }
            if ui.button("Smooth").on_hover_text("Takes the shakes out of a recording").clicked() {
                match work.stage.scene.keys.path().smoothed(SMOOTHING) {
                    Ok(smoothed) => self.load(smoothed, work),
                    Err(error) => work.news.fail(error),
                }
            }
            if ui.button("Delete all").on_hover_text("Ctrl+Z brings them back").clicked() {
                self.load(CameraPath::new(Vec::new()), work);
            }
        });
    }

    fn selected_controls(&mut self, ui: &mut Ui, index: usize, work: &mut Workspace) {
        let usual_hour = work.stage.scene.world.hour_over(work.terrain());
        let keys = &mut work.stage.scene.keys;
        let Some(&before) = keys.poses().get(index) else { return };
        let (mut key, mut time) = (before, keys.time(index));
        if row(ui, "Time", |ui| ui.add_enabled(index > 0, seconds(&mut time))).changed() {
            keys.retime(index, time);
            self.playhead = keys.time(index);
        }
        own_value(ui, "Field of view", &mut key.fov_y_deg, keys.path().fov_y_deg, |it| {
            Slider::new(it, 5.0..=120.0).logarithmic(true).suffix("°")
        });
        own_value(ui, "Roll", &mut key.roll_deg, 0.0, |it| Slider::new(it, -90.0..=90.0).suffix("°"));
        let mut has_hour = key.hour.is_some();
        ui.checkbox(&mut has_hour, "Its own time of day").on_hover_text("Give two keys their own for a time-lapse");
        key.hour = has_hour.then(|| key.hour.unwrap_or(usual_hour));
        if has_hour {
            own_value(ui, "Hour", &mut key.hour, usual_hour, |it| Slider::new(it, 0.0..=36.0));
        }
        let wants_deleting = ui.horizontal(|ui| {
            if ui.button("Move to this view").clicked() {
                let Pose { eye, target, .. } = work.pilot.pose();
                key = Pose { eye, target, ..key };
            }
            ui.button("Delete").clicked()
        });
        if wants_deleting.inner {
            self.delete_key(work);
        } else if key != before && CameraPath::new(vec![key]).check().is_ok() {
            work.stage.scene.keys.replace(index, key);
            self.go_to_key(index, work);
        }
    }
}

fn seconds(value: &mut f64) -> DragValue<'_> {
    DragValue::new(value).speed(0.05).max_decimals(2).suffix(" s").clamp_existing_to_range(false)
}

/// A slider for a value that is the `usual` one until it is changed.
fn own_value(ui: &mut Ui, label: &str, own: &mut Option<f32>, usual: f32, make: impl Fn(&mut f32) -> Slider) {
    let mut value = own.unwrap_or(usual);
    if slider(ui, label, make(&mut value).max_decimals(1)).changed() {
        *own = Some(value);
    }
}
