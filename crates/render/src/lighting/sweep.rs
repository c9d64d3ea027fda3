//! Shadows over a window from one direction, in one pass over it.
//!
//! Parallel lines run across it away from the light, as in Timonen and Westerholm, "Scalable Height Field
//! Self-Shadowing" (2010). Each carries the height of the shadow, which sinks along the light's slope and is
//! lifted by any ground that it meets. So a shadow is as long as it needs to be, and knows nothing of cameras.
//! The lines are fixed to the map, so a window that moves casts the same shadows.

use std::sync::OnceLock;

use glam::{DVec2, Vec2, Vec2Swizzles, Vec3, Vec3Swizzles};

use crate::lighting::surroundings::{Shadow, Surroundings};
use crate::lighting::window::Field;

/// Light from one direction.
#[derive(Clone, Copy)]
pub(crate) struct Beam {
    pub to_light: Vec3,
    /// A shadow's edge is spread over this many radians, and a little further close to the caster.
    pub softness: f32,
    /// A crest with its far side in shadow gets this share of the light; at a half, the shadow starts there.
    pub crest: f32,
    /// As for [`Surroundings::shadow`].
    pub stride: f32,
}

/// A window's heights, kept both ways round so that every sweep reads whole rows.
pub(crate) struct Relief {
    rows: Field,
    columns: OnceLock<Vec<f32>>,
    lowest: f32,
}

impl Relief {
    pub fn new(rows: Field) -> Self {
        let lowest = rows.values.iter().step_by(7).fold(f32::MAX, |least, &height| least.min(height));
        Self { rows, columns: OnceLock::new(), lowest }
    }

    /// For each sample, north row first: 0 in shadow, 255 in light, and halfway on the shadow's edge.
    pub fn sweep(&self, Beam { to_light, softness, crest, stride }: Beam, surroundings: &Surroundings) -> Vec<u8> {
        let (window, over_ground) = (self.rows.window, to_light.xz().try_normalize().unwrap_or(Vec2::X));
        let (samples_per_metre, rise) =
            (-over_ground / window.cell.as_vec2(), to_light.y / to_light.xz().length().max(1e-4));
        let by_rows = samples_per_metre.y.abs() >= samples_per_metre.x.abs();
        let turn = |pair: DVec2| if by_rows { pair } else { pair.yx() };
        let [heading, origin, size] =
            [samples_per_metre.as_dvec2(), window.origin.as_dvec2(), window.size.as_dvec2()].map(turn);

        let (step, backward) = (heading.y.abs().recip() as f32, heading.y < 0.0);
        let shear = (heading.x / heading.y.abs()) as f32;
        let rows_before = if backward { 1.0 - origin.y - size.y } else { origin.y };
        let phase = (f64::from(shear) * rows_before).rem_euclid(1.0).fract();
        let sweep = Sweep { shear, phase, backward, step, drop: rise * step, softness, crest };
        let beyond = |at: DVec2| {
            let ground = window.corner() + turn(at) * window.cell + (over_ground * step).as_dvec2();
            surroundings.shadow(ground, over_ground, rise, stride, self.lowest)
        };
        if by_rows {
            return sweep.run(&self.rows.values, size.x as usize, beyond);
        }
        let columns = self.columns.get_or_init(|| transposed(&self.rows.values, window.size.x as usize));
        transposed(&sweep.run(columns, size.x as usize, beyond), size.x as usize)
    }
}

/// What happens to a line from one row to the next.
struct Sweep {
    /// It moves this many samples along the row, from −1 to 1.
    shear: f32,
    /// How far along the first row the lines are from its samples, from 0 to 1.
    phase: f64,
    /// Whether it starts from the last row.
    backward: bool,
    /// It travels this many metres.
    step: f32,
    /// Its shadow sinks this many metres.
    drop: f32,
    softness: f32,
    crest: f32,
}

impl Sweep {
    /// `beyond` gives the shadow one step before a line comes in at a column and row.
    fn run(&self, heights: &[f32], width: usize, beyond: impl Fn(DVec2) -> Shadow) -> Vec<u8> {
        let rows = heights.len() / width;
        let mut lit = vec![0; heights.len()];
        // For each line, the height of its shadow and the metres back to what casts it.
        let (mut shadows, mut distances) = (vec![0.0; width + rows + 1], vec![0.0; width + rows + 1]);
        let (mut padded, mut lights) = (vec![0.0; width + 2], [(); 2].map(|()| vec![0.0; width + rows + 1]));
        let mut write = |(start, first, past): (usize, usize, f32), light: &[f32]| {
            for (lit, pair) in lit[start..][..width].iter_mut().zip(light[first..].windows(2)) {
                let share = pair[1] + (pair[0] - pair[1]) * past;
                // Adding 2^23 leaves the rounded value in the low bits. Unlike a saturating cast, it vectorises.
                *lit = ((share + 0.5).clamp(0.0, 1.0) * 255.0 + 8_388_608.0).to_bits() as u8;
            }
        };
        // Only the next row shows which samples are crests, so each is written a row late.
        let (mut unwritten, mut lines) = (None, 0..0);
        for travelled in 0..rows {
            let z = if self.backward { rows - 1 - travelled } else { travelled };
            let start = width * z;
            let row = &heights[start..][..width];
            padded[1..=width].copy_from_slice(row);
            (padded[0], padded[width + 1]) = (row[0], row[width - 1]);

            // Line `first + i` crosses this row `past` of the way from sample `i - 1` to sample `i`.
            let shift = f64::from(self.shear) * travelled as f64 + self.phase;
            let past = (shift - shift.floor()) as f32;
            let first = (if self.shear > 0.0 { rows as f64 } else { 0.0 } - shift.floor()) as usize;
            let crossing = first..first + width + 1;
            for line in (crossing.start..lines.start.min(crossing.end)).chain(lines.end.max(first)..crossing.end) {
                let shadow = beyond(DVec2::new((line - first) as f64 - 1.0 + f64::from(past), z as f64));
                (shadows[line], distances[line]) = (shadow.height, shadow.distance);
            }
            lines = crossing;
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

fn transposed<T: Copy + Default>(values: &[T], width: usize) -> Vec<T> {
    const BAND: usize = 16;
    let height = values.len() / width;
    let mut turned = vec![T::default(); values.len()];
    turned.chunks_mut(height * BAND).enumerate().for_each(|(band, columns)| {
        for (z, row) in values.chunks(width).enumerate() {
            for (x, &value) in row[band * BAND..].iter().take(BAND).enumerate() {
                columns[x * height + z] = value;
            }
        }
    });
    turned
}
