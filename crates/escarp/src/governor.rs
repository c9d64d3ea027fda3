//! Holds ten frames a second on a slow adapter, by dynamic resolution and fewer plants.
//!
//! It steps down as soon as most frames are slow, and up only after a spell with room for the step. A step up that has to
//! be taken back makes that spell four times as long, so that it cannot go on hunting.

use glam::UVec2;

use crate::View;

/// In seconds, as are all times here.
const SLOWEST: f64 = 0.1;
/// Each step has this many times the pixels of the next.
const STEP: f64 = std::f64::consts::SQRT_2;
const LAST_STEP: u32 = 8;
const LONGEST_STRIDE: f64 = 3.0;
/// A frame that is quicker has room for a step up, and to spare.
const ROOMY: f64 = 0.75 * SLOWEST / STEP;
/// The first frames at a size make its targets and maps, and say nothing of the rest.
const SETTLING: usize = 3;
/// It goes by the median of so many, which one stall does not move.
const SAMPLES: usize = 7;
const FIRST_PATIENCE: f64 = 2.0;
/// A step up that lasts this long was right.
const TRIAL: f64 = 10.0;

/// How much of the picture is drawn. The default is all of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Quality {
    step: u32,
}

impl Quality {
    pub fn is_lowered(self) -> bool {
        self.step > 0
    }

    /// The share of the window's width and height.
    pub fn resolution(self) -> f32 {
        STEP.powf(-0.5 * f64::from(self.step)) as f32
    }

    pub fn plant_detail(self) -> f32 {
        1.0 - self.step as f32 / (LAST_STEP + 2) as f32
    }

    pub fn applied_to(self, view: &View) -> View {
        View { size: (view.size.as_vec2() * self.resolution()).round().as_uvec2().max(UVec2::ONE), ..*view }
    }
}

#[derive(Default)]
pub struct Governor {
    pub quality: Quality,
    /// The latest first.
    frames: [f64; SAMPLES],
    /// Since the last change.
    count: usize,
    /// How long there has been room for a step up.
    roomy_for: f64,
    /// What is left of the last step up's trial.
    on_trial: f64,
    /// How many have been taken back.
    failures: i32,
}

impl Governor {
    /// Takes in how long a frame lasted.
    pub fn observe(&mut self, seconds: f64) {
        self.frames.rotate_right(1);
        (self.frames[0], self.count) = (seconds, self.count + 1);
        if self.count < SETTLING + SAMPLES {
            return;
        }
        let mut sorted = self.frames;
        sorted.sort_by(f64::total_cmp);
        let (usual, step) = (sorted[SAMPLES / 2], self.quality.step);
        self.roomy_for = if usual < ROOMY { self.roomy_for + seconds } else { 0.0 };
        if usual > SLOWEST && step < LAST_STEP {
            let stride = (usual / SLOWEST).log(STEP).ceil().clamp(1.0, LONGEST_STRIDE);
            self.failures += i32::from(self.on_trial > 0.0);
            self.go_to((step + stride as u32).min(LAST_STEP), 0.0);
        } else if step > 0 && self.roomy_for > FIRST_PATIENCE * 4_f64.powi(self.failures) {
            self.go_to(step - 1, TRIAL);
        } else {
            self.on_trial -= seconds;
        }
    }

    fn go_to(&mut self, step: u32, on_trial: f64) {
        *self = Self { quality: Quality { step }, on_trial, failures: self.failures, ..Self::default() };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Runs for so many `seconds`, with frames that last as `cost` says. Returns how often the quality changed.
    fn run(governor: &mut Governor, seconds: f64, cost: impl Fn(Quality) -> f64) -> u32 {
        let (mut clock, mut changes) = (0.0, 0);
        for frame in 0_u32.. {
            let before = governor.quality;
            // Frames vary by a tenth, and now and then two stall.
            let lasted = cost(before) * (1.0 + 0.1 * f64::from(frame).sin()) + f64::from(frame % 97 > 94);
            governor.observe(lasted);
            (clock, changes) = (clock + lasted, changes + u32::from(governor.quality != before));
            if clock > seconds {
                break;
            }
        }
        changes
    }

    fn by_pixels(whole: f64) -> impl Fn(Quality) -> f64 {
        move |quality| 0.01 + whole * f64::from(quality.resolution()).powi(2)
    }

    #[test]
    fn it_settles_at_ten_frames_a_second_and_recovers() {
        for whole in (0..24).map(|index| 0.1 * 1.11_f64.powi(index)) {
            let (mut governor, cost) = (Governor::default(), by_pixels(whole));
            run(&mut governor, 60.0, &cost);
            assert_eq!(run(&mut governor, 300.0, &cost), 0, "{whole}");
            assert!((0.045..=SLOWEST).contains(&cost(governor.quality)), "{whole}: {:?}", governor.quality);
            run(&mut governor, 60.0, by_pixels(0.005));
            assert!(!governor.quality.is_lowered(), "{whole}");
        }
    }

    #[test]
    fn a_fast_adapter_is_left_alone_whatever_stalls() {
        assert_eq!(run(&mut Governor::default(), 600.0, by_pixels(0.07)), 0);
    }

    #[test]
    fn it_stops_trying_a_step_that_is_too_much() {
        let cliff = |quality: Quality| if quality.is_lowered() { 0.03 } else { 0.13 };
        assert!(run(&mut Governor::default(), 600.0, cliff) <= 9);
    }
}
