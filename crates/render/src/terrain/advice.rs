//! Tells a list how finely to cull for this adapter, and lowers its detail while its heights do not fit the budget.

use escarp_quadtree::{Advice, PatchGrain, PatchList};

/// Each change of the error refines everything again, so it changes by at least this factor.
const STEP: f32 = 1.25;
/// A view that needs under this share of the room still fits after a step toward more detail.
const ROOMY: f32 = 0.5;
/// A live view must have had that room for this many frames, since turning changes what it needs.
const PATIENCE: u32 = 60;
const PIXEL_ERRORS: std::ops::RangeInclusive<f32> = 0.1..=1e4;

/// How finely it pays to cull for an adapter.
pub(crate) fn grain_for(adapter: &wgpu::AdapterInfo) -> PatchGrain {
    if adapter.device_type == wgpu::DeviceType::Cpu { PatchGrain::Patches } else { PatchGrain::Runs }
}

#[derive(Default)]
pub(crate) struct Adviser {
    roomy_frames: u32,
    /// The tiles that the budget held when detail was last lowered.
    capacity: usize,
}

impl Adviser {
    /// `pressure` is how many times as much the list needed as fits, which is `capacity` tiles.
    pub fn advise(&mut self, list: &PatchList, grain: PatchGrain, pressure: Option<f32>, capacity: usize) {
        let (mut least_pixel_error, Some(selection)) = (list.advice().least_pixel_error, list.selection()) else {
            return;
        };
        let drawn = selection.settings.pixel_error;
        self.roomy_frames = if pressure.is_some_and(|it| it < ROOMY) { self.roomy_frames.saturating_add(1) } else { 0 };
        if let Some(pressure) = pressure.filter(|&pressure| pressure > 1.0) {
            // Tiles go with the square of the detail, until all of the finest are drawn.
            let raised = drawn.max(*PIXEL_ERRORS.start()) * pressure.sqrt().max(STEP);
            (least_pixel_error, self.capacity) = (Some(raised.min(*PIXEL_ERRORS.end())), capacity);
        } else if capacity > self.capacity {
            least_pixel_error = None;
        } else if self.roomy_frames > if selection.settled { 0 } else { PATIENCE } {
            let still_binds = |&least: &f32| least >= drawn && PIXEL_ERRORS.contains(&least);
            (least_pixel_error, self.roomy_frames) = (least_pixel_error.filter(still_binds).map(|it| it / STEP), 0);
        }
        list.advise(Advice { grain, least_pixel_error });
    }
}
