//! The list of keys.

use egui::Ui;

const KEYS: [(&str, &str); 18] = [
    ("Drag", "Look around. With a tool in hand, use the right button"),
    ("W A S D", "Move, as do the arrows. Shift sprints"),
    ("E, Q", "Rise and sink"),
    ("Wheel", "Set the speed"),
    ("F, T", "Walk or fly; go back to the tour"),
    ("B", "Take the next brush"),
    ("[ ] - + Del", "Turn, scale or delete what is selected"),
    ("P, R", "Save a screenshot; record a flight"),
    ("K, Enter", "In the Film tab, add a key; play"),
    ("V", "Show the next debug view"),
    ("G", "Freeze culling"),
    ("I", "Inspect the frame"),
    ("H", "Hide the panel, or show it"),
    ("Ctrl+O", "Open. Or drop a file on the window"),
    ("Ctrl+S", "Save. With Shift, under another name"),
    ("Ctrl+Z", "Undo. With Shift, redo"),
    ("Ctrl+Plus", "Enlarge the panel. Minus shrinks it"),
    ("Esc", "Quit"),
];

pub fn show(ui: &mut Ui) {
    egui::Grid::new("keys").spacing([14.0, 0.0]).show(ui, |ui| {
        for (keys, meaning) in KEYS {
            let keys = if cfg!(target_os = "macos") { keys.replace("Ctrl", "Cmd") } else { keys.into() };
            ui.colored_label(crate::window::theme::ACCENT, keys);
            ui.label(meaning);
            ui.end_row();
        }
    });
}
