//! Randomness that depends only on a seed and a place, so samples can be made in any order.

use noise::{core::perlin::perlin_2d, permutationtable::NoiseHasher};

/// One stream of random values laid out over the plane.
#[derive(Clone, Copy, Debug)]
pub(super) struct Random(u64);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(seed).fork(0)
    }

    /// A stream unrelated to this one and to its other forks.
    pub fn fork(self, label: usize) -> Self {
        let label = label as i64 + 1;
        Self(Self(self.bits(label, 0)).bits(0, label))
    }

    /// Random bits for a lattice point.
    #[inline]
    pub fn bits(self, x: i64, y: i64) -> u64 {
        let [x, y] = [x as u64, y as u64];
        let key = self.0 ^ x.wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ y.wrapping_mul(0xc2b2_ae3d_27d4_eb4f);
        let mixed = (key ^ (key >> 32)).wrapping_mul(0xd6e8_feb8_6659_fd93);
        mixed ^ (mixed >> 32)
    }

    /// A value in `0..1` for a lattice point.
    #[inline]
    pub fn unit(self, x: i64, y: i64) -> f32 {
        (self.bits(x, y) >> 40) as i32 as f32 / (1 << 24) as f32
    }

    /// Smooth noise in `-1..=1` with features one unit apart.
    #[inline]
    pub fn smooth(self, [x, y]: [f64; 2]) -> f32 {
        // Turned, because Perlin noise is zero at every lattice point and shows its rows.
        perlin_2d([0.8 * x + 0.6 * y, 0.8 * y - 0.6 * x].into(), &Lattice { random: self, mask: -1 }) as f32
    }

    /// Fractal noise that repeats over the unit square. The first octave has `cells` features a side, a power of two.
    pub fn repeating(self, [x, y]: [f64; 2], cells: usize, octaves: usize) -> f32 {
        let octave = |index: usize| {
            let (random, cells) = (self.fork(index), cells << index);
            let shift = |axis| f64::from(random.unit(axis, -1));
            let point = [x * cells as f64 + shift(0), y * cells as f64 + shift(1)];
            perlin_2d(point.into(), &Lattice { random, mask: cells as i64 - 1 }) as f32 / (1 << index) as f32
        };
        (0..octaves).map(octave).sum()
    }
}

/// Stands in for `noise`'s permutation table, which repeats every 256 cells and takes only 32 bits of seed.
struct Lattice {
    random: Random,
    mask: i64,
}

impl NoiseHasher for Lattice {
    #[inline]
    fn hash(&self, point: &[isize]) -> usize {
        (self.random.bits(point[0] as i64 & self.mask, point[1] as i64 & self.mask) >> 56) as usize
    }
}
