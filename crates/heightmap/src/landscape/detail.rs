//! Relief finer than the eroded grid: gullies that run down the slope and branch, and rough rock between them.

use super::{
    curve::{ease, mix, split, sum},
    random::Random,
};
use glam::{DVec2, UVec4, Vec2, Vec4};

const MOST_OCTAVES: usize = 8;
/// The widest gullies are this many grid nodes apart.
const WIDEST: f64 = 5.0;
/// How much narrower each octave is. It is not 2, so that the lattices never line up.
const NARROWING: f64 = 2.13;
/// Cosine and sine of the angle from one octave's lattice to the next.
const TURN: DVec2 = DVec2::new(0.8, 0.6);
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

    /// The height to add at a place, both in grid nodes. `bareness` runs from 0 under deep soil to 1 on rock.
    #[inline(always)]
    pub fn at(&self, place: [f64; 2], mut gradient: Vec2, bareness: f32) -> f32 {
        let steepness = gradient.length().min(1.1);
        let mut depth = GULLY_SLOPE * steepness * mix(0.55, 1.0, bareness);
        let roughness = mix(0.022, 0.2, mix(0.3, 1.0, bareness) * ease(0.35, 1.1, steepness));
        let mut height = 0.0;
        for octave in &self.octaves {
            let across = gradient.perp() / (gradient.length() + 0.06);
            let relief = Relief::at(octave.random, octave.to_lattice.rotate(place.into()), octave.turn.rotate(across));
            height += octave.width * (0.25 * depth * relief.rib + roughness * relief.bump);
            // The next octave runs down this one's sides, which is what makes gullies branch.
            gradient += 1.5 * depth * relief.side * across;
            depth *= mix(0.6, 0.85, bareness);
        }
        height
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
    /// bunch up. The four lanes are the four corners of the lattice cell.
    #[inline(always)]
    fn at(random: Random, point: DVec2, across: Vec2) -> Self {
        /// Adding and removing this rounds to a whole number.
        const ROUND: f32 = (3 << 22) as f32;
        let ((column, x), (row, y)) = (split(point.x), split(point.y));
        let bits = |right, down| random.bits(column + right, row + down) as u32;
        let bits = UVec4::new(bits(0, 0), bits(1, 0), bits(0, 1), bits(1, 1));
        let signed = |shift: u32| (bits << shift).as_ivec4().as_vec4() * (0.5 / (1 << 30) as f32);

        let (x, y) = (x - Vec4::new(0.0, 1.0, 0.0, 1.0), y - Vec4::new(0.0, 0.0, 1.0, 1.0));
        let fade = |offset: Vec4| 1.0 - offset * offset * (3.0 - 2.0 * offset.abs());
        let weight = fade(x) * fade(y);
        let phase = x * across.x + y * across.y + signed(0);
        let phase = phase - ((phase + ROUND) - ROUND);
        Self {
            rib: sum(weight * (1.0 - 4.0 * phase.abs())),
            side: sum(weight * 16.0 * phase * (phase.abs() - 0.5)),
            bump: sum(weight * (x * signed(10) + y * signed(20))),
        }
    }
}
