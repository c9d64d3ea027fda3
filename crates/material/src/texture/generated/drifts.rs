//! Ground that the wind shapes.

use super::{
    SIDE,
    canvas::{Canvas, Spot},
    field::{Field, ease},
};
use fastrand::Rng;
use glam::{Vec2, vec3};
use std::f32::consts::TAU;

/// Crests that wander, fork and end, from -1 in the troughs to 1 on top, with one side steeper.
struct Ripples {
    /// A turn for each column and each row, whose product is a straight wave.
    turns: [Vec<Vec2>; 2],
    disorder: Field,
}

impl Ripples {
    /// `crests` counts those that cross the top edge and the left edge.
    fn new(rng: &mut Rng, crests: [f32; 2], cells: [usize; 2]) -> Self {
        let turns = |count| (0..SIDE).map(|texel| Vec2::from_angle(TAU * count * texel as f32 / SIDE as f32)).collect();
        Self { turns: crests.map(turns), disorder: Field::new(rng, cells, 0.22) }
    }

    /// The wave is multiplied by complex noise. That shifts its phase, and where the noise is zero a crest forks.
    #[inline]
    fn at(&self, texel: usize) -> f32 {
        let noise = Vec2::new(self.disorder[texel] + 0.4, self.disorder.shifted(texel, 1));
        let wave = self.turns[0][texel % SIDE].rotate(self.turns[1][texel / SIDE]).rotate(noise);
        let wave = wave / (noise.length_squared() + 0.12).sqrt();
        wave.x * (1.0 + 0.45 * wave.y) + 0.15 * (wave.x * wave.x - wave.y * wave.y)
    }
}

pub(super) fn sand(rng: &mut Rng) -> Canvas {
    let ripples = Ripples::new(rng, [9.0, 31.0], [16, 16]);
    let (swells, grains) = (Field::new(rng, [16, 16], 0.45), Field::new(rng, [256, 256], 1.6));
    Canvas::new(|texel, _| {
        let ripple = ripples.at(texel) * (0.85 + 0.15 * swells.shifted(texel, 1));
        let dark_grain = ease(1.7, 2.8, grains.shifted(texel, 1));
        let colour = vec3(0.44, 0.33, 0.2).lerp(vec3(0.5, 0.39, 0.245), 0.5 + 0.4 * ripple + 0.08 * swells[texel]);
        Spot {
            colour: colour * (1.0 + 0.06 * grains[texel] - 0.35 * dark_grain),
            height: 0.0042 * ripple + 0.003 * swells[texel] + 0.0004 * grains[texel],
            roughness: 0.88,
        }
    })
}

pub(super) fn snow(rng: &mut Rng) -> Canvas {
    let (drifts, scour) = (Field::new(rng, [16, 16], 0.36), Field::new(rng, [16, 32], 0.5));
    let crystals = Field::new(rng, [128, 128], 1.1);
    Canvas::new(|texel, _| {
        // The wind strips the crust layer by layer, leaving low shelves.
        let wear = scour[texel] + 0.05 * crystals[texel];
        let shelves = ease(-0.75, -0.4, wear) + ease(0.4, 0.7, wear);
        let crust = shelves * ease(-1.5, 1.0, drifts.shifted(texel, 1));
        Spot {
            colour: vec3(0.8, 0.83, 0.87) * (0.985 + 0.012 * crust + 0.012 * crystals[texel]),
            height: 0.008 * drifts[texel] + 0.0035 * crust + 0.0015 * wear + 0.0006 * crystals[texel],
            roughness: 0.62 - 0.3 * ease(1.5, 2.5, crystals.shifted(texel, 1)),
        }
    })
}
