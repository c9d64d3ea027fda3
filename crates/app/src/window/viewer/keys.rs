//! Which key does what.

use escarp::{DebugView, PilotMode};
use winit::event::KeyEvent;
use winit::keyboard::{Key, KeyCode, NamedKey, PhysicalKey};

use super::{Action, Viewer};
use crate::window::question::Answer;
use crate::window::tabs::Task;

impl Viewer {
    pub(super) fn key(&mut self, event: &KeyEvent) {
        let PhysicalKey::Code(position) = event.physical_key else { return };
        if !event.state.is_pressed() {
            return self.work.pilot.release(&name_of(position));
        }
        let is_ours = !self.overlay.wants_keys() && !self.work.dialogs.is_open();
        let is_asking = self.question().is_some();
        let is_inspected = is_ours && !is_asking && self.inspector.as_mut().is_some_and(|it| it.press(position));
        if !is_ours || is_inspected || event.repeat {
            return;
        }
        let action = if self.work.modifiers.control_key() || self.work.modifiers.super_key() {
            shortcut(letter(event), self.work.modifiers.shift_key())
        } else if is_asking {
            answer(event).map(Action::Answer)
        } else if self.inspector.is_none() && self.tabs.shown().key(position, &mut self.work) {
            None
        } else {
            return self.press(position);
        };
        action.into_iter().for_each(|action| self.act(action));
    }

    /// These go by position, so that W, A, S and D lie together on any keyboard and clash with none of the rest.
    fn press(&mut self, key: KeyCode) {
        match key {
            KeyCode::Escape => self.is_quitting = true,
            KeyCode::KeyB => {
                self.work.pilot.take_over();
                self.tabs.show(Task::Edit);
                self.tabs.edit.next_brush();
            }
            KeyCode::KeyG => self.act(Action::Freeze),
            KeyCode::KeyI => self.act(Action::Inspect),
            KeyCode::KeyP => self.act(Action::Screenshot),
            KeyCode::KeyR => self.act(Action::Record),
            KeyCode::KeyF => {
                self.work.pilot.mode =
                    if self.work.pilot.mode == PilotMode::Walk { PilotMode::Fly } else { PilotMode::Walk }
            }
            KeyCode::KeyT => self.work.pilot.mode = PilotMode::Tour,
            KeyCode::KeyH => self.is_panel_hidden ^= true,
            KeyCode::KeyV => {
                let view = &mut self.work.stage.scene.args.drawing.debug_view;
                *view = DebugView::ALL.get(view.map_or(0, |view| view as usize + 1)).copied();
            }
            _ => self.work.pilot.press(&name_of(key)),
        }
    }
}

/// winit names each position as the DOM does.
fn name_of(key: KeyCode) -> String {
    format!("{key:?}")
}

fn shortcut(letter: Option<char>, is_shifted: bool) -> Option<Action> {
    match letter? {
        'z' if !is_shifted => Some(Action::Undo),
        'z' | 'y' => Some(Action::Redo),
        's' if is_shifted => Some(Action::SaveAs),
        's' => Some(Action::Save),
        'o' => Some(Action::Open),
        _ => None,
    }
}

fn answer(event: &KeyEvent) -> Option<Answer> {
    // No letter, since a question may come up while the user is flying.
    match event.logical_key {
        Key::Named(NamedKey::Enter) => Some(Answer::Keep),
        Key::Named(NamedKey::Delete | NamedKey::Backspace) => Some(Answer::Discard),
        Key::Named(NamedKey::Escape) => Some(Answer::Cancel),
        _ => None,
    }
}

/// The letter on the key, or with another alphabet, the one that a US keyboard has there.
fn letter(event: &KeyEvent) -> Option<char> {
    let typed = event.logical_key.to_text().and_then(|text| text.chars().next()).filter(char::is_ascii_graphic);
    typed.map(|typed| typed.to_ascii_lowercase()).or(match event.physical_key {
        PhysicalKey::Code(KeyCode::KeyO) => Some('o'),
        PhysicalKey::Code(KeyCode::KeyS) => Some('s'),
        PhysicalKey::Code(KeyCode::KeyY) => Some('y'),
        PhysicalKey::Code(KeyCode::KeyZ) => Some('z'),
        _ => None,
    })
}
