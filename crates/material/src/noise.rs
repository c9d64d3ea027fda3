//! Fractal noise cheap enough to read at every texel.

use std::sync::LazyLock;

use glam::DVec2;

use crate::Square;

/// A tiling table of fractal value noise, with a mean of 0 and a standard deviation of 1.
#[derive(Debug)]
pub struct Noise {
    values: Vec<f32>,
}

/// The table's largest features are this many entries across.
const LARGEST: usize = 32;
const SIDE: usize = Noise::SIDE;

impl Noise {
    /// Entries along the table's side.
    pub const SIDE: usize = 256;

    /// The one table, which is the same on every machine.
    pub fn shared() -> &'static Self {
        static SHARED: LazyLock<Noise> = LazyLock::new(Noise::generate);
        &SHARED
    }

    /// The entry at a column and row, which wrap.
    #[inline]
    pub fn at(&self, x: usize, z: usize) -> f32 {
        self.values[z % SIDE * SIDE + x % SIDE]
    }

    /// The noise along one line of the table, `at` so many entries.
    #[inline]
    pub(crate) fn along(&self, at: f32) -> f32 {
        let whole = at as i32 - i32::from(at < 0.0);
        let [from, to] = [whole, whole.wrapping_add(1)].map(|x| self.values[x as usize % SIDE]);
        lerp(from, to, (at - whole as f32).min(1.0))
    }

    fn generate() -> Self {
        let mut random = fastrand::Rng::with_seed(1);
        let mut values = vec![0.0; SIDE * SIDE];
        // Each octave comes twice, along the axes and along the diagonals, so that no grid shows.
        for (wavelength, shear) in [LARGEST, 16, 8, 4, 2].into_iter().flat_map(|length| [(length, 0), (length * 2, 1)])
        {
            let knots = SIDE / wavelength;
            let lattice: Vec<f32> = (0..knots * knots).map(|_| random.f32() - 0.5).collect();
            let (shift, amplitude) = (random.u64(..SIDE as u64) as usize, ((wavelength >> shear) as f32).sqrt());
            let split = |at: usize| (at / wavelength, smooth((at % wavelength) as f32 / wavelength as f32));
            for (index, value) in values.iter_mut().enumerate() {
                let (x, z) = (index % SIDE + shift, index / SIDE + shift / 3);
                let ((column, u), (row, v)) = (split(x + z * shear), split(z + (4 * SIDE - x) * shear));
                let knot = |east, south| lattice[(row + south) % knots * knots + (column + east) % knots];
                *value += amplitude * lerp(lerp(knot(0, 0), knot(1, 0), u), lerp(knot(0, 1), knot(1, 1), u), v);
            }
        }
        let mean = values.iter().sum::<f32>() / values.len() as f32;
        let spread =
            (values.iter().map(|value| (value - mean) * (value - mean)).sum::<f32>() / values.len() as f32).sqrt();
        Self { values: values.iter().map(|value| (value - mean) / spread).collect() }
    }

    /// The noise at each texel of `square`, with features up to about `size` metres across.
    pub(crate) fn field(&self, square: Square, cell: DVec2, size: f32, seed: usize) -> Vec<f32> {
        let mut field = vec![0.0; square.area()];
        // Two readings whose periods never line up.
        for (stretch, seed) in [(1.0, seed * 2), (2.617, seed * 2 + 1)] {
            let per_texel = square.texel(cell) * LARGEST as f64 / (f64::from(size) * stretch);
            let locate = |texel: i32, per_texel: f64, offset: usize| {
                let at = (f64::from(texel) + 0.5) * per_texel;
                let whole = at as i64 - i64::from(at < 0.0);
                (whole as usize % SIDE + offset, (at - whole as f64) as f32)
            };
            let along = |first: i32| first..first + square.side as i32;
            let columns = along(square.origin.x).map(|x| locate(x, per_texel.x, seed * 97));
            let (entries, shares): (Vec<_>, Vec<_>) = columns.map(|(x, u)| ((x % SIDE) as u8, u)).unzip();
            let (mut blended, mut pairs) = ([0.0; SIDE + 1], vec![[0.0; 2]; square.side]);
            for (z, row) in along(square.origin.y).zip(field.chunks_mut(square.side)) {
                let (z, v) = locate(z, per_texel.y, seed * 59);
                let [north, south] = [z, z + 1].map(|z| &self.values[z % SIDE * SIDE..][..SIDE]);
                let blend = |x: usize| lerp(north[x % SIDE], south[x % SIDE], v);
                let wanted = pairs.iter_mut().zip(entries.iter().map(|&x| usize::from(x)));
                // Blending the whole row at once pays only if much of it is read.
                if square.side < SIDE / 8 {
                    wanted.for_each(|(pair, x)| *pair = [blend(x), blend(x + 1)]);
                } else {
                    (0..SIDE).for_each(|x| blended[x] = blend(x));
                    blended[SIDE] = blended[0];
                    wanted.for_each(|(pair, x)| pair.copy_from_slice(&blended[x..x + 2]));
                }
                // Apart from the look-ups, this vectorises.
                for ((value, &[west, east]), &u) in row.iter_mut().zip(&pairs).zip(&shares) {
                    *value += std::f32::consts::FRAC_1_SQRT_2 * lerp(west, east, u);
                }
            }
        }
        field
    }
}

#[inline]
pub(crate) fn lerp(from: f32, to: f32, share: f32) -> f32 {
    from + (to - from) * share
}

/// Eases from 0 to 1 as `share` does, and is level outside them.
#[inline]
pub(crate) fn smooth(share: f32) -> f32 {
    let share = share.clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}
