//! Relief too fine for a survey to have caught: fractal Perlin noise, as strong as the ground is steep.

use glam::{DMat2, DVec2};
use noise::{NoiseFn, Perlin};

const MOST_OCTAVES: usize = 8;
/// How high each octave is beside the one before.
const PERSISTENCE: f64 = 0.55;
/// The rise over run at which the relief has half its height.
const HALF_SLOPE: f32 = 0.3;
/// Each octave is twice as fine as the last and turned from it, so that their lattices never line up.
const NEXT_OCTAVE: DMat2 = DMat2::from_cols_array(&[1.6, 1.2, -1.2, 1.6]);

pub(super) struct Relief {
    octaves: Vec<Octave>,
    /// The new map's.
    cell: DVec2,
}

struct Octave {
    noise: Perlin,
    from_metres: DMat2,
    height: f64,
}

impl Relief {
    /// At most `height` metres up or down, with features from the size of an `old_cell` to that of two new ones.
    pub fn new(height: f64, old_cell: DVec2, cell: DVec2) -> Self {
        let count = ((old_cell / cell).max_element().log2().round() as usize).min(MOST_OCTAVES);
        let sum: f64 = std::iter::successors(Some(1.0), |share| Some(share * PERSISTENCE)).take(count).sum();
        let (mut from_metres, mut height) = (NEXT_OCTAVE / (2.0 * old_cell.max_element()), height / sum);
        let mut octaves = Vec::new();
        for seed in 0..count as u32 {
            octaves.push(Octave { noise: Perlin::new(seed), from_metres, height });
            (from_metres, height) = (NEXT_OCTAVE * from_metres, height * PERSISTENCE);
        }
        Self { octaves, cell }
    }

    /// Adds to the `heights` of a `row`, which rise by `southward` for each metre south.
    pub fn add_to(&self, row: usize, heights: &mut [f32], southward: impl Iterator<Item = f32>) {
        let mut west = f32::INFINITY;
        for (column, southward) in southward.enumerate() {
            let east = heights.get(column + 1).map_or(f32::INFINITY, |next| (next - heights[column]).abs());
            // The lesser of the two, so that water stays level right up to its shore.
            let eastward = std::mem::replace(&mut west, east).min(east) / self.cell.x as f32;
            let slope_squared = eastward * eastward + southward * southward;
            if slope_squared > 0.0 {
                let strength = 1.0 / (1.0 + HALF_SLOPE * HALF_SLOPE / slope_squared);
                heights[column] += strength * self.at(DVec2::new(column as f64, row as f64) * self.cell);
            }
        }
    }

    fn at(&self, metres: DVec2) -> f32 {
        let octave = |it: &Octave| it.noise.get((it.from_metres * metres).to_array()) * it.height;
        self.octaves.iter().map(octave).sum::<f64>() as f32
    }
}
