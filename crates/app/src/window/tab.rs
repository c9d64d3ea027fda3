//! What a tab of the panel is, and what it works on.

use std::path::Path;

use egui::Ui;
use escarp::glam::{DVec2, DVec3};
use escarp::{CameraPath, Gpu, Pilot, PilotMode, Pose, Terrain, View};
use winit::keyboard::{KeyCode, ModifiersState};

use super::canvas::{Canvas, pixel_of, ray_through};
use super::dialogs::Dialogs;
use super::news::News;
use super::stage::Stage;
use super::viewer::Action;
use super::viewport::Viewport;

/// One task's controls. Only the tab on show is called, except where a method says otherwise.
pub trait Tab {
    /// Lays out its part of the panel.
    fn controls(&mut self, ui: &mut Ui, work: &mut Workspace);

    fn has_strip(&self) -> bool {
        false
    }

    /// Lays out a strip along the bottom of the scene, if it has one.
    fn strip(&mut self, _: &mut Ui, _: &mut Workspace) {}

    fn draw_over(&mut self, _: &Canvas, _: &Workspace) {}

    /// Says whether it takes the event. A press that is not taken starts to turn the camera.
    fn pointer(&mut self, _: Pointer, _: &mut Workspace) -> bool {
        false
    }

    /// Says whether it takes a key that was pressed with neither Ctrl nor Cmd.
    fn key(&mut self, _: KeyCode, _: &mut Workspace) -> bool {
        false
    }

    /// What to do in the scene, for the status bar. If it is empty, that says how to steer.
    fn hint(&self) -> &str {
        ""
    }

    /// Another tab is about to be shown.
    fn leave(&mut self) {}

    /// Called on every tab before each frame that is not paused, with the seconds since the last.
    fn advance(&mut self, _seconds: f64, _: &mut Workspace) {}

    /// Called on every tab. Says whether it takes a file that was dropped on the window, which brings it on show.
    fn dropped(&mut self, _: &Path, _: &mut Workspace) -> bool {
        false
    }
}

/// What the left button and the pointer do in the scene. [`Workspace::cursor`] says where.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pointer {
    Press,
    /// With the button down or not.
    Move,
    Release,
}

/// All that the tabs share.
pub struct Workspace {
    pub stage: Stage,
    pub pilot: Pilot,
    pub gpu: Gpu,
    /// The camera's, in the latest frame.
    pub view: View,
    pub viewport: Viewport,
    /// In the view's pixels.
    pub cursor: DVec2,
    /// Whether the cursor is in the window, and over no panel.
    pub is_over_scene: bool,
    pub modifiers: ModifiersState,
    pub dialogs: Dialogs,
    pub news: News,
    /// What buttons have asked for. It is done after the frame.
    pub actions: Vec<Action>,
}

impl Workspace {
    pub fn terrain(&self) -> &Terrain {
        &self.stage.scene.terrain
    }

    /// The direction from the eye through the cursor.
    pub fn ray(&self) -> DVec3 {
        ray_through(&self.view, self.cursor)
    }

    /// The ground under the cursor, if that is over the scene.
    pub fn ground(&self) -> Option<DVec3> {
        let ray = self.is_over_scene.then(|| self.ray())?;
        Some(self.terrain().queries().cast_ray(self.view.eye, ray, f64::INFINITY).ok()??.point)
    }

    /// Where a point is drawn, unless it is behind the eye.
    pub fn pixel_of(&self, point: DVec3) -> Option<DVec2> {
        pixel_of(&self.view, point)
    }

    /// In points, which are as large on a dense screen as on any other.
    pub fn distance_to_cursor(&self, pixel: DVec2) -> f64 {
        pixel.distance(self.cursor) / self.viewport.pixels_per_point
    }

    /// Flies to `eye`, with `subject` in the middle of what the panels leave of the scene.
    pub fn look_at(&mut self, eye: DVec3, subject: DVec3) {
        let Ok(centred) = Pose::new(eye, subject).view(CameraPath::DEFAULT_FOV, self.view.size) else { return };
        let way = ray_through(&centred, centred.size.as_dvec2() - self.viewport.middle);
        self.pilot.set_pose(Pose::new(eye, eye + way));
        self.pilot.mode = PilotMode::Fly;
    }
}
