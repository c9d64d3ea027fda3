//! The Film tab.

use egui::Ui;

use super::tab::{Tab, Workspace};
use super::viewer::Action;

#[derive(Default)]
pub struct Film {}

impl Tab for Film {
    fn controls(&mut self, ui: &mut Ui, work: &mut Workspace) {
        for (label, action) in [("Screenshot (P)", Action::Screenshot), ("Record, or stop (R)", Action::Record)] {
            work.actions.extend(ui.button(label).clicked().then_some(action));
        }
    }
}
