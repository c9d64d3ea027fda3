//! Noise that tiles, made a whole image at a time: far cheaper than summing octaves texel by texel.

use super::SIDE;
use fastrand::Rng;
use glam::Vec2;

/// Eases from 0 at `from` to 1 at `to`.
#[inline]
pub(super) fn ease(from: f32, to: f32, value: f32) -> f32 {
    let t = ((value - from) * (to - from).recip()).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// A random value between two others.
#[inline]
pub(super) fn between(rng: &mut Rng, low: f32, high: f32) -> f32 {
    low + (high - low) * rng.f32()
}

/// A random place on the image.
pub(super) fn anywhere(rng: &mut Rng) -> Vec2 {
    Vec2::new(rng.f32(), rng.f32()) * SIDE as f32
}

/// A random unit vector.
pub(super) fn direction(rng: &mut Rng) -> Vec2 {
    Vec2::from_angle(rng.f32() * std::f32::consts::TAU)
}

/// The index of a texel, wrapping round the edges.
#[inline]
pub(super) fn index(x: i32, y: i32) -> usize {
    (y as usize % SIDE) * SIDE + x as usize % SIDE
}

/// A value for every texel, with a mean of 0 and a standard deviation of about 1.
pub(super) struct Field(Vec<f32>);

impl Field {
    /// Fractal noise whose largest features number `cells` across and down, both powers of two. Each octave is
    /// `gain` times as strong as the one before.
    pub fn new(rng: &mut Rng, cells: [usize; 2], gain: f32) -> Self {
        let octaves = (SIDE / cells[0].min(cells[1])).ilog2() as i32;
        let power: f32 = (0..=octaves).map(|octave| gain.powi(2 * octave)).sum();
        // Uniform noise deviates by 0.29, and smoothing leaves 0.56 of that.
        let mut strength = 6.2 / power.sqrt();
        let [mut width, mut height] = cells;
        let mut values = vec![0.0; width * height];
        while width < SIDE || height < SIDE {
            if strength > 0.0 {
                values.iter_mut().for_each(|value| *value += strength * (rng.f32() - 0.5));
            }
            strength *= gain;
            if width < SIDE {
                values = widen(&values, width);
                width *= 2;
            }
            if height < SIDE {
                values = heighten(&values, width);
                height *= 2;
            }
        }
        Self(values)
    }

    #[inline]
    pub fn at(&self, place: Vec2) -> f32 {
        self.0[index(place.x as i32, place.y as i32)]
    }

    /// The same noise from a distant place, to serve as another field for nothing.
    #[inline]
    pub fn shifted(&self, texel: usize, shift: usize) -> f32 {
        self.0[(texel / SIDE + 389 * shift) % SIDE * SIDE + (texel + 277 * shift) % SIDE]
    }
}

impl std::ops::Index<usize> for Field {
    type Output = f32;

    #[inline]
    fn index(&self, texel: usize) -> &f32 {
        &self.0[texel]
    }
}

/// Chaikin's corner cutting. Repeated, it draws a smooth curve.
#[inline]
fn cut(near: f32, far: f32) -> f32 {
    0.75 * near + 0.25 * far
}

fn widen(values: &[f32], width: usize) -> Vec<f32> {
    let mut pairs = Vec::with_capacity(values.len());
    for row in values.chunks(width) {
        pairs.extend(row.iter().zip(&row[1..]).map(|(&a, &b)| [cut(a, b), cut(b, a)]));
        pairs.push([cut(row[width - 1], row[0]), cut(row[0], row[width - 1])]);
    }
    pairs.into_flattened()
}

fn heighten(values: &[f32], width: usize) -> Vec<f32> {
    let mut taller = Vec::with_capacity(2 * values.len());
    for (above, below) in values.chunks(width).zip(values.chunks(width).cycle().skip(1)) {
        for (near, far) in [(above, below), (below, above)] {
            taller.extend(near.iter().zip(far).map(|(&near, &far)| cut(near, far)));
        }
    }
    taller
}
