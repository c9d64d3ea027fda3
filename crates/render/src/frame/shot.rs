//! Tells whether a frame carries on from the one before, as exposure and temporal anti-aliasing must know.

use std::sync::{Arc, Weak};

use escarp_quadtree::{PatchList, View};
use glam::{DVec3, Vec3};

/// The seconds that a frame is taken to last, if the clock stands still.
const USUAL_FRAME: f32 = 1.0 / 60.0;
/// It is a cut if the camera turns by more than this many radians in a frame.
const SHARPEST_TURN: f32 = 0.6;
/// So it is if the eye moves this many times as far as in the frame before, and some metres more.
const SURGE: f64 = 4.0;
const LEAP: f64 = 5.0;
/// Frames of a film that are more seconds apart than this have too little in common.
const LONGEST_GAP: f32 = 0.15;

/// How a frame stands to the one before.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Sequel {
    /// It owes that one nothing, and the next will owe it nothing.
    Still,
    /// It begins a shot.
    Cut,
    /// It comes so many seconds later.
    After(f32),
    /// It is the same moment again.
    Repeat,
}

impl Sequel {
    /// How long an eye has had to adapt.
    pub fn seconds(self) -> f32 {
        match self {
            Self::Still | Self::Cut => f32::INFINITY,
            Self::After(seconds) => seconds,
            Self::Repeat => 0.0,
        }
    }
}

/// The frames since the last cut.
#[derive(Default)]
pub(super) struct Shot {
    /// Whether settled lists are frames of a film, and not stills.
    pub is_filming: bool,
    /// Whether frames show the last one's moment again.
    pub is_repeating: bool,
    /// How far the clock has moved since the last frame.
    pub elapsed: f32,
    list: Option<Weak<()>>,
    camera: Option<Camera>,
}

/// In the terrain's own space, which a floating origin does not move.
#[derive(Clone, Copy)]
struct Camera {
    eye: DVec3,
    forward: Vec3,
    /// Metres from where it was the frame before, but no more than would have made a cut.
    step: f64,
}

impl Shot {
    pub fn cut(&mut self) {
        self.camera = None;
    }

    /// Takes in a frame. One that `is_inspected` is drawn over and over, and must look the same each time.
    pub fn follow(&mut self, list: &PatchList, view: &View, is_inspected: bool) -> Sequel {
        // The samples of a picture may move the clock about its moment, and the next picture counts from that moment.
        let elapsed = if self.is_repeating { 0.0 } else { std::mem::take(&mut self.elapsed) };
        let Some(selection) = list.selection() else { return Sequel::Still };
        let identity = Arc::downgrade(list.identity());
        // Views that take turns, as in a split screen, cannot share a history.
        let is_other_view = self.list.replace(identity.clone()).is_some_and(|last| !last.ptr_eq(&identity));
        if is_inspected || is_other_view || selection.settled && !self.is_filming {
            self.cut();
            return Sequel::Still;
        }

        if self.is_repeating {
            return Sequel::Repeat;
        }
        if selection.settled && elapsed.abs() > LONGEST_GAP {
            self.cut();
        }

        let (eye, forward) = (view.eye - selection.offset, view.forward());
        let (step, longest) = self.camera.map_or((0.0, 0.0), |last| (last.eye.distance(eye), SURGE * last.step + LEAP));
        let is_near = |last: Camera| step <= longest && last.forward.dot(forward) > SHARPEST_TURN.cos();
        match self.camera.replace(Camera { eye, forward, step: step.min(longest) }).is_some_and(is_near) {
            true => Sequel::After(if elapsed > 0.0 { elapsed } else { USUAL_FRAME }),
            false => Sequel::Cut,
        }
    }
}
