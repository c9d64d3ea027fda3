//! Shadows of the whole map from one direction, in one pass over it.
//!
//! Parallel lines run across the map away from the light, as in Timonen and Westerholm, "Scalable Height Field
//! Self-Shadowing" (2010). Each carries the height of the shadow, which sinks along the light's slope and is
//! lifted by any ground that it meets. So a shadow is as long as it needs to be, and knows nothing of cameras.

use glam::{UVec2, Vec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;

/// Lower than any ground, and still safe to add and interpolate.
const ABYSS: f32 = -1e12;

/// A grid of heights, kept both ways round so that every sweep reads whole rows.
pub(crate) struct Relief {
    pub size: UVec2,
    cell: Vec2,
    rows: Vec<f32>,
    columns: Vec<f32>,
}

impl Relief {
    pub fn new(size: UVec2, cell: Vec2, rows: Vec<f32>) -> Self {
        Self { size, cell, columns: transposed(&rows, size.x as usize), rows }
    }

    /// For each sample, north row first: 0 in shadow, 255 in light, and halfway on the shadow's edge. The
    /// change is spread over `softness` radians, and a little further close to the caster.
    /// A crest with its far side in shadow gets the share `crest` of the light; at a half, the shadow starts there.
    pub fn sweep(&self, to_light: Vec3, softness: f32, crest: f32) -> Vec<u8> {
        let over_ground = to_light.xz().try_normalize().unwrap_or(Vec2::X);
        let (samples_per_metre, rise) = (-over_ground / self.cell, to_light.y / to_light.xz().length().max(1e-4));
        let sweep = |heights: &[f32], width: u32, sideways: f32, onward: f32| {
            let step = onward.abs().recip();
            Sweep { shear: sideways * step, step, drop: rise * step, softness, crest }.run(
                heights,
                width as usize,
                onward < 0.0,
            )
        };
        if samples_per_metre.y.abs() >= samples_per_metre.x.abs() {
            sweep(&self.rows, self.size.x, samples_per_metre.x, samples_per_metre.y)
        } else {
            transposed(
                &sweep(&self.columns, self.size.y, samples_per_metre.y, samples_per_metre.x),
                self.size.y as usize,
            )
        }
    }
}

/// What happens to a line from one row to the next.
struct Sweep {
    /// It moves this many samples along the row, from −1 to 1.
    shear: f32,
    /// It travels this many metres.
    step: f32,
    /// Its shadow sinks this many metres.
    drop: f32,
    softness: f32,
    crest: f32,
}

impl Sweep {
    fn run(&self, heights: &[f32], width: usize, backward: bool) -> Vec<u8> {
        let rows = heights.len() / width;
        let mut lit = vec![0; heights.len()];
        // For each line, the height of its shadow and the metres back to what casts it.
        let (mut shadows, mut distances) = (vec![ABYSS; width + rows + 1], vec![0.0; width + rows + 1]);
        let (mut padded, mut lights) = (vec![0.0; width + 2], [(); 2].map(|()| vec![0.0; width + rows + 1]));
        let mut write = |(start, first, past): (usize, usize, f32), light: &[f32]| {
            for (lit, pair) in lit[start..][..width].iter_mut().zip(light[first..].windows(2)) {
                let share = pair[1] + (pair[0] - pair[1]) * past;
                // Adding 2^23 leaves the rounded value in the low bits. Unlike a saturating cast, it vectorises.
                *lit = ((share + 0.5).clamp(0.0, 1.0) * 255.0 + 8_388_608.0).to_bits() as u8;
            }
        };
        // Only the next row shows which samples are crests, so each is written a row late.
        let mut unwritten = None;
        for travelled in 0..rows {
            let start = width * if backward { rows - 1 - travelled } else { travelled };
            let row = &heights[start..][..width];
            padded[1..=width].copy_from_slice(row);
            (padded[0], padded[width + 1]) = (row[0], row[width - 1]);

            // Line `first + i` crosses this row `past` of the way from sample `i - 1` to sample `i`.
            let shift = f64::from(self.shear) * travelled as f64;
            let past = (shift - shift.floor()) as f32;
            let first = (if self.shear > 0.0 { rows as f64 } else { 0.0 } - shift.floor()) as usize;
            lights.swap(0, 1);
            let [before, light] = lights.each_mut().map(|light| &mut light[first..=first + width]);
            self.advance(&padded, past, &mut shadows[first..], &mut distances[first..], light);
            before.iter_mut().zip(light).for_each(|(before, next)| *before = before.min(next.max(self.crest - 0.5)));
            unwritten.replace((start, first, past)).into_iter().for_each(|row| write(row, &lights[0]));
        }
        unwritten.into_iter().for_each(|row| write(row, &lights[1]));
        lit
    }

    // Out of line, the slices are known not to overlap, and the loop vectorises.
    #[inline(never)]
    fn advance(&self, row: &[f32], past: f32, shadows: &mut [f32], distances: &mut [f32], light: &mut [f32]) {
        let n = light.len();
        let (row, shadows, distances) = (&row[..=n], &mut shadows[..n], &mut distances[..n]);
        for i in 0..n {
            let ground = row[i] + (row[i + 1] - row[i]) * past;
            let (shadow, distance) = (shadows[i] - self.drop, distances[i] + self.step);
            light[i] = ((ground - shadow) / (distance * self.softness + 0.6 * self.step)).clamp(-4.0, 4.0);
            (shadows[i], distances[i]) = if ground > shadow { (ground, 0.0) } else { (shadow, distance) };
        }
    }
}

fn transposed<T: Copy + Default + Send + Sync>(values: &[T], width: usize) -> Vec<T> {
    const BAND: usize = 16;
    let height = values.len() / width;
    let mut turned = vec![T::default(); values.len()];
    turned.par_chunks_mut(height * BAND).enumerate().for_each(|(band, columns)| {
        for (z, row) in values.chunks(width).enumerate() {
            for (x, &value) in row[band * BAND..].iter().take(BAND).enumerate() {
                columns[x * height + z] = value;
            }
        }
    });
    turned
}
