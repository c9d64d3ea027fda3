//! What holds for every sample of a landscape, so that tiles can be planned before they are made.

use super::{
    Landscape,
    curve::{EASE_SLOPE, mix},
    erosion::SEA_DEPTH,
    ground::Ground,
    limits::{Limits, Reach},
    random::{SMOOTH_BEND, SMOOTH_SLOPE},
    surface::{REGION_WIDTH, RELIEF, RELIEF_NOISE, SOIL_LINE, WARP_REACH, WARP_WIDTH},
};
use std::f32::consts::SQRT_2;

/// Covers the rounding of heights, in metres before scaling.
const HEIGHT_ROUNDING: f32 = 0.01;
/// Covers the rounding of places, in grid nodes.
const PLACE_ROUNDING: f32 = 1e-4;

impl Landscape {
    /// Heights that no sample is below, or above. The first call to any of the three bounds measures the grid.
    pub fn height_range(&self) -> [f32; 2] {
        let ([low, high], [least, most]) = (self.full_range(), self.relief());
        let low = mix(-SEA_DEPTH, low, least).min(mix(-SEA_DEPTH, low, most));
        [low - HEIGHT_ROUNDING, mix(-SEA_DEPTH, high, most) + HEIGHT_ROUNDING].map(|height| height * self.scale)
    }

    /// No two samples differ in height by more than this times the metres between them over the ground.
    pub fn steepest(&self) -> f32 {
        // Each limit grows no faster than the distance, so neighbours are the worst case.
        (f64::from(self.stray(1.0, false)) / self.cell) as f32
    }

    /// The most, in metres, that the triangles of every `2^level`-th sample stray vertically from those of all
    /// samples. That includes the last cells where they overhang the map, and their corners repeat its edge.
    /// Every octave is taken at its worst, on the grid's sharpest crest, so most ground strays far less.
    pub fn error(&self, level: u32) -> f32 {
        if level == 0 {
            return 0.0;
        }
        let step = 1_u32 << level.min(31);
        let fits = self.size.iter().all(|side| (side - 1).is_multiple_of(step));
        self.stray(step as f32 / SQRT_2, fits)
    }

    fn measured(&self) -> &Ground {
        self.measured.get_or_init(|| Ground::measure(&self.ground))
    }

    /// The range of heights before any region or coast lowers them, and before scaling.
    fn full_range(&self) -> [f32; 2] {
        let ([low, high], detail) = (self.measured().range, self.spacing * self.detail.amplitude());
        [low - detail, high + detail]
    }

    /// The least and the most of its height above the sea floor that a sample keeps.
    fn relief(&self) -> [f32; 2] {
        let [least, most] = if self.repeats { RELIEF } else { [1.0; 2] };
        [if self.island { 0.0 } else { least }, most]
    }

    /// The most that a sample differs from a weighted mean of others, which are a `distance` of so many samples from
    /// it as a root mean square. They are `centred` if the same mean of their places is its place.
    fn stray(&self, distance: f32, centred: bool) -> f32 {
        let (ground, reach) = (self.measured(), self.reach(distance, centred));
        let baring = EASE_SLOPE * ground.limits.slope / (SOIL_LINE[1] - SOIL_LINE[0]);
        let detail = self.spacing * self.detail.stray(reach, ground.turning / self.spacing, baring);

        let [least, most] = self.relief();
        let region_slope = EASE_SLOPE * SMOOTH_SLOPE * (RELIEF[1] - RELIEF[0]) / (RELIEF_NOISE[1] - RELIEF_NOISE[0]);
        let region_width = (REGION_WIDTH * self.ground.side as f64 / self.nodes_per_sample) as f32;
        let coast_width = (1.0 - self.inland()) * (self.size[0].min(self.size[1]) - 1) as f32 / 2.0;
        let relief_slope = if self.repeats { region_slope / region_width } else { 0.0 }
            + if self.island { most * EASE_SLOPE / coast_width } else { 0.0 };
        let relief = Limits::creased(most - least, relief_slope).stray(Reach { distance, drift: distance });

        let above_sea_floor = self.full_range().into_iter().map(|it| (it + SEA_DEPTH).abs()).fold(0.0, f32::max);
        let stray = most * (ground.stray(reach) + detail) + above_sea_floor * relief + HEIGHT_ROUNDING;
        let [low, high] = self.height_range();
        (stray * self.scale).min(high - low)
    }

    /// Where samples at a `distance` come to lie on the grid, once a repeating world has bent it.
    fn reach(&self, distance: f32, centred: bool) -> Reach {
        let mut distance = distance * self.nodes_per_sample as f32;
        let mut drift = 0.0;
        if self.repeats {
            // Each of the two axes has a warp of its own.
            let (warp, width) =
                (SQRT_2 * (WARP_REACH / WARP_WIDTH) as f32, WARP_WIDTH as f32 * self.ground.side as f32);
            // Where the noise is cut off, the corners on one side of the crease stop moving.
            drift = 0.5 * warp * (SMOOTH_SLOPE + SMOOTH_BEND * distance / width) * distance + PLACE_ROUNDING;
            distance = distance * (1.0 + warp * SMOOTH_SLOPE) + PLACE_ROUNDING;
        }
        Reach { distance, drift: if centred { drift } else { distance } }
    }
}
