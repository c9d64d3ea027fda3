//! Gives the mouse to the tab on show, or else to the camera.

use escarp::glam::DVec2;
use winit::event::{MouseButton, MouseScrollDelta};

use super::Viewer;
use crate::window::tab::Pointer;

const PIXELS_A_NOTCH: f64 = 40.0;

#[derive(Default)]
pub struct Mouse {
    /// Whether it is over the window.
    pub is_inside: bool,
    /// In the window's pixels.
    position: DVec2,
    /// The button that is turning the camera.
    looks_with: Option<MouseButton>,
    /// Whether the tab has had a press, and is owed its release.
    is_pressed: bool,
}

impl Viewer {
    pub(super) fn mouse_button(&mut self, button: MouseButton, is_down: bool) {
        self.locate_cursor();
        if !is_down {
            self.mouse.looks_with.take_if(|held| *held == button);
            if button == MouseButton::Left {
                self.release_tab();
            }
        } else if self.work.is_over_scene && self.inspector.is_none() {
            self.mouse.is_pressed |= button == MouseButton::Left;
            let is_taken = button == MouseButton::Left && self.tabs.shown().pointer(Pointer::Press, &mut self.work);
            self.mouse.looks_with = self.mouse.looks_with.or((!is_taken).then_some(button));
        }
    }

    pub(super) fn move_cursor(&mut self, to: DVec2) {
        let from = std::mem::replace(&mut self.mouse.position, to);
        self.mouse.is_inside = true;
        self.locate_cursor();
        if self.mouse.looks_with.is_some() {
            self.work.pilot.turn((to - from) / self.display.window.scale_factor());
        }
        if self.inspector.is_none() {
            self.tabs.shown().pointer(Pointer::Move, &mut self.work);
        }
    }

    pub(super) fn turn_wheel(&mut self, delta: MouseScrollDelta) {
        if self.work.is_over_scene || self.mouse.looks_with.is_some() {
            self.work.pilot.scroll(match delta {
                MouseScrollDelta::LineDelta(_, notches) => notches.into(),
                MouseScrollDelta::PixelDelta(pixels) => pixels.y / PIXELS_A_NOTCH,
            });
        }
    }

    /// For when the buttons' release will not be heard, or not heeded.
    pub(super) fn let_go(&mut self) {
        self.mouse.looks_with = None;
        self.release_tab();
    }

    pub(super) fn locate_cursor(&mut self) {
        self.work.cursor = self.mouse.position - self.work.viewport.corner;
        self.work.is_over_scene = self.mouse.is_inside && self.overlay.is_clear_at(self.mouse.position, self.room);
    }

    fn release_tab(&mut self) {
        if std::mem::take(&mut self.mouse.is_pressed) {
            self.tabs.shown().pointer(Pointer::Release, &mut self.work);
        }
    }
}
