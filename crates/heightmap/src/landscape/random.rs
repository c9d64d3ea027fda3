//! Randomness that depends only on a seed and a place, so samples can be made in any order.

use super::curve::split_finely;
use noise::{core::perlin::perlin_2d, permutationtable::NoiseHasher};
use std::f64::consts::SQRT_2;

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

    /// Smooth noise in `-1..=1` with features one unit apart: `noise`'s Perlin noise to the bit, without its
    /// branches, since every sample of a large world takes three.
    #[inline(always)]
    pub fn smooth(self, [x, y]: [f64; 2]) -> f32 {
        // Turned, because Perlin noise is zero at every lattice point and shows its rows.
        let ((column, x), (row, y)) = (split_finely(0.8 * x + 0.6 * y), split_finely(0.8 * y - 0.6 * x));
        let quintic = |t: f64| t * t * t * (t * (t * 6.0 - 15.0) + 10.0);
        let blend = |from: f64, to: f64, t: f64| to * t + from * (1.0 - t);
        let west = blend(self.ramp(column, row, [x, y]), self.ramp(column, row + 1, [x, y - 1.0]), quintic(y));
        let east = self.ramp(column + 1, row, [x - 1.0, y]);
        let east = blend(east, self.ramp(column + 1, row + 1, [x - 1.0, y - 1.0]), quintic(y));
        (blend(west, east, quintic(x)) * (2.0 / SQRT_2)).clamp(-1.0, 1.0) as f32
    }

    /// The height at an offset from a lattice point, of a plane through it that rises along one of the diagonals.
    #[inline(always)]
    fn ramp(self, column: i64, row: i64, [x, y]: [f64; 2]) -> f64 {
        let bits = self.bits(column, row);
        let negate_if = |value: f64, bit: u32| f64::from_bits(value.to_bits() ^ (bits >> bit << 63));
        negate_if(x, 56) + negate_if(y, 57)
    }

    /// Fractal noise that repeats over the unit square. The first octave has `cells` features a side, a power of two.
    #[inline]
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn smooth_noise_is_the_librarys() {
        let mut rng = fastrand::Rng::with_seed(3);
        for _ in 0..100_000 {
            let (random, [x, y]) = (Random::new(rng.u64(..)), [(); 2].map(|()| 200.0 * rng.f64() - 100.0));
            let turned = [0.8 * x + 0.6 * y, 0.8 * y - 0.6 * x];
            assert_eq!(random.smooth([x, y]), perlin_2d(turned.into(), &Lattice { random, mask: -1 }) as f32);
        }
    }
}
