//! What the window asks before work is lost.

use std::time::Duration;

use egui::Ui;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Question {
    /// Whether to save before quitting, or opening something else.
    Save,
    /// Whether to restore a recovery copy of this age.
    Restore(Duration),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Answer {
    Keep,
    Discard,
    Cancel,
}

impl Question {
    /// Shows it, and returns the answer once there is one.
    pub fn ask(self, context: &egui::Context) -> Option<Answer> {
        let (text, labels): (String, _) = match self {
            Self::Save => (
                "There are edits or settings that are not saved.".into(),
                ["Save (Enter)", "Discard (Del)", "Cancel (Esc)"],
            ),
            Self::Restore(age) => (
                format!("A window on these files ended with unsaved work, {} ago.", indicatif::HumanDuration(age)),
                ["Restore (Enter)", "Discard (Del)", "Ask next time (Esc)"],
            ),
        };
        let show = |ui: &mut Ui| {
            ui.label(text);
            let answers = labels.into_iter().zip([Answer::Keep, Answer::Discard, Answer::Cancel]);
            ui.horizontal(|ui| {
                answers.fold(None, |chosen, (label, it)| ui.button(label).clicked().then_some(it).or(chosen))
            })
            .inner
        };
        egui::Modal::new(egui::Id::unique("question")).show(context, show).inner
    }
}
