//! Relief finer than the eroded grid: gullies that run down the slope and branch, and rough rock between them.

use super::{
    curve::{LANES, Lanes, ease, mix, split},
    random::Random,
};
use glam::{DVec2, Vec2};

const MOST_OCTAVES: usize = 8;
/// The widest gullies are this many grid nodes apart.
const WIDEST: f64 = 5.0;
/// How much narrower each octave is. It is not 2, so that the lattices never line up.
const NARROWING: f64 = 2.13;
/// Cosine and sine of the angle from one octave's lattice to the next.
const TURN: DVec2 = DVec2::new(0.8, 0.6);
/// The slope of a gully's sides, as a share of the slope that it cuts.
const GULLY_SLOPE: f32 = 0.42;
/// Steeper ground is cut no deeper, and is no rougher.
const STEEP: f32 = 1.1;
/// The slope at which rock starts to show.
const CRAGGY: f32 = 0.35;
/// Gullies fade out on slopes gentler than this.
const GENTLE: f32 = 0.06;
/// How far one octave's sides turn the next, for its depth.
const BRANCHING: f32 = 1.5;
/// The share of their full depth that gullies have under deep soil.
const SOIL_DEPTH: f32 = 0.55;
/// The share of its depth that an octave hands on, under soil and on rock.
const HANDED_ON: [f32; 2] = [0.6, 0.85];
/// The height of bumps over their width, on the smoothest ground and on the roughest.
const ROUGHNESS: [f32; 2] = [0.022, 0.2];

/// Octaves of detail, each a pure function of place and slope.
#[derive(Clone, Debug)]
pub(super) struct Detail {
    octaves: Vec<Octave>,
}

#[derive(Clone, Debug)]
struct Octave {
    random: Random,
    /// Turns the lattice away from the grid's axes, and from the other octaves'.
    turn: Vec2,
    /// The same turn, scaled to features per grid node.
    to_lattice: DVec2,
    /// Grid nodes per feature.
    width: f32,
}

impl Detail {
    /// Detail down to what samples `cell` grid nodes apart can show.
    pub fn new(random: Random, cell: f64) -> Self {
        let (mut octaves, mut width, mut turn) = (Vec::new(), WIDEST, TURN);
        while width > 3.5 * cell && octaves.len() < MOST_OCTAVES {
            let random = random.fork(octaves.len());
            octaves.push(Octave { random, turn: turn.as_vec2(), to_lattice: turn / width, width: width as f32 });
            (width, turn) = (width / NARROWING, turn.rotate(TURN));
        }
        Self { octaves }
    }

    /// The height to add at each place, both in grid nodes. `bareness` runs from 0 under deep soil to 1 on rock.
    #[inline(always)]
    pub fn at(&self, places: &[Lanes<f64>; 2], mut slopes: [Lanes<f32>; 2], bareness: &Lanes<f32>) -> Lanes<f32> {
        let [mut heights, mut depths, mut roughness] = [[0.0; LANES]; 3];
        for lane in 0..LANES {
            let steepness = Vec2::new(slopes[0][lane], slopes[1][lane]).length().min(STEEP);
            depths[lane] = GULLY_SLOPE * steepness * mix(SOIL_DEPTH, 1.0, bareness[lane]);
            let rock = mix(0.3, 1.0, bareness[lane]) * ease(CRAGGY, STEEP, steepness);
            roughness[lane] = mix(ROUGHNESS[0], ROUGHNESS[1], rock);
        }
        for &Octave { random, turn, to_lattice, width } in &self.octaves {
            for lane in 0..LANES {
                let (place, depth) = (DVec2::new(places[0][lane], places[1][lane]), depths[lane]);
                let gradient = Vec2::new(slopes[0][lane], slopes[1][lane]);
                let across = gradient.perp() / (gradient.length() + GENTLE);
                let relief = Relief::at(random, to_lattice.rotate(place), turn.rotate(across));
                heights[lane] += width * (0.25 * depth * relief.rib + roughness[lane] * relief.bump);
                // The next octave runs down this one's sides, which is what makes gullies branch.
                let gradient = gradient + BRANCHING * depth * relief.side * across;
                (slopes[0][lane], slopes[1][lane]) = (gradient.x, gradient.y);
                depths[lane] *= mix(HANDED_ON[0], HANDED_ON[1], bareness[lane]);
            }
        }
        heights
    }

    /// The most that [`at`](Self::at) gives, up or down.
    pub fn amplitude(&self) -> f32 {
        self.widths_and_shares().map(|(width, share)| width * (0.25 * share * STEEP + ROUGHNESS[1])).sum()
    }

    /// Each octave's width, and the most that its depth can be for the steepness.
    fn widths_and_shares(&self) -> impl Iterator<Item = (f32, f32)> {
        let shares = std::iter::successors(Some(GULLY_SLOPE), |share| Some(share * HANDED_ON[1]));
        self.octaves.iter().map(|octave| octave.width).zip(shares)
    }
}

/// One octave at one place. Every field is within `-1..=1`.
struct Relief {
    /// The height of triangular ribs.
    rib: f32,
    /// Their slope.
    side: f32,
    /// Gradient noise. It shares the ribs' lattice, which makes it far cheaper than a call to `noise`.
    bump: f32,
}

impl Relief {
    /// Ribs alternate along `across`. Each lattice point starts its own, so they turn with the ground and do not
    /// bunch up.
    #[inline(always)]
    fn at(random: Random, point: DVec2, across: Vec2) -> Self {
        let ((column, x), (row, y)) = (split(point.x), split(point.y));
        let a = Self::from_corner(random.bits(column, row), [x, y], across);
        let b = Self::from_corner(random.bits(column + 1, row), [x - 1.0, y], across);
        let c = Self::from_corner(random.bits(column, row + 1), [x, y - 1.0], across);
        let d = Self::from_corner(random.bits(column + 1, row + 1), [x - 1.0, y - 1.0], across);
        Self {
            rib: (a.rib + c.rib) + (b.rib + d.rib),
            side: (a.side + c.side) + (b.side + d.side),
            bump: (a.bump + c.bump) + (b.bump + d.bump),
        }
    }

    /// What a lattice point adds, at an offset from it.
    #[inline(always)]
    fn from_corner(bits: u64, [x, y]: [f32; 2], across: Vec2) -> Self {
        /// Adding and removing this rounds to a whole number.
        const ROUND: f32 = (3 << 22) as f32;
        let signed = |shift: u32| ((bits as u32) << shift) as i32 as f32 * (0.5 / (1 << 30) as f32);
        let fade = |offset: f32| 1.0 - offset * offset * (3.0 - 2.0 * offset.abs());
        let weight = fade(x) * fade(y);
        let phase = x * across.x + y * across.y + signed(0);
        let phase = phase - ((phase + ROUND) - ROUND);
        Self {
            rib: weight * (1.0 - 4.0 * phase.abs()),
            side: weight * 16.0 * phase * (phase.abs() - 0.5),
            bump: weight * (x * signed(10) + y * signed(20)),
        }
    }
}
