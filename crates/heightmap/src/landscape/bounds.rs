//! What a landscape is like all over, so that tiles can be planned before they are made.
//!
//! Limits proved from the octaves come out 10 to 50 times too high, and would have every tile drawn in full. So the
//! roughness is measured, in places all over the map.

use glam::{UVec2, Vec2};
use rayon::prelude::*;

use super::{Landscape, curve::mix, erosion::SEA_DEPTH, surface::RELIEF};

/// How many places are measured for each level.
const PLACES: i64 = 512;
/// Each is so many of the level's cells a side, sampled two levels finer.
const CELLS: u32 = 4;
/// The map is taken to be nowhere more than so many times as rough, or as steep, as the worst that was measured.
const ERROR_MARGIN: f32 = 5.0;
const SLOPE_MARGIN: f32 = 3.0;
/// The share of places that count as usual. The pixel error has slack enough for the rest: at this share, the
/// roughest cliffs stray by about 0.6 of it.
const USUAL: f32 = 0.99;

/// How rough a landscape is at one level of detail.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Roughness {
    /// Metres by which the level's triangles stray from the ground in any but the roughest hundredth of the map.
    pub usual_error: f32,
    /// The same for all the map, with a wide margin.
    pub error: f32,
    /// The steepest slope between two of the level's samples, with a wide margin.
    pub steepest: f32,
}

#[doc(hidden)]
impl Landscape {
    /// Heights that no sample is below, or above.
    pub fn height_range(&self) -> [f32; 2] {
        // The detail never comes near its limit, which leaves room for the spline to overshoot the grid.
        let (detail, most) = (self.spacing * self.detail.amplitude(), if self.repeats { RELIEF[1] } else { 1.0 });
        let ends = [-self.ground.map(|_, height| -height).max() - detail, self.ground.max() + detail];
        let [low, high] = ends.map(|height| mix(-SEA_DEPTH, height, most));
        [low.min(-SEA_DEPTH) * self.scale, high * self.scale]
    }

    /// Measures, on all cores, the mesh of every `2^level`th sample. `level` is from 1 to 24.
    pub fn roughness(&self, level: u32) -> Roughness {
        let level = level.clamp(1, 24);
        let (mut errors, slopes): (Vec<_>, Vec<_>) =
            (0..PLACES).into_par_iter().map(|place| self.probe(level, place)).unzip();
        errors.sort_by(f32::total_cmp);
        Roughness {
            usual_error: errors[(errors.len() as f32 * USUAL) as usize],
            error: ERROR_MARGIN * errors[errors.len() - 1],
            steepest: SLOPE_MARGIN * slopes.into_iter().fold(0.0, f32::max),
        }
    }

    /// The greatest error and slope at one place.
    fn probe(&self, level: u32, place: i64) -> (f32, f32) {
        let steps = 1 << level.min(2);
        let (side, stride) = (CELLS * steps + 1, (1 << level) / steps);
        let origin =
            [0, 1].map(|axis| (self.random.unit(place, axis as i64) * self.size[axis] as f32) as u32 >> level << level);
        let mut heights = vec![0.0; (side * side) as usize];
        self.window(origin, [side; 2], stride, &mut heights);

        let (mut error, mut rise) = (0.0_f32, 0.0_f32);
        for at in (0..side - 1).flat_map(|z| (0..side - 1).map(move |x| UVec2::new(x, z))) {
            let (height, first) = (|at: UVec2| heights[(at.y * side + at.x) as usize], at / steps * steps);
            let Vec2 { x: u, y: v } = (at - first).as_vec2() / steps as f32;
            let beside = if u > v { UVec2::X } else { UVec2::Y };
            let [near, beside, far] = [UVec2::ZERO, beside, UVec2::ONE].map(|corner| height(first + corner * steps));
            error = error.max((near + (beside - near) * u.max(v) + (far - beside) * u.min(v) - height(at)).abs());
            rise = rise.max((beside - near).abs());
        }
        (error, rise / self.cell as f32 / (1 << level) as f32)
    }
}
