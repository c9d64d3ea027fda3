//! Relief finer than the eroded grid: gullies that run down the slope and branch, and rough rock between them.

use super::{
    curve::{ease, mix, split},
    random::Random,
};

const MOST_OCTAVES: usize = 8;
/// The widest gullies are this many grid nodes apart.
const WIDEST: f64 = 5.0;
/// How much narrower each octave is. It is not 2, so that the lattices never line up.
const NARROWING: f64 = 2.13;
/// The slope of a gully's sides, as a share of the slope that it cuts.
const GULLY_SLOPE: f32 = 0.42;

/// Octaves of detail, each a pure function of place and slope.
#[derive(Clone, Debug)]
pub(super) struct Detail {
    octaves: Vec<Octave>,
}

#[derive(Clone, Debug)]
struct Octave {
    random: Random,
    /// Features per grid node.
    frequency: f64,
    /// Grid nodes per feature.
    width: f32,
}

impl Detail {
    /// Detail down to what samples `cell` grid nodes apart can show.
    pub fn new(random: Random, cell: f64) -> Self {
        let widths = std::iter::successors(Some(WIDEST), |width| Some(width / NARROWING));
        let octaves = widths.take(MOST_OCTAVES).take_while(|&width| width > 3.5 * cell).enumerate();
        let octave =
            |(index, width)| Octave { random: random.fork(index), frequency: 1.0 / width, width: width as f32 };
        Self { octaves: octaves.map(octave).collect() }
    }

    /// The height to add at a place, both in grid nodes. `bareness` runs from 0 under deep soil to 1 on rock.
    #[inline]
    pub fn at(&self, place: [f64; 2], mut gradient: [f32; 2], bareness: f32) -> f32 {
        let steepness = length(gradient).min(1.2);
        let depth = GULLY_SLOPE * steepness * mix(0.25, 1.0, bareness);
        let roughness = mix(0.008, 0.11, bareness * ease(0.3, 1.1, steepness));
        let mut height = 0.0;
        for octave in &self.octaves {
            let point = place.map(|nodes| nodes * octave.frequency);
            let scale = 1.0 / (length(gradient) + 0.08);
            let across = [-gradient[1] * scale, gradient[0] * scale];
            let (rib, side) = stripes(octave.random, point, across);
            height += octave.width * (0.25 * depth * rib + roughness * octave.random.smooth(point));
            // The next octave runs down this one's sides, which is what makes gullies branch.
            gradient = [0, 1].map(|axis| gradient[axis] + depth * side * across[axis]);
        }
        height
    }
}

#[inline]
fn length([x, y]: [f32; 2]) -> f32 {
    (x * x + y * y).sqrt()
}

/// Triangular ribs that alternate along `across`: their height and their slope, both in `-1..=1`.
/// Each lattice point starts its own ribs, so they can turn with the ground and not bunch up.
#[inline]
fn stripes(random: Random, point: [f64; 2], across: [f32; 2]) -> (f32, f32) {
    const CORNER_X: [f32; 4] = [0.0, 1.0, 0.0, 1.0];
    const CORNER_Y: [f32; 4] = [0.0, 0.0, 1.0, 1.0];
    /// Adding and removing this rounds to a whole number.
    const ROUND: f32 = (3 << 22) as f32;
    let [(column, x), (row, y)] = point.map(split);
    let starts = [[0, 0], [1, 0], [0, 1], [1, 1]].map(|[x, y]| random.unit(column + x, row + y));
    let (mut ribs, mut sides) = ([0.0; 4], [0.0; 4]);
    for corner in 0..4 {
        let (x, y) = (x - CORNER_X[corner], y - CORNER_Y[corner]);
        let fade = |offset: f32| 1.0 - offset * offset * (3.0 - 2.0 * offset.abs());
        let weight = fade(x) * fade(y);
        let phase = x * across[0] + y * across[1] + starts[corner];
        let phase = phase - ((phase + ROUND) - ROUND);
        ribs[corner] = weight * (1.0 - 4.0 * phase.abs());
        sides[corner] = weight * -16.0 * phase * (0.5 - phase.abs());
    }
    let sum = |[a, b, c, d]: [f32; 4]| (a + c) + (b + d);
    (sum(ribs), sum(sides))
}
